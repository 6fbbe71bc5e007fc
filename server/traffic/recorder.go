// Package traffic records the requests that a server answers, as a workload of bounded size.
//
// A Recorder stands in front of either engine and reads only what a client could, so no other host
// carries its code or pays for it.
package traffic

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/server"
)

// Limits bound a recording. Past one, it is thinned.
type Limits struct {
	Entries  int // different requests
	Bytes    int // of their paths and bodies
	Arrivals int // times
}

// DefaultLimits are those of cusp serve.
var DefaultLimits = Limits{Entries: 4000, Bytes: 16 << 20, Arrivals: 100_000}

// maxBody is the largest body that is kept. A larger request is kept with only its price.
func (l Limits) maxBody() int { return l.Bytes / 16 }

// SaveInterval is how often Run stores what is new, and so the most traffic that a crash loses.
const SaveInterval = time.Second

// maxWaiting bounds the answered requests that wait to be entered.
const maxWaiting = 4096

// Options is what a host supplies to a Recorder. The zero value works.
type Options struct {
	Store  store.Store      // nil keeps the recording in memory only
	Clock  func() time.Time // nil is the system's
	Limits Limits           // zero is DefaultLimits
	Off    bool             // records nothing, and leaves a stored recording alone
}

// Recorder is an engine that records what passes through it, and answers /cusp/traffic.
// It is safe for concurrent use.
type Recorder struct {
	Options
	engine server.Engine
	routes rest.Router
	blank  *engine.Service // holds nothing, and only says which route a request took

	waitingMu    sync.Mutex // taken after mu
	waiting      []exchange
	waitingBytes int
	wake         chan struct{}

	saving sync.Mutex // orders the writes to the store; taken before mu

	mu        sync.Mutex
	recording *recording
	journal   journal
}

// An exchange is an answered request, as it waits to be entered.
type exchange struct {
	at                  time.Time
	method, path, units string
	body                []byte
	oversized           bool
	status              int
}

// Open returns a recorder in front of an engine, which goes on from the recording in the store.
func Open(ctx context.Context, behind server.Engine, o Options) (_ *Recorder, err error) {
	if o.Clock == nil {
		o.Clock = time.Now
	}
	if o.Limits == (Limits{}) {
		o.Limits = DefaultLimits
	}
	r := &Recorder{Options: o, engine: behind, wake: make(chan struct{}, 1), recording: newRecording(o.Limits)}
	r.addRoutes()
	if o.Off {
		return r, nil
	}
	if r.blank, err = engine.New(ctx, engine.Options{}); err != nil {
		return nil, err
	}
	return r, r.restore(ctx)
}

// Do answers a request, and keeps it if it was charged for. The caller must not reuse its body.
// Reading it is left to Run, so that the client waits only for an append.
func (r *Recorder) Do(ctx context.Context, req rest.Request) rest.Response {
	if strings.HasPrefix(req.Path, Path) {
		return r.answer(ctx, req)
	}
	at := r.Clock()
	response := r.engine.Do(ctx, req)
	units := response.Header[rest.ComputeUnitsHeader]
	if r.Off || units == "" || units == "0" {
		return response
	}
	x := exchange{at: at, method: req.Method, path: req.Path, units: units, body: req.Body, status: response.Status}
	if x.oversized = len(x.body) > r.Limits.maxBody(); x.oversized {
		x.body = nil
	}
	r.waitingMu.Lock()
	r.waiting, r.waitingBytes = append(r.waiting, x), r.waitingBytes+len(x.path)+cap(x.body)
	full := max(float64(len(r.waiting))/maxWaiting, float64(r.waitingBytes)/float64(r.Limits.Bytes))
	r.waitingMu.Unlock()
	if full >= 1 { // Run has fallen behind
		r.update(ctx, func() {})
	} else if full >= 0.25 {
		select {
		case r.wake <- struct{}{}:
		default:
		}
	}
	return response
}

// update enters the requests that wait, and then calls use with the recording locked.
func (r *Recorder) update(ctx context.Context, use func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waitingMu.Lock()
	waiting := r.waiting
	r.waiting, r.waitingBytes = nil, 0
	r.waitingMu.Unlock()
	for i := range waiting {
		x := &waiting[i]
		r.recording.add(x, func() *entry { return newEntry(ctx, r.blank.Service, x) })
	}
	use()
}

// Run enters and stores requests until stop, which stores the rest. Call stop once no request is in flight.
func (r *Recorder) Run(ctx context.Context) (stop func() error) {
	ctx, done := context.WithoutCancel(ctx), make(chan struct{})
	_ = r.Save(ctx) // as at each tick
	var running sync.WaitGroup
	running.Go(func() {
		for ticks := time.Tick(SaveInterval); ; {
			select {
			case <-done:
				return
			case <-r.wake:
				r.update(ctx, func() {})
			case <-ticks:
				_ = r.Save(ctx) // the summary reports a failure, and the next tick tries again
			}
		}
	})
	return func() error {
		close(done)
		running.Wait()
		return r.save(ctx, true)
	}
}
