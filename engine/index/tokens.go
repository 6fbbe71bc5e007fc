package index

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Postings hold no positions. Instead each document keeps its tokens in order, as term IDs, which
// serves phrases, moreLikeThis and taking a retired document out of the statistics.
//
// A document's tokens have a section for each Text: its ID, its size in bytes, then for each token the term's
// ID shifted left by one. A set low bit says that a step in position other than 1 follows. All are uvarints.

// valueGap is the positions left between the values of a collection, so that no phrase spans two.
const valueGap = 100

// Token is one occurrence of a term in a document.
type Token struct {
	Term     uint32
	Position int32
}

type textValue struct {
	text   *Text
	value  document.Value
	billed int           // how many times Azure would index its tokens
	packed *schema.Field // its field, if the value is to be kept as a recipe
}

// writeScratch is the memory that the writer reuses from one document to the next.
type writeScratch struct {
	values          []textValue
	analyzed        analysis.Tokens
	text            []byte
	section, record []byte
	tokens          []Token
	terms           []uint32
	recipes         []byte
	edits           []document.Edit // that put the recipes in the row
	stored          []byte
}

// queue notes a value for invert, if its field is searchable or a suggester's source.
func (s *writeScratch) queue(f *schema.Field, state *field, value document.Value) {
	if state.text != nil {
		v := textValue{text: state.text, value: value, billed: 1}
		if state.text == state.words {
			v.billed++
		}
		if mayBePacked(f) {
			v.packed = f
		}
		s.values = append(s.values, v)
	}
	if state.words != nil && state.words != state.text {
		s.values = append(s.values, textValue{text: state.words, value: value, billed: 1})
	}
}

// invert adds s.values, the searchable text of the newest document, to the postings. It leaves
// the document's tokens in s.record and its recipes in s.edits, and returns the number of tokens.
func (c *contents) invert(doc uint32, s *writeScratch) (tokens int) {
	// The items of a complex collection interleave their fields.
	byField := func(a, b textValue) int { return cmp.Compare(a.text.id, b.text.id) }
	if !slices.IsSortedFunc(s.values, byField) {
		slices.SortStableFunc(s.values, byField)
	}
	s.record, s.recipes, s.edits = s.record[:0], s.recipes[:0], s.edits[:0]
	for rest := s.values; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].text == rest[0].text {
			n++
		}
		tokens += rest[0].billed * c.invertField(doc, rest[:n], s)
		rest = rest[n:]
	}
	return tokens
}

func (c *contents) invertField(doc uint32, values []textValue, s *writeScratch) (tokens int) {
	text, shard, section := values[0].text, c.shards[doc], s.section[:0]
	length, base, previous := 0, int32(0), int32(-1) // the length leaves out stacked tokens
	s.terms = s.terms[:0]
	for _, v := range values {
		text.analyzer.Analyze(v.value.Text(&s.text), &s.analyzed)
		if v.packed != nil {
			s.pack(v.packed, v.value)
		}
		for i := range s.analyzed.Items {
			term := text.terms.Intern(s.analyzed.Term(i))
			s.terms = append(s.terms, term)
			code := uint64(term) << 1
			step := base + s.analyzed.Items[i].Position - previous
			previous += step
			if step == 1 {
				section = binary.AppendUvarint(section, code)
			} else {
				section = binary.AppendUvarint(binary.AppendUvarint(section, code|1), uint64(uint32(step)))
			}
			if step != 0 {
				length++
			}
		}
		base += s.analyzed.Positions + valueGap
	}
	s.section = section
	if len(s.terms) > 0 {
		text.add(s.terms, doc, classOf(shard, length))
		s.record = binary.AppendUvarint(s.record, uint64(text.id))
		s.record = append(binary.AppendUvarint(s.record, uint64(len(section))), section...)
	}
	return len(s.terms)
}

// uninvert takes a document out of the statistics of every field that it has tokens in.
func (c *contents) uninvert(doc uint32, s *writeScratch) {
	for record, _ := c.record(doc); len(record) > 0; {
		id, section, rest := nextSection(record)
		s.tokens, s.terms = appendTokens(s.tokens[:0], section), s.terms[:0]
		for _, token := range s.tokens {
			s.terms = append(s.terms, token.Term)
		}
		slices.Sort(s.terms)
		c.texts[id].retire(c.shards[doc], slices.Compact(s.terms), len(s.tokens))
		record = rest
	}
}

// AppendTokens appends the tokens that a document has in the field, in order of position.
func (t *Text) AppendTokens(dst []Token, doc uint32) []Token {
	for record, _ := t.owner.record(doc); len(record) > 0; {
		id, section, rest := nextSection(record)
		if id == t.id {
			return appendTokens(dst, section)
		}
		record = rest
	}
	return dst
}

func nextSection(record []byte) (text int, section, rest []byte) {
	id, at := uvarint(record, 0)
	size, at := uvarint(record, at)
	return int(id), record[at : at+int(size)], record[at+int(size):]
}

func appendTokens(dst []Token, section []byte) []Token {
	position := int32(-1)
	for at := 0; at < len(section); {
		code, next := uvarint(section, at)
		step := uint64(1)
		if at = next; code&1 != 0 {
			step, at = uvarint(section, at)
		}
		position += int32(step)
		dst = append(dst, Token{uint32(code >> 1), position})
	}
	return dst
}

// uvarint reads the number at b[at] and returns where it ends. Unlike binary.Uvarint it trusts b, and so inlines.
func uvarint(b []byte, at int) (n uint64, end int) {
	for shift := uint(0); ; shift += 7 {
		c := b[at]
		n |= uint64(c&0x7f) << (shift & 63)
		if at++; c < 0x80 {
			return n, at
		}
	}
}
