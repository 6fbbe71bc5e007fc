package traffic

import (
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine/rest"
)

// TestThinningKeepsTheTotals compares with plain sums, under traffic that strains each limit in turn.
func TestThinningKeepsTheTotals(t *testing.T) {
	limits := Limits{Entries: 60, Bytes: 8000, Arrivals: 400}
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...int) int { return choices[random.IntN(len(choices))] }
		indexes, fields, prices, size, pause := pick(1, 3, 200), pick(1, 4, 500), pick(1, 5, 3000), pick(1, 400), pick(2, 2000, 600_000)
		r, at, units, byMinute := newRecording(limits), time.Unix(1.8e9, 0), 0.0, map[int64]int64{}
		for i := range 2000 {
			at = at.Add(time.Duration(random.IntN(pause)) * time.Millisecond)
			e := &entry{
				Operation: "Query.Search", Index: strconv.Itoa(random.IntN(indexes)), Units: float64(1 + random.IntN(prices)), Path: "/p",
				Body: fmt.Appendf(nil, `{"select":"f%d","search":"%d%s"}`, random.IntN(fields), i%700, strings.Repeat("x", random.IntN(size))),
			}
			units, byMinute[at.UnixMilli()/minute] = units+e.Units, byMinute[at.UnixMilli()/minute]+1
			r.add(&exchange{at: at, path: e.Index, units: fmt.Sprint(e.Units), body: e.Body}, func() *entry { return e })
			if len(r.entries) > limits.Entries || r.bytes > limits.Bytes || len(r.arrivals) > limits.Arrivals || len(r.known) > len(r.entries) {
				t.Fatalf("seed %d: %d entries, %d bytes and %d arrivals", seed, len(r.entries), r.bytes, len(r.arrivals))
			}
		}
		s, kept, total := r.summary(nil), map[int64]int64{}, 0.0
		for _, a := range r.arrivals {
			kept[a.at/minute], total = kept[a.at/minute]+a.count, total+float64(a.count)*a.entry.Units
		}
		near(t, "the entries' CU", s.ComputeUnits, units, 1e-9)
		near(t, "the arrivals' CU", total, units, 1e-9)
		if s.Requests != 2000 || !maps.Equal(kept, byMinute) && !hasNote(s.Notes, "are rough") {
			t.Errorf("seed %d: %d requests, with the notes %q", seed, s.Requests, s.Notes)
		}
	}
}

func TestShapes(t *testing.T) {
	seed := maphash.MakeSeed()
	of := func(request string) uint64 {
		if request[0] == '{' {
			return shapeOf(seed, "/", []byte(request))
		}
		return shapeOf(seed, request, nil)
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{`{"search":"red lamp","top":3}`, `{"top":30,"search":"sofa"}`, true},
		{`{"filter":"a eq 'x''y' and b gt 2020-01-01T00:00:00Z"}`, `{"filter":"a eq 'z' and b gt 2024-05-06T07:08:09Z"}`, true},
		{`{"vectorQueries":[{"vector":[1,2],"fields":"v"}]}`, `{"vectorQueries":[{"vector":[3,4],"fields":"v"}]}`, true},
		{`{"value":[{"id":"1","tags":["a"]}]}`, `{"value":[{"id":"2","tags":["b"]},{"id":"3"}]}`, true},
		{`/docs?search=a&$filter=n%20eq%201`, `/docs?search=b&$filter=n%20eq%202`, true},
		{`{"filter":"tag1 eq 1"}`, `{"filter":"tag2 eq 1"}`, false},
		{`{"filter":"search.ismatch('x','a')"}`, `{"filter":"search.ismatch('x','b')"}`, false},
		{`{"search":"title:x"}`, `{"search":"body:x"}`, false},
		{`{"search":"x~"}`, `{"search":"x"}`, false},
		{`{"facets":["a"]}`, `{"facets":["b"]}`, false},
		{`{"value":[{"@search.action":"merge","id":"1"}]}`, `{"value":[{"@search.action":"upload","id":"1"}]}`, false},
		{`/docs?$orderby=a`, `/docs?$orderby=b`, false},
	} {
		if got := of(c.a) == of(c.b); got != c.same {
			t.Errorf("%s and %s: the same shape is %v", c.a, c.b, got)
		}
	}
}

type fixedEngine struct{ rest.Response }

func (e fixedEngine) Do(context.Context, rest.Request) rest.Response { return e.Response }

// BenchmarkRecord includes the work that Run would take off the request's path.
func BenchmarkRecord(b *testing.B) {
	for name, different := range map[string]int{"repeated": 100, "all different": 100_000} {
		b.Run(name, func(b *testing.B) {
			r, _ := Open(b.Context(), fixedEngine{rest.Response{Status: 200, Header: rest.Header{rest.ComputeUnitsHeader: "5E-05"}}}, Options{})
			bodies := make([][]byte, different)
			for i := range bodies {
				bodies[i] = fmt.Appendf(nil, `{"search":"lamp %d","filter":"price lt 100","select":"id,title","top":10}`, i)
			}
			for i := 0; b.Loop(); i++ {
				r.Do(b.Context(), rest.Request{Method: "POST", Path: "/indexes/shop/docs/search?api-version=2026-04-01", Body: bodies[i%different]})
			}
		})
	}
}
