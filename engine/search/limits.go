package search

import (
	"cmp"
	"time"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// MaxDuration is how long a search may work. Writers wait for it, and later searches for them.
const MaxDuration = 10 * time.Second

// stepsPerCheck is about a millisecond of work, so most searches never read the clock.
const stepsPerCheck = 1 << 18

// stop is the panic that unwinds a search to its caller.
type stop struct{ error }

// spend counts steps of work, each a few nanoseconds, and stops a search that is canceled or out of time.
func (x *run) spend(steps int) {
	if x.steps += steps; x.steps >= stepsPerCheck {
		x.checkTime()
	}
}

func (x *run) checkTime() {
	x.steps = 0
	if x.env.Context != nil {
		if err := rest.Canceled(x.env.Context); err != nil {
			panic(stop{err})
		}
	}
	limit := cmp.Or(x.env.Limit, MaxDuration)
	if x.started.IsZero() {
		x.started = time.Now() // not the service's clock, which may be a simulated one
	} else if time.Since(x.started) >= limit {
		panic(stop{fault.New(400, "QueryTimeout", "The query was stopped after %v, which is the limit. "+
			"Use fewer or narrower terms, patterns, filter clauses, facets or vector queries.", limit)})
	}
}

// occupy counts bytes of the plan or the answer, and stops a search that the host has no memory for.
func (x *run) occupy(bytes int) {
	if err := x.holding.Add(x.env.Context, bytes); err != nil {
		panic(stop{err})
	}
}

// catch is deferred by whatever may spend or occupy. It turns a stop into an error.
func catch(err *error) {
	if cause := recover(); cause != nil {
		stopped, ok := cause.(stop)
		if !ok {
			panic(cause)
		}
		*err = stopped.error
	}
}

// finish hands the scratch on.
func (x *run) finish() {
	x.release(x.filter)
	x.release(x.textMatches)
	x.scratch.giveBack()
	x.scratch, x.filter, x.textMatches = nil, nil, nil
}
