package search

import (
	"encoding/json/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/schema"
)

var testNow = time.Date(2030, 1, 11, 0, 0, 0, 0, time.UTC)

func load(t testing.TB, definition string, docs ...string) *index.Index {
	t.Helper()
	def, err := schema.Parse([]byte(definition), "")
	if err != nil {
		t.Fatal(err)
	}
	ix := index.New(def, 0)
	put(t, ix, docs...)
	return ix
}

func put(t testing.TB, ix *index.Index, docs ...string) {
	t.Helper()
	for batch := range slices.Chunk(docs, 1000) {
		actions, err := document.ParseBatch(ix.Definition(), []byte(`{"value":[`+strings.Join(batch, ",")+`]}`), nil)
		if err == nil {
			_, err = ix.Write(index.Batch{Actions: actions}, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func respond(ix *index.Index, body string, env Env) ([]byte, error) {
	req, err := ParseBody([]byte(body), nil)
	if err != nil {
		return nil, err
	}
	reader := ix.Read()
	defer reader.Close()
	res, err := Run(reader, req, env)
	if err != nil {
		return nil, err
	}
	defer res.Release()
	return res.AppendJSON([]byte("{"), Continuation{})
}

type answer struct {
	raw   string
	Count int `json:"@odata.count"`
	Value []struct {
		Score float32 `json:"@search.score"`
		ID    string  `json:"id"`
	} `json:"value"`
}

func ask(t testing.TB, ix *index.Index, body string) answer {
	t.Helper()
	raw, err := respond(ix, body, Env{Now: testNow})
	a := answer{raw: string(raw)}
	if err == nil {
		err = json.Unmarshal(raw, &a)
	}
	if err != nil {
		t.Fatalf("%s: %v\n%s", body, err, raw)
	}
	return a
}

func (a answer) ids() string {
	ids := make([]string, len(a.Value))
	for i, hit := range a.Value {
		ids[i] = hit.ID
	}
	return strings.Join(ids, " ")
}

func (a answer) score(id string) float32 {
	for _, hit := range a.Value {
		if hit.ID == id {
			return hit.Score
		}
	}
	return -1
}
