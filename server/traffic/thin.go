package traffic

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/cost/estimate"
)

// A likeness says how much two requests must share to be merged. Each gives up more than the one before.
type likeness int

const (
	sameEntry likeness = iota
	sameShape          // the same fields and parameters, at about the same price
	samePrice
	sameIndex
	sameOperation

	sameClass // for times only: queries of one index, writes to one, or neither
)

// kin is equal for the entries that are alike.
type kin struct {
	operation, method, index string
	refused, standIn, writes bool
	band, position           int
	shape                    uint64
}

func (r *recording) kinOf(e *entry, like likeness) kin {
	k := kin{operation: e.Operation, refused: e.Refused != 0}
	switch like {
	case sameEntry:
		k.position = e.position
	case sameShape:
		if e.shape == 0 {
			e.shape = shapeOf(r.seed, e.Path, e.Body)
		}
		k.shape, k.method, k.standIn = e.shape, e.Method, e.StandIn
		fallthrough
	case samePrice:
		k.band = estimate.Band(e.Units)
		fallthrough
	case sameIndex:
		k.index = e.Index
	case sameClass:
		k = kin{index: e.Index, writes: e.Writes}
	case sameOperation:
	}
	return k
}

// thinEntries merges entries in pairs, those that stand for the fewest requests per byte first. So a
// frequent query stays as it is, and a rare kind of query, which the advisor must see, keeps an example.
func (r *recording) thinEntries() {
	left := len(r.entries)
	roomy := func() bool { return left <= r.limits.Entries/2 && r.bytes <= r.limits.Bytes/2 }
	slot := r.limits.Bytes / r.limits.Entries // the bytes that are as scarce as a place in the list
	worth := func(e *entry) float64 { return float64(e.count) / float64(slot+e.size()) }
	live := slices.Clone(r.entries)
	for like := sameShape; like <= sameOperation && !roomy(); {
		slices.SortStableFunc(live, func(a, b *entry) int { return cmp.Compare(worth(a), worth(b)) })
		before, single := left, map[kin]*entry{}
		for _, e := range live {
			k := r.kinOf(e, like)
			if other := single[k]; other == nil {
				single[k] = e
			} else if !roomy() {
				r.merge(other, e, like)
				delete(single, k)
				left--
			}
		}
		if live = slices.DeleteFunc(live, func(e *entry) bool { return e.merged != nil }); left == before {
			like++
		}
	}
	for i := range r.arrivals {
		for a := &r.arrivals[i]; a.entry.merged != nil; {
			a.entry = a.entry.merged
		}
	}
	r.settle()
}

// merge lets one of two entries stand for both. Each has a chance in proportion to its count, so
// that the sample stays a fair one.
func (r *recording) merge(a, b *entry, like likeness) {
	count := a.count + b.count
	if r.random.Int64N(count) >= a.count {
		a, b = b, a
	}
	r.bytes -= a.size() + b.size()
	a.Sampled = a.Sampled || b.Sampled || a.Units != b.Units || a.Path != b.Path || !bytes.Equal(a.Body, b.Body)
	a.Units += (b.Units - a.Units) * float64(b.count) / float64(count)
	a.count, b.count, b.merged = count, 0, a
	if like > sameShape { // neither is an example of the other, so only the price is kept
		path, _, _ := strings.Cut(a.Path, "?")
		a.Path, a.Body, a.StandIn, a.Sampled, a.shape = strings.Clone(path), nil, true, true, 0
	}
	r.Blended = r.Blended || a.Index != b.Index
	r.bytes += a.size()
}
