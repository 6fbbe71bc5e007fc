package search

import (
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/query"
	"github.com/cuspsearch/cusp/engine/schema"
)

// A node is a part of a planned query. Retired documents may be among its matches.
type node interface {
	addMatches(set flat.Bitset)
	// addMatchesAmong adds at least those of docs that match, and nothing that does not. The documents ascend.
	addMatchesAmong(docs []uint32, set flat.Bitset)
	// size returns a bound on the number of matches.
	size() int
	// addScores adds to sums[i] the score of docs[i], if it matches. The documents ascend.
	addScores(docs []uint32, sums []float64)
}

// everything matches all documents with one score.
type everything struct {
	live  flat.Bitset
	boost float32
}

func (e *everything) addMatches(set flat.Bitset) { set.Or(e.live) }

func (e *everything) addMatchesAmong(_ []uint32, set flat.Bitset) { e.addMatches(set) }

func (e *everything) size() int { return 64 * len(e.live) }

func (e *everything) addScores(_ []uint32, sums []float64) {
	for i := range sums {
		sums[i] += float64(e.boost)
	}
}

// leaf is a list of postings in one field, scored by BM25. A phrase or a set of synonyms is a leaf
// with postings of its own making. So is a pattern, whose constant score is BM25 with no damping.
type leaf struct {
	source query.Node
	field  *schema.Field
	text   *index.Text
	term   uint32 // if the postings are a term's

	set         flat.Bitset // a pattern's matches, until list makes postings of them
	postings    []index.Posting
	frequencies []float32 // by posting, if the postings do not hold them
	classes     []index.Class
	weights     []float32 // by shard: idf × boost × (k1 + 1)
	damping     []float32 // by class
	bound       float32   // no score exceeds it

	basis basis // zero for a constant score
}

func (l *leaf) isConstant() bool { return l.basis.statistics == nil }

// list gives the leaf postings, if it has a set instead.
func (l *leaf) list() {
	if l.set != nil {
		l.postings = make([]index.Posting, 0, l.set.Count())
		for doc := range l.set.All() {
			l.postings = append(l.postings, index.NewPosting(doc))
		}
		l.set = nil
	}
}

func (l *leaf) size() int { return len(l.postings) + 64*len(l.set) }

func (l *leaf) frequency(i int) float32 {
	if l.frequencies != nil {
		return l.frequencies[i]
	}
	return float32(l.text.Frequency(l.term, l.postings[i]))
}

// score returns the score of posting i, rounding after each operation as Lucene does.
func (l *leaf) score(i int) float32 {
	class, frequency := l.classes[l.postings[i].Doc()], l.frequency(i)
	return float32(l.weights[class.Shard()]*frequency) / (frequency + l.damping[class])
}

func (l *leaf) addMatches(set flat.Bitset) {
	if l.set != nil {
		set.Or(l.set)
	}
	addPostings(set, l.postings)
}

func (l *leaf) addMatchesAmong(docs []uint32, set flat.Bitset) {
	if l.worthSeeking(len(docs)) {
		l.intersect(docs, func(i, _ int) { set.Add(docs[i]) })
	} else {
		l.addMatches(set)
	}
}

// worthSeeking reports whether finding so many documents one by one beats going through the postings.
func (l *leaf) worthSeeking(docs int) bool { return docs*postingsPerSeek < len(l.postings) }

const postingsPerSeek = 24

func addPostings(set flat.Bitset, postings []index.Posting) {
	for _, p := range postings {
		set.Add(p.Doc())
	}
}

func (l *leaf) addScores(docs []uint32, sums []float64) {
	if l.set != nil {
		for i, doc := range docs {
			if l.set.Has(doc) {
				sums[i] += float64(l.bound)
			}
		}
	}
	l.intersect(docs, func(i, posting int) { sums[i] += float64(l.score(posting)) })
}

// intersect calls found with the places of each document that is in both docs and the postings.
func (l *leaf) intersect(docs []uint32, found func(i, posting int)) {
	for i, at := 0, 0; i < len(docs) && at < len(l.postings); {
		switch doc := l.postings[at].Doc(); {
		case doc < docs[i]:
			at = seek(l.postings, at, index.NewPosting(docs[i]))
		case doc > docs[i]:
			i = seek(docs, i, doc)
		default:
			found(i, at)
			i, at = i+1, at+1
		}
	}
}

// seek returns the first place in a sorted list whose value is at least target, given that the
// value at from is less. It gallops, so its time follows the logarithm of the distance.
func seek[T ~uint32](list []T, from int, target T) int {
	step := 1
	for from+step < len(list) && list[from+step] < target {
		from += step
		step *= 4
	}
	for end := min(from+step, len(list)); from+1 < end; {
		if middle := (from + end) >> 1; list[middle] < target {
			from = middle
		} else {
			end = middle
		}
	}
	return from + 1
}

// textScores is the scorer of the text query.
func (x *run) textScores(docs []uint32, scores []float32) {
	x.sums = x.zeroed(x.sums, len(docs))
	x.root.addScores(docs, x.sums)
	for i, sum := range x.sums {
		scores[i] = float32(sum)
	}
}

// zeroed returns n zeros, in the memory of sums if they fit.
func (x *run) zeroed(sums []float64, n int) []float64 {
	if n > cap(sums) {
		return x.parts.sums.Take(n)
	}
	clear(sums[:n])
	return sums[:n]
}
