package search

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/cuspsearch/cusp/engine/automaton"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/query"
)

// maxFuzzyTerms is how many of the nearest terms a fuzzy clause keeps in each shard.
const maxFuzzyTerms = 50

// undamped turns BM25 into its weight.
var undamped [index.MaxShards * index.ClassesPerShard]float32

// expand visits the live terms that match a pattern, in byte order, and counts that work.
func (x *run) expand(text *index.Text, pattern *automaton.Pattern, visit func(term uint32, edits, documents int)) {
	sorted := text.Sorted()
	from, to := sorted.WithPrefix([]byte(pattern.Literal()))
	x.work.Patterns++
	x.work.TermsScanned += to - from
	x.spend(to - from)
	pattern.Walk(sorted, func(i, edits int) {
		if documents := text.Documents(sorted.ID(i)); documents > 0 {
			visit(sorted.ID(i), edits, documents)
		}
	})
}

// planPattern gives every document that holds a matching term the same score.
func (x *run) planPattern(q *query.Pattern) node {
	l := &x.parts.leaves.Take(1)[0]
	if x.patternSets++; x.patternSets <= maxSets {
		l.set = x.keptSet()
	} else {
		l.set = x.newSet(x.reader.Span())
		defer x.release(l.set)
	}
	text, before := x.reader.Text(q.Field), x.work.Postings
	x.expand(text, q.Pattern, func(term uint32, _, documents int) {
		x.work.TermsExpanded++
		x.work.Postings += documents
		addPostings(l.set, text.Postings(term))
	})
	if x.spend(x.work.Postings - before + len(l.set)); x.work.Postings == before {
		return nil
	}
	if x.patternSets > maxSets {
		l.list()
		x.occupy(4 * len(l.postings))
	}
	l.source, l.field, l.text, l.classes, l.damping, l.bound = q, q.Field, text, text.Classes(), undamped[:], q.Boost
	l.weights = x.parts.floats.Take(x.reader.ShardCount())
	for shard := range l.weights {
		l.weights[shard] = q.Boost
	}
	return l
}

type nearTerm struct {
	heldTerm
	similarity float32
	dropped    uint64 // the shards that hold it but have enough nearer terms
}

// planFuzzy scores each of the nearest terms by BM25, boosted by its similarity. Within a shard
// all share the commonest one's idf, so that a rare misspelling does not outrank the real word.
func (x *run) planFuzzy(q *query.Fuzzy) node {
	text := x.reader.Text(q.Field)
	near, commonest := x.keepNearest(text, x.nearTerms(text, q))
	leaves := x.parts.nodes.Take(len(near))
	for i, t := range near {
		x.work.TermsExpanded++
		x.work.Postings += t.total
		l := x.newLeaf(q, q.Field, q.Boost*max(t.similarity, 0), commonest) // a very short term matches but scores 0
		l.term, l.postings = t.id, text.Postings(t.id)
		if t.dropped != 0 {
			x.spend(len(l.postings))
			x.occupy(4 * len(l.postings))
			l.postings = slices.DeleteFunc(slices.Clone(l.postings), func(p index.Posting) bool {
				return t.dropped>>l.classes[p.Doc()].Shard()&1 != 0
			})
		}
		leaves[i] = l
	}
	return x.combine(nil, leaves, nil)
}

// nearTerms returns the terms within the clause's edit distance, the most similar first.
func (x *run) nearTerms(text *index.Text, q *query.Fuzzy) (near []nearTerm) {
	length := utf8.RuneCountInString(q.Text)
	x.expand(text, q.Pattern, func(term uint32, edits, _ int) {
		similarity := float32(1)
		if edits > 0 {
			similarity -= float32(edits) / float32(min(length, utf8.RuneCount(text.Term(term))))
		}
		near = append(near, nearTerm{heldTerm: heldTerm{id: term}, similarity: similarity})
	})
	slices.SortStableFunc(near, func(a, b nearTerm) int { return cmp.Compare(b.similarity, a.similarity) })
	return near
}

// keepNearest lets each shard choose its terms, and returns those that any chose, with the
// most documents that a chosen term has in each shard.
func (x *run) keepNearest(text *index.Text, near []nearTerm) (kept []nearTerm, commonest []int32) {
	commonest = x.parts.counts.Take(x.reader.ShardCount())
	var chosen [index.MaxShards]int
	for _, t := range near {
		t.heldTerm = x.hold(text, t.id)
		used := false
		for shard, holders := range t.holders {
			switch {
			case holders == 0:
			case chosen[shard] == maxFuzzyTerms:
				t.dropped |= 1 << shard
			default:
				chosen[shard]++
				commonest[shard], used = max(commonest[shard], holders), true
			}
		}
		if used {
			kept = append(kept, t)
		}
	}
	return kept, commonest
}
