package crosscheck

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/phrase"
	"github.com/cuspsearch/cusp/engine/query"
	"github.com/cuspsearch/cusp/engine/schema"
)

// searchText returns a query that is sound in its syntax.
func (g generator) searchText(full bool, depth int) string {
	var text strings.Builder
	for i := range 1 + g.IntN(4) {
		operands := []string{g.word(), g.word(), g.word(), g.word(), g.word()[:2] + "*", `"` + g.words(2, 3) + `"`}
		joints := []string{" ", " ", " ", " +", " | ", " -"}
		if full {
			operands = append(operands, g.word()+"^2.5", "body:"+g.word(), g.word()+"~1", `"`+g.words(2, 3)+`"~3`, "/.*o.el/")
			joints = []string{" ", " ", " ", " +", " OR ", " AND ", " NOT "}
		}
		if depth > 0 {
			operands = append(operands, "("+g.searchText(full, depth-1)+")")
		}
		if i > 0 {
			text.WriteString(pick(g, joints...))
		}
		text.WriteString(pick(g, operands...))
	}
	return text.String()
}

// shardOf is MurmurHash3 of a key of two or four digits, each as two bytes, modulo 12.
func shardOf(key string) int {
	var hash uint32
	for i := 0; i < len(key); i += 2 {
		block := binary.LittleEndian.Uint32([]byte{key[i], 0, key[i+1], 0})
		hash ^= bits.RotateLeft32(block*0xcc9e2d51, 15) * 0x1b873593
		hash = bits.RotateLeft32(hash, 13)*5 + 0xe6546b64
	}
	hash ^= uint32(2 * len(key))
	hash = (hash ^ hash>>16) * 0x85ebca6b
	hash = (hash ^ hash>>13) * 0xc2b2ae35
	return (int(int32(hash^hash>>16))%12 + 12) % 12
}

// analyzedField is one field of one document.
type analyzedField struct {
	positions map[string][]int32
	length    int
}

func analyze(o object, f *schema.Field) analyzedField {
	const gap = 100 // between the values of a collection
	field := analyzedField{positions: map[string][]int32{}}
	var tokens analysis.Tokens
	var base int32
	for _, value := range valuesAt(o, f.Path) {
		f.IndexAnalyzer.Analyze([]byte(as[string](value)), &tokens)
		for i, t := range tokens.Items {
			term := string(tokens.Term(i))
			field.positions[term] = append(field.positions[term], base+t.Position)
		}
		field.length, base = field.length+len(tokens.Items), base+tokens.Positions+gap
	}
	return field
}

// corpus is the live documents that share statistics.
type corpus []*record

func (c corpus) holders(f *schema.Field, term string) (count int) {
	for _, r := range c {
		count += min(len(r.text[f].positions[term]), 1)
	}
	return count
}

// bm25 returns the score of each document that has a frequency. The idf is summed over holders.
func (c corpus) bm25(f *schema.Field, boost float32, holders []int, frequency func(analyzedField) float32) map[*record]float32 {
	const k1, b = float32(1.2), float32(0.75)
	var documents, tokens, idf float64
	for _, r := range c {
		documents, tokens = documents+float64(min(r.text[f].length, 1)), tokens+float64(r.text[f].length)
	}
	for _, n := range holders {
		idf += float64(float32(math.Log(1 + (documents-float64(n)+0.5)/(float64(n)+0.5))))
	}
	scores := map[*record]float32{}
	for _, r := range c {
		if tf := frequency(r.text[f]); tf > 0 {
			norm := math.Float32frombits(math.Float32bits(float32(1/math.Sqrt(float64(r.text[f].length)))) &^ (1<<21 - 1))
			damping := float32(k1 * (1 - b + b*(1/(norm*norm))/float32(tokens/documents)))
			scores[r] = float32(idf) * boost * (k1 + 1) * tf / (tf + damping)
		}
	}
	return scores
}

func (c corpus) term(f *schema.Field, term string, boost float32, holders int) map[*record]float32 {
	return c.bm25(f, boost, []int{holders}, func(field analyzedField) float32 { return float32(len(field.positions[term])) })
}

// terms returns the field's terms that match.
func (c corpus) terms(f *schema.Field, match func([]byte) bool) (found []string) {
	for _, r := range c {
		for term := range r.text[f].positions {
			if !slices.Contains(found, term) && match([]byte(term)) {
				found = append(found, term)
			}
		}
	}
	return found
}

// score returns the matching documents with their scores.
func (c corpus) score(tree query.Node) map[*record]float32 {
	scores := map[*record]float32{}
	switch q := tree.(type) {
	case *query.MatchAll:
		for _, r := range c {
			scores[r] = q.Boost
		}
	case *query.Term:
		return c.term(q.Field, q.Text, q.Boost, c.holders(q.Field, q.Text))
	case *query.Pattern:
		for _, term := range c.terms(q.Field, q.Pattern.Match) {
			for r := range c.term(q.Field, term, 1, 1) {
				scores[r] = q.Boost
			}
		}
	case *query.Fuzzy:
		return c.fuzzy(q)
	case *query.Phrase:
		return c.phrase(q)
	case *query.Bool:
		return c.combine(c.scoreEach(q.Must), c.scoreEach(q.Should), c.scoreEach(q.MustNot))
	}
	return scores
}

func (c corpus) scoreEach(trees []query.Node) (all []map[*record]float32) {
	for _, tree := range trees {
		all = append(all, c.score(tree))
	}
	return all
}

func (c corpus) combine(must, should, mustNot []map[*record]float32) map[*record]float32 {
	scores := map[*record]float32{}
	for _, r := range c {
		var sum float64
		count := func(clauses []map[*record]float32) (matching int) {
			for _, clause := range clauses {
				if score, ok := clause[r]; ok {
					sum, matching = sum+float64(score), matching+1
				}
			}
			return matching
		}
		if count(must) == len(must) && len(must)+count(should) > 0 && count(mustNot) == 0 {
			scores[r] = float32(sum)
		}
	}
	return scores
}

// fuzzy handles one edit, and the vocabulary is too small to reach the limit of 50 terms.
func (c corpus) fuzzy(q *query.Fuzzy) map[*record]float32 {
	near, commonest := c.terms(q.Field, q.Pattern.Match), 0
	for _, term := range near {
		commonest = max(commonest, c.holders(q.Field, term))
	}
	var clauses []map[*record]float32
	for _, term := range near {
		similarity := float32(1)
		if term != q.Text {
			similarity -= 1 / float32(min(utf8.RuneCountInString(term), utf8.RuneCountInString(q.Text)))
		}
		clauses = append(clauses, c.term(q.Field, term, q.Boost*similarity, commonest))
	}
	return c.combine(nil, clauses, nil)
}

func (c corpus) phrase(q *query.Phrase) map[*record]float32 {
	var holders []int
	for _, slot := range q.Slots {
		holders = append(holders, c.holders(q.Field, slot.Texts[0]))
	}
	matcher, positions := phrase.New(q, func(int) {}), make([][]int32, len(q.Slots))
	return c.bm25(q.Field, q.Boost, holders, func(field analyzedField) float32 {
		for i, slot := range q.Slots {
			positions[i] = field.positions[slot.Texts[0]]
		}
		return matcher.Frequency(positions)
	})
}
