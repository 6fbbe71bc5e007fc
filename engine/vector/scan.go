package vector

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/cuspsearch/cusp/engine/flat"
)

// scratches is shared by all stores: a pool inside one would keep a dropped store in memory for two collections.
var scratches = sync.Pool{New: func() any { return new(scratch) }}

// scratch is the working memory of one search.
type scratch struct {
	query    []uint64
	sketch   []uint64 // of the query
	ordered  []uint32 // a scan's batch, before it is dealt
	allowed  flat.Bitset
	batch    []uint32
	measured []candidate
	best     shortlist
	ceilings shortlist // of a scan on sketches: how far the nearest are at most
	suspects []suspect
	sieve    sieve
	pool     []candidate // of a graph search, nearest first
	found    []candidate // for a new node: the pool, with others of its group
	passed   []candidate // those of the pool that a filter allows
	seen     []uint8     // by slot: the epoch of the last graph search that came by
	epoch    uint8
}

// encode returns v as a probe of the space, and of its sketches. Without those, the two are the same.
func (w *scratch) encode(in *space, v []float32) (exact, rough probe) {
	w.query = in.encoded(w.query, v)
	if exact = (probe{in, w.query}); in.sketch == nil {
		return exact, exact
	}
	w.sketch = in.sketch.encoded(w.sketch, v)
	return exact, probe{in.sketch, w.sketch}
}

// encoded returns v as a row, in the memory of buffer if that has room.
func (s *space) encoded(buffer []uint64, v []float32) []uint64 {
	row := append(buffer[:0], make([]uint64, s.rows.words)...)
	s.codec.encode(row, v)
	return row
}

func (w *scratch) setBatch(found []candidate) {
	w.batch = w.batch[:0]
	for _, c := range found {
		w.batch = append(w.batch, c.slot())
	}
}

// paddedBatch returns w.batch, with its last slot repeated up to a multiple of four.
func (w *scratch) paddedBatch() []uint32 {
	n := len(w.batch)
	if n&3 == 0 {
		return w.batch
	}
	last := w.batch[n-1]
	w.batch = append(w.batch, last, last, last)[:n]
	return w.batch[:(n+3)&^3]
}

// measure returns the slots in w.batch with their distances from p. The next call overwrites them.
func (w *scratch) measure(p probe) []candidate {
	padded := w.paddedBatch()
	if len(w.measured) < len(padded) {
		w.measured = make([]candidate, cap(padded))
	}
	p.in.codec.measure(p.row, &p.in.rows, padded, w.measured)
	return w.measured[:len(w.batch)]
}

// remeasure returns found by distance from p, nearest first.
func (w *scratch) remeasure(p probe, found []candidate) []candidate {
	w.setBatch(found)
	found = w.measure(p)
	slices.Sort(found)
	return found
}

// scan returns the want nearest of the allowed slots, exactly.
func (w *scratch) scan(exact, rough probe, want int, allowed flat.Bitset) []candidate {
	w.best.reset(want)
	w.ceilings.reset(want)
	w.sieve = openSieve()
	sketches, _ := rough.in.codec.(*sketchCodec)
	sifted, resting := 0, 0 // slots since the suspects were settled, and batches until sketches are tried again
	for word := 0; word < len(allowed); resting-- {
		word = w.fillBatch(allowed, word)
		if sketches == nil || resting > 0 {
			w.best.offerAll(w.measure(exact))
			continue
		}
		sifted += len(w.batch)
		if sketches.sift(w, rough); len(w.suspects) >= batchSlots/2+8*want {
			if 2*sketches.settle(w, exact, rough) > sifted { // these vectors are too alike for their sketches to tell apart
				resting = 16
			}
			sifted = 0
		}
	}
	if sketches != nil {
		sketches.settle(w, exact, rough)
	}
	return w.best.sorted()
}

// batchSlots is about how many slots a scan takes at a time.
const batchSlots = 4 * 64

// fillBatch takes a batch of slots from the set, starting at a word, and returns the word after them.
// It deals them so that each of a kernel's four rows runs through memory in order, which processors prefetch.
func (w *scratch) fillBatch(set flat.Bitset, word int) int {
	if rest := set[word:]; len(rest) >= 4 && ^(rest[0]&rest[1]&rest[2]&rest[3]) == 0 {
		w.batch = slices.Grow(w.batch[:0], batchSlots)[:batchSlots]
		for i, slot := 0, uint32(word<<6); i < batchSlots; i, slot = i+4, slot+1 {
			four := (*[4]uint32)(w.batch[i:])
			four[0], four[1], four[2], four[3] = slot, slot+64, slot+128, slot+192
		}
		return word + 4
	}
	slots := slices.Grow(w.ordered[:0], batchSlots+64)
	for ; word < len(set) && len(slots) < batchSlots; word++ {
		for members := set[word]; members != 0; members &= members - 1 {
			slots = append(slots, uint32(word<<6+bits.TrailingZeros64(members)))
		}
	}
	w.ordered, w.batch = slots, append(w.batch[:0], slots...)
	for i, run := 0, len(slots)/4; i < run; i++ {
		*(*[4]uint32)(w.batch[4*i:]) = [4]uint32{slots[i], slots[run+i], slots[2*run+i], slots[3*run+i]}
	}
	return word
}

// below keeps the candidates that are nearer than limit.
func below(found []candidate, limit candidate) []candidate {
	n := 0
	for _, c := range found {
		found[n] = c
		n += oneIf(c < limit)
	}
	return found[:n]
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
