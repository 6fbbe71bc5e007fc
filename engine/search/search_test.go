package search

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"net/url"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
)

const functions = `[
	{"type":"magnitude","fieldName":"n","boost":3,"magnitude":{"boostingRangeStart":0,"boostingRangeEnd":4}},
	{"type":"freshness","fieldName":"day","boost":5,"freshness":{"boostingDuration":"P10D"}}]`

// The keys 3, 2 and 1 fall in shards 2, 3 and 11, and 10 in shard 11 too.
func trails(t testing.TB) *index.Index {
	var profiles []string
	for _, how := range []string{"sum", "average", "minimum", "maximum", "firstMatching", "product"} {
		profiles = append(profiles, fmt.Sprintf(`{"name":%q,"functionAggregation":%[1]q,"functions":%s}`, how, functions))
	}
	for _, curve := range []string{"constant", "quadratic", "logarithmic"} {
		profiles = append(profiles, fmt.Sprintf(`{"name":%q,"functions":[{"type":"magnitude","fieldName":"n","boost":3,"interpolation":%[1]q,
			"magnitude":{"boostingRangeStart":0,"boostingRangeEnd":4}}]}`, curve))
	}
	return load(t, `{"name":"t","fields":[{"name":"id","type":"Edm.String","key":true,"searchable":false},
		{"name":"text","type":"Edm.String"},{"name":"n","type":"Edm.Int64"},{"name":"day","type":"Edm.DateTimeOffset"},
		{"name":"tags","type":"Collection(Edm.String)","searchable":false},
		{"name":"v","type":"Collection(Edm.Single)","searchable":true,"dimensions":2,"vectorSearchProfile":"p"},
		{"name":"stops","type":"Collection(Edm.ComplexType)","fields":[{"name":"km","type":"Edm.Int32"},
			{"name":"v","type":"Collection(Edm.Single)","searchable":true,"dimensions":2,"vectorSearchProfile":"p"}]}],
		"scoringProfiles":[{"name":"tagged","text":{"weights":{"text":2}},"functions":[{"type":"tag","fieldName":"tags","boost":4,"tag":{"tagsParameter":"like"}}]},`+
		strings.Join(profiles, ",")+`],
		"vectorSearch":{"algorithms":[{"name":"a","kind":"hnsw"}],"profiles":[{"name":"p","algorithm":"a"}]}}`,
		`{"id":"1","text":"lake loop lake","n":2,"day":"2030-01-06T00:00:00Z","tags":["a,b"],"v":[1,0],"stops":[{"km":1,"v":[1,0]},{"km":2,"v":[0,1]},{"km":3,"v":[9,1]}]}`,
		`{"id":"2","text":"ridge walk","n":-9223372036854775808,"v":[1,1],"stops":[{"km":4,"v":[1,1]}]}`,
		`{"id":"3","text":"lake","v":[0,1]}`,
		`{"id":"10","text":"forest loop","n":9,"v":[-1,0]}`)
}

func near(got float32, want float64) bool { return math.Abs(float64(got)-want) <= 1e-6*math.Abs(want) }

func TestOrder(t *testing.T) {
	ix := trails(t)
	const east = `"vectorQueries":[{"kind":"vector","vector":[1,0],"fields":"v"`
	for body, want := range map[string]string{
		`{}`:                          "3 2 1 10",
		`{"orderby":"n"}`:             "3 2 1 10",
		`{"orderby":"n desc"}`:        "10 1 2 3",
		`{"orderby":"text","skip":1}`: "3 1 2",
		`{"search":"lake","orderby":"search.score() asc"}`:                                                         "3 1",
		`{"moreLikeThis":"10"}`:                                                                                    "1",
		`{"filter":"search.ismatchscoring('loop')","top":1}`:                                                       "10",
		`{` + east + `,"k":3}],"search":"*"}`:                                                                      "1 2 3",
		`{` + east + `,"k":2}],"orderby":"n"}`:                                                                     "2 1",
		`{` + east + `,"k":1}],"filter":"id ne '1'"}`:                                                              "2",
		`{` + east + `,"k":1}],"filter":"id ne '1'","vectorFilterMode":"postFilter"}`:                              "2",
		`{` + east + `,"k":1}],"filter":"id eq '10'","vectorFilterMode":"postFilter"}`:                             "",
		`{` + east + `,"k":1}],"filter":"id ne '1'","vectorFilterMode":"strictPostFilter"}`:                        "",
		`{` + east + `,"filterOverride":"id eq '3'"}],"filter":"id eq '2'","search":"ridge lake"}`:                 "3 2",
		`{` + east + `,"threshold":{"kind":"vectorSimilarity","value":0.7}}]}`:                                     "1 2",
		`{` + east + `,"threshold":{"kind":"searchScore","value":0.5}}]}`:                                          "1 2 3",
		`{"vectorQueries":[{"kind":"vector","vector":[1,0],"fields":"stops/v","k":2}]}`:                            "1",
		`{"vectorQueries":[{"kind":"vector","vector":[1,0],"fields":"stops/v","k":2,"perDocumentVectorLimit":1}]}`: "1 2",
	} {
		if got := ask(t, ix, body).ids(); got != want {
			t.Errorf("%s: %q, want %q", body, got, want)
		}
	}
}

