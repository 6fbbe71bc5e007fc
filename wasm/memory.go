//go:build wasip1

package main

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"weak"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/headroom"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/wasm/abi"
)

const (
	// hardLimit is what even a query or a deletion may not take the heap past. Running out of
	// WebAssembly's 4 GiB cannot be recovered from.
	hardLimit = 3 << 30

	// addressSpace is what the heap may span, with a margin for what is allocated between two checks.
	addressSpace = 4<<30 - 256<<20

	// Garbage up to these sizes keeps a small heap from being collected all the time. Memory is never given back,
	// so the usual allowance is small. Cusp's own routes, such as the advisor's, make far more garbage than Azure's.
	usualAllowance = 2 << 20
	jobAllowance   = 16 << 20
)

var errQuota = errors.New("over the memory quota")

var heap = memory{
	quota:     abi.DefaultMemoryQuota,
	live:      []metrics.Sample{{Name: "/gc/heap/live:bytes"}},
	objects:   []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}},
	allowance: usualAllowance,
	scanned:   []metrics.Sample{{Name: "/gc/scan/total:bytes"}},
	span:      []metrics.Sample{{Name: "/memory/classes/total:bytes"}},
}

// memory refuses work before memory runs out, and paces the collector.
type memory struct {
	quota                        int64
	allowance                    int64
	live, objects, scanned, span []metrics.Sample
	canary                       weak.Pointer[[32]byte] // nil once a collection has run since pace
	percent                      int                    // the collector's GOGC
	ceiling                      int64                  // the heap stays below this until the next collection
}

func (m *memory) setQuota(bytes int64) error {
	if bytes < 0 || bytes > abi.DefaultMemoryQuota {
		return fault.Invalid("The memory quota must be between 1 and %d bytes, not %d.", int64(abi.DefaultMemoryQuota), bytes)
	}
	if bytes > 0 {
		m.quota = bytes
	}
	return nil
}

// canReceive reports whether a frame can be held, with its arrays widened to float64.
func (m *memory) canReceive(size int64) bool {
	return size <= usualAllowance/2 || m.Fits(3*size, hardLimit)
}

func (m *memory) canRun(req rest.Request) bool {
	m.allowFor(req)
	return headroom.CanRun(service.Service, req, m, m.quota, hardLimit)
}

// canGoOn reports whether a long request may continue, given the size of the heap early in it.
// What it has added since may be one buffer, which grows by moving and is copied again to be sent.
// Freed memory can be too scattered to hold those, so they must fit in what was never used.
func (m *memory) canGoOn(before, limit int64) bool {
	roomy := func(now int64) bool { return read(m.span)+(now-before)*5/2 <= addressSpace }
	if !roomy(read(m.objects)) {
		if runtime.GC(); !roomy(read(m.live)) {
			return false
		}
	}
	return m.Fits(0, limit)
}

// background is the root of every request's context.
var background = rest.WithSpare(context.Background(), func(bytes int64) error {
	// What was never used must hold it, as in canGoOn.
	if read(heap.span)+bytes > addressSpace || !heap.Fits(bytes, hardLimit) {
		return abi.NoMemory()
	}
	return nil
})

// Fits implements headroom.Heap. It measures only when the answer is in doubt, and collects
// only when the garbage makes the difference.
func (m *memory) Fits(growth, limit int64) bool {
	if m.canary.Value() == nil || growth > jobAllowance {
		m.pace(growth)
	}
	if m.ceiling+growth <= limit || read(m.objects)+growth <= limit {
		return true
	}
	if growth > limit {
		return false
	}
	runtime.GC()
	return read(m.live)+growth <= limit
}

// allowFor sets the allowance for a request that is about to start. One that joins others can only raise it.
func (m *memory) allowFor(req rest.Request) {
	allowance := int64(usualAllowance)
	if strings.HasPrefix(req.Path, "/cusp/") {
		allowance = jobAllowance
	}
	if allowance > m.allowance || allowance < m.allowance && len(tasks) <= 1 {
		m.allowance = allowance
		m.pace(0)
	}
}

// pace lets garbage reach an eighth of a large heap: the indexes hold few pointers, so collecting often costs
// little. It allows more where there are many pointers to follow, or where memory that we already hold lies idle.
func (m *memory) pace(growth int64) {
	const leastHeap = 4 << 20 // the runtime's own floor, which it scales by the percentage
	live := read(m.live)
	idle := min(jobAllowance, (read(m.span)-live)/3)
	pointers := min(read(m.scanned), max(jobAllowance, live/4))
	allowance := max(m.allowance, leastHeap-live, (live+growth)/8, pointers, idle)
	// The runtime collects at the greater of two sizes, and neither may pass live+allowance.
	if percent := int(min(100*allowance/max(1, live+growth), 100*(live+allowance)/leastHeap)); percent != m.percent {
		m.percent = percent
		debug.SetGCPercent(percent)
	}
	m.ceiling = live + allowance
	m.canary = weak.Make(new([32]byte))
}
