package index

import (
	"math"
	"sync/atomic"

	"github.com/cuspsearch/cusp/engine/portable"
)

// Class is all that BM25 needs to know of a document in one field: its shard and its length, as
// coarsely as Lucene 6's one-byte norm keeps it.
type Class uint16

const (
	lengthBits = 6
	normShift  = 21                      // the norm keeps a float32's bits above these
	normOfOne  = 0x3f800000 >> normShift // the norm of a single token, which is the largest
)

// ClassesPerShard is the number of lengths that the norm tells apart.
const ClassesPerShard = 1 << lengthBits

func classOf(shard uint8, length int) Class {
	norm := 1 / float32(math.Sqrt(float64(max(length, 1))))
	return Class(shard)<<lengthBits | Class(normOfOne-math.Float32bits(norm)>>normShift)
}

// Shard returns the document's shard.
func (c Class) Shard() int { return int(c >> lengthBits) }

// Length returns the field's length as BM25 sees it: 1, 2.56, 4, 5.224 and so on.
func (c Class) Length() float32 {
	norm := math.Float32frombits((normOfOne - uint32(c%ClassesPerShard)) << normShift)
	return 1 / float32(norm*norm)
}

// Statistics describes a field to BM25. Global statistics give every shard the whole index's figures.
type Statistics struct {
	Documents     []int32      // by shard: documents with at least one token
	AverageLength []float32    // by shard
	Damping       []float32    // by Class: k1 × (1 − b + b × length ÷ average), which BM25 adds to a term's frequency
	Ceilings      [256]float32 // by Impact: the most that frequency ÷ (frequency + damping) can be

	leastDamping, bestOnce [ClassesPerShard + 1]float32 // by length, for Ceiling
	idfs                   []uint32                     // by shard and number of holders: the bits of IDF, or zero until it is asked for
	generation             uint64
}

// keptIDFs is the number of holders below which a shard remembers its inverse document frequencies.
const keptIDFs = 128

// IDF returns the inverse document frequency of a term that so many of a shard's documents hold.
func (s *Statistics) IDF(shard int, holders int32) float32 {
	var kept *uint32
	if holders < keptIDFs {
		kept = &s.idfs[shard*keptIDFs+int(holders)]
		if bits := atomic.LoadUint32(kept); bits != 0 {
			return math.Float32frombits(bits)
		}
	}
	n := float64(holders)
	idf := float32(portable.Log(1 + (float64(s.Documents[shard])-n+0.5)/(n+0.5)))
	if kept != nil {
		atomic.StoreUint32(kept, math.Float32bits(idf))
	}
	return idf
}

// Statistics returns the field's statistics, for each shard on its own or for the whole index.
func (t *Text) Statistics(global bool) *Statistics {
	cached := &t.stats[0]
	if global {
		cached = &t.stats[1]
	}
	t.lazy.Lock()
	defer t.lazy.Unlock()
	if *cached == nil || (*cached).generation != t.owner.generation {
		*cached = t.measure(global)
	}
	return *cached
}

func (t *Text) measure(global bool) *Statistics {
	shards, k1, b := t.owner.shardCount, t.owner.def.K1, t.owner.def.B
	s := &Statistics{
		Documents:     make([]int32, shards),
		AverageLength: make([]float32, shards),
		Damping:       make([]float32, shards*ClassesPerShard),
		idfs:          make([]uint32, shards*keptIDFs),
		generation:    t.owner.generation,
	}
	allDocs, allTokens := t.totals()
	for shard := range shards {
		docs, tokens := t.docs[shard], t.tokens[shard]
		if global {
			docs, tokens = allDocs, allTokens
		}
		s.Documents[shard], s.AverageLength[shard] = docs, 1
		if docs > 0 {
			s.AverageLength[shard] = float32(float64(tokens) / float64(docs))
		}
	}
	for i := range s.Damping {
		class := Class(i)
		s.Damping[i] = k1 * ((1 - b) + float32(b*class.Length())/s.AverageLength[class.Shard()])
	}
	s.prepareCeilings()
	return s
}

func (t *Text) totals() (docs int32, tokens int64) {
	for shard := range t.docs {
		docs += t.docs[shard]
		tokens += t.tokens[shard]
	}
	return docs, tokens
}
