package search

import (
	"slices"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/query"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Explanation shows what a request came to mean and why its hits scored as they did.
type Explanation struct {
	Query  string           `json:"query"` // analyzed, in Lucene's notation
	Filter string           `json:"filter,omitzero"`
	Tokens []FieldTokens    `json:"tokens"`
	Hits   []HitExplanation `json:"hits"`
}

// FieldTokens is what one field's search analyzer makes of the search text, operators and all.
type FieldTokens struct {
	Field    string   `json:"field"`
	Analyzer string   `json:"analyzer"`
	Tokens   []string `json:"tokens"`
}

// HitExplanation takes one hit's score apart.
type HitExplanation struct {
	Key       string      `json:"key"`
	Score     float32     `json:"score"`
	Shard     int         `json:"shard"`
	TextScore float32     `json:"textScore"` // the sum of Terms
	Terms     []TermScore `json:"terms"`
	Lists     []ListRank  `json:"lists,omitzero"` // of a vector or hybrid search
	Boost     float32     `json:"boost"`          // from scoring functions; it multiplies the rest
}

// TermScore is one term, phrase or pattern's part of a score, in one field.
type TermScore struct {
	Clause string  `json:"clause"`
	Field  string  `json:"field,omitzero"`
	Term   string  `json:"term,omitzero"` // the indexed term, where a single one matched
	Score  float32 `json:"score"`
	BM25   *BM25   `json:"bm25,omitzero"` // nil for a constant score
}

// BM25 holds the inputs of idf × boost × (k1 + 1) × frequency ÷ (frequency + k1 × (1 − b + b × length ÷ averageLength)).
type BM25 struct {
	IDF           float32 `json:"idf"`
	Documents     int32   `json:"documents"`    // in the shard, that have the field
	Holders       []int32 `json:"withEachTerm"` // those of them that hold each term
	Boost         float32 `json:"boost"`
	Frequency     float32 `json:"frequency"`
	Length        float32 `json:"length"`
	AverageLength float32 `json:"averageLength"`
	K1            float32 `json:"k1"`
	B             float32 `json:"b"`
}

// ListRank is a hit's place in one of the rankings that were fused.
type ListRank struct {
	Field  string  `json:"field,omitzero"` // empty for the text
	Rank   int     `json:"rank"`           // from zero
	Score  float32 `json:"score"`
	Weight float32 `json:"weight"`
}

// explainedBytes is about what one term or list of one hit takes, with its JSON.
const explainedBytes = 400

// Explain explains the hits of the result.
func (res *Result) Explain() (_ Explanation, err error) {
	defer catch(&err)
	x := res.run
	e := Explanation{Query: x.tree.String(), Tokens: x.tokens()}
	if x.filterBy != nil {
		e.Filter = x.filterBy.String()
	}
	for _, hit := range res.Hits {
		h := HitExplanation{Key: string(x.reader.Key(hit.Doc)), Score: hit.Score, Shard: int(x.reader.Shards()[hit.Doc]), Boost: finite(x.boost(hit.Doc))}
		if x.root != nil && (len(x.lists) == 0 || x.isHybrid()) {
			var score [1]float32
			x.textScores([]uint32{hit.Doc}, score[:])
			h.TextScore, h.Terms = finite(score[0]), x.termScores(nil, x.root, hit.Doc)
		}
		for _, l := range x.lists {
			x.spend(len(l.hits))
			if rank := slices.IndexFunc(l.hits, func(other Hit) bool { return other.Doc == hit.Doc }); rank >= 0 {
				h.Lists = append(h.Lists, ListRank{Rank: rank, Score: finite(l.hits[rank].Score), Weight: l.weight})
				if l.field != nil {
					h.Lists[len(h.Lists)-1].Field = l.field.Path
				}
			}
		}
		e.Hits = append(e.Hits, h)
		x.occupy(explainedBytes * (len(h.Terms) + len(h.Lists)))
	}
	return e, nil
}

func (x *run) tokens() (all []FieldTokens) {
	fields, _ := query.Fields(x.def, x.req.SearchFields) // the run has checked them
	if fields == nil {
		fields = x.def.Text
	}
	var analyzed analysis.Tokens
	for _, f := range fields {
		f.SearchAnalyzer.Analyze([]byte(x.req.Text), &analyzed)
		tokens := make([]string, len(analyzed.Items))
		for i := range tokens {
			tokens[i] = string(analyzed.Term(i))
			x.occupy(16 + len(tokens[i]))
		}
		x.spend(len(x.req.Text) + len(tokens))
		all = append(all, FieldTokens{f.Path, f.SearchAnalyzer.Name(), tokens})
	}
	return all
}

// termScores appends the parts of n that add to a document's score.
func (x *run) termScores(parts []TermScore, n node, doc uint32) []TermScore {
	const stepsPerClause = 64
	x.spend(stepsPerClause)
	switch n := n.(type) {
	case *everything:
		parts = append(parts, TermScore{Clause: "*", Score: finite(n.boost)})
	case *leaf:
		n.list()
		n.intersect([]uint32{doc}, func(_, posting int) { parts = append(parts, x.termScore(n, posting)) })
	case *boolean:
		if n.isUnion() || n.matchSet().Has(doc) {
			for _, clause := range slices.Concat(n.must, n.should) {
				parts = x.termScores(parts, clause, doc)
			}
		}
	}
	return parts
}

func (x *run) termScore(l *leaf, posting int) TermScore {
	part := TermScore{Clause: l.source.String(), Field: l.field.Path, Score: finite(l.score(posting))}
	if l.isConstant() {
		return part
	}
	if l.frequencies == nil {
		part.Term = string(l.text.Term(l.term))
	}
	class, statistics := l.classes[l.postings[posting].Doc()], l.basis.statistics
	part.BM25 = &BM25{
		IDF: l.basis.idf(class.Shard()), Documents: statistics.Documents[class.Shard()], Boost: finite(l.basis.boost),
		Frequency: l.frequency(posting), Length: class.Length(), AverageLength: statistics.AverageLength[class.Shard()], K1: x.def.K1, B: x.def.B,
	}
	for _, holders := range l.basis.holders {
		part.BM25.Holders = append(part.BM25.Holders, holders[class.Shard()])
	}
	return part
}

// appendFeatures sums a hit's terms by field, for featuresMode.
func (x *run) appendFeatures(dst []byte, doc uint32) []byte {
	dst = append(dst, `,"@search.features":{`...)
	parts := x.termScores(nil, x.root, doc)
	for _, f := range x.def.Text {
		x.spend(len(parts))
		dst = appendFieldFeatures(dst, f, parts)
	}
	return closeWith(dst, '}')
}

func appendFieldFeatures(dst []byte, f *schema.Field, parts []TermScore) []byte {
	var score, frequency float64
	seen := map[string]bool{}
	for _, part := range parts {
		if part.Field != f.Path {
			continue
		}
		score += float64(part.Score)
		name, times := part.Clause, float32(1)
		if part.BM25 != nil {
			times = part.BM25.Frequency
		}
		if part.Term != "" {
			name = part.Term
		}
		if !seen[name] {
			seen[name], frequency = true, frequency+float64(times)
		}
	}
	if len(seen) == 0 {
		return dst
	}
	dst = appendScore(append(appendName(dst, f.Path), `{"uniqueTokenMatches":`...), float32(len(seen)))
	dst = appendScore(append(dst, `,"similarityScore":`...), float32(score))
	return append(appendScore(append(dst, `,"termFrequency":`...), float32(frequency)), "},"...)
}
