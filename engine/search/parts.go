package search

import (
	"sync"

	"github.com/cuspsearch/cusp/engine/flat"
)

// parts is the memory of a planned query. Allocating it piece by piece would be much of a small search.
type parts struct {
	leaves   flat.Block[leaf]
	booleans flat.Block[boolean]
	nodes    flat.Block[node]
	runners  flat.Block[runner]
	holders  flat.Block[[]int32]
	counts   flat.Block[int32]
	floats   flat.Block[float32]
	sums     flat.Block[float64]
	words    flat.Block[uint64]
}

var spareParts = sync.Pool{New: func() any { return new(parts) }}

// Release lets a later search reuse the result's memory. It is optional, and ends the result's life.
func (res *Result) Release() { res.run.dropPlan() }

func (x *run) dropPlan() {
	p := x.parts
	x.parts, x.root = nil, nil
	p.leaves.Reset()
	p.booleans.Reset()
	p.nodes.Reset()
	p.runners.Reset()
	p.holders.Reset()
	p.counts.Reset()
	p.floats.Reset()
	p.sums.Reset()
	p.words.Reset()
	spareParts.Put(p)
}

// keptSet returns an empty set of documents that lasts as long as the plan.
func (x *run) keptSet() flat.Bitset {
	words := (x.reader.Span() + 63) / 64
	x.occupy(8 * words)
	return x.parts.words.Take(words)
}
