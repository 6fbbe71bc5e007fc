package disk

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/engine/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func count(t *testing.T, s *Store) (n int, err error) {
	err = store.ScanSealed(t.Context(), s, "b", func(string, []byte) error {
		n++
		return nil
	})
	return n, err
}

const entries = 300

// filled returns the bytes of a file that spans many pages.
func filled(t *testing.T) []byte {
	dir := t.TempDir()
	s := open(t, dir)
	var changes []store.Change
	for i := range entries {
		changes = append(changes, store.PutSealed("b", fmt.Sprint(i), bytes.Repeat([]byte("x"), 200)))
	}
	must(t, s.Apply(t.Context(), changes))
	must(t, s.Close())
	return read(t, dir)
}

func read(t *testing.T, dir string) []byte {
	file, err := os.ReadFile(filepath.Join(dir, FileName))
	must(t, err)
	return file
}

func folderWith(t *testing.T, file []byte) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, FileName), file, 0o644))
	return dir
}

func boltFile(t *testing.T, bucket, key, value string) []byte {
	dir := t.TempDir()
	db, err := bolt.Open(filepath.Join(dir, FileName), 0o600, nil)
	must(t, err)
	must(t, db.Update(func(tx *bolt.Tx) error {
		b, err := tx.CreateBucket([]byte(bucket))
		must(t, err)
		return b.Put([]byte(key), []byte(value))
	}))
	must(t, db.Close())
	return read(t, dir)
}

func TestStore(t *testing.T) { storetest.Check(t, open(t, t.TempDir())) }

func TestFailedBatchChangesNothing(t *testing.T) {
	s := open(t, folderWith(t, filled(t)))
	if s.Apply(t.Context(), []store.Change{{Action: store.Drop, Bucket: "b"}, {Bucket: "b", Key: ""}}) == nil {
		t.Fatal("an empty key was accepted")
	}
	if n, err := count(t, s); n != entries || err != nil {
		t.Fatalf("%d entries are left (%v)", n, err)
	}
}

func TestOnlyTheOwnerCanRead(t *testing.T) {
	fresh, copied := filepath.Join(t.TempDir(), "a", "b"), folderWith(t, filled(t))
	open(t, fresh)
	open(t, copied)
	for _, path := range []string{fresh, filepath.Join(fresh, FileName), filepath.Join(copied, FileName)} {
		info, err := os.Stat(path)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestSecondOpenIsRefused(t *testing.T) {
	dir := t.TempDir()
	first := open(t, dir)
	if _, err := Open(dir); !errors.Is(err, ErrInUse) {
		t.Fatalf("got %v", err)
	}
	must(t, first.Close())
	open(t, dir)
}

func TestRefusedFileIsLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		file []byte
		want error
	}{
		"newer":     {boltFile(t, ownBucket, formatKey, "2"), ErrNewer},
		"foreign":   {boltFile(t, "other", "k", "v"), ErrDamaged},
		"text":      {bytes.Repeat([]byte("not a database\n"), 5000), ErrDamaged},
		"tiny":      {[]byte("x"), ErrDamaged},
		"cut short": {filled(t)[:40000], ErrDamaged},
	} {
		dir := folderWith(t, c.file)
		if _, err := Open(dir); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v", name, err)
		}
		if !bytes.Equal(read(t, dir), c.file) {
			t.Errorf("%s: the file was changed", name)
		}
	}
}

func TestEmptiedFileIsRefused(t *testing.T) {
	dir := folderWith(t, nil) // as a kill during the first start leaves it
	must(t, open(t, dir).Close())
	must(t, os.Truncate(filepath.Join(dir, FileName), 0))
	if _, err := Open(dir); !errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentBatchesSucceedOrFailAlone(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	var writers sync.WaitGroup
	for i := range 60 {
		writers.Go(func() {
			changes, bad := []store.Change{store.PutSealed("b", fmt.Sprint(i), nil)}, i%3 == 0
			if bad {
				changes = append(changes, store.Change{Bucket: "b"})
			}
			if err := s.Apply(t.Context(), changes); (err != nil) != bad {
				t.Errorf("batch %d: got %v", i, err)
			}
		})
	}
	writers.Wait()
	must(t, s.Close())
	if n, err := count(t, open(t, dir)); n != 40 || err != nil {
		t.Errorf("there are %d entries (%v)", n, err)
	}
}
