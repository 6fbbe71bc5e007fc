package facet

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/schema"
)

// bucket counts the documents that have a value, each once however often it has it.
type bucket struct {
	key   int64
	count uint32
	last  uint32 // the last document counted, plus one
}

// counter counts one facet over one set of documents.
type counter struct {
	*Facet
	column *index.Column
	scope  *index.Scope
	group  func(int64) (int64, bool)

	steps int // entries of the column that were read, of which one document can have very many, and bytes that patterns read
}

func newCounter(r *index.Reader, f *Facet) *counter {
	return &counter{f, r.Column(f.Field), r.Scope(f.Field), f.grouping(), 0}
}

// bucketOf returns the key of the bucket that an entry of the column belongs to, if any.
func (c *counter) bucketOf(item uint32) (int64, bool) {
	if c.group == nil || !c.column.Present.Has(item) {
		return c.column.Keys[item], c.column.Present.Has(item)
	}
	return c.group(c.column.Keys[item])
}

// tally returns the buckets that the documents fall in, in no particular order.
func (c *counter) tally(docs []uint32) []bucket {
	// Small keys are their own places in the list, which spares string IDs, ranges and ratings the map.
	direct := min(max(c.column.Strings.Len(), len(c.edges)+1, 128), 4*len(docs))
	buckets := make([]bucket, direct)
	var places map[int64]int
	for _, doc := range docs {
		item, end := c.scope.Items(doc)
		for c.steps += int(end - item); item < end; item++ {
			key, ok := c.bucketOf(item)
			if !ok {
				continue
			}
			at := int(key)
			if uint64(key) >= uint64(direct) {
				if places == nil {
					places = map[int64]int{}
				}
				if at, ok = places[key]; !ok {
					at, places[key] = len(buckets), len(buckets)
					buckets = append(buckets, bucket{})
				}
			}
			if b := &buckets[at]; b.last != doc+1 {
				*b = bucket{key, b.count + 1, doc + 1}
			}
		}
	}
	return slices.DeleteFunc(buckets, func(b bucket) bool { return b.count == 0 })
}

// choose returns the buckets to show, in order.
func (c *counter) choose(buckets []bucket) []bucket {
	switch {
	case c.edges != nil: // every range is shown, even an empty one
		ranges := make([]bucket, len(c.edges)+1)
		for i := range ranges {
			ranges[i].key = int64(i)
		}
		for _, b := range buckets {
			ranges[b.key] = b
		}
		return ranges
	case c.group != nil:
		slices.SortFunc(buckets, c.byValue)
		return buckets
	}
	if c.include != nil || c.exclude != nil {
		buckets = slices.DeleteFunc(buckets, func(b bucket) bool {
			text := c.column.Strings.Bytes(uint32(b.key))
			c.steps += len(text)
			return c.include != nil && !c.include.Match(text) || c.exclude != nil && c.exclude.Match(text)
		})
	}
	return first(buckets, cmp.Or(c.count, len(buckets)), c.compare)
}

func (c *counter) byValue(a, b bucket) int {
	if c.Field.Type == schema.String {
		return bytes.Compare(c.column.Strings.Bytes(uint32(a.key)), c.column.Strings.Bytes(uint32(b.key)))
	}
	return cmp.Compare(a.key, b.key)
}

func (c *counter) compare(a, b bucket) int {
	switch {
	case c.order == "-value":
		return c.byValue(b, a)
	case c.order == "value" || a.count == b.count:
		return c.byValue(a, b)
	case c.order == "count":
		return cmp.Compare(b.count, a.count)
	default:
		return cmp.Compare(a.count, b.count)
	}
}

// first returns the first n buckets in order. It sorts only 2n at a time, and skips those that
// come after the nth so far.
func first(buckets []bucket, n int, compare func(a, b bucket) int) []bucket {
	n = min(n, len(buckets))
	kept, trimmed := buckets[:0], false
	for _, b := range buckets {
		if trimmed && compare(b, kept[n-1]) > 0 {
			continue
		}
		if kept = append(kept, b); len(kept) == 2*n {
			slices.SortFunc(kept, compare)
			kept, trimmed = kept[:n], true
		}
	}
	slices.SortFunc(kept, compare)
	return kept[:n]
}

// members returns the documents in each of the given buckets.
func (c *counter) members(docs []uint32, buckets []bucket) [][]uint32 {
	places, members := make(map[int64]int, len(buckets)), make([][]uint32, len(buckets))
	for i, b := range buckets {
		places[b.key], members[i] = i, make([]uint32, 0, b.count)
	}
	for _, doc := range docs {
		for item, end := c.scope.Items(doc); item < end; item++ {
			key, ok := c.bucketOf(item)
			if at, shown := places[key]; ok && shown && (len(members[at]) == 0 || members[at][len(members[at])-1] != doc) {
				members[at] = append(members[at], doc)
			}
		}
	}
	return members
}
