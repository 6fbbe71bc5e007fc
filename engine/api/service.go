// Package api answers the REST routes of Azure AI Search.
//
// Definitions of every Kind live in a Catalog, which is replaced whole on each change, so reading
// takes no lock. Whoever changes a resource or its documents first takes the lock of its name,
// then writes to the store, and only then makes the change visible.
package api

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/egress"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/model"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

// Options is what a host supplies to a Service. The zero value works.
type Options struct {
	Clock  func() time.Time // nil is the system's
	Store  store.Store      // nil keeps everything in memory only
	Images store.Images     // of the indexes in Store; nil rebuilds them at each start
	Shards int              // logical shards for text statistics; zero is Azure's 12
	Model  *cost.Model      // nil is the built-in one
	Kinds  []*Kind          // further kinds of resource
	Hooks  Hooks

	Outbound egress.Sender  // nil refuses every outbound call
	Models   model.Override // takes the place of the models that definitions name

	// Build, if set, lets snapshots carry images, and must differ between any two builds. A forged
	// image can write anywhere in memory, so set it only where every caller is trusted.
	Build string
}

// Hooks let a ledger and a tier's limits take part in requests. Each may be nil, and may be
// called from several goroutines at once.
type Hooks struct {
	// Admit may refuse a well-formed request before it runs. A refused request costs nothing.
	Admit func(*rest.Call) error

	// AdmitResource may refuse a definition, however it arrives. The catalog is as it would be
	// afterwards. No other definition changes meanwhile, so it must not change one itself.
	AdmitResource func(after *Catalog, r *Resource) error

	// AdmitWrite may refuse a batch, however it arrives. No other write to the index runs meanwhile.
	AdmitWrite func(*index.Index, []document.Action) error

	// AdmitRanking may turn a search away from the semantic ranker. One that it admits calls done.
	AdmitRanking func() (done func(), ok bool)

	// Statistics may add quotas, limits and members to the service statistics.
	Statistics func(*ServiceStatistics)

	// Observe sees each request once it is answered.
	Observe func(Event)
}

// Event is a finished request. Observe may keep none of its bodies.
type Event struct {
	Time     time.Time // when it began
	Duration time.Duration
	Name     string // the route's, such as Query.Search; empty if there is no such route
	Version  string // the api-version
	Index    string // that it was about, if there is or was one of that name
	Request  rest.Request
	Status   int
	Work     *meter.Work
	Charge   cost.Charge
}

// Service is one search service. It is safe for concurrent use.
type Service struct {
	options Options
	router  rest.Router
	kinds   map[string]*Kind // by collection
	model   atomic.Pointer[cost.Model]

	catalog    atomic.Pointer[Catalog]
	committing sync.Mutex // held while the catalog is replaced; taken after any lock in names
	names      locks
	imaging    sync.Mutex // held while images are written; taken before any lock in names

	lastOpening atomic.Pointer[opening]
}

