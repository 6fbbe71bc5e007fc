package estimate_test

import (
	"sync"
	"testing"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/rest"
)

// An estimate that opened a Reader inside another would deadlock with the first write between the two.
func TestEstimatesRunBesideWrites(t *testing.T) {
	service, err := engine.New(t.Context(), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	post := func(path, body string) {
		got := service.Do(t.Context(), rest.Request{Method: "POST", Path: path + "?api-version=2026-04-01", Body: []byte(body)})
		if got.Status >= 300 {
			t.Errorf("%s: %d %s", path, got.Status, got.Body)
		}
	}
	post("/indexes", `{"name": "busy", "fields": [{"name": "id", "type": "Edm.String", "key": true}]}`)
	ix, err := service.Index("busy")
	if err != nil {
		t.Fatal(err)
	}
	var writing sync.WaitGroup
	writing.Go(func() {
		for range 2000 {
			post("/indexes/busy/docs/index", `{"value": [{"id": "one"}]}`)
		}
	})
	for range 30 {
		if _, _, err := estimate.Bill(t.Context(), service.Service, estimate.Input{Sample: ix}); err != nil {
			t.Error(err)
		}
	}
	writing.Wait()
}
