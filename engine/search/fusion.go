package search

import (
	"cmp"
	"slices"

	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/query"
	"github.com/cuspsearch/cusp/engine/schema"
)

// fusionOffset is the constant of reciprocal rank fusion. Azure counts ranks from zero.
const fusionOffset = 60

// maxVectorQueries bounds the work of one request.
const maxVectorQueries = 100

// list is one ranking that takes part in a vector or hybrid search: the text's, or a vector query's on one field.
type list struct {
	hits   []Hit // best first
	weight float32

	query     int           // the place in vectorQueries
	field     *schema.Field // nil for the text
	neighbors []neighbor
}

// isHybrid reports whether there is text to rank by. A search for * beside a vector is a plain vector search.
func (x *run) isHybrid() bool {
	_, all := x.tree.(*query.MatchAll)
	return !all
}

func (x *run) searchLists() error {
	if len(x.req.Vectors) > maxVectorQueries {
		return invalidParameter("vectorQueries", "InvalidVectorQuery", "A request can have at most %d vector queries.", maxVectorQueries)
	}
	x.work.Operation = meter.Vector
	if x.isHybrid() {
		x.work.Operation = meter.Hybrid
		x.lists = append(x.lists, x.textList())
	}
	for number := range x.req.Vectors {
		if err := x.vectorLists(number); err != nil {
			return err
		}
	}
	return nil
}

// textList lets scoring functions choose the text's documents but not order them, because they
// apply again after fusion.
func (x *run) textList() *list {
	hits := x.bestText(cmp.Or(x.req.TextRecall, DefaultTextRecall), nil)
	if len(x.functions) > 0 {
		docs := make([]uint32, len(hits))
		for i, hit := range hits {
			docs[i] = hit.Doc
		}
		slices.Sort(docs)
		hits = x.rank(docs, nil, x.textScores, len(docs))
	}
	x.work.TextRecall = len(hits)
	return &list{hits: hits, weight: 1}
}

// bestFused returns the first n documents of the lists. A single list keeps its own scores.
func (x *run) bestFused(n int) []Hit {
	totals := x.borrowTotals(x.reader.Span())
	x.docs = x.docs[:0]
	for _, l := range x.lists {
		for rank, hit := range l.hits {
			x.docs = append(x.docs, hit.Doc)
			if len(x.lists) == 1 {
				totals[hit.Doc] = hit.Score
			} else {
				totals[hit.Doc] += l.weight / float32(fusionOffset+rank)
			}
		}
	}
	slices.Sort(x.docs)
	x.docs = slices.Compact(x.docs)
	return x.rankTotals(totals, n)
}

// rankTotals returns the first n of x.docs, whose scores are in the borrowed totals. It gives those back.
func (x *run) rankTotals(totals []float32, n int) []Hit {
	docs := x.docs
	if len(x.order) > 0 {
		docs = slices.Clone(docs) // sorting overwrites them
	}
	hits := x.rank(docs, x.order, x.boosted(func(docs []uint32, scores []float32) {
		for i, doc := range docs {
			scores[i] = totals[doc]
		}
	}), n)
	for _, doc := range x.docs {
		totals[doc] = 0
	}
	x.returnTotals(totals)
	return hits
}

func (x *run) listed() flat.Bitset {
	set := x.newSet(x.reader.Span())
	for _, l := range x.lists {
		for _, hit := range l.hits {
			set.Add(hit.Doc)
		}
	}
	return set
}

// fusedMatches returns what counts and facets cover: the lists, and by default also the text's
// matches beyond maxTextRecallSize.
func (x *run) fusedMatches() flat.Bitset {
	set := x.listed()
	if x.isHybrid() && !x.req.CountRetrievable {
		set.Or(x.matches())
	}
	return set
}
