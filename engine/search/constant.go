package search

import (
	"math/bits"
	"slices"

	"github.com/cuspsearch/cusp/engine/flat"
)

// maxSets is how many of a query's patterns keep their matches as a set. Sets take no sorting, but
// each takes memory in proportion to the index.
const maxSets = 4

// setsOf returns the matches of each leaf, if all are sets and no score is lost in the rounding of their sum.
func setsOf(sets []flat.Bitset, leaves []*leaf) ([]flat.Bitset, bool) {
	for _, l := range leaves {
		if l.set == nil || l.bound < leaves[0].bound/1000 || l.bound > leaves[0].bound*1000 {
			return nil, false
		}
		sets = append(sets, l.set)
	}
	return sets, true
}

// firstOfEachGroup is contenders for a score that depends only on which of the sets hold a document.
// Documents of one score come by shard and then in upload order. A nil allowed allows all.
func (x *run) firstOfEachGroup(sets []flat.Bitset, allowed flat.Bitset, n int) []uint32 {
	const shardShift = 24
	groups, shards := x.groups[:1<<len(sets)], x.reader.Shards()
	for i := range groups {
		groups[i] = smallest{keys: groups[i].keys[:0], n: n}
	}
	best := &groups[len(groups)-1] // of the documents in every set, which beat all others
	first, last := sets[0], sets[len(sets)-1]
	for at, word := range first {
		if best.full() {
			word &= last[at]
		} else {
			for _, set := range sets[1:] {
				word |= set[at]
			}
		}
		if word == 0 {
			continue
		}
		if allowed != nil {
			word &= allowed[at]
		}
		for ; word != 0; word &= word - 1 {
			bit, group := bits.TrailingZeros64(word), 0
			for _, set := range sets {
				group = group<<1 | int(set[at]>>(bit&63)&1)
			}
			doc := at<<6 + bit
			groups[group].offer(int64(shards[doc])<<shardShift | int64(doc))
		}
		if best.full() && best.largest()>>shardShift == 0 {
			break
		}
	}
	if best.full() {
		groups = groups[len(groups)-1:]
	}
	docs := x.docs[:0]
	for _, group := range groups {
		for _, key := range group.keys {
			docs = append(docs, uint32(key&(1<<shardShift-1)))
		}
	}
	slices.Sort(docs)
	return docs
}
