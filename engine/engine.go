// Package engine is Azure AI Search as a Go library: a request goes in, and a response comes
// out with its cost in Compute Units. It opens no socket or file; the host supplies the clock
// and the storage.
package engine

import (
	"context"
	"errors"
	"time"

	"github.com/cuspsearch/cusp/engine/advisor"
	"github.com/cuspsearch/cusp/engine/alert"
	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/cost/billing"
	"github.com/cuspsearch/cusp/engine/cost/calibrate"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/engine/egress"
	"github.com/cuspsearch/cusp/engine/indexer"
	"github.com/cuspsearch/cusp/engine/indexer/plan"
	"github.com/cuspsearch/cusp/engine/indexer/source"
	"github.com/cuspsearch/cusp/engine/knowledge"
	"github.com/cuspsearch/cusp/engine/model"
	"github.com/cuspsearch/cusp/engine/monitor"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/semantic/embed"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/engine/tier"
)

// Options is what a host supplies to a Service. The zero value works.
type Options struct {
	Clock  func() time.Time // nil is the system's
	Store  store.Store      // nil keeps everything in memory only
	Images store.Images     // of the indexes in Store; nil rebuilds them at each start
	Shards int              // logical shards for text statistics; zero is Azure's 12
	Tier   string           // whose limits apply: "serverless", "s3hd", or the default "dev", which has none

	// Profile is a JSON file of prices, limits or coefficients that override the built-in ones.
	// docs/cost-model.md gives its format.
	Profile []byte

	// Sources lets indexers read containers and tables, and Cracker gets the text out of PDF and
	// DOCX files. Without them, indexers read only the files put under /cusp/containers, as text.
	Sources source.Connector
	Cracker source.Cracker

	// Wait sleeps between the attempts of a remote skill. If it is nil, they follow at once.
	Wait func(ctx context.Context, d time.Duration) error

	// SimulatedClock stops the clock at its first reading. Then only Indexers.Advance moves it.
	SimulatedClock bool

	// VolatileStore says that Store ends with the process, so POST /cusp/clock may put false times in it.
	VolatileStore bool

	// Outbound makes the calls that the user configured, such as webhooks. If nil, they are refused.
	Outbound egress.Sender

	// Models, if its URL is set, takes the place of every model that a definition names.
	Models model.Override

	// Build is as in api.Options: set it only where every caller is trusted.
	Build string
}

// Service answers Azure's routes and Cusp's own, under /cusp/, through its method Do.
// It is safe for concurrent use.
type Service struct {
	*api.Service

	// Books holds the ledger of what the requests so far would have cost.
	Books *billing.Books

	Tier   *tier.Tier
	Alerts *alert.Alerts

	// Indexers do their work when the host calls its Tick.
	Indexers *indexer.Fleet
}

// New returns a service that holds whatever the store does.
func New(ctx context.Context, o Options) (*Service, error) {
	limits, err := tier.New(o.Tier)
	if err != nil {
		return nil, err
	}
	books, metrics := new(billing.Books), new(monitor.Monitor)
	fleet := indexer.New(indexer.Options{
		Clock: o.Clock, Simulated: o.SimulatedClock, Store: o.Store, Volatile: o.VolatileStore,
		Tier: o.Tier, Sources: o.Sources, Cracker: o.Cracker, Wait: o.Wait,
	})
	hooks := api.Hooks{
		Admit: func(c *rest.Call) error {
			books.Admit(c)
			return limits.Admit(c)
		},
		AdmitResource: limits.AdmitResource,
		AdmitRanking:  limits.AdmitRanking,
		AdmitWrite:    limits.AdmitWrite,
		Statistics: func(s *api.ServiceStatistics) {
			limits.Statistics(s)
			s.IndexersRuntime = fleet.Runtime()
		},
		Observe: func(e api.Event) {
			books.Observe(e)
			metrics.Observe(e)
		},
	}
	retrieval := new(knowledge.Service)
	azure, err := api.New(ctx, api.Options{
		Clock: fleet.Now, Store: o.Store, Images: o.Images, Build: o.Build, Shards: o.Shards, Hooks: hooks, Outbound: o.Outbound, Models: o.Models,
		Kinds: append(retrieval.Kinds(), fleet.Kinds()...),
	})
	if err != nil {
		return nil, err
	}
	if err := books.Open(ctx, azure, o.Store, o.Profile); err != nil {
		return nil, err
	}
	limits.Attach(azure)
	metrics.Open(azure)
	if err := fleet.Open(ctx, azure, books); err != nil {
		return nil, err
	}
	alerts, err := alert.Open(ctx, azure, books, o.Store)
	if err != nil {
		return nil, err
	}
	alerts.AddMetric(remainingSeconds(fleet))
	azure.Handle(estimate.Routes(azure)...)
	azure.Handle(calibrate.Route(azure))
	azure.Handle(advisor.Routes(azure)...)
	azure.Handle(plan.Routes(azure, limits.Name)...)
	azure.Handle(dataset.Route(azure), embed.Route(azure), azure.NamesRoute())
	retrieval.Open(azure)
	return &Service{Service: azure, Books: books, Tier: limits, Alerts: alerts, Indexers: fleet}, nil
}

// remainingSeconds lets an alert watch what is left of the indexers' daily quota.
func remainingSeconds(fleet *indexer.Fleet) alert.Metric {
	return alert.Metric{Name: "remainingSeconds", Unit: "seconds", Read: func(*alert.Condition, *billing.Statement) (float64, error) {
		if left := fleet.Runtime().RemainingSeconds; left != nil {
			return float64(*left), nil
		}
		return 0, errors.New("only the tiers serverless and s3hd have a daily quota of indexer runtime")
	}}
}
