package index

import (
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/vector"
)

const (
	// documentOverhead is about what a document costs beyond its values, in bytes.
	documentOverhead = 64
	// smallWaste is the weight of retired documents that is never worth a compaction.
	smallWaste = 32 << 10
)

// weight is about the bytes that a document holds.
func (c *contents) weight(doc uint32) int64 {
	weight := documentOverhead + len(c.records.Bytes(c.docs[doc]))
	for _, ref := range c.vectorsOf(doc) {
		weight += 4 * c.def.ByID[ref.field].Vector.Length()
	}
	return int64(weight)
}

// wasteful reports whether a third of the index is retired. Compacting then keeps memory within
// half again of the live data, and spreads to a constant cost for each update.
func (c *contents) wasteful() bool {
	return c.deadWeight > smallWaste && 2*c.deadWeight > c.liveWeight
}

// compact builds new contents from the live documents, while readers go on with the old.
func (ix *Index) compact() {
	old := ix.now
	next := &contents{shardCount: old.shardCount}
	next.define(old.def)
	newSlots := make([][]uint32, len(old.fields))
	for id, f := range old.fields {
		if f.vectors != nil {
			next.fields[id].vectors.Store, newSlots[id] = compacted(f.vectors.Store)
		}
	}
	var unbilled meter.Work
	var rows unpacker
	for from := range old.live.All() {
		doc := next.add(string(old.key(from)), old.unpack(from, nil, &rows), &ix.scratch, &unbilled)
		for _, ref := range old.vectorsOf(from) {
			if moved := newSlots[ref.field]; moved != nil {
				ref.slot = moved[ref.slot]
			}
			next.own(doc, ref)
		}
	}
	next.liveWeight = old.liveWeight
	ix.exclusively(func() { ix.now = next })
}

// compacted returns the store itself, and no new slots, if it has few removed vectors.
func compacted(store *vector.Store) (*vector.Store, []uint32) {
	if 8*(store.Slots()-store.Len()) <= store.Slots() {
		return store, nil
	}
	return store.Compacted()
}
