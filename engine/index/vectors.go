package index

import (
	"slices"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/vector"
)

// Vectors holds the vectors of one field. Slots are numbered apart from documents, so an update
// that leaves a vector as it was keeps its place in the graph.
type Vectors struct {
	Store  *vector.Store
	Owners []uint32 // by slot: the document; meaningless for a removed slot
}

type vectorRef struct{ field, slot uint32 }

func newVectors(config vector.Config) *Vectors { return &Vectors{Store: vector.New(config)} }

func (c *contents) vectorsOf(doc uint32) []vectorRef {
	switch firsts := c.firstVectors; {
	case int(doc)+1 < len(firsts):
		return c.vectors[firsts[doc]:firsts[doc+1]]
	case int(doc) < len(firsts):
		return c.vectors[firsts[doc]:]
	}
	return nil
}

func (c *contents) vector(ref vectorRef) []float32 {
	return c.fields[ref.field].vectors.Store.Vector(ref.slot)
}

// VectorSlot returns the slot of the vector that has the given place in a document.
func (r *Reader) VectorSlot(doc uint32, place int) uint32 { return r.vectorsOf(doc)[place].slot }

// replaceVectors gives the newest document its vectors, reusing the slots of those that its
// previous version had too, and removes the rest.
func (c *contents) replaceVectors(doc uint32, previous []vectorRef, vectors []document.Vector) {
	previous = slices.Clone(previous)
	for _, v := range vectors {
		ref := vectorRef{field: uint32(v.Field.ID)}
		same := slices.IndexFunc(previous, func(old vectorRef) bool {
			return old.field == ref.field && slices.EqualFunc(c.vector(old), v.Values, sameBits)
		})
		if same >= 0 {
			ref = previous[same]
			previous = slices.Delete(previous, same, same+1)
		} else {
			ref.slot = c.fields[ref.field].vectors.Store.Add(v.Values)
		}
		c.own(doc, ref)
	}
	for _, ref := range previous {
		c.fields[ref.field].vectors.Store.Remove(ref.slot)
	}
}

// sameBits tells 0 from -0, which print differently.
func sameBits(a, b float32) bool { return a == b && (a != 0 || 1/a == 1/b) }

func (c *contents) own(doc uint32, ref vectorRef) {
	v := c.fields[ref.field].vectors
	if missing := v.Store.Slots() - len(v.Owners); missing > 0 {
		v.Owners = append(v.Owners, make([]uint32, missing)...)
	}
	v.Owners[ref.slot] = doc
	for len(c.firstVectors) <= int(doc) {
		c.firstVectors = append(c.firstVectors, uint32(len(c.vectors)))
	}
	c.vectors = append(c.vectors, ref)
}

// VectorSlots returns the slots of a field's vectors that belong to the given live documents.
func (r *Reader) VectorSlots(f *schema.Field, docs flat.Bitset) flat.Bitset {
	slots := flat.NewBitset(r.Vectors(f).Store.Slots())
	for doc := range docs.All() {
		for _, ref := range r.vectorsOf(doc) {
			if int(ref.field) == f.ID {
				slots.Add(ref.slot)
			}
		}
	}
	return slots
}
