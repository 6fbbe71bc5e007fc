package index

import (
	"slices"
	"sync"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/schema"
)

// census is the running count behind Reader.Census.
type census struct {
	lazy       sync.Mutex
	docs       int    // taken in so far
	generation uint64 // when the text figures were last counted
	fields     []meter.FieldCensus
	copies     map[uint64]int32 // of each distinct value, by a hash of it and its field
	rows       unpacker
}

// Census counts what the live documents hold. The result is the caller's. After a write it takes
// time in proportion to the new documents and to the vocabulary.
func (r *Reader) Census() meter.Census {
	c := &r.census
	c.lazy.Lock()
	defer c.lazy.Unlock()
	if c.generation != r.generation {
		c.generation = r.generation
		c.fields = append(c.fields, make([]meter.FieldCensus, len(r.fields)-len(c.fields))...)
		for ; c.docs < len(r.docs); c.docs++ {
			if doc := uint32(c.docs); r.live.Has(doc) {
				r.tally(doc, 1)
			}
		}
		for id, f := range r.fields {
			if f.text != nil {
				f.text.count(&c.fields[id])
			}
		}
	}
	return meter.Census{Documents: r.count, Fields: slices.Clone(c.fields)}
}

func (c *contents) uncount(doc uint32) {
	if int(doc) < c.census.docs {
		c.tally(doc, -1)
	}
}

// tally adds a document's values to the census, or with a sign of -1 takes them out.
func (c *contents) tally(doc uint32, sign int) {
	c.walk(c.unpack(doc, nil, &c.census.rows), func(f *schema.Field, value document.Value) {
		counts := &c.census.fields[f.ID]
		counts.Values += sign
		if f.Vector != nil || f.Type == schema.Complex {
			return
		}
		counts.Bytes += sign * len(value)
		if attributes(f) > 0 {
			c.census.tallyDistinct(&counts.Distinct, flat.Hash(value, uint64(f.ID)<<32), len(value), sign)
		}
	})
}

func (c *census) tallyDistinct(v *meter.Vocabulary, hash uint64, size, sign int) {
	if c.copies == nil {
		c.copies = map[uint64]int32{}
	}
	before := int(c.copies[hash])
	after := before + sign
	countWord(v, before, size, -1)
	countWord(v, after, size, 1)
	if after == 0 {
		delete(c.copies, hash)
	} else {
		c.copies[hash] = int32(after)
	}
}

// countWord adds to a vocabulary, or takes from it, a word that occurs so many times.
func countWord(v *meter.Vocabulary, times, size, sign int) {
	if times > 0 {
		v.Count += sign
		v.Bytes += sign * size
	}
	if times == 1 {
		v.Once += sign
	}
}

func (t *Text) count(counts *meter.FieldCensus) {
	_, tokens := t.totals()
	counts.Tokens, counts.Postings, counts.Terms = int(tokens), t.postings, meter.Vocabulary{}
	for term := range uint32(t.terms.Len()) {
		countWord(&counts.Terms, t.Documents(term), len(t.terms.Bytes(term)), 1)
	}
}