func TestScores(t *testing.T) {
	ix := trails(t)
	// Document 1 shares a shard with 10: two documents of five tokens, and its own three count as four.
	lake := math.Ln2 * 2.2 * 2 / (2 + 1.2*(0.25+0.75*4/2.5))
	for body, want := range map[string]float64{
		`{"search":"lake"}`: lake,
		`{"search":"lake","scoringStatistics":"global"}`: math.Ln2 * 2.2 * 2 / (2 + 1.2*(0.25+0.75*4/2)),
		`{"search":"\"lake loop\""}`:                     (math.Log(2) + math.Log(1+0.5/2.5)) * 2.2 / (1 + 1.2*(0.25+0.75*4/2.5)),
		`{"search":"lke~1","queryType":"full"}`:          lake * 2 / 3,
		`{"search":"la*"}`:                               1,
		`{"search":"lake","scoringProfile":"tagged","scoringParameters":["like:x,'a,b'"]}`: lake * 2 * 4,
		`{"search":"lake","scoringProfile":"tagged","scoringParameters":["like-x,'a,b'"]}`: lake * 2 * 4,
		// Both functions stand half way, at factors of 2 and 3.
		`{"scoringProfile":"sum"}`: 4, `{"scoringProfile":"average"}`: 2.5, `{"scoringProfile":"minimum"}`: 2,
		`{"scoringProfile":"maximum"}`: 3, `{"scoringProfile":"firstMatching"}`: 2, `{"scoringProfile":"product"}`: 6,
		`{"scoringProfile":"constant"}`: 3, `{"scoringProfile":"quadratic"}`: 2.5, `{"scoringProfile":"logarithmic"}`: 3 - 2*math.Log10(5.5),
		`{"search":"lake","vectorQueries":[{"kind":"vector","vector":[1,1],"fields":"v","k":3,"weight":2}],"scoringProfile":"sum"}`: (1.0/60 + 2.0/62) * 4,
	} {
		if got := ask(t, ix, body).score("1"); !near(got, want) {
			t.Errorf("%s: %v, want %v", body, got, want)
		}
	}
}

func TestHybridCounts(t *testing.T) {
	const body = `{"search":"loop lake","count":true,"vectorQueries":[{"kind":"vector","vector":[1,1],"fields":"v","k":1}],"hybridSearch":{"maxTextRecallSize":1%s}}`
	ix := trails(t)
	if a := ask(t, ix, fmt.Sprintf(body, "")); a.Count != 4 || a.ids() != "2 1" {
		t.Errorf("all results: %s", a.raw)
	}
	if a := ask(t, ix, fmt.Sprintf(body, `,"countAndFacetMode":"countRetrievableResults"`)); a.Count != 2 {
		t.Errorf("retrievable results: %s", a.raw)
	}
}

