package search

import (
	"cmp"
	"slices"

	"github.com/cuspsearch/cusp/engine/flat"
)

// boolean combines clauses by Lucene's rules: should is optional beside must, and otherwise one must match.
type boolean struct {
	x                     *run
	must, should, mustNot []node

	matches flat.Bitset // once needed
	sums    []float64
	sized   int // by size
}

// isUnion reports whether a document matches exactly when one of the clauses does.
func (b *boolean) isUnion() bool { return len(b.must)+len(b.mustNot) == 0 }

func (b *boolean) size() int {
	switch {
	case b.sized > 0:
	case len(b.must) > 0:
		b.sized = b.rarest().size()
	default:
		for _, n := range b.should {
			b.sized += n.size()
		}
	}
	return b.sized
}

func (b *boolean) rarest() node {
	return slices.MinFunc(b.must, func(m, n node) int { return cmp.Compare(m.size(), n.size()) })
}

func (b *boolean) addMatches(set flat.Bitset) {
	if b.isUnion() {
		b.addAll(b.should, set)
	} else {
		set.Or(b.matchSet())
	}
}

func (b *boolean) addMatchesAmong(docs []uint32, set flat.Bitset) {
	if !b.isUnion() {
		b.addMatches(set)
		return
	}
	for _, n := range b.should {
		b.x.spend(len(docs))
		n.addMatchesAmong(docs, set)
	}
}

func (b *boolean) addAll(nodes []node, set flat.Bitset) {
	for _, n := range nodes {
		b.x.spend(n.size())
		n.addMatches(set)
	}
}

// matchSet starts from the rarest required clause, and asks the others only about what is left.
func (b *boolean) matchSet() flat.Bitset {
	if b.matches != nil {
		return b.matches
	}
	set, rarest := b.x.keptSet(), node(nil)
	if len(b.must) == 0 {
		b.addAll(b.should, set)
	} else {
		rarest = b.rarest()
		rarest.addMatches(set)
	}
	other := b.x.newSet(b.x.reader.Span())
	var docs []uint32
	if b.size() < b.x.reader.Span()/postingsPerSeek {
		docs = set.AppendTo(make([]uint32, 0, b.size()))
	}
	restrict := func(n node, combine func(set, other flat.Bitset)) {
		if b.x.spend(n.size() + len(set)); docs != nil {
			n.addMatchesAmong(docs, other)
		} else {
			n.addMatches(other)
		}
		combine(set, other)
		clear(other)
	}
	for _, n := range b.must {
		if n != rarest {
			restrict(n, flat.Bitset.And)
		}
	}
	for _, n := range b.mustNot {
		restrict(n, flat.Bitset.AndNot)
	}
	b.x.release(other)
	b.matches = set
	return set
}

// addScores adds the clauses in float64 and rounds once, as Lucene does at each level.
func (b *boolean) addScores(docs []uint32, sums []float64) {
	b.x.spend(len(docs) * (len(b.must) + len(b.should)))
	b.sums = b.x.zeroed(b.sums, len(docs))
	for _, n := range b.must {
		n.addScores(docs, b.sums)
	}
	for _, n := range b.should {
		n.addScores(docs, b.sums)
	}
	union := b.isUnion()
	for i, sum := range b.sums {
		if sum != 0 && (union || b.matchSet().Has(docs[i])) {
			sums[i] += float64(float32(sum))
		}
	}
}
