package monitor_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/enginetest"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/monitor"
	"github.com/cuspsearch/cusp/engine/rest"
)

func TestMetricsByMinute(t *testing.T) {
	clock := new(enginetest.Clock)
	s := enginetest.New(t, engine.Options{Clock: clock.Now, Tier: "serverless"})
	s.Expect(201, "POST /indexes", enginetest.Index("a"))
	s.Expect(200, "POST /indexes/a/docs/index", `{"value":[{"id":"1","v":[1,0]}]}`)
	clock.Advance(time.Minute)
	units := 0.0
	search := func(n, status int) {
		for range n {
			header, _ := strconv.ParseFloat(s.Expect(status, "GET /indexes/a/docs", "").Header[rest.ComputeUnitsHeader], 64)
			units += header
		}
	}
	search(50, 200)
	search(20, 429)
	clock.Advance(time.Second)
	search(10, 200)

	var all, last struct {
		Value []monitor.Metric `json:"value"`
	}
	s.Read("/cusp/metrics", &all)
	s.Read("/cusp/metrics?minutes=1", &last)
	points := map[string][]monitor.Point{}
	for _, m := range last.Value {
		points[m.Name] = m.Points
	}
	compute := points["PerRequestComputeConsumption"]
	if len(all.Value[0].Points) != 4 || len(compute) != 2 || math.Abs(compute[0].Total/1e6/units-1) > 1e-4 ||
		compute[1].Labels != (monitor.Labels{Index: "a", Operation: "Query.Search", Status: 429}) || compute[1].Count != 20 {
		t.Errorf("got %+v for %v CU-hours", all.Value[0], units)
	}
	if p := points["SearchQueriesPerSecond"][0]; p.Total != 60 || p.Average != 1 || p.Maximum != 50 || p.Minimum != 0 {
		t.Errorf("got %+v", p)
	}
	ix, _ := s.Index("a")
	if points["ThrottledSearchQueriesPercentage"][0].Average != 25 || points["SearchLatency"][0].Count != 60 ||
		int64(points["IndexVectorUsage"][0].Average) != s.Usage(ix).VectorIndexBytes {
		t.Errorf("got %+v", points)
	}
}

func TestLogAndLabelsAreBounded(t *testing.T) {
	s := enginetest.New(t, engine.Options{})
	for i := range 600 {
		s.Expect(201, "POST /indexes", enginetest.Index(fmt.Sprint("n", i)))
		s.Expect(404, fmt.Sprint("GET /indexes/missing", i), "")
	}
	s.Expect(200, "GET /indexes/n1/docs?search=tea", "")
	s.Expect(400, "GET /indexes/n1/docs?api-key=secret", "")

	var totals monitor.Totals
	s.Read("/cusp/metrics/totals", &totals)
	requests := 0
	for _, l := range totals.Requests {
		if requests += l.Steps.Count; strings.HasPrefix(l.Index, "missing") {
			t.Fatalf("got a line for %s", l.Index)
		}
	}
	if requests != 1202 || len(totals.Requests) > 210 {
		t.Errorf("got %d requests in %d lines", requests, len(totals.Requests))
	}

	var log struct {
		Records []monitor.Record `json:"records"`
	}
	if s.Read("/cusp/log?top=5000", &log); len(log.Records) != 1000 || log.Records[0].Sequence != 203 {
		t.Errorf("got %d records from %+v", len(log.Records), log.Records[0])
	}
	s.Read("/cusp/log?after=1200", &log)
	found, refused := log.Records[0], log.Records[1]
	if found.OperationName != "Query.Search" || found.Properties.Query != "?search=tea&api-version=2026-04-01" || found.ComputeUnits == 0 ||
		refused.ResultType != "Failure" || strings.Contains(fmt.Sprint(refused), "secret") {
		t.Errorf("got %+v", log.Records)
	}
}

var event = api.Event{
	Time: time.Unix(1e9, 0), Duration: time.Millisecond, Name: "Query.Search", Index: "hotels", Status: 200, Work: new(meter.Work),
	Request: rest.Request{Method: "POST", Path: "/indexes/hotels/docs/search?api-version=2026-04-01"},
}

func TestObservingDoesNotAllocate(t *testing.T) {
	var m monitor.Monitor
	if n := testing.AllocsPerRun(5000, func() { m.Observe(event) }); n != 0 {
		t.Errorf("got %v allocations", n)
	}
}

func BenchmarkObserve(b *testing.B) {
	var m monitor.Monitor
	for b.Loop() {
		m.Observe(event)
	}
}

// The monitor knows Cusp's own routes by their names. A host calls some of them many times a second.
func TestOwnRoutesAreNotLogged(t *testing.T) {
	s := enginetest.New(t, engine.Options{})
	for _, route := range s.Routes() {
		if strings.HasPrefix(route.Pattern, "/cusp/") != strings.HasPrefix(route.Name, "Cusp.") {
			t.Errorf("%s %s is named %q", route.Method, route.Pattern, route.Name)
		}
	}
	s.Expect(200, "POST /cusp/tick", "")
	if log := string(s.Expect(200, "GET /cusp/log", "").Body); log != `{"records":[]}` {
		t.Errorf("got %s", log)
	}
}
