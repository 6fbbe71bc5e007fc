package estimate

import (
	"context"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/search"
)

// Pricer offers the steps of an estimate one by one, to a caller that runs searches itself or
// prices only what has changed.
type Pricer struct{ e *estimator }

// Distinct is a request of a workload, and how often it comes.
type Distinct struct {
	Request rest.Request     // pointed at the sample
	Line    int              // the first that has it
	First   *dataset.Request // that line, as the workload has it
	Route   *rest.Route
	Load    cost.Load // its charge counts only if Logged
	Untimed int       // how many of its lines have neither a time nor a rate
	Peers   string    // the same for requests that may stand for one another
	Sampled bool      // its times show no repeats
	Logged  bool      // it cannot be run, and costs what its line says
}

// NewPricer projects the sample. It runs nothing.
func NewPricer(service *api.Service, in Input) (*Pricer, error) {
	e, err := newEstimator(service, in)
	return &Pricer{e}, err
}

// Projection returns the index at its full size.
func (p *Pricer) Projection() cost.Projection { return p.e.projection }

// Service returns the scratch service that holds the sample. After Requests, it has a stand-in for
// each synonym map that is not at hand.
func (p *Pricer) Service() *api.Service { return p.e.service }

// Assumptions returns what the figures so far rest on.
func (p *Pricer) Assumptions() []string { return p.e.assumptions }

// Requests returns the workload's distinct requests to the index.
func (p *Pricer) Requests(ctx context.Context) ([]Distinct, error) {
	requests, err := p.e.distinct(ctx)
	all := make([]Distinct, len(requests))
	for i, d := range requests {
		all[i] = Distinct{restRequest(d.first), d.first.Line, d.first, d.route, d.load, d.untimed, d.peers(), d.sampled, d.logged}
		if d.target != "" {
			all[i].Request.Path = p.e.retarget(d.first.Path, d.target)
		}
	}
	return all, err
}

// Work returns what a request to the sample would do on the full index.
func (p *Pricer) Work(ctx context.Context, req rest.Request) (meter.Work, error) {
	c, err := p.e.service.Prepare(ctx, req)
	if err != nil {
		return meter.Work{}, err
	}
	first := &dataset.Request{Method: req.Method, Path: req.Path, Body: req.Body}
	return p.e.work(ctx, &distinct{first: first, route: c.Route, target: p.e.def.Name, load: cost.Load{Operation: c.Route.Operation}})
}

// ParseSearch reads a search, with stand-ins for what needs Azure's models. It also says whether
// the semantic ranker was asked for.
func (p *Pricer) ParseSearch(ctx context.Context, req rest.Request) (_ *search.Request, reranked bool, err error) {
	req, reranked = p.e.withStandIns(req)
	c, err := p.e.service.Prepare(ctx, req)
	if err != nil {
		return nil, false, err
	}
	parsed, err := parseSearch(c)
	return parsed, reranked, err
}

// ScaleSearch turns the work of a search on the sample into its work on the full index.
func (p *Pricer) ScaleSearch(w meter.Work, req *search.Request, reranked bool) meter.Work {
	return p.e.scaleSearch(w, req, reranked)
}
