package disk

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	bolt "go.etcd.io/bbolt"

	"github.com/cuspsearch/cusp/engine/store"
)

var buckets = []string{"large", "small", "dropped"}

// churn leaves branches, long values, inline buckets and free pages.
func churn(t testing.TB, s *Store, r *rand.Rand, rounds int) {
	t.Helper()
	s.db.NoSync = true
	for range rounds {
		var changes []store.Change
		for range r.IntN(60) {
			bucket, key := buckets[0], fmt.Sprint(r.IntN(400))
			if r.IntN(20) == 0 {
				bucket, key = buckets[1+r.IntN(2)], key[:1]
			}
			switch size := r.IntN(40); {
			case bucket == "dropped" && size < 10:
				changes = append(changes, store.Change{Action: store.Drop, Bucket: bucket})
			case size < 12:
				changes = append(changes, store.Change{Action: store.Delete, Bucket: bucket, Key: key})
			case size == 12 && bucket == "large":
				changes = append(changes, store.PutSealed(bucket, key, make([]byte, r.IntN(9000))))
			default:
				changes = append(changes, store.PutSealed(bucket, key, fmt.Appendf(nil, "%*d", size, r.Int())))
			}
		}
		if err := s.Apply(t.Context(), changes); err != nil {
			t.Fatal(err)
		}
	}
}

func dump(t testing.TB, s *Store) (all []byte, err error) {
	for _, bucket := range buckets {
		err = errors.Join(err, store.ScanSealed(t.Context(), s, bucket, func(key string, record []byte) error {
			all = append(fmt.Appendln(all, bucket, key), record...)
			return nil
		}))
	}
	return all, err
}

// churned returns a file and what it holds.
func churned(t testing.TB) (file, contents []byte) {
	t.Helper()
	dir := t.TempDir()
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	churn(t, s, rand.New(rand.NewPCG(1, 2)), 30)
	contents, err = dump(t, s)
	var size int64
	err = errors.Join(err, s.db.View(func(tx *bolt.Tx) error { size = tx.Size(); return nil }), s.Close())
	file, readErr := os.ReadFile(filepath.Join(dir, FileName))
	if err != nil || readErr != nil {
		t.Fatal(err, readErr)
	}
	return file[:size], contents
}

// refusedOrWhole fails unless a file gives an error and stays as it is, or gives the right contents and takes further writes.
func refusedOrWhole(t *testing.T, dir string, file, contents []byte) (refused bool) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, FileName), file, 0o600))
	s, err := Open(dir)
	if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNewer) {
		t.Errorf("the error does not name the cause: %v", err)
	}
	if err == nil {
		defer func() { must(t, s.Close()) }()
		var found []byte
		if found, err = dump(t, s); err == nil && !bytes.Equal(found, contents) {
			t.Error("other contents came back, and no error")
		}
	}
	if !bytes.Equal(read(t, dir), file) {
		t.Error("the file was changed")
	}
	if err == nil {
		churn(t, s, rand.New(rand.NewPCG(3, 4)), 2)
		_, err := dump(t, s)
		must(t, err)
	}
	return err != nil
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	file, contents := churned(t)
	r, dir, pageSize, refused := rand.New(rand.NewPCG(5, 6)), t.TempDir(), os.Getpagesize(), 0
	must(t, open(t, dir).Close())
	const trials = 400
	for trial := range trials {
		damaged, page := bytes.Clone(file), pageSize*r.IntN(len(file)/pageSize)
		switch trial % 8 {
		case 0:
			damaged = damaged[:r.IntN(len(file))]
		case 1:
			copy(damaged[page:], bytes.Repeat([]byte{byte(r.IntN(2) * 0xA5)}, pageSize))
		case 2:
			if from := pageSize * r.IntN(len(file)/pageSize); page >= 2*pageSize || from >= 2*pageSize { // one head over the other is an earlier file
				copy(damaged[page:], file[from:][:pageSize])
			}
		default: // most of a page's structure is at its start
			damaged[page+r.IntN(16<<r.IntN(9))] ^= 1 << r.IntN(8)
		}
		if refusedOrWhole(t, dir, damaged, contents) {
			refused++
		}
		if t.Failed() {
			t.Fatalf("in trial %d, at the page at %d", trial, page)
		}
	}
	if refused < trials/4 {
		t.Errorf("only %d of %d files were refused", refused, trials)
	}
}

func TestRenamedBucketIsRefused(t *testing.T) {
	file, contents := churned(t)
	if !refusedOrWhole(t, t.TempDir(), bytes.ReplaceAll(file, []byte("data/large"), []byte("data/lbrge")), contents) {
		t.Error("a whole bucket went missing")
	}
}

func FuzzOpen(f *testing.F) {
	file, contents := churned(f)
	f.Add(uint32(2*os.Getpagesize()+10), []byte{1})
	f.Fuzz(func(t *testing.T, at uint32, change []byte) {
		damaged := bytes.Clone(file)
		copy(damaged[int(at)%len(file):], change)
		refusedOrWhole(t, t.TempDir(), damaged, contents)
	})
}

func TestEveryHealthyFilePasses(t *testing.T) {
	dir, r := t.TempDir(), rand.New(rand.NewPCG(7, 8))
	for round := range 80 {
		s, err := Open(dir)
		must(t, err)
		if round%10 == 9 { // as a Cusp that keeps no digest writes
			must(t, s.db.Update(func(tx *bolt.Tx) error {
				return apply(tx, store.PutSealed("small", fmt.Sprint("older", round), nil), new(digest))
			}))
		} else {
			churn(t, s, r, 3)
		}
		if round%40 == 38 {
			var changes []store.Change
			for key := r.IntN(9); key < 400; key++ {
				changes = append(changes, store.Change{Action: store.Delete, Bucket: "large", Key: fmt.Sprint(key)})
			}
			must(t, s.Apply(t.Context(), changes))
		}
		must(t, s.Close())
	}
}
