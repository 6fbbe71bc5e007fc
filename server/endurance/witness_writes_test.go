//go:build endurance

package endurance

import (
	"encoding/json/v2"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"sync/atomic"
	"testing"
	"time"
)

const (
	writers       = 3
	keysPerWriter = 400
)

// versions are those of a document's halves. The zero value is a document that does not exist.
type versions struct{ a, b int }

func versionsOf(d document) versions {
	if d.Front == nil {
		return versions{}
	}
	return versions{d.A, d.B}
}

func (v versions) after(action document) versions {
	if action.Action == "delete" || action.Action == "merge" && v == (versions{}) {
		return versions{}
	}
	if action.Front != nil {
		v.a = action.A
	}
	if action.Back != nil {
		v.b = action.B
	}
	return v
}

// documentWitness queries the index "docs" while its writers change it.
type documentWitness struct {
	random       *rand.Rand
	version      atomic.Int64
	acknowledged atomic.Int64
	stored       map[string]document // as of the last check
}

func newDocumentWitness(t *testing.T, s *server) *documentWitness {
	t.Helper()
	s.must(t, "PUT", "/indexes/docs", definition(0, 0), nil)
	return &documentWitness{random: newRandom(1)}
}

func (w *documentWitness) writers() (all []witness) {
	for i := range writers {
		all = append(all, &writer{shared: w, prefix: fmt.Sprintf("w%d-", i), random: newRandom(10 + i), known: map[string]versions{}})
	}
	return all
}

func (w *documentWitness) work(s *server) error { return query(s, w.random, "docs") }

// check makes sure that terms, columns and vectors say what the documents do.
func (w *documentWitness) check(s *server) (err error) {
	n := w.random.IntN(topics)
	want := map[string]bool{}
	var sample document
	for key, d := range w.stored {
		if topic(d.A) == topic(n) {
			want[key] = true
		}
		if key > sample.ID {
			sample = d
		}
	}
	searches := []object{
		{"search": topic(n), "searchFields": "title"},
		{"filter": fmt.Sprintf("search.ismatch('%s', 'title') and a gt 0 and parts/any()", topic(n))},
	}
	for _, search := range searches {
		var found results
		search["top"] = 1000
		if err := s.call("POST", "/indexes/docs/docs/search", search, &found); err != nil {
			return err
		}
		got := map[string]bool{}
		for _, d := range found.Value {
			got[d.ID] = true
		}
		if !maps.Equal(got, want) {
			return fmt.Errorf("%v finds %v, want %v", search, got, want)
		}
	}
	if sample.ID == "" {
		return nil
	}
	var found results
	if err := s.call("POST", "/indexes/docs/docs/search", object{"vectorQueries": nearest(sample.A, 1, true)}, &found); err != nil {
		return err
	}
	if len(found.Value) != 1 || found.Value[0].ID != sample.ID {
		return fmt.Errorf("the vector of %s finds %+v", sample.ID, found.Value)
	}
	return nil
}

// A writer alone changes the keys with its prefix, so it knows what each must hold.
type writer struct {
	shared   *documentWitness
	prefix   string
	random   *rand.Rand
	known    map[string]versions
	inFlight map[string]versions // what the unanswered batch would make of its keys
}

func (w *writer) work(s *server) error {
	var batch []document
	w.inFlight = map[string]versions{}
	for _, n := range w.random.Perm(keysPerWriter)[:1+w.random.IntN(80)] {
		action := randomAction(w.random, w.prefix+strconv.Itoa(n), int(w.shared.version.Add(1)), true)
		batch, w.inFlight[action.ID] = append(batch, action), w.known[action.ID].after(action)
	}
	var outcome struct {
		Value []struct {
			Status bool `json:"status"`
		} `json:"value"`
	}
	if err := s.call("POST", "/indexes/docs/docs/index", object{"value": batch}, &outcome); err != nil {
		return err
	}
	for i, action := range batch {
		if want := action.Action != "merge" || w.known[action.ID] != (versions{}); outcome.Value[i].Status != want {
			return fmt.Errorf("%s of %s: the status is %v", action.Action, action.ID, !want)
		}
	}
	maps.Copy(w.known, w.inFlight)
	w.inFlight = nil
	w.shared.acknowledged.Add(int64(len(batch)))
	return nil
}

func (w *writer) check(s *server) (err error) {
	if w.prefix == "w0-" { // the first to check reads for all
		if w.shared.stored, err = s.readAll("docs"); err != nil {
			return err
		}
	}
	for n := range keysPerWriter {
		key := w.prefix + strconv.Itoa(n)
		got := versionsOf(w.shared.stored[key])
		if open, sent := w.inFlight[key]; got != w.known[key] && (!sent || got != open) {
			return fmt.Errorf("%s has the versions %v; acknowledged: %v; in flight: %v %v", key, got, w.known[key], sent, open)
		}
		w.known[key] = got
	}
	w.inFlight = nil
	return nil
}

// definitionWitness puts and deletes definitions, each of which shows its version.
type definitionWitness struct {
	random  *rand.Rand
	version int
	known   map[string]int // by path; 0 if it is deleted or, for "docs", as it was created
	etags   map[string]bool

	openPath    string // of the unanswered request
	openVersion int
}

func newDefinitionWitness() *definitionWitness {
	return &definitionWitness{random: newRandom(2), known: map[string]int{}, etags: map[string]bool{}}
}

var definitionPaths = []string{"/indexes/docs", "/indexes/side", "/synonymmaps/one", "/synonymmaps/two"}

func (w *definitionWitness) work(s *server) error {
	time.Sleep(20 * time.Millisecond)
	w.version++
	pick := w.random.IntN(len(definitionPaths))
	method, body := "PUT", definition(w.version, min(w.version/40, 20))
	w.openPath, w.openVersion = definitionPaths[pick], w.version
	switch {
	case pick > 0 && w.known[w.openPath] != 0 && w.random.IntN(3) == 0:
		method, body, w.openVersion = "DELETE", "", 0
	case pick > 1:
		body = fmt.Sprintf(`{"format": "solr", "synonyms": "%d"}`, w.version)
	}
	a, err := s.do(method, w.openPath, body)
	if err != nil {
		return fmt.Errorf("%w: %w", errUnanswered, err)
	}
	path, etag := w.openPath, a.header.Get("ETag")
	w.openPath = ""
	switch {
	case a.status == 429: // the tier throttles changes to indexes
		return nil
	case !a.ok():
		return fmt.Errorf("%s %s: status %d: %s", method, path, a.status, a.body)
	case method == "PUT" && w.etags[etag]:
		return fmt.Errorf("PUT %s: the ETag %s was issued before", path, etag)
	}
	w.known[path], w.etags[etag] = w.openVersion, true
	return nil
}

func (w *definitionWitness) check(s *server) error {
	for _, path := range definitionPaths {
		a, err := s.do("GET", path, nil)
		var shown struct {
			Description int `json:"description,string"`
			Synonyms    int `json:"synonyms,string"`
		}
		if err == nil && a.ok() {
			err = json.Unmarshal(a.body, &shown)
		}
		if err != nil || !a.ok() && a.status != 404 {
			return fmt.Errorf("GET %s: status %d, error %w", path, a.status, err)
		}
		got := shown.Description + shown.Synonyms
		if got != w.known[path] && (path != w.openPath || got != w.openVersion) {
			return fmt.Errorf("%s has the version %d, but %d was acknowledged", path, got, w.known[path])
		}
		w.known[path] = got
	}
	w.openPath = ""
	return nil
}
