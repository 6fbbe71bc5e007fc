package disk

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

func replayed(j *journal) (records []string) {
	j.Replay(func(record []byte) { records = append(records, string(record)) })
	return records
}

func TestJournalKeepsWholeRecordsUntilTheyAreDiscarded(t *testing.T) {
	j := &open(t, t.TempDir()).journal
	must(t, j.Append([]byte("old")))
	discard := j.Mark()
	all := []string{"one", "two", "three"}
	for _, record := range all {
		must(t, j.Append([]byte(record)))
	}
	discard()
	j.Mark()
	path := j.path(j.number - 1)
	file, err := os.ReadFile(path)
	if must(t, err); !slices.Equal(replayed(j), all) {
		t.Fatalf("got %q", replayed(j))
	}
	for at := range file {
		flipped := slices.Clone(file)
		flipped[at] ^= 0x80
		for _, damaged := range [][]byte{file[:at], flipped} {
			must(t, os.WriteFile(path, damaged, 0o600))
			if got := replayed(j); !slices.Equal(got, all[:min(2, at/(frameHeader+3))]) {
				t.Errorf("with damage at byte %d, got %q", at, got)
			}
		}
	}
}

func TestLedgerSurvivesWithoutBeingSaved(t *testing.T) {
	dir, now := t.TempDir(), time.Date(2026, 9, 1, 0, 0, 1, 0, time.UTC)
	var s *Store
	var service *engine.Service
	restart := func(wrap func(*Store) store.Store) {
		if s != nil {
			must(t, s.Close())
		}
		s = open(t, dir)
		var err error
		service, err = engine.New(t.Context(), engine.Options{Store: wrap(s), Clock: func() time.Time { return now }})
		must(t, err)
	}
	journaled, plain := func(s *Store) store.Store { return s }, func(s *Store) store.Store { return struct{ store.Store }{s} }
	do := func(method, path, body string) {
		now = now.Add(7 * time.Second)
		if got := service.Do(t.Context(), rest.Request{Method: method, Path: path + "?api-version=2024-07-01", Body: []byte(body)}); got.Status >= 300 {
			t.Fatalf("%s: %s", path, got.Body)
		}
	}
	statement := func() string {
		response, err := rest.Marshal(200, service.Books.Statement(60))
		must(t, err)
		return string(response.Body)
	}
	restart(journaled)
	do("POST", "/indexes", `{"name":"books","fields":[{"name":"id","type":"Edm.String","key":true}]}`)
	for round := range 12 {
		do("POST", "/indexes/books/docs/search", `{"search":"sea"}`)
		do("GET", "/indexes/books/docs/$count", "")
		service.Books.RecordUnits(cost.SemanticRanker, 1.5)
		if round%4 == 3 {
			must(t, service.Books.Save(t.Context()))
			restart(plain)
			do("GET", "/indexes/books/docs/$count", "")
			must(t, service.Books.Save(t.Context()))
		}
		want := statement()
		if restart(journaled); statement() != want {
			t.Fatalf("round %d: the ledger is\n%s\nand was\n%s", round, statement(), want)
		}
	}
	if left, _ := filepath.Glob(filepath.Join(dir, journalFolder, "*")); len(left) > 0 {
		t.Errorf("%v is left after a save", left)
	}
}

func FuzzJournal(f *testing.F) {
	f.Add([]byte("one"), []byte("\x03\x00\x00\x00\x00\x00\x00\x00two"))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, record, tail []byte) {
		j := &journal{dir: dir}
		must(t, j.Append(append(record, '.'))) // no record is empty
		_, err := j.file.Write(tail)
		must(t, err)
		defer j.Mark()()
		if got := replayed(j); len(got) == 0 || got[0] != string(record)+"." || len(got) > 1+len(tail)/frameHeader {
			t.Fatalf("got %q", got)
		}
	})
}
