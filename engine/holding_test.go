package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

func listOf(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func TestShortRequestsThatNeedMuchMemoryAskTheHost(t *testing.T) {
	service, err := engine.New(t.Context(), engine.Options{Store: new(store.Memory)})
	if err != nil {
		t.Fatal(err)
	}
	tight := rest.WithSpare(t.Context(), func(int64) error { return fault.New(507, "MemoryQuotaExceeded", "No memory.") })
	do := func(short bool, line, body string) rest.Response {
		method, path, _ := strings.Cut(line, " ")
		if !strings.HasPrefix(path, "/cusp/") {
			path += "?api-version=2026-05-01-preview"
		}
		ctx := t.Context()
		if short {
			ctx = tight
		}
		return service.Do(ctx, rest.Request{Method: method, Path: path, Body: []byte(body)})
	}
	const (
		plain      = `"type":"Edm.String","filterable":false,"sortable":false,"facetable":false`
		definition = `{"name":"big","fields":[{"name":"id","type":"Edm.String","key":true},{"name":"text",` + plain + `},
			{"name":"grams",` + plain + `,"analyzer":"grams"},{"name":"label","type":"Edm.String","searchable":false},{"name":"flag","type":"Edm.Boolean"}],
			"analyzers":[{"@odata.type":"#Microsoft.Azure.Search.CustomAnalyzer","name":"grams","tokenizer":"grams"}],
			"tokenizers":[{"@odata.type":"#Microsoft.Azure.Search.NGramTokenizer","name":"grams","minGram":1,"maxGram":40}],
			"suggesters":[{"name":"sg","searchMode":"analyzingInfixMatching","sourceFields":["text"]}],
			"semantic":{"defaultConfiguration":"c","configurations":[{"name":"c","prioritizedFields":{"prioritizedContentFields":[{"fieldName":"text"}]}}]}}`
		search, write = "POST /indexes/big/docs/search", "POST /indexes/big/docs/index"
	)
	text := strings.Repeat("moss and ferns ", 2000)
	documents := listOf(50, func(i int) string { return fmt.Sprintf(`{"id":"%d","text":"%s","label":"%[1]d %[2]s"}`, i, text) })
	for _, step := range [][2]string{{"POST /indexes", definition}, {write, `{"value":` + documents + `}`}} {
		if got := do(false, step[0], step[1]); got.Status > 201 {
			t.Fatalf("%s: %s", step[0], got.Body)
		}
	}
	const small = `{"search":"moss","select":"id,flag","count":true}`
	before := string(do(true, search, small).Body)
	if !strings.Contains(before, `"@odata.count":50`) {
		t.Fatalf("a small answer was refused: %s", before)
	}

	grams := `[{"id":"new","grams":"` + text[:2000] + `"}]`
	merges := listOf(50, func(i int) string { return fmt.Sprintf(`{"@search.action":"merge","id":"%d","flag":true}`, i) })
	cases := [][3]string{
		{"hits", search, `{}`},
		{"highlights", search, `{"search":"moss","select":"id","highlight":"text"}`},
		{"facets", search, `{"top":0,"facets":["label,count:50"]}`},
		{"semantic ranking", search, `{"search":"moss","queryType":"semantic","select":"id"}`},
		{"suggestions", "POST /indexes/big/docs/suggest", `{"search":"mos","suggesterName":"sg","top":50}`},
		{"an explanation", "POST /cusp/explain?index=big", `{"search":"` + strings.Repeat("moss ", 100) + `","searchFields":"text"}`},
		{"an estimate", "POST /cusp/estimate", `{"index":` + definition + `,"documents":` + grams + `}`},
		{"a file", "POST /cusp/files?name=a.json&index=big", grams},
		{"merges", write, `{"value":` + merges + `}`},
		{"n-grams", write, `{"value":` + grams + `}`},
	}
	for _, c := range cases {
		if got := do(true, c[1], c[2]); got.Status != 507 {
			t.Errorf("%s: got %d, want 507: %.200s", c[0], got.Status, got.Body)
		}
		if got := string(do(true, search, small).Body); got != before {
			t.Errorf("after refusing %s, a search gave %.200s", c[0], got)
		}
	}
	for _, c := range cases {
		if got := do(false, c[1], c[2]); got.Status > 201 {
			t.Errorf("%s: with memory to spare, got %d: %.200s", c[0], got.Status, got.Body)
		}
	}
}
