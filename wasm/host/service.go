package host

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"sync"
	"time"

	"github.com/cuspsearch/cusp/engine/egress"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/indexer/source"
	"github.com/cuspsearch/cusp/engine/model"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/wasm/abi"
)

// Options configure a Service. The zero value works.
type Options struct {
	Clock       func() time.Time // nil is the system's
	Store       store.Store      // nil is a new store.Memory, from which the service reloads after a trap
	Images      store.Images     // as in engine.Options
	Shards      int              // as in engine.Options
	Tier        string           // as in engine.Options
	Profile     []byte           // as in engine.Options, in UTF-8
	Outbound    egress.Sender    // as in engine.Options
	Models      model.Override   // as in engine.Options
	MemoryQuota int64            // bytes of heap past which writes get a 507; zero is the most, 1.5 GiB

	// As in engine.Options.
	Sources source.Connector
	Cracker source.Cracker
	Wait    func(ctx context.Context, d time.Duration) error
}

// Service is one search service inside cusp.wasm. It is safe for concurrent use. Requests take
// turns, and a long one lets others in whenever it reports progress.
type Service struct {
	module  *Module
	options Options

	mu      sync.Mutex
	current *instance // nil once closed
}

var errClosed = errors.New("the service is closed")

// Start returns a service that holds whatever the store does.
func (m *Module) Start(ctx context.Context, o Options) (*Service, error) {
	if o.Clock == nil {
		o.Clock = time.Now
	}
	o.Store = cmp.Or[store.Store](o.Store, &store.Memory{})
	s := &Service{module: m, options: o}
	var err error
	if s.current, err = s.start(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Service) start(ctx context.Context) (*instance, error) {
	o := s.options
	_, volatile := o.Store.(*store.Memory)
	journal, _ := o.Store.(store.Journal)
	settings, err := json.Marshal(abi.Settings{
		Volatile: volatile, Journal: journal != nil, Cache: o.Images != nil,
		Shards: o.Shards, Tier: o.Tier, Profile: string(o.Profile), Store: true, Outbound: o.Outbound != nil, MemoryQuota: o.MemoryQuota,
		Models: o.Models, Sources: o.Sources != nil, Cracker: o.Cracker != nil, Wait: o.Wait != nil,
	})
	if err != nil {
		return nil, err
	}
	services := storeServices(o.Store)
	services[abi.Outbound] = outboundService(egress.Guard(o.Outbound))
	addSourceServices(services, o)
	addJournalServices(services, journal)
	addImageServices(services, o.Images)
	in, err := newInstance(s.module, o.Clock, services)
	if err != nil {
		return nil, err
	}
	response, err := in.ask(ctx, abi.Frame{Kind: abi.Start, Body: settings}, nil)
	if err == nil && response.Status != 204 {
		var failure struct{ Error struct{ Message string } }
		err = cmp.Or(json.Unmarshal(response.Body, &failure, json.MatchCaseInsensitiveNames(true)), errors.New(failure.Error.Message))
	}
	if err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

// Do answers a request as engine.Service.Do does. If the module traps, the requests in flight get
// a 500, and the next one starts a new instance from the store.
func (s *Service) Do(ctx context.Context, req rest.Request) rest.Response {
	in, err := s.instance(ctx)
	if err == nil {
		var response rest.Response
		frame := abi.FromRequest(0, req)
		if req.Progress == nil && ctx.Done() == nil {
			frame.Number = abi.Unwatched
		}
		if response, err = in.ask(ctx, frame, req.Progress); err == nil {
			return response
		}
	}
	return rest.Failure(fault.New(500, "EngineStopped", "The WebAssembly engine stopped: %v", err))
}

func (s *Service) instance(ctx context.Context) (*instance, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil {
		return nil, errClosed
	}
	if s.current.ctx.Err() != nil {
		s.current.close()
		// Every waiting request needs the new instance, so the first one's deadline must not end it.
		next, err := s.start(context.WithoutCancel(ctx))
		if err != nil {
			return nil, err
		}
		s.current = next
	}
	return s.current, nil
}

// Close frees the service's memory, and returns once the store is no longer in use.
// Requests in flight get a 500.
func (s *Service) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil {
		s.current.close()
		s.current = nil
	}
	return nil
}
