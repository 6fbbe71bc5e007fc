package indexer

import (
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/indexer/tree"
)

func TestAStoredIndexerOpensWithAnyQueryTimeout(t *testing.T) {
	for value, want := range map[string]int{`"00:10:00"`: 600, `"whenever"`: 0, `300`: 0} {
		def := new(Definition)
		stored := `{"dataSourceName":"a","targetIndexName":"b","parameters":{"configuration":{"queryTimeout":` + value + `}}}`
		err := def.keep(api.Draft{Body: []byte(stored)}, func(f tree.Form) { def.read(f, time.Time{}) })
		if err != nil || def.querySeconds != want {
			t.Errorf("%s: got %d seconds, %v", value, def.querySeconds, err)
		}
	}
}
