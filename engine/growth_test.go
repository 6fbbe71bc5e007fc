package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
)

// Each of these requests is small, and would take gigabytes.
func TestRequestsThatMultiplyAreRefused(t *testing.T) {
	service, err := engine.New(t.Context(), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	expect := func(status int, phrase, path, body string) {
		t.Helper()
		got := service.Do(t.Context(), rest.Request{Method: "POST", Path: path + "?api-version=2026-05-01-preview", Body: []byte(body)})
		if got.Status != status || !strings.Contains(string(got.Body), phrase) {
			t.Errorf("%.100s: got %d %.300s, want %d and %q", body, got.Status, got.Body, status, phrase)
		}
	}
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
	const docs = "/indexes/edge/docs/"
	const textOnly = `"type": "Edm.String", "filterable": false, "sortable": false, "facetable": false`
	expect(201, "", "/indexes", `{"name": "edge", "fields": [{"name": "id", "type": "Edm.String", "key": true},
			{"name": "tags", "type": "Collection(Edm.String)", "searchable": false},
			{"name": "text", `+textOnly+`}, {"name": "grams", "analyzer": "grams", `+textOnly+`}],
		"suggesters": [{"name": "words", "searchMode": "analyzingInfixMatching", "sourceFields": ["text"]}],
		"analyzers": [{"@odata.type": "#Microsoft.Azure.Search.CustomAnalyzer", "name": "grams", "tokenizer": "keyword_v2", "tokenFilters": ["long"]}],
		"tokenFilters": [{"@odata.type": "#Microsoft.Azure.Search.NGramTokenFilterV2", "name": "long", "minGram": 1, "maxGram": 300}]}`)
	long := strings.Repeat("x", 30_000)
	expect(200, "", docs+"index", fmt.Sprintf(`{"value": [{"id": "big", "text": %q, "tags": ["a%s", "b%[2]s", "c%[2]s"]}]}`, strings.Repeat("a ", 50_000), long))

	tags := fmt.Sprintf(`"highlightPreTag": %q, "highlightPostTag": %[1]q`, long[:1024])
	expect(400, "tags add up", docs+"search", `{"search": "a", "highlight": "text", `+tags+`}`)
	expect(400, "tags add up", docs+"suggest", `{"search": "a", "suggesterName": "words", `+tags+`}`)
	expect(200, "<em>a</em> <em>a</em>", docs+"search", `{"search": "\"a a\"", "highlight": "text", "select": "id"}`)
	expect(400, "more than 64 MB", docs+"search", `{"facets": `+list(`"tags"`, 1000)+`}`)
	expect(400, "too complex together", docs+"search", `{"facets": `+list(`"tags,includeTermFilter:/(a|b)*a(a|b){11}/"`, 1000)+`}`)
	expect(400, "can be shown", "/indexes/edge/analyze", `{"analyzer": "whitespace", "text": "`+strings.Repeat("a ", 1_000_001)+`"}`)
	expect(400, "too complex together", "/indexes", `{"name": "patterns", "fields": [{"name": "id", "type": "Edm.String", "key": true}],
		"tokenFilters": [{"@odata.type": "#Microsoft.Azure.Search.PatternCaptureTokenFilter", "name": "many", "patterns": `+list(`"(a{100}){150}"`, 50_000)+`}]}`)
	expect(413, "Combine those merges", docs+"index", `{"value": `+list(`{"@search.action": "merge", "id": "big"}`, 1000)+`}`)
	expect(413, "shorter n-grams", docs+"index", `{"value": `+list(`{"id": "new", "grams": "`+long[:1000]+`"}`, 1000)+`}`)
	expect(200, `"@odata.count":1,`, docs+"search", `{"count": true, "top": 0}`)
}
