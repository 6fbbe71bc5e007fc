//go:build endurance

package endurance

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

const (
	filesPerStart = 12
	filesPerBatch = 2
)

// indexerWitness keeps an indexer busy with a folder. It is also the indexer's skill, and so sees
// every file that is processed twice.
type indexerWitness struct {
	folder   string
	skill    *httptest.Server
	files    int
	restarts int

	mu    sync.Mutex
	calls int
	seen  map[string]bool

	// Runtime is stored with each batch, so a reading is safe once further batches have followed it.
	reading   runtimeUsed
	readingAt int // in calls
	safe      runtimeUsed
}

type runtimeUsed struct {
	Seconds int    `json:"usedSeconds"`
	Day     string `json:"beginningTime"`
}

func newIndexerWitness(t *testing.T) *indexerWitness {
	t.Helper()
	w := &indexerWitness{folder: t.TempDir(), seen: map[string]bool{}}
	w.skill = httptest.NewServer(w)
	t.Cleanup(w.skill.Close)
	return w
}

// ServeHTTP is a Web API skill that echoes its input, slowly enough for runtime to add up.
func (w *indexerWitness) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	var records struct {
		Values []struct {
			ID   string            `json:"recordId"`
			Data map[string]string `json:"data"`
		} `json:"values"`
	}
	if json.UnmarshalRead(r.Body, &records) != nil {
		return // the caller was killed
	}
	w.mu.Lock()
	for _, record := range records.Values {
		w.seen[record.Data["text"]] = true
		w.calls++
	}
	w.mu.Unlock()
	time.Sleep(30 * time.Millisecond)
	out.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(out, records) // likewise
}

func (w *indexerWitness) counts() (calls, repeats int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.calls, w.calls - len(w.seen)
}

func (w *indexerWitness) create(t *testing.T, s *server) {
	t.Helper()
	s.must(t, "PUT", "/indexes/files", `{"fields": [{"name": "id", "type": "Edm.String", "key": true},
		{"name": "content", "type": "Edm.String"}, {"name": "echo", "type": "Edm.String"}]}`, nil)
	s.must(t, "PUT", "/datasources/files", `{"type": "folder", "container": {"name": "."}}`, nil)
	s.must(t, "PUT", "/skillsets/files", fmt.Sprintf(`{"skills": [{"@odata.type": "#Microsoft.Skills.Custom.WebApiSkill", "uri": %q,
		"batchSize": 1, "inputs": [{"name": "text", "source": "/document/content"}], "outputs": [{"name": "text", "targetName": "echo"}]}]}`, w.skill.URL), nil)
	s.must(t, "PUT", "/indexers/files", fmt.Sprintf(`{"dataSourceName": "files", "targetIndexName": "files", "skillsetName": "files",
		"parameters": {"batchSize": %d}, "outputFieldMappings": [{"sourceFieldName": "/document/echo", "targetFieldName": "echo"}]}`, filesPerBatch), nil)
}

// addFiles is called while no server runs.
func (w *indexerWitness) addFiles(t *testing.T) {
	t.Helper()
	calls, repeats := w.counts()
	for w.files < calls-repeats+filesPerStart {
		w.files++
		name := strconv.Itoa(w.files)
		if err := os.WriteFile(filepath.Join(w.folder, name+".txt"), []byte("file "+name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// run asks for a run, and has the server start it without waiting for its own ticker.
func (w *indexerWitness) run(s *server) error {
	a, err := s.do("POST", "/indexers/files/run", nil)
	if err != nil {
		return fmt.Errorf("%w: %w", errUnanswered, err)
	}
	if a.status != 202 && a.status != 409 {
		return fmt.Errorf("running the indexer: status %d: %s", a.status, a.body)
	}
	return s.call("POST", "/cusp/tick", nil, nil)
}

func (w *indexerWitness) work(s *server) error {
	time.Sleep(5 * time.Millisecond)
	if err := w.run(s); err != nil {
		return err
	}
	if calls, _ := w.counts(); calls <= w.readingAt+2*filesPerBatch {
		return nil
	}
	w.safe = w.reading
	return w.read(s)
}

func (w *indexerWitness) read(s *server) error {
	var status struct {
		Runtime runtimeUsed `json:"runtime"`
	}
	if err := s.call("GET", "/indexers/files/status", nil, &status); err != nil {
		return err
	}
	w.reading = status.Runtime
	w.readingAt, _ = w.counts()
	return nil
}

func (w *indexerWitness) check(s *server) error {
	w.restarts++
	if _, repeats := w.counts(); repeats > w.restarts*filesPerBatch {
		return fmt.Errorf("the indexer repeated %d files, which is over a batch for each of %d restarts", repeats, w.restarts)
	}
	var service struct {
		Runtime runtimeUsed `json:"indexersRuntime"`
	}
	if err := s.call("GET", "/servicestats", nil, &service); err != nil {
		return err
	}
	if err := w.read(s); err != nil {
		return err
	}
	for _, used := range []runtimeUsed{w.reading, service.Runtime} {
		if used.Day == "" || used.Day == w.safe.Day && used.Seconds < w.safe.Seconds {
			return fmt.Errorf("the runtime used fell from %v to %v", w.safe, used)
		}
	}
	return nil
}

// finish lets the indexer catch up, and checks that no file was passed over.
func (w *indexerWitness) finish(t *testing.T, s *server) {
	t.Helper()
	var found struct {
		Count int `json:"@odata.count"`
	}
	for began := time.Now(); found.Count != w.files; time.Sleep(10 * time.Millisecond) {
		if err := w.run(s); err != nil || time.Since(began) > patience {
			t.Fatalf("%d of %d files are indexed; error %v", found.Count, w.files, err)
		}
		s.must(t, "POST", "/indexes/files/docs/search", `{"filter": "echo ne null", "count": true, "top": 0}`, &found)
	}
	if err := w.check(s); err != nil {
		t.Error(err)
	}
}

func (w *indexerWitness) String() string {
	_, repeats := w.counts()
	return fmt.Sprintf("%d files indexed and %d repeated, in %d s of quota", w.files, repeats, w.safe.Seconds)
}
