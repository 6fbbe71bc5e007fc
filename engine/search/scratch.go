package search

import (
	"slices"
	"sync"

	"github.com/cuspsearch/cusp/engine/flat"
)

// scratch is the memory that grows with the index and that one search hands on to the next.
type scratch struct {
	sets   []flat.Bitset
	totals []float32 // by document; all zero between uses
	docs   []uint32
	keys   []int64
	heap   []int64
	groups [1 << maxSets]smallest
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func takeScratch() *scratch { return scratches.Get().(*scratch) }

func (s *scratch) giveBack() { scratches.Put(s) }

// newSet returns an empty set for the members below n.
func (s *scratch) newSet(n int) flat.Bitset {
	if s == nil { // the search is over, and is being explained
		return flat.NewBitset(n)
	}
	words := (n + 63) / 64
	if last := len(s.sets) - 1; last >= 0 {
		set := s.sets[last]
		s.sets = s.sets[:last]
		if cap(set) >= words {
			clear(set[:words])
			return set[:words]
		}
	}
	return flat.NewBitset(n)
}

// release lets newSet reuse a set. Releasing is optional.
func (s *scratch) release(set flat.Bitset) {
	const kept = 16
	if s != nil && cap(set) > 0 && len(s.sets) < kept {
		s.sets = append(s.sets, set)
	}
}

// borrowTotals returns n zeros. The caller zeroes what it changed and then calls returnTotals,
// so a search that panics half way cannot leave sums behind for the next.
func (s *scratch) borrowTotals(n int) []float32 {
	totals := s.totals
	s.totals = nil
	if cap(totals) < n {
		return make([]float32, n, n+n/4)
	}
	return totals[:n]
}

func (s *scratch) returnTotals(totals []float32) { s.totals = totals }

// keysFor returns room for n sort keys, which the next call overwrites.
func (s *scratch) keysFor(n int) []int64 {
	s.keys = slices.Grow(s.keys[:0], n)[:n]
	return s.keys
}
