//go:build endurance

package endurance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/scenario"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/wasm/host"
)

var (
	mutations = flag.Int("mutations", 1500, "how many mutated requests to send")
	wasmFile  = flag.String("wasm", "../../web/dist/cusp.wasm", "the module to send them to; empty is the native engine, whose panics say more")
)

const (
	hang         = 2 * time.Minute
	largestSeed  = 256 << 10 // larger requests are sent, but not mutated
	mostPerSeed  = 4         // mutants in one pass; later passes start afresh, so damage does not pile up
	shownPerBody = 2000
)

func TestMutatedRequestsCauseNoTrap(t *testing.T) {
	router := new(rest.Router)
	for _, route := range newEngine(t, nil).Routes() {
		router.Add(rest.Route{Method: route.Method, Pattern: route.Pattern, Parameters: route.Parameters, Query: route.Query})
	}
	scripts := recordScripts(t, router)
	m := newMutator(newRandom(0), router, scripts)
	run := &mutationRun{t: t, router: router, statuses: map[int]int{}, routes: map[string]int{}}
	open := opener(t)

	// Most seeds are searches, so each route gets a share that is between even and by its seeds.
	shares := routeShares(router, scripts)
	perPass := float64(min(*mutations, mostPerSeed*len(m.seeds)))
	swept := map[string]bool{}
	for run.sent < *mutations {
		for _, script := range scripts {
			run.store = new(store.Memory)
			service, closeService := open(run.store)
			// Mutants that go first may create what the script goes on to use.
			mutantsFirst := m.random.IntN(4) == 0
			for _, seed := range script {
				if !mutantsFirst {
					run.send(service, seed)
				}
				n := roundAtRandom(m.random, perPass*shares[routeOf(router, seed)])
				for ; n > 0 && run.sent < *mutations && len(seed.Body) <= largestSeed; n-- {
					run.sendMutant(service, m.mutate(seed))
				}
				if route := routeOf(router, seed); !swept[route] && len(seed.Body) > 0 {
					swept[route] = true
					run.sweep(service, seed)
				}
				if mutantsFirst {
					run.send(service, seed)
				}
			}
			if closeService(); run.sent == *mutations {
				break
			}
		}
	}
	t.Logf("%d mutants of %d requests reached %d of %d routes; statuses: %v", run.sent, len(m.seeds), len(run.routes), len(router.Routes()), run.statuses)
	t.Logf("the store was reopened after %d of them", run.reopened)
	t.Logf("the slowest took %s: %.400s", run.slowest, run.slowestRequest)
}

func roundAtRandom(random *rand.Rand, x float64) int { return int(x + random.Float64()) }

func newEngine(t testing.TB, s store.Store) *engine.Service {
	t.Helper()
	service, err := engine.New(t.Context(), engine.Options{Clock: scenario.Clock, Store: s, VolatileStore: true})
	if err != nil {
		t.Fatal(err)
	}
	return service
}

// opener returns a maker of empty services. They have no outbound client, so no mutant can reach the network.
func opener(t *testing.T) func(store.Store) (service scenario.Service, closeService func()) {
	t.Helper()
	if *wasmFile == "" {
		return func(s store.Store) (scenario.Service, func()) { return newEngine(t, s), func() {} }
	}
	wasm, err := os.ReadFile(*wasmFile)
	if err != nil {
		t.Fatal(err)
	}
	module, err := host.Compile(t.Context(), wasm)
	if err != nil {
		t.Fatal(err)
	}
	return func(s store.Store) (scenario.Service, func()) {
		service, err := module.Start(t.Context(), host.Options{Clock: scenario.Clock, Store: s})
		if err != nil {
			t.Fatal(err)
		}
		return service, func() { _ = service.Close() }
	}
}

type mutationRun struct {
	t              *testing.T
	router         *rest.Router
	store          store.Store // of the service at hand
	sent, reopened int
	statuses       map[int]int
	routes         map[string]int
	slowest        time.Duration
	slowestRequest string
}

func (r *mutationRun) sendMutant(service scenario.Service, req rest.Request) {
	r.sent++
	status := r.send(service, req)
	r.statuses[status]++
	if match, err := r.router.Match(req.Method, req.Path); err == nil && status < 300 && req.Method != "GET" && !match.Route.Query {
		r.reopened++
		if err := checkReopens(r.t.Context(), service, r.store); err != nil {
			r.t.Errorf("%s\n%v", r.describe(req), err)
		}
	}
	if route := routeOf(r.router, req); route != "" {
		r.routes[route]++
	}
}

func (r *mutationRun) describe(req rest.Request) string {
	return fmt.Sprintf("after %d mutants, %s %.*q %q %.*q", r.sent, req.Method, shownPerBody, req.Path, req.Header, shownPerBody, req.Body)
}

// sweep puts each edge value in place of the whole body, which chance would seldom do on every route.
func (r *mutationRun) sweep(service scenario.Service, seed rest.Request) {
	for _, value := range edgeValues {
		seed.Body = []byte(value)
		r.send(service, seed)
	}
}

func (r *mutationRun) send(service scenario.Service, req rest.Request) (status int) {
	began, answered := time.Now(), make(chan rest.Response, 1)
	go func() { answered <- service.Do(r.t.Context(), cloned(req)) }()
	select {
	case response := <-answered:
		if status = response.Status; isBug(response) {
			r.t.Errorf("%s\ngot %s", r.describe(req), response.Body)
		}
	case <-time.After(hang):
		r.t.Fatalf("%s\ngot no answer within %s", r.describe(req), hang)
	}
	if took := time.Since(began); took > r.slowest {
		r.slowest, r.slowestRequest = took, r.describe(req)
	}
	return status
}

func routeOf(router *rest.Router, req rest.Request) string {
	match, err := router.Match(req.Method, req.Path)
	if err != nil {
		return ""
	}
	return match.Route.Method + " " + match.Route.Pattern
}

// routeShares gives the fraction of all mutants that each seed of a route gets.
func routeShares(router *rest.Router, scripts [][]rest.Request) map[string]float64 {
	shares, seeds := map[string]float64{}, slices.Concat(scripts...)
	for _, seed := range seeds {
		shares[routeOf(router, seed)]++
	}
	for route, n := range shares {
		shares[route] = 0.7/float64(len(seeds)) + 0.3/float64(len(shares))/n
	}
	return shares
}
