package search

import (
	"math"
	"slices"

	"github.com/cuspsearch/cusp/engine/geo"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/odata"
	"github.com/cuspsearch/cusp/engine/schema"
)

// scoreBlock is the most documents that a scorer gets at once.
const scoreBlock = 256

// A scorer sets scores[i] to the score of docs[i]. The documents ascend.
type scorer func(docs []uint32, scores []float32)

// A sortKey sets keys[i] for docs[i] so that smaller keys come first. The documents ascend.
type sortKey func(docs []uint32, keys []int64)

// rank returns the first n of docs, which must ascend and which it may overwrite. Ties in the
// order go to the better score, then to the lower shard, then to the earlier upload, as in Azure.
func (x *run) rank(docs []uint32, order []odata.Order, score scorer, n int) []Hit {
	if n = min(n, len(docs)); n == 0 {
		return nil
	}
	relevance := x.relevanceKey(score)
	hits := make([]Hit, n)
	if len(order) == 0 {
		keys := x.keysFor(len(docs))
		relevance(docs, keys)
		if n < len(keys) {
			keys = x.smallestOf(keys, n).keys
		}
		slices.Sort(keys)
		for i, key := range keys {
			hits[i] = hitOf(key)
		}
		return hits
	}
	sortKeys := append(x.orderKeys(order, relevance), relevance)
	docs = x.selectFirst(docs, sortKeys, n)
	rows, cells := make([][]int64, n), make([]int64, n*len(sortKeys))
	for i := range rows {
		rows[i] = cells[i*len(sortKeys):][:len(sortKeys)]
	}
	for column, sortKey := range sortKeys {
		x.spend(n)
		keys := x.keysFor(n)
		sortKey(docs, keys)
		for i, key := range keys {
			rows[i][column] = key
		}
	}
	slices.SortFunc(rows, slices.Compare)
	for i, row := range rows {
		hits[i] = hitOf(row[len(row)-1])
	}
	return hits
}

// selectFirst returns the first n of docs, still ascending. Each key is computed only for the
// documents that the keys before it left tied at the cut. The last key has no ties.
func (x *run) selectFirst(docs []uint32, sortKeys []sortKey, n int) []uint32 {
	first := make([]uint32, 0, n)
	for _, sortKey := range sortKeys {
		if len(first)+len(docs) == n {
			break
		}
		x.spend(len(docs))
		keys := x.keysFor(len(docs))
		sortKey(docs, keys)
		cut, tied := x.smallestOf(keys, n-len(first)).largest(), docs[:0]
		for i, key := range keys {
			if key < cut {
				first = append(first, docs[i])
			} else if key == cut {
				tied = append(tied, docs[i])
			}
		}
		docs = tied
	}
	first = append(first, docs...)
	slices.Sort(first)
	return first
}

// flipNegative turns the bits of a float32 into an integer of the same order, and back.
func flipNegative(bits int32) int32 { return bits ^ int32(uint32(bits>>31)>>1) }

// relevanceKey packs a document's score, shard and number into one key.
func (x *run) relevanceKey(score scorer) sortKey {
	shards := x.reader.Shards()
	return func(docs []uint32, keys []int64) {
		scores := x.parts.floats.Take(min(len(docs), scoreBlock))
		for block := range slices.Chunk(docs, scoreBlock) {
			x.spend(len(block) * (1 + len(x.functions)))
			score(block, scores[:len(block)])
			for i, doc := range block {
				keys[i] = int64(^flipNegative(int32(math.Float32bits(finite(scores[i])))))<<32 | int64(shards[doc])<<24 | int64(doc)
			}
			keys = keys[len(block):]
		}
	}
}

// finite keeps a score that absurd boosts have overflowed within what JSON can carry.
func finite(score float32) float32 {
	switch {
	case score >= -math.MaxFloat32 && score <= math.MaxFloat32:
		return score
	case score < 0:
		return -math.MaxFloat32
	default:
		return math.MaxFloat32
	}
}

func hitOf(relevance int64) Hit {
	return Hit{Doc: uint32(relevance) & index.MaxDocuments, Score: math.Float32frombits(uint32(flipNegative(^int32(relevance >> 32))))}
}

func (x *run) orderKeys(order []odata.Order, relevance sortKey) (sortKeys []sortKey) {
	for _, o := range order {
		for _, ascending := range x.ascendingKeys(o, relevance) {
			if o.Descending {
				ascending = reversed(ascending)
			}
			sortKeys = append(sortKeys, ascending)
		}
	}
	return sortKeys
}

func reversed(ascending sortKey) sortKey {
	return func(docs []uint32, keys []int64) {
		ascending(docs, keys)
		for i := range keys {
			keys[i] = ^keys[i]
		}
	}
}

// ascendingKeys returns the keys for one clause of orderby. Null is less than any value, but farther than any point.
func (x *run) ascendingKeys(o odata.Order, relevance sortKey) []sortKey {
	if o.Field == nil {
		return []sortKey{func(docs []uint32, keys []int64) {
			relevance(docs, keys)
			for i := range keys {
				keys[i] = ^(keys[i] >> 32)
			}
		}}
	}
	c := x.reader.Column(o.Field)
	switch {
	case o.From != nil:
		return []sortKey{keyBy(c, math.MaxInt64, func(doc uint32) int64 { return index.DoubleKey(geo.Distance(*o.From, c.Points[doc])) })}
	case o.Field.Type == schema.String:
		_, ranks := x.reader.StringOrder(o.Field)
		return []sortKey{keyBy(c, -1, func(doc uint32) int64 { return int64(ranks[c.Keys[doc]]) })}
	}
	value := func(docs []uint32, keys []int64) {
		for i, doc := range docs {
			if keys[i] = c.Keys[doc]; !c.Present.Has(doc) {
				keys[i] = math.MinInt64
			}
		}
	}
	if o.Field.Type == schema.Int64 { // its least value ties with null, so a second key parts them
		return []sortKey{value, keyBy(c, 0, func(uint32) int64 { return 1 })}
	}
	return []sortKey{value}
}

func keyBy(c *index.Column, null int64, key func(doc uint32) int64) sortKey {
	return func(docs []uint32, keys []int64) {
		for i, doc := range docs {
			if keys[i] = null; c.Present.Has(doc) {
				keys[i] = key(doc)
			}
		}
	}
}
