// Command probe is a reactor that reports on the runtime it was built with.
package main

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"sync"
	"sync/atomic"
)

type node struct {
	next, other *node
}

var kept, garbage *node

func main() {}

// grow keeps that many nodes and drops as many, without ever yielding: the collector's worst case.
// It returns the number of collections, or -1 if any was still marking while this code ran.
//
//go:wasmexport grow
func grow(count int32) int32 {
	for range count {
		kept, garbage = &node{next: kept}, &node{other: kept}
	}
	samples := []metrics.Sample{{Name: "/cpu/classes/gc/mark/assist:cpu-seconds"}, {Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(samples)
	if samples[0].Value.Float64() > 0 {
		return -1
	}
	return int32(samples[1].Value.Uint64())
}

// unwind recovers from a nil pointer at the bottom of a deep stack. It returns 1 if a traceback still works then.
//
//go:wasmexport unwind
func unwind() (recovered int32) {
	defer func() {
		runtime.GC() // which scans the frames of the panic
		if recover() != nil && strings.Contains(string(debug.Stack()), "panic") {
			recovered = 1
		}
	}()
	descend(nil, 1000)
	return 0
}

func descend(n *node, depth int) *node {
	if depth == 0 {
		return n.next
	}
	return descend(n, depth-1)
}

// bounds fails several checks of one function, which share their calls of the runtime. It returns how many
// of the panics had the right message, and left a deferred call's variables whole through a collection.
//
//go:wasmexport bounds
func bounds() (right int32) {
	for which, want := range []string{"[7] with length 3", "[9] with length 5", "[:8] with capacity 3", "[7:5]"} {
		if message := failCheck(which, make([]int, 3), make([]int, 5), 7); strings.HasPrefix(message, "kept") && strings.HasSuffix(message, want) {
			right++
		}
	}
	return right
}

//go:noinline
func failCheck(which int, a, b []int, i int) (message string) {
	prefix := strings.Clone("kept")
	defer func() {
		runtime.GC()
		_ = strings.Clone("lost")
		message = prefix + recover().(error).Error()
	}()
	switch which {
	case 0:
		a[i]++
	case 1:
		b[i+2]++
	case 2:
		clear(a[:i+1])
	default:
		clear(b[i:])
	}
	return ""
}

// shuffle has two goroutines move the only pointers to nodes about while collections run. Without write barriers,
// a collector that marked meanwhile would free some. It returns how many of the nodes kept their partner.
//
//go:wasmexport shuffle
func shuffle(count int32) (whole int32) {
	nodes := make([]*node, count)
	for i := range nodes {
		nodes[i] = new(node)
		nodes[i].other = &node{other: nodes[i]}
	}
	var moving sync.WaitGroup
	for stride := range 2 {
		moving.Go(func() {
			for i := range 40 * len(nodes) {
				a, b := i%len(nodes), i*(7919+stride)%len(nodes)
				nodes[a], nodes[b], garbage = nodes[b], nodes[a], new(node)
				if i%1000 == 0 {
					runtime.Gosched()
				}
			}
		})
	}
	moving.Wait()
	for _, n := range nodes {
		if n.other != nil && n.other.other == n {
			whole++
		}
	}
	return whole
}

var blocks [][]byte

// take keeps another megabyte, and writes to its end.
//
//go:wasmexport take
func take() {
	blocks = append(blocks, make([]byte, 1<<20))
	blocks[len(blocks)-1][1<<20-1] = 1
}

// Being variables, these are not worked out by the compiler.
var (
	floats  = []float64{0, math.Copysign(0, -1), -1.5, 2, math.Inf(1), math.NaN()}
	counter atomic.Int32
	wide    atomic.Int64
)

// inlined returns how many results are wrong, of functions whose calls the build replaces.
//
//go:wasmexport inlined
func inlined() (wrong int32) {
	check := func(ok bool) {
		if !ok {
			wrong++
		}
	}
	same := func(a, b float64) bool {
		return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
	}
	for _, a := range floats {
		for _, b := range floats {
			low, high := math.Min(a, b), math.Max(a, b)
			if math.IsNaN(a) || math.IsNaN(b) {
				low, high = math.NaN(), math.NaN() // the functions, unlike the built-in ones, let an infinity win
			}
			check(same(min(a, b), low) && same(float64(min(float32(a), float32(b))), low))
			check(same(max(a, b), high) && same(float64(max(float32(a), float32(b))), high))
		}
	}
	wide.Store(-1 << 40)
	check(counter.Add(-3) == -3 && counter.Add(5) == 2 && counter.Load() == 2 && wide.Load() == -1<<40)
	text := []byte(strings.Repeat("abc", len(floats)/3))
	copy(text[1:], text)
	clear(text[len(floats)-2:])
	check(string(text) == "aabc\x00\x00")
	return wrong
}
