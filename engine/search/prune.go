package search

import (
	"cmp"
	"math"
	"slices"

	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/index"
)

// contenders returns, in ascending order, a short list of matches that is sure to hold the n most
// relevant. It reports false if the query's shape allows no shortcut.
func (x *run) contenders(n int) ([]uint32, bool) {
	if _, ok := x.root.(*everything); ok {
		return x.firstOfEachGroup([]flat.Bitset{x.eligible()}, nil, n), true
	}
	var room [16]*leaf
	leaves, ok := additiveLeaves(room[:0], x.root, true)
	if !ok {
		return nil, false
	}
	var allowed flat.Bitset
	if b, ok := x.root.(*boolean); ok && !b.isUnion() {
		if allowed = x.matches(); allowed.Count() <= fewMatches {
			return nil, false
		}
	} else if x.filter != nil || x.reader.Count() < x.reader.Span() {
		allowed = x.eligible()
	}
	if sets, ok := setsOf(make([]flat.Bitset, 0, maxSets), leaves); ok {
		return x.firstOfEachGroup(sets, allowed, n), true
	}
	p := pruner{
		x: x, n: n, allowed: allowed, racing: x.newSet(x.reader.Span()), totals: x.borrowTotals(x.reader.Span()),
		docs: x.docs[:0], best: smallest{keys: x.heap[:0], n: n},
	}
	p.run(leaves)
	x.returnTotals(p.totals)
	x.release(p.racing)
	x.heap = p.best.keys
	return p.docs, true
}

// fewMatches are quicker to score than to prune.
const fewMatches = 64

// additiveLeaves appends the leaves of a query in which a match scores the sum of all the leaves
// that hold it, and reports false for any other query. Required says that every match matches n.
func additiveLeaves(leaves []*leaf, n node, required bool) ([]*leaf, bool) {
	switch n := n.(type) {
	case *leaf:
		// Far from zero, a posting cannot score nothing; far from infinity, sums cannot overflow.
		return append(leaves, n), n.bound > 1e-9 && n.bound < 1e30
	case *boolean:
		ok := n.isUnion() || required
		for i := 0; ok && i < len(n.must); i++ {
			leaves, ok = additiveLeaves(leaves, n.must[i], true)
		}
		for i := 0; ok && i < len(n.should); i++ {
			leaves, ok = additiveLeaves(leaves, n.should[i], false)
		}
		return leaves, ok
	}
	return leaves, false
}

// pruner is MaxScore, a term at a time (Turtle and Flood, "Query evaluation: strategies and
// optimizations", 1995), with Ding and Suel's block maxima. It sums the weightiest leaves first. Once the rest together cannot lift a
// new document among the best, they are only looked up for the documents still in the race.
type pruner struct {
	x       *run
	n       int
	allowed flat.Bitset // nil allows all
	racing  flat.Bitset // docs as a set, which unlike totals stays in the processor's cache
	totals  []float32   // by document: the sum so far, and zero if out of the race
	docs    []uint32    // in the race
	sorted  bool
	floor   float32 // at least n documents score this much
	slack   float32 // covers the rounding by which these sums differ from the true scores
	best    smallest
}

// runner is a leaf with the tightest bounds that the index has for it.
type runner struct {
	*leaf
	ceiling  float32
	rest     float32       // the most that the leaves after it can add
	ceilings *[256]float32 // by impact, as parts of bound
	peaks    []index.Peak  // by block; nil if there are none
}

// noCeilings serves postings whose impacts mean nothing. Theirs are all zero.
var noCeilings = [256]float32{1}

func newRunner(l *leaf) runner {
	l.list()
	r := runner{leaf: l, ceiling: l.bound, ceilings: &noCeilings}
	if l.isConstant() || l.frequencies != nil {
		return r
	}
	r.ceilings = &l.basis.statistics.Ceilings
	if len(l.postings) > index.ShortList && len(l.postings) == len(l.text.Postings(l.term)) {
		var whole index.Peak
		r.peaks, whole = l.text.Peaks(l.term)
		r.ceiling *= l.basis.statistics.Ceiling(whole)
	}
	return r
}

func (p *pruner) run(all []*leaf) {
	leaves := p.x.parts.runners.Take(len(all))
	for i, l := range all {
		leaves[i] = newRunner(l)
	}
	slices.SortFunc(leaves, func(a, b runner) int { return cmp.Compare(b.ceiling, a.ceiling) })
	p.slack = 1 - float32(len(leaves)+8)/(1<<22)
	for i := len(leaves) - 1; i > 0; i-- {
		leaves[i-1].rest = leaves[i].rest + leaves[i].ceiling
	}
	for i := range leaves {
		l := &leaves[i]
		p.x.spend(len(l.postings))
		// Going over the race again pays only if the leaf is not much shorter than it.
		if i > 0 && len(p.docs) <= 4*len(l.postings) {
			p.narrow(l.ceiling + l.rest)
		}
		switch {
		case l.ceiling+l.rest < p.floor:
			p.complete(l.leaf)
		case l.peaks != nil && l.worthSeeking(len(p.docs)):
			p.complete(l.leaf)
			p.admitBlocks(l)
		default:
			p.best.reset()
			p.admit(l, 0, len(l.postings), true)
		}
	}
	p.narrow(0)
	for _, doc := range p.docs {
		p.totals[doc] = 0
	}
	p.sort()
}

