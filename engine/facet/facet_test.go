package facet

import (
	"cmp"
	"encoding/json/jsontext"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/schema"
)

func huts(t testing.TB) *index.Index {
	t.Helper()
	def, err := schema.Parse([]byte(`{"name":"huts","fields":[{"name":"id","type":"Edm.String","key":true,"facetable":false},
		{"name":"kind","type":"Edm.String","normalizer":"lowercase"},{"name":"tags","type":"Collection(Edm.String)"},
		{"name":"open","type":"Edm.Boolean"},{"name":"low","type":"Edm.Int64"},{"name":"day","type":"Edm.DateTimeOffset"},
		{"name":"rooms","type":"Collection(Edm.ComplexType)","fields":[{"name":"price","type":"Edm.Double"}]}]}`), "")
	if err != nil {
		t.Fatal(err)
	}
	actions, err := document.ParseBatch(def, []byte(`{"value":[
		{"id":"1","kind":"Hut","tags":["a","a","b>c"],"open":true,"low":-3,"day":"2024-04-01T00:30:00Z","rooms":[{"price":10},{"price":12.5},{}]},
		{"id":"2","kind":"hut","tags":["a"],"open":false,"low":1000,"day":"2024-03-31T12:00:00Z","rooms":[{"price":20}]},
		{"id":"3","kind":"barn","low":1000},
		{"id":"4"}]}`), nil)
	ix := index.New(def, 0)
	if err == nil {
		_, err = ix.Write(index.Batch{Actions: actions}, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return ix
}

func count(ix *index.Index, expression string) (string, error) {
	r := ix.Read()
	defer r.Close()
	facets, err := Parse(r.Definition(), []string{expression})
	if err != nil {
		return "", err
	}
	out, err := Append(nil, r, facets, r.Live().AppendTo(nil), new(meter.Work), Limits{func(int) {}, func(int) {}})
	return strings.TrimPrefix(string(out), `"@search.facets":`), err
}

func TestBuckets(t *testing.T) {
	ix := huts(t)
	for expression, want := range map[string]string{
		"kind":                       `{kind:[{count:2,value:hut},{count:1,value:barn}]}`,
		"kind,sort:-count,count:1":   `{kind:[{count:1,value:barn}]}`,
		"tags, sort:-value, count:0": `{tags:[{count:1,value:b>c},{count:2,value:a}]}`,
		"tags,includeTermFilter:/a|b>(c)/,excludeTermFilter:/a/": `{tags:[{count:1,value:b>c}]}`,
		"open":                               `{open:[{count:1,value:false},{count:1,value:true}]}`,
		"low":                                `{low:[{count:2,value:1000},{count:1,value:-3}]}`,
		"low,interval:10":                    `{low:[{count:1,value:-10},{count:2,value:1000}]}`,
		"rooms/price,interval:10":            `{rooms/price:[{count:1,value:10.0},{count:1,value:20.0}]}`,
		"rooms/price,values:10 | 20":         `{rooms/price:[{count:0,to:10.0},{count:1,from:10.0,to:20.0},{count:1,from:20.0}]}`,
		"day,values:2024-04-01T00:00:00Z":    `{day:[{count:1,to:2024-04-01T00:00:00.000+0000},{count:1,from:2024-04-01T00:00:00.000+0000}]}`,
		"day,interval:week":                  `{day:[{count:1,value:2024-03-25T00:00:00Z},{count:1,value:2024-04-01T00:00:00Z}]}`,
		"day,interval:quarter":               `{day:[{count:1,value:2024-01-01T00:00:00Z},{count:1,value:2024-04-01T00:00:00Z}]}`,
		"day,interval:day,timeoffset:-01:00": `{day:[{count:2,value:2024-03-31T01:00:00Z}]}`,
		"rooms/price,metric:sum;rooms/price,metric:min,default:1":                `{rooms/price:[{sum:42.5},{min:1.0}]}`,
		"kind,metric:cardinality,default:'hut';low,metric:cardinality,default:7": `{kind:[{cardinality:2}],low:[{cardinality:3}]}`,
		"kind > (open ; rooms/price,metric:avg)": `{kind:[{count:2,value:hut,@search.facets:{open:[{count:1,value:false},{count:1,value:true}],` +
			`rooms/price:[{avg:14.166666666666666}]}},{count:1,value:barn,@search.facets:{open:[],rooms/price:[{avg:null}]}}]}`,
		"tags,count:1 > open,count:1 ; low,count:1": `{tags:[{count:2,value:a,@search.facets:{open:[{count:1,value:false}]}}],low:[{count:2,value:1000}]}`,
	} {
		if got, err := count(ix, expression); err != nil || strings.ReplaceAll(got, `"`, "") != want {
			t.Errorf("%s:\n%s, %v; want\n%s", expression, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	ix := huts(t)
	for expression, want := range map[string]string{
		"id":                         "not been marked as facetable",
		"kind>nope":                  "field named 'nope'",
		"nope":                       "field named 'nope'",
		"kind,top:3":                 "Unknown option 'top'",
		"kind,count":                 "name:value",
		"kind,values:1":              "numeric",
		"low,values:2|1":             "ascending",
		"low,interval:5,sort:value":  "cannot be combined",
		"low,interval:0":             "greater than zero",
		"day,timeoffset:+01":         "needs 'interval'",
		"kind,metric:sum":            "numeric",
		"(kind;low)>open":            "single field",
		"(kind":                      "Expected ')'",
		"kind)":                      "Unexpected ')'",
		strings.Repeat("(", 100_000): "levels deep",
		strings.Repeat("kind>", MaxDepth) + "kind": "levels deep",
	} {
		if _, err := count(ix, expression); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s: %.200v, want %q", expression, err, want)
		}
	}
}

func TestEveryKindOfSpaceIsSkipped(t *testing.T) {
	ix := huts(t)
	const expression = "(_kind,_includeTermFilter:_/[^,]*/_)_;_kind,metric:cardinality,default:_'a,b'_"
	want, err := count(ix, strings.ReplaceAll(expression, "_", ""))
	if err != nil {
		t.Fatal(err)
	}
	for _, space := range []string{" ", "\v", "\f", "\u00a0", "\u3000"} {
		if got, err := count(ix, strings.ReplaceAll(expression, "_", space)); err != nil || got != want {
			t.Errorf("with %q: got %s (%v), want %s", space, got, err, want)
		}
		for _, open := range []string{"default:_'", "default:_'ab", "includeTermFilter:_/", "includeTermFilter:_/ab"} {
			if _, err := count(ix, "kind,"+strings.ReplaceAll(open, "_", space)); err == nil || !strings.Contains(err.Error(), "not closed") {
				t.Errorf("%s with %q: got %v", open, space, err)
			}
		}
	}
}

func TestFirstIsASortCutShort(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	compare := func(a, b bucket) int { return cmp.Compare(a.key, b.key) }
	for range 200 {
		var buckets []bucket
		for _, key := range r.Perm(r.IntN(80)) {
			buckets = append(buckets, bucket{key: int64(key)})
		}
		n := 1 + r.IntN(30)
		want := slices.SortedFunc(slices.Values(buckets), compare)[:min(n, len(buckets))]
		if got := first(buckets, n, compare); !slices.Equal(got, want) {
			t.Fatalf("first %d: %v", n, got)
		}
	}
}

func FuzzFacet(f *testing.F) {
	f.Add(`(tags,includeTermFilter:/a\/./)>(day,interval:month,timeoffset:+0130;low,values:1|2)`)
	f.Add(`kind,metric:cardinality,default:'a\'b',precisionThreshold:5`)
	ix := huts(f)
	f.Fuzz(func(t *testing.T, expression string) {
		if out, err := count(ix, expression); err == nil && !jsontext.Value(out).IsValid() {
			t.Errorf("broken JSON: %s", out)
		}
	})
}
