package search

import (
	"unsafe"

	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/query"
	"github.com/cuspsearch/cusp/engine/schema"
)

// plan looks up a query's terms and counts that work. It returns nil if nothing can match.
func (x *run) plan(tree query.Node) node {
	switch q := tree.(type) {
	case *query.MatchAll:
		return &everything{x.reader.Live(), q.Boost}
	case *query.Term:
		return x.planTerm(q)
	case *query.Synonyms:
		return x.planSynonyms(q)
	case *query.Phrase:
		return x.planPhrase(q)
	case *query.Pattern:
		return x.planPattern(q)
	case *query.Fuzzy:
		return x.planFuzzy(q)
	case *query.Bool:
		must, should, mustNot := x.planAll(q.Must), x.planAll(q.Should), x.planAll(q.MustNot)
		if len(must) < len(q.Must) {
			return nil
		}
		return x.combine(must, should, mustNot)
	}
	return nil
}

func (x *run) planAll(trees []query.Node) []node {
	if len(trees) == 0 {
		return nil
	}
	nodes := x.parts.nodes.Take(len(trees))[:0]
	for _, tree := range trees {
		if n := x.plan(tree); n != nil {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (x *run) combine(must, should, mustNot []node) node {
	switch scored := len(must) + len(should); {
	case scored == 0:
		return nil
	case scored > 1 || len(mustNot) > 0:
		b := &x.parts.booleans.Take(1)[0]
		b.x, b.must, b.should, b.mustNot = x, must, should, mustNot
		return b
	case len(must) == 1:
		return must[0]
	default:
		return should[0]
	}
}

// heldTerm is a term that some live document holds.
type heldTerm struct {
	id      uint32
	total   int     // live documents that hold it
	holders []int32 // those by shard, or under global statistics the total for every shard
}

// lookUp finds a term and counts the work of reading its postings.
func (x *run) lookUp(text *index.Text, term string) (heldTerm, bool) {
	x.work.Terms++
	id, ok := text.Find(term)
	if !ok {
		return heldTerm{}, false
	}
	held := x.hold(text, id)
	x.work.Postings += held.total
	return held, held.total > 0
}

func (x *run) lookUpAll(text *index.Text, terms []string) (held []heldTerm) {
	for _, term := range terms {
		if h, ok := x.lookUp(text, term); ok {
			held = append(held, h)
		}
	}
	return held
}

func (x *run) hold(text *index.Text, id uint32) heldTerm {
	held := heldTerm{id: id, holders: x.parts.counts.Take(x.reader.ShardCount())}
	held.total = text.DocumentsByShard(id, held.holders)
	if x.req.GlobalStatistics {
		for shard := range held.holders {
			held.holders[shard] = int32(held.total)
		}
	}
	return held
}

func (x *run) planTerm(q *query.Term) node {
	text := x.reader.Text(q.Field)
	held, ok := x.lookUp(text, q.Text)
	if !ok {
		return nil
	}
	l := x.newLeaf(q, q.Field, q.Boost, held.holders)
	l.term, l.postings = held.id, text.Postings(held.id)
	return l
}

// basis is what a leaf's weights were made from.
type basis struct {
	statistics *index.Statistics
	boost      float32
	holders    [][]int32 // for each term whose idf counts, by shard
}

// idf returns the sum of the terms' inverse document frequencies in a shard. In a phrase
// with stacked tokens, a term that the shard lacks counts too.
func (b *basis) idf(shard int) float32 {
	sum := 0.0
	for _, holders := range b.holders {
		if n := holders[shard]; n > 0 || len(b.holders) > 1 {
			sum += float64(b.statistics.IDF(shard, n))
		}
	}
	return float32(sum)
}

// newLeaf returns a BM25 leaf that still lacks its postings.
func (x *run) newLeaf(source query.Node, f *schema.Field, boost float32, holders ...[]int32) *leaf {
	text := x.reader.Text(f)
	x.occupy(int(unsafe.Sizeof(leaf{})) + (8+4*len(holders))*x.reader.ShardCount())
	l := &x.parts.leaves.Take(1)[0]
	l.source, l.field, l.text, l.classes = source, f, text, text.Classes()
	l.basis = basis{text.Statistics(x.req.GlobalStatistics), boost, append(x.parts.holders.Take(len(holders))[:0], holders...)}
	l.damping, l.weights = l.basis.statistics.Damping, x.parts.floats.Take(x.reader.ShardCount())
	for shard := range l.weights {
		weight := float32(l.basis.idf(shard)*boost) * (x.def.K1 + 1)
		l.weights[shard], l.bound = weight, max(l.bound, weight)
	}
	return l
}
