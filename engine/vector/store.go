package vector

import (
	"cmp"
	"slices"

	"github.com/cuspsearch/cusp/engine/flat"
)

// Store holds the vectors of one field. It serves one writer or many readers at a time: the caller locks.
type Store struct {
	config    Config
	originals *space // the vectors as given
	codes     *space // their quantized forms or their sketches, or nil
	searched  *space // the codes if they are quantized, else the originals
	live      flat.Bitset
	count     int    // of live
	graph     *graph // nil while a scan is always the cheaper
	insistent bool   // the graph answers even where a scan is the cheaper
}

// A space is a field's vectors in one form, a row for each slot.
type space struct {
	codec  codec
	rows   table
	sketch *space // of the same vectors, or nil
}

func newSpace(c codec) *space { return &space{codec: c, rows: newTable(c.words())} }

func (s *space) add(v []float32) { s.codec.encode(s.rows.add(), v) }

// New returns an empty store.
func New(c Config) *Store {
	c.M, c.EfConstruction = cmp.Or(c.M, DefaultM), cmp.Or(c.EfConstruction, DefaultEfConstruction)
	s := &Store{config: c, originals: newSpace(newFloatCodec(c))}
	s.searched = s.originals
	if codes := newCodec(c); codes != nil {
		s.codes = newSpace(codes)
		s.searched = s.codes
	} else if c.Length() >= sketchFrom {
		s.codes = newSpace(newSketchCodec(c))
		s.originals.sketch = s.codes
	}
	s.Tune(c)
	return s
}

// NewWalked returns an empty store that builds and walks its graph however few vectors it holds,
// so that the graph itself can be measured.
func NewWalked(c Config) *Store {
	c.Exhaustive = false
	s := New(c)
	s.insistent = true
	return s
}

// PrefersGraph reports whether a store from New would walk a graph for a plain query, rather than scan.
func (s *Store) PrefersGraph() bool {
	return !s.config.Exhaustive && s.walkIsCheaper(s.config.EfSearch, s.count)
}

// Tune takes over the settings that an index update may change: efSearch and rescoring.
func (s *Store) Tune(c Config) {
	s.config.EfSearch = cmp.Or(c.EfSearch, DefaultEfSearch)
	s.config.Rescore, s.config.Oversampling = c.Rescore, cmp.Or(c.Oversampling, DefaultOversampling)
}

// Add copies v, which must have passed Check, into the next slot. Slots count up from 0.
func (s *Store) Add(v []float32) (slot uint32) {
	slot = uint32(s.Slots())
	s.originals.add(v)
	if s.codes != nil {
		s.codes.add(v)
	}
	s.markLive(slot)
	// A graph that starts late catches up over many calls, so that none of them stalls.
	s.link(groupSize)
	return slot
}

func (s *Store) markLive(slot uint32) {
	s.live.Grow(int(slot) + 1)
	s.live.Add(slot)
	s.count++
}

// link puts up to n more slots in the graph, if the store is large enough to gain from one.
func (s *Store) link(n int) {
	if s.graph == nil {
		if !s.wantsGraph() {
			return
		}
		s.graph = newGraph(s.searched, s.config)
	}
	for range min(n, s.Slots()-s.graph.slots()) / groupSize {
		s.graph.addGroup()
	}
}

// graphIsReady reports whether the graph lacks only the slots that wait for their group to fill.
func (s *Store) graphIsReady() bool {
	return s.graph != nil && s.graph.entry != Gone && s.Slots()-s.graph.slots() < groupSize
}

func (s *Store) wantsGraph() bool { return s.insistent || s.PrefersGraph() }

// Remove takes a slot out of all later results. Its memory comes back in Compacted.
func (s *Store) Remove(slot uint32) {
	if s.live.Has(slot) {
		s.live.Remove(slot)
		s.count--
	}
}

// Slots returns the number of slots used, removed ones included.
func (s *Store) Slots() int { return s.originals.rows.rows }

// Len returns the number of live vectors.
func (s *Store) Len() int { return s.count }

// Vector returns a slot's vector exactly as it was added. It is read-only, and later writes leave it valid.
func (s *Store) Vector(slot uint32) []float32 {
	return view[float32](s.originals.rows.row(slot), s.config.Length())
}

// Gone is the new slot of a removed vector.
const Gone = ^uint32(0)

// Compacted returns a store without the removed slots, in the same order, and where each slot went.
// It only reads s.
func (s *Store) Compacted() (next *Store, newSlot []uint32) {
	next, newSlot = New(s.config), slices.Repeat([]uint32{Gone}, s.Slots())
	next.insistent = s.insistent
	for slot := range s.live.All() {
		newSlot[slot] = uint32(next.Slots())
		copy(next.originals.rows.add(), s.originals.rows.row(slot))
		if s.codes != nil {
			copy(next.codes.rows.add(), s.codes.rows.row(slot))
		}
		next.markLive(newSlot[slot])
	}
	if s.graph != nil && next.wantsGraph() {
		next.graph = s.graph.repaired(next.searched, next.config, newSlot)
	}
	next.link(next.Slots())
	return next, newSlot
}

// Recoded returns a store with the same vectors in the same slots, under other compression or graph
// settings; dimensions, element type and metric stay those of s. The two share the vectors' memory,
// so with c.Exhaustive a trial costs only its codes. It only reads s.
func (s *Store) Recoded(c Config) *Store {
	c.Dimensions, c.Element, c.Metric = s.config.Dimensions, s.config.Element, s.config.Metric
	next := New(c)
	next.originals.rows, next.live, next.count = s.originals.rows.shared(), slices.Clone(s.live), s.count
	switch {
	case next.codes == nil:
	case c.Quantization == s.config.Quantization && c.Truncation == s.config.Truncation:
		next.codes.rows = s.codes.rows.shared()
	default:
		for slot := range uint32(s.Slots()) {
			next.codes.add(s.Vector(slot))
		}
	}
	next.link(next.Slots())
	return next
}
