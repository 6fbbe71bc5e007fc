package shrink

import (
	"encoding/binary"
	"slices"

	"github.com/cuspsearch/cusp/wasm/internal/reloop"
)

const (
	// A body is known by a sample of its runs of bytes. One that many functions have says nothing about likeness.
	runLength  = 12
	sampleRate = 4
	commonRun  = 200

	// window is how far back gzip looks, less a typical function.
	window = 24 << 10
)

// likeWithLike returns an order of the functions that compresses well: each is the one
// that has the largest share of its code in those just before it.
func likeWithLike(functions []reloop.Function) []int {
	c := newChain(functions)
	for range functions {
		c.add(c.best())
	}
	return c.order
}

// run is a sampled run of bytes.
type run struct {
	functions []int32 // that have it
	inWindow  int     // how many of those are in the window
}

// chain is an order in the making.
type chain struct {
	functions []reloop.Function
	runs      [][]*run // by function
	shared    []int    // by function: how many of its runs are in the window
	placed    []bool
	order     []int
	first     int // the place in order where the window starts
	size      int // of the functions from there on
}

func newChain(functions []reloop.Function) *chain {
	n := len(functions)
	c := &chain{functions: functions, runs: make([][]*run, n), shared: make([]int, n), placed: make([]bool, n)}
	byHash := map[uint64]*run{}
	for i, f := range functions {
		for at := 0; at+runLength <= len(f.Body); at++ {
			const mixer = 0x9e3779b97f4a7c15
			hash := (binary.LittleEndian.Uint64(f.Body[at:])*mixer>>7 ^ binary.LittleEndian.Uint64(f.Body[at+runLength-8:])) * mixer
			if hash>>48%sampleRate != 0 {
				continue
			}
			r := byHash[hash]
			if r == nil {
				r = new(run)
				byHash[hash] = r
			}
			if last := len(r.functions) - 1; last < 0 || r.functions[last] != int32(i) {
				r.functions, c.runs[i] = append(r.functions, int32(i)), append(c.runs[i], r)
			}
		}
	}
	for i := range c.runs {
		c.runs[i] = slices.DeleteFunc(c.runs[i], func(r *run) bool { return len(r.functions) == 1 || len(r.functions) > commonRun })
	}
	return c
}

func (c *chain) add(i int) {
	c.order, c.placed[i] = append(c.order, i), true
	for c.slide(i, 1); c.size > window && c.first < len(c.order)-1; c.first++ {
		c.slide(c.order[c.first], -1)
	}
}

// slide takes a function into the window, or with a change of -1 out of it.
func (c *chain) slide(i, change int) {
	c.size += change * len(c.functions[i].Body)
	for _, r := range c.runs[i] {
		before := r.inWindow
		if r.inWindow += change; before == 0 || r.inWindow == 0 {
			for _, other := range r.functions {
				c.shared[other] += change
			}
		}
	}
}

func (c *chain) best() int {
	best, most, of := -1, -1, 1
	for i, shared := range c.shared {
		if total := len(c.runs[i]) + 4; !c.placed[i] && shared*of > most*total {
			best, most, of = i, shared, total
		}
	}
	return best
}
