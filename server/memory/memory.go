// Package memory keeps a server within a limit on its memory.
//
// Half of the limit is for data. A quarter is shared by the requests in flight, and the rest is
// for compaction and garbage.
package memory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sync/semaphore"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/headroom"
	"github.com/cuspsearch/cusp/engine/rest"
)

// Least is the smallest limit under which a server is of use, in bytes.
const Least = 128 << 20

// Default returns three quarters of the machine's memory, or of its container's if that is less.
func Default() int64 {
	total, err := memlimit.FromSystem()
	if err != nil {
		total = 4 << 30
	}
	if allowed, err := memlimit.FromCgroup(); err == nil {
		total = min(total, allowed)
	}
	return max(Least, int64(min(total, math.MaxInt))/4*3)
}

// Limit is one process's limit. The nil Limit bounds nothing.
type Limit struct {
	bytes int64

	turns    *semaphore.Weighted // for requests of any size
	bodies   *semaphore.Weighted // in bytes, for large ones
	reserved atomic.Int64        // of bodies

	collecting  sync.Mutex
	collections atomic.Uint64 // begun
	measure     func(name string) int64
}

// New returns a limit of so many bytes.
func New(bytes int64) *Limit {
	l := &Limit{bytes: bytes, measure: measure}
	l.turns = semaphore.NewWeighted(max(fewestTurns, bytes/bytesPerTurn))
	l.bodies = semaphore.NewWeighted(l.forBodies())
	return l
}

// Quota returns the memory past which the service takes no more data.
func (l *Limit) Quota() int64 { return l.bytes / 2 }

func (l *Limit) forBodies() int64 { return l.bytes / 4 }

// forHeap leaves room for the program's code and the system's buffers.
func (l *Limit) forHeap() int64 { return l.bytes / 10 * 9 }

func (l *Limit) refusal() error {
	return headroom.Refusal(fmt.Sprintf("The server, whose limit is %d MB,", l.bytes>>20), "raise --memory-limit")
}

const (
	heapNow  = "/memory/classes/heap/objects:bytes" // garbage included
	heapLive = "/gc/heap/live:bytes"                // at the last collection
)

func measure(name string) int64 {
	sample := [...]metrics.Sample{{Name: name}}
	metrics.Read(sample[:])
	return int64(sample[0].Value.Uint64())
}

// Fits implements headroom.Heap. What requests in flight hold is bounded apart, so it does not count.
// It collects only when garbage could make the difference, and callers share a collection.
func (l *Limit) Fits(growth, limit int64) bool {
	within := func(name string) bool { return max(0, l.measure(name)-l.reserved.Load())+growth <= limit }
	if growth > limit || within(heapNow) {
		return growth <= limit
	}
	asked := l.collections.Load()
	l.collecting.Lock()
	defer l.collecting.Unlock()
	if l.collections.Load() == asked {
		l.collections.Add(1)
		runtime.GC()
	}
	return within(heapLive)
}

// Pace has the collector keep garbage within the limit, and within a quarter of a large heap: indexes
// hold few pointers, so collecting them often costs little. GOMEMLIMIT and GOGC override it.
func (l *Limit) Pace() (undo func()) {
	limit, percent := debug.SetMemoryLimit(-1), debug.SetGCPercent(100)
	debug.SetGCPercent(percent)
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(l.forHeap())
	}
	var mu sync.Mutex
	paced, current := os.Getenv("GOGC") == "", percent
	var afterCollection func(struct{})
	afterCollection = func(struct{}) {
		mu.Lock()
		defer mu.Unlock()
		if !paced {
			return
		}
		if next := garbagePercent(l.measure(heapLive)); next != current {
			current = next
			debug.SetGCPercent(next)
		}
		runtime.AddCleanup(new([32]byte), afterCollection, struct{}{})
	}
	afterCollection(struct{}{})
	return func() {
		mu.Lock()
		defer mu.Unlock()
		paced = false
		debug.SetMemoryLimit(limit)
		debug.SetGCPercent(percent)
	}
}

func garbagePercent(live int64) int {
	switch {
	case live > 512<<20:
		return 25
	case live > 256<<20:
		return 50
	default:
		return 100
	}
}

// Guarded is a native engine that answers 507 before its process runs out of memory.
type Guarded struct {
	Service *engine.Service
	Limit   *Limit
}

var errFull = errors.New("over the memory limit")

// Do answers a request if there is room. A long one is stopped at a progress report once there is none.
func (g Guarded) Do(ctx context.Context, req rest.Request) rest.Response {
	l, service := g.Limit, g.Service.Service
	addsNothing := headroom.AddsNothing(service, req)
	// Its turn covers a small query, so that a full service neither refuses it nor collects for it.
	if !(addsNothing && len(req.Body) <= smallBody) && !headroom.CanRun(service, req, l, l.Quota(), l.bytes) {
		return rest.Failure(l.refusal())
	}
	ceiling := l.bytes - l.forBodies()
	if addsNothing {
		ceiling = l.forHeap()
	}
	ctx, cancel := context.WithCancelCause(rest.WithSpare(ctx, func(bytes int64) error {
		if !l.Fits(bytes, ceiling) {
			return l.refusal()
		}
		return nil
	}))
	defer cancel(nil)
	report, before := req.Progress, int64(-1)
	req.Progress = func(p rest.Progress) {
		var growth int64
		if addsNothing { // so what it has gained may be one buffer, such as a snapshot, which grows by moving
			live := l.measure(heapLive)
			if before < 0 || live < before {
				before = live
			}
			growth = (live - before) * 8 / 5 // two steps of a quarter, as live may be one behind
		}
		if ctx.Err() == nil && !l.Fits(growth, ceiling) {
			cancel(errFull)
		}
		if report != nil {
			report(p)
		}
	}
	response := service.Do(ctx, req)
	if response.Status >= 400 && errors.Is(context.Cause(ctx), errFull) {
		return rest.Failure(l.refusal())
	}
	return response
}