func TestAnnotations(t *testing.T) {
	ix := trails(t)
	for body, want := range map[string]string{
		`{"search":"la*","featuresMode":"enabled"}`:  `"@search.features":{"text":{"uniqueTokenMatches":1.0,"similarityScore":1.0,"termFrequency":1.0}}`,
		`{"search":"lake","featuresMode":"enabled"}`: `"termFrequency":2.0}}`,
		`{"minimumCoverage":50}`:                     `"@search.coverage":100.0`,
		`{"search":"la*","debug":"vector","vectorQueries":[{"kind":"vector","vector":[1,0],"fields":"v","k":1}]}`: `{"vectors":{"subscores":{"documentBoost":1.0,` +
			`"text":{"searchScore":1.0},"vectors":[{"v":{"searchScore":1.0,"vectorSimilarity":1.0}}]}}}`,
		`{"select":"stops/km","debug":"innerHits","vectorQueries":[{"kind":"vector","vector":[0,1],"fields":"stops/v","k":1}]}`: `{"innerHits":{"stops":[{"ordinal":1,` +
			`"vectors":[{"v":{"searchScore":1.0,"vectorSimilarity":1.0}}]}]}},"stops":[{"km":2}]}`,
	} {
		if got := ask(t, ix, body).raw; !strings.Contains(got, want) {
			t.Errorf("%s:\n%s\nlacks %s", body, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	ix := trails(t)
	for body, want := range map[string]string{
		`{"search":`:                        "byte 10",
		`{"search":"a"} x`:                  "more after the JSON object",
		`[]`:                                "a JSON object",
		`{"orderBy":"n"}`:                   "'orderBy'",
		`{"top":1.5}`:                       "'top' must be a whole number",
		`{"top":-1}`:                        "between 0 and",
		`{"skip":100001}`:                   "between 0 and 100000",
		`{"searchMode":"x"}`:                "any, all",
		`{"scoringProfile":"none"}`:         "Unknown scoring profile 'none'",
		`{"scoringProfile":"tagged"}`:       "Expected 1 parameter(s) but 0 were supplied",
		`{"moreLikeThis":"1","search":"a"}`: "cannot be used together",
		`{"vectorQueries":[{"kind":"vector","vector":[1],"fields":"v"}]}`:                       "Expected: '2'. Actual: '1'",
		`{"vectorQueries":[{"kind":"vector","vector":[1,2],"fields":"v,v,v,v,v,v,v,v,v,v,v"}]}`: "at most 10 fields",
		`{"vectorQueries":[{"kind":"vector","vector":[1,2],"fields":"n"}]}`:                     "not a vector field",
		`{"vectorQueries":[{"kind":"vector","vector":[1,2],"fields":"v","oversampling":2}]}`:    "compressed",
	} {
		if _, err := respond(ix, body, Env{}); err == nil || fault.From(err).Status != 400 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want a 400 with %q", body, err, want)
		}
	}
}

func TestTheNextPageKeepsTheRequest(t *testing.T) {
	ix := newWords(3, 10).index(t, 1200)
	reader := ix.Read()
	defer reader.Close()
	body := []byte(`{ "top": 1100, "select": "id", "skip": 5 }`)
	req, _ := ParseBody(body, nil)
	res, _ := Run(reader, req, Env{})
	if next, err := res.NextBody(body, nil); !res.More || err != nil || string(next) != `{"select":"id","skip":1005,"top":100}` {
		t.Errorf("more %v, next %s, error %v", res.More, next, err)
	}
	values := url.Values{"$SKIP": {"1100"}, "search": {"*"}}
	req, _ = ParseQuery(values)
	res, _ = Run(reader, req, Env{})
	if next := res.NextQuery(values).Encode(); !res.More || next != "%24skip=1150&search=%2A" {
		t.Errorf("more %v, next %s", res.More, next)
	}
	if res, _ = Run(reader, &Request{Skip: 1150}, Env{}); res.More || len(res.Hits) != 50 {
		t.Errorf("the last page has %d hits, more %v", len(res.Hits), res.More)
	}
}

func TestWorkIgnoresShortcuts(t *testing.T) {
	var work meter.Work
	if _, err := respond(trails(t), `{"search":"lake lo* none","top":1,"select":"id","filter":"id eq '1' or id eq '3'"}`, Env{Work: &work}); err != nil {
		t.Fatal(err)
	}
	got, _ := json.Marshal(work)
	const want = `{"operation":"keyword","documents":4,"terms":2,"postings":4,"patterns":1,"termsScanned":1,"termsExpanded":1,` +
		`"filterClauses":2,"hits":1,"fieldsReturned":1,"bytesReturned":8}`
	if string(got) != want {
		t.Errorf("work %s, want %s", got, want)
	}
}

func TestExplanationAddsUp(t *testing.T) {
	reader := trails(t).Read()
	defer reader.Close()
	res, err := Run(reader, &Request{Text: `Lake "lake loop" lo*`, Top: new(1)}, Env{})
	if err != nil {
		t.Fatal(err)
	}
	e, err := res.Explain()
	if err != nil {
		t.Fatal(err)
	}
	hit, sum := e.Hits[0], 0.0
	for _, term := range hit.Terms {
		sum += float64(term.Score)
	}
	if b := hit.Terms[0].BM25; hit.Key != "1" || len(hit.Terms) != 3 || !near(hit.Score, sum) || e.Tokens[0].Tokens[0] != "lake" ||
		b.Frequency != 2 || b.Length != 4 || b.Documents != 2 || b.AverageLength != 2.5 {
		t.Errorf("%+v", e)
	}
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"search":"lake -loop","filter":"stops/any(s: s/km gt 1)","orderby":"n desc","top":"2","count":true,"featuresMode":"enabled"}`)
	f.Add(`{"vectorQueries":[{"kind":"vector","vector":[1,2],"fields":"v,stops/v","k":2,"weight":1e38}],"debug":"all","select":"stops"}`)
	f.Add(`{"scoringProfile":"tagged","scoringParameters":["like-'a''b',c"],"search":"lake^1e38 lak~","queryType":"full"}`)
	ix := trails(f)
	f.Fuzz(func(t *testing.T, body string) {
		raw, err := respond(ix, body, Env{})
		if err != nil && fault.From(err).Status >= 500 || err == nil && json.Unmarshal(raw, new(any)) != nil {
			t.Errorf("answer %s, error %v", raw, err)
		}
	})
}

func TestScoringParametersInAQueryString(t *testing.T) {
	req, err := ParseQuery(map[string][]string{"scoringParameter": {"a-1"}, "scoringParameters": {"b:2"}})
	if err != nil || strings.Join(req.ScoringParameters, " ") != "a-1 b:2" {
		t.Errorf("got %v, %v", req.ScoringParameters, err)
	}
}
