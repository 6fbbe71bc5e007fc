package disk

import (
	"compress/gzip"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
)

// fixture returns a folder as a released Cusp left it. Never regenerate one: add another when the format changes.
func fixture(t *testing.T, name string) string {
	packed, err := os.Open("testdata/" + name + ".db.gz")
	must(t, err)
	defer func() { must(t, packed.Close()) }()
	unpacked, err := gzip.NewReader(packed)
	must(t, err)
	file, err := io.ReadAll(unpacked)
	must(t, err)
	return folderWith(t, file)
}

func TestFormat1StateStaysReadable(t *testing.T) {
	later := func() time.Time { return time.Date(2026, 9, 1, 12, 30, 0, 0, time.UTC) }
	service, err := engine.New(t.Context(), engine.Options{Store: open(t, fixture(t, "format-1-state")), Tier: "serverless", Clock: later})
	must(t, err)
	const version = "?api-version=2026-05-01-preview"
	for path, parts := range map[string][]string{
		"/cusp/ledger": {`"region":"centralus"`, `"start":"2026-09-01T12:00:00Z","requests":6`, `"start":"2026-09-01T12:02:00Z","requests":1`},
		"/cusp/clock":  {`"usedSeconds":7,`},
		"/cusp/alerts": {`"name":"costly"`, `"id":1,"rule":"costly","state":"fired","time":"2026-09-01T12:00:52Z"`},

		"/indexers/notes/status" + version: {`"status":"success"`, `"endTime":"2026-09-01T12:00:43.000Z","itemsProcessed":1`},
		"/skillsets/split" + version:       {`"targetName":"pages"`},
		"/indexes/notes/docs" + version:    {`"content":"Mind the tide."`},
	} {
		answer := string(service.Do(t.Context(), rest.Request{Method: "GET", Path: path}).Body)
		for _, part := range parts {
			if !strings.Contains(answer, part) {
				t.Errorf("%s lacks %s: %.600s", path, part, answer)
			}
		}
	}
}

func TestFormat1FolderStaysUsable(t *testing.T) {
	dir := fixture(t, "format-1")
	for _, step := range []struct{ method, path, body, want string }{
		{"GET", "/indexes/live/docs/a", "", `{"id":"a","title":"The sea","year":2001,"v":[0.1,-3E-07]}`},
		{"GET", "/aliases/live", "", `{"@odata.etag":"\"0x8D0000000000004\"","name":"live","indexes":["books"]}`},
		{"POST", "/indexes/books/docs/index", `{"value":[{"id":"e"}]}`, `{"value":[{"key":"e","status":true,"errorMessage":null,"statusCode":201}]}`},
		{"GET", "/indexes/books/docs/$count", "", "4"},
	} {
		s := open(t, dir)
		service, err := engine.New(t.Context(), engine.Options{Store: s})
		must(t, err)
		response := service.Do(t.Context(), rest.Request{
			Method: step.method, Path: step.path + "?api-version=2024-07-01", Body: []byte(step.body),
			Header: rest.Header{"accept": "application/json;odata.metadata=none"},
		})
		if string(response.Body) != step.want {
			t.Errorf("%s %s: got %s, want %s", step.method, step.path, response.Body, step.want)
		}
		must(t, s.Close())
	}
}
