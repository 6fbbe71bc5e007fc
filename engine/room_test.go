package engine_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
)

func teaService(t testing.TB) *engine.Service {
	s, err := engine.New(t.Context(), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"teas", "tins"} {
		for _, step := range [][2]string{
			{"/indexes", `{"name":"` + name + `","fields":[{"name":"id","type":"Edm.String","key":true},{"name":"notes","type":"Edm.String"}],
				"suggesters":[{"name":"s","sourceFields":["notes"]}]}`},
			{"/indexes/" + name + "/docs/index", `{"value":[{"id":"` + name + `","notes":"grassy and sweet"}]}`},
		} {
			if r := s.Do(t.Context(), rest.Request{Method: "POST", Path: step[0] + "?api-version=2024-07-01", Body: []byte(step[1])}); r.Status > 201 {
				t.Fatalf("%s", r.Body)
			}
		}
	}
	return s
}

// A Room, and what a service remembers of recent paths, must leave no trace of one request in the next.
func TestAnswersDoNotDependOnEarlierRequests(t *testing.T) {
	var requests []rest.Request
	for _, header := range []rest.Header{nil, {"host": "a"}, {"host": "a", "x-forwarded-proto": "https"}, {"accept": "odata.metadata=none"}, {rest.MeterHeader: "detail"}} {
		for _, r := range [][3]string{
			{"POST", "/indexes/teas/docs/search?api-version=2024-07-01", `{"search":"sweet"}`},
			{"POST", "/indexes/tins/docs/search?api-version=2024-07-01", `{"search":"none","count":true}`},
			{"POST", "/indexes/teas/docs/search?api-version=2024-07-01", `{"top":-1}`},
			{"POST", "/indexes/teas/docs/search?api-version=2014-07-01", `{}`},
			{"GET", "/indexes/teas/docs/search?api-version=2024-07-01", ``},
			{"POST", "/indexes/teas/docs/suggest?api-version=2024-07-01", `{"search":"gr","suggesterName":"s"}`},
		} {
			requests = append(requests, rest.Request{Method: r[0], Path: r[1], Header: header, Body: []byte(r[2])})
		}
	}
	want := make([]rest.Response, len(requests))
	for i, req := range requests {
		want[i] = teaService(t).Do(t.Context(), req)
	}
	s, room, random := teaService(t), new(rest.Room), rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		i := random.IntN(len(requests))
		req := requests[i]
		req.Room = room
		if got := s.Do(t.Context(), req); !reflect.DeepEqual(got, want[i]) {
			t.Fatalf("%s %s: got %v %s, want %v %s", req.Method, req.Path, got.Header, got.Body, want[i].Header, want[i].Body)
		}
	}
}

// BenchmarkRequest times what any query costs, on an index of one document.
func BenchmarkRequest(b *testing.B) {
	s := teaService(b)
	req := rest.Request{Method: "POST", Path: "/indexes/teas/docs/search?api-version=2024-07-01", Body: []byte(`{"search":"sweet","top":10}`)}
	b.ReportAllocs()
	for b.Loop() {
		s.Do(b.Context(), req)
	}
}