// New returns a service that holds whatever the store does.
func New(ctx context.Context, o Options) (*Service, error) {
	if o.Shards < 0 || o.Shards > index.MaxShards {
		return nil, fmt.Errorf("the number of shards must be from 1 to %d, not %d", index.MaxShards, o.Shards)
	}
	s := newService(o)
	if o.Store != nil {
		if err := s.load(ctx); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func newService(o Options) *Service {
	if o.Clock == nil {
		o.Clock = time.Now
	}
	if o.Model == nil {
		o.Model = cost.DefaultModel()
	}
	s := &Service{options: o, kinds: map[string]*Kind{}}
	s.model.Store(o.Model)
	s.catalog.Store(&Catalog{resources: map[Key]*Resource{}})
	for _, kind := range append([]*Kind{s.indexKind(), aliasKind(), synonymMapKind(), dataSourceKind()}, o.Kinds...) {
		s.kinds[kind.Collection] = kind
		s.Handle(s.resourceRoutes(kind)...)
	}
	s.Handle(s.documentRoutes()...)
	s.Handle(s.searchRoutes()...)
	s.Handle(s.statisticsRoutes()...)
	s.Handle(s.snapshotRoutes()...)
	s.Handle(s.analyzeRoute(), s.cacheRoute(), s.accessRoute())
	s.Handle(s.refusedRoutes()...)
	return s
}

// Handle adds routes. Call it before the first request.
func (s *Service) Handle(routes ...rest.Route) { s.router.Add(routes...) }

// Now returns the time on the host's clock.
func (s *Service) Now() time.Time { return s.options.Clock() }

// began returns when a call began. It reads the clock only once, which is slow in a browser.
func (s *Service) began(c *rest.Call) time.Time {
	if c.Began.IsZero() {
		c.Began = s.Now()
	}
	return c.Began
}

// Send calls another machine through the host. In cusp.wasm that works only while a request is in
// flight. Other requests run meanwhile, so hold no lock that they need.
func (s *Service) Send(ctx context.Context, req egress.Request) (rest.Response, error) {
	return egress.Guard(s.options.Outbound).Send(ctx, req)
}

// Model returns the model that prices requests and sizes indexes.
func (s *Service) Model() *cost.Model { return s.model.Load() }

// SetModel prices later requests with another model.
func (s *Service) SetModel(m *cost.Model) { s.model.Store(m) }

// Do answers a request. It never panics, and leaves checking keys to the host.
func (s *Service) Do(ctx context.Context, req rest.Request) (response rest.Response) {
	defer func() {
		if cause := recover(); cause != nil { // in a hook or in pricing; run catches the rest
			response = rest.Failure(bug(cause))
			response.Header[rest.ComputeUnitsHeader] = cost.Charge{}.Header()
		}
	}()
	c, observe := rest.NewCall(ctx, req), s.options.Hooks.Observe
	if observe != nil {
		s.began(c)
	}
	response = c.Finish(s.run(c))

	model := s.Model()
	charge := model.Price(c.Work)
	response.Header[rest.ComputeUnitsHeader] = charge.Header()
	if req.Header[rest.MeterHeader] == "detail" {
		response.Header[rest.MeterHeader] = model.DetailHeader(c.Work)
	}
	if observe != nil {
		event := Event{Time: c.Began, Duration: s.Now().Sub(c.Began), Request: req, Status: response.Status, Work: c.Work, Charge: charge}
		if c.Route != nil {
			event.Name, event.Version, event.Index = c.Route.Name, c.Version, s.indexOf(c, response.Status)
		}
		observe(event)
	}
	return response
}

// indexOf names only real indexes, so that mistyped names cannot crowd them out of the metrics.
func (s *Service) indexOf(c *rest.Call, status int) string {
	if status < 400 {
		return c.Work.Index
	}
	if def, err := s.findIndex(cmp.Or(c.Work.Index, c.Param("index"))); err == nil {
		return def.Name
	}
	return ""
}

func (s *Service) run(c *rest.Call) (response rest.Response, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = bug(cause)
		}
	}()
	if c.Request.Header["origin"] != "" {
		if isPreflight(c.Request) {
			return s.preflight(c)
		}
		s.allowOrigin(c)
	}
	if err := s.admit(c); err != nil {
		*c.Work = meter.Work{}
		return response, err
	}
	return c.Route.Handle(c)
}

func (s *Service) admit(c *rest.Call) error {
	if err := c.Bind(&s.router); err != nil {
		return err
	}
	if err := settleVersion(c); err != nil {
		return err
	}
	if err := rest.Canceled(c.Context); err != nil || s.options.Hooks.Admit == nil {
		return err
	}
	return s.options.Hooks.Admit(c)
}

func bug(cause any) error {
	return fault.New(500, "InternalServerError", "Cusp failed on this request, which is a bug in Cusp: %v", cause)
}
