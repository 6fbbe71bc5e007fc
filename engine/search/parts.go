package search

import (
	"sync"

	"github.com/cuspsearch/cusp/engine/flat"
)

// parts is the memory of a planned query. Allocating it piece by piece would be much of a small search.
type parts struct {
	leaves   block[leaf]
	booleans block[boolean]
	nodes    block[node]
	runners  block[runner]
	holders  block[[]int32]
	counts   block[int32]
	floats   block[float32]
	sums     block[float64]
	words    block[uint64]
}

var spareParts = sync.Pool{New: func() any { return new(parts) }}

// Release lets a later search reuse the result's memory. It is optional, and ends the result's life.
func (res *Result) Release() {
	p := res.run.parts
	res.run.parts, res.run.root = nil, nil
	p.leaves.reset()
	p.booleans.reset()
	p.nodes.reset()
	p.runners.reset()
	p.holders.reset()
	p.counts.reset()
	p.floats.reset()
	p.sums.reset()
	p.words.reset()
	spareParts.Put(p)
}

// keptSet returns an empty set of documents that lasts as long as the plan.
func (x *run) keptSet() flat.Bitset { return x.parts.words.take((x.reader.Span() + 63) / 64) }

type block[T any] struct{ items []T }

// take returns n zero items.
func (b *block[T]) take(n int) []T {
	used := len(b.items)
	if used+n > cap(b.items) {
		b.items, used = make([]T, 0, max(n, 2*cap(b.items), 4)), 0
	}
	b.items = b.items[:used+n]
	return b.items[used : used+n : used+n]
}

func (b *block[T]) reset() {
	clear(b.items)
	b.items = b.items[:0]
}
