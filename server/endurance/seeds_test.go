//go:build endurance

package endurance

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/scenario"
	"github.com/cuspsearch/cusp/engine/scenario/suite"
)

// recorder keeps the requests of a scenario, with their saved values filled in.
type recorder struct {
	scenario.Service
	requests []rest.Request
}

func (r *recorder) Do(ctx context.Context, req rest.Request) rest.Response {
	response := r.Service.Do(ctx, cloned(req))
	if len(req.Body) <= largestSeed || response.Status < 400 { // the rest would only take time
		r.requests = append(r.requests, req)
	}
	return response
}

func record(t testing.TB, s *scenario.Scenario) *recorder {
	t.Helper()
	r := &recorder{Service: newEngine(t, nil)}
	if report := s.Run(t.Context(), r); len(report.Failures) > 0 {
		t.Fatalf("%s: %v", s.Name, report.Failures)
	}
	return r
}

// ownSeeds has the routes that the suite lacks.
func ownSeeds(t testing.TB) *scenario.Scenario {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "seeds.json"))
	if err != nil {
		t.Fatal(err)
	}
	s, err := scenario.Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// recordScripts returns the requests of each scenario of the suite, and of ownSeeds.
func recordScripts(t *testing.T, router *rest.Router) (scripts [][]rest.Request) {
	t.Helper()
	scenarios, err := suite.Scenarios()
	if err != nil {
		t.Fatal(err)
	}
	var r *recorder
	for _, s := range append(scenarios, ownSeeds(t)) {
		r = record(t, s)
		scripts = append(scripts, r.requests)
	}
	// A scenario cannot hold a binary body.
	snapshot := r.Service.Do(t.Context(), rest.Request{Method: "GET", Path: "/cusp/snapshot"})
	last := &scripts[len(scripts)-1]
	*last = append(*last, rest.Request{Method: "PUT", Path: "/cusp/snapshot?replace=true", Body: snapshot.Body})
	*last = append(*last, bareRequests(router, slices.Concat(scripts...))...)
	return scripts
}

// bareRequests makes a request for each route that has no seed, so that a new route is never left out.
// Everything in seeds.json is named "xx". Deletions come last.
func bareRequests(router *rest.Router, seeds []rest.Request) []rest.Request {
	seeded := map[string]bool{}
	for _, seed := range seeds {
		seeded[routeOf(router, seed)] = true
	}
	var others, deletions []rest.Request
	for _, route := range router.Routes() {
		path := otherSpellings.ReplaceAllString(pathParameter.ReplaceAllString(route.Pattern, "xx"), "")
		req := rest.Request{Method: route.Method, Path: path + "?" + apiVersion}
		switch {
		case seeded[route.Method+" "+route.Pattern]:
		case route.Method == "DELETE":
			deletions = append(deletions, req)
		case route.Method == "GET":
			others = append(others, req)
		default:
			req.Body = []byte("{}")
			others = append(others, req)
		}
	}
	return append(others, deletions...)
}

var (
	pathParameter  = regexp.MustCompile(`\{\w+\}`)
	otherSpellings = regexp.MustCompile(`\|[^/]+`)
)
