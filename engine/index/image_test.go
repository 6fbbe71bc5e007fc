package index

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/flat/imagetest"
)

// derivedFields are those that an image leaves out.
var derivedFields = []string{
	"index.contents.def", "index.Text.analyzer", // New sets them
	"index.Vectors.Store",                                                              // its own package checks it
	"index.field.column", "index.field.scope", "index.Text.sorted", "index.Text.stats", // built on first use
	"index.longPostings.peaks", "index.longPostings.peak", "index.longPostings.summed",
	"index.census.rows", // scratch
}

// churn makes the same seeded uploads and deletions in each index.
func churn(t *testing.T, r *rand.Rand, n int, extra string, indexes ...*Index) {
	t.Helper()
	docs := make([]string, n)
	for i := range docs {
		id := r.IntN(600)
		text := fmt.Sprintf("commonplace w%d x%d %s", r.IntN(20), r.IntN(500), strings.Repeat("again ", r.IntN(8)/7*300))
		docs[i] = fmt.Sprintf(`{"id":"%d","text":"%s","n":%d,"v":[%d,1]%s}`, id, text, r.IntN(50), r.IntN(99), extra)
		if r.IntN(10) == 0 {
			docs[i] = fmt.Sprintf(`{"@search.action":"delete","id":"%d"}`, id)
		}
	}
	for _, ix := range indexes {
		write(t, ix, docs...)
	}
}

func censusOf(ix *Index) any {
	r := ix.Read()
	defer r.Close()
	return r.Census()
}

func TestImageCarriesAnIndex(t *testing.T) {
	const (
		first     = `{"name":"id",`
		late      = `{"name":"late","type":"Edm.String","analyzer":"en.lucene"},`
		later     = `{"name":"later","type":"Collection(Edm.Single)","searchable":true,"dimensions":2,"vectorSearchProfile":"p"},{"name":"last","type":"Edm.String"},`
		suggester = `"suggesters":[{"name":"s","searchMode":"analyzingInfixMatching","sourceFields":["late"]}],"fields"`
	)
	check := imagetest.New(t, derivedFields...)
	r := rand.New(rand.NewPCG(5, 6))
	ix := newTestIndex(t)
	for _, step := range []struct{ definition, extra string }{
		{testDefinition, ""},
		{strings.NewReplacer(first, late+first, `"fields"`, suggester).Replace(testDefinition), `,"late":"running dogs"`},
		{strings.Replace(testDefinition, first, later+late+first, 1), `,"late":"cats","last":"one","later":[1,2]`},
	} {
		def, err := ix.Definition().Update([]byte(step.definition), "", false)
		if err != nil {
			t.Fatal(err)
		}
		ix.Redefine(def)
		churn(t, r, 200, step.extra, ix)
		censusOf(ix)

		back := New(def, 0)
		from, to := ix.Hold(), back.Hold()
		check.RoundTrip(from.Image, to.Image)
		from.Release()
		to.Release()
		check.Same(ix.now, back.now)

		churn(t, r, 40, step.extra, ix, back)
		if !slices.Equal(sources(back), sources(ix)) || !reflect.DeepEqual(censusOf(back), censusOf(ix)) {
			t.Fatal("after the same writes, the copy differs from the original")
		}
	}
}