// descending maps a positive score to a key that is smaller for a better one.
func descending(score float32) int64 { return -int64(math.Float32bits(score)) }

// offer notes one document's sum. Between resets of p.best, a document may be offered only once.
func (p *pruner) offer(sum float32) {
	if p.best.offer(descending(sum)); p.best.full() {
		if floor := math.Float32frombits(uint32(-p.best.largest())) * p.slack; floor > p.floor {
			p.floor = floor
		}
	}
}

// admitBlocks enters new documents from the blocks whose best could reach the floor.
func (p *pruner) admitBlocks(l *runner) {
	p.raiseFloor()
	for block, peak := range l.peaks {
		if from := block * index.BlockSize; float32(l.bound*l.basis.statistics.Ceiling(peak))+l.rest >= p.floor {
			p.admit(l, from, min(from+index.BlockSize, len(l.postings)), false)
		}
	}
}

// admit goes through a range of postings and enters the new documents that could reach the floor.
// It adds to those already in the race only if asked to.
func (p *pruner) admit(l *runner, from, to int, addToRace bool) {
	postings, racing, plain := l.postings[:to], p.racing, l.frequencies == nil
	for i := from; ; i++ {
		if addToRace {
			i = nextRacingOrPromising(postings, i, l, p.floor, racing)
		} else {
			i = nextPromising(postings, i, l, p.floor)
		}
		if i == to {
			return
		}
		doc := postings[i].Doc()
		known := racing.Has(doc)
		if known && !addToRace || p.allowed != nil && !p.allowed.Has(doc) {
			continue
		}
		var sum float32
		if times := postings[i].Times(); plain && times < index.ManyTimes { // leaf.score, spelled out for the common case
			class, frequency := l.classes[doc], float32(int32(times))
			sum = float32(l.weights[class.Shard()]*frequency) / (frequency + l.damping[class])
		} else {
			sum = l.score(i)
		}
		switch {
		case known:
			sum += p.totals[doc]
		case sum+l.rest < p.floor:
			continue
		default:
			p.docs, p.sorted = append(p.docs, doc), false
			racing.Add(doc)
		}
		if p.totals[doc] = sum; sum > p.floor {
			p.offer(sum)
		}
	}
}

// The loops that pass over postings call nothing, as calls and the spills around them are dear in WebAssembly.

// nextPromising returns the first place from i on whose posting could reach the floor, or the end.
func nextPromising(postings []index.Posting, i int, l *runner, floor float32) int {
	ceilings, bound, rest := l.ceilings, l.bound, l.rest
	for uint(i) < uint(len(postings)) && float32(bound*ceilings[postings[i].Impact()])+rest < floor {
		i++
	}
	return i
}

// nextRacingOrPromising is nextPromising, but also stops at a document in the race.
func nextRacingOrPromising(postings []index.Posting, i int, l *runner, floor float32, racing flat.Bitset) int {
	ceilings, bound, rest := l.ceilings, l.bound, l.rest
	for uint(i) < uint(len(postings)) && float32(bound*ceilings[postings[i].Impact()])+rest < floor && !racing.Has(postings[i].Doc()) {
		i++
	}
	return i
}

// nextRacing returns the first place from i on whose document is in the race, or the end.
func nextRacing(postings []index.Posting, i int, racing flat.Bitset) int {
	for uint(i) < uint(len(postings)) && !racing.Has(postings[i].Doc()) {
		i++
	}
	return i
}

// complete adds a leaf's scores to the documents in the race alone.
func (p *pruner) complete(l *leaf) {
	if l.worthSeeking(len(p.docs)) {
		p.sort()
		l.intersect(p.docs, func(i, posting int) { p.totals[p.docs[i]] += l.score(posting) })
		return
	}
	for i := nextRacing(l.postings, 0, p.racing); i < len(l.postings); i = nextRacing(l.postings, i+1, p.racing) {
		p.totals[l.postings[i].Doc()] += l.score(i)
	}
}

// raiseFloor raises the floor to the nth best sum in the race.
func (p *pruner) raiseFloor() {
	p.best.reset()
	for _, doc := range p.docs {
		if sum := p.totals[doc]; sum > p.floor {
			p.offer(sum)
		}
	}
}

// narrow drops the documents that rest cannot lift among the best.
func (p *pruner) narrow(rest float32) {
	if len(p.docs) <= p.n {
		return
	}
	p.raiseFloor()
	kept := p.docs[:0]
	for _, doc := range p.docs {
		if p.totals[doc]+rest >= p.floor {
			kept = append(kept, doc)
		} else {
			p.totals[doc] = 0
			p.racing.Remove(doc)
		}
	}
	p.docs = kept
}

func (p *pruner) sort() {
	if !p.sorted {
		slices.Sort(p.docs)
		p.sorted = true
	}
}
