//go:build endurance

package endurance

import (
	"slices"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

// FuzzDefinitions covers the kinds whose parsers need a whole service, such as skillsets, indexers and knowledge bases.
func FuzzDefinitions(f *testing.F) {
	seeds := record(f, ownSeeds(f))
	snapshot := seeds.Service.Do(f.Context(), rest.Request{Method: "GET", Path: "/cusp/snapshot?secrets=true"}).Body
	var paths []string
	for _, req := range seeds.requests {
		collection, _, _ := strings.Cut(strings.Split(req.Path, "/")[1], "?")
		path := "/" + collection + "/xx?" + apiVersion
		if strings.HasPrefix(req.Path, "/cusp/alerts/rules/") {
			path = req.Path
		} else if collection == "cusp" || collection == "indexes" || len(req.Body) == 0 {
			continue
		}
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
		f.Add(uint8(slices.Index(paths, path)), req.Body)
	}
	f.Fuzz(func(t *testing.T, kind uint8, body []byte) {
		kept := new(store.Memory)
		service := newEngine(t, kept)
		if got := service.Do(t.Context(), rest.Request{Method: "PUT", Path: "/cusp/snapshot", Body: snapshot}); got.Status != 200 {
			t.Fatalf("%s", got.Body)
		}
		path := paths[int(kind)%len(paths)]
		switch got := service.Do(t.Context(), rest.Request{Method: "PUT", Path: path, Body: body}); {
		case isBug(got):
			t.Fatalf("%s: %s", path, got.Body)
		case got.Status < 300:
			if err := checkReopens(t.Context(), service, kept); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
		}
	})
}
