package index

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode/utf8"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/schema"
)

// A document's tokens already spell most of its text, so a row keeps a searchable string as a recipe
// for making it from them: about a fifth of its size, for English.
//
// A recipe starts with a uvarint: twice the offset of the field's section among the document's tokens,
// plus one. A plain value starts with a quote, which is even. Then come the bytes between the string's
// quotes, with these steps, which no JSON string can hold, in place of its words.
const (
	stepWords   = 0x00 // to 0x0f: the next 1 to 16 terms, each after a space
	stepWord    = 0x10 // the next term
	stepCapital = 0x11 // the same, with its first letter in upper case
	stepSkip    = 0x12 // pass over the next token
	stepCut     = 0x13 // to 0x1f: take back 1 to 13 bytes, where a stem ends otherwise than its word

	maxCut     = ' ' - stepCut
	caseOffset = 'a' - 'A'
)

// mayBePacked reports whether a row can hold a recipe for the field. Those have a section to themselves.
func mayBePacked(f *schema.Field) bool {
	return f.Parent == nil && !f.Collection && f.Type == schema.String
}

// pack notes a recipe for the value that was just analyzed, if that is shorter than the value.
// The field's section must be the next in s.record.
func (s *writeScratch) pack(f *schema.Field, value document.Value) {
	start := len(s.recipes)
	s.recipes = binary.AppendUvarint(s.recipes, uint64(len(s.record))<<1|1)
	s.recipes = appendRecipe(s.recipes, value[1:len(value)-1], &s.analyzed)
	if recipe := s.recipes[start:]; len(recipe) < len(value) && len(s.analyzed.Items) > 0 {
		s.edits = append(s.edits, document.Edit{ID: f.ID, Value: recipe})
	}
}

// appendRecipe takes a term only where it finds it in raw, so a recipe is right whatever the analyzer did.
func appendRecipe(dst, raw []byte, tokens *analysis.Tokens) []byte {
	offsets := newRawOffsets(raw, tokens.Source)
	done, run := 0, -1 // the bytes of raw that are covered, and the place of the last stepWords
	for i := range tokens.Items {
		start, term := int(tokens.Items[i].Start), tokens.Term(i)
		if start > offsets.escape {
			offsets.advance(start)
		}
		start += offsets.added
		step, same := byte(stepWord), 0
		if start >= done && start < len(raw) {
			rest := raw[start:]
			if len(term) > 0 && term[0]-'a' < 26 && rest[0] == term[0]-caseOffset {
				step, same = stepCapital, 1
			}
			for same < len(term) && same < len(rest) && term[same] == rest[same] {
				same++
			}
		}
		cut := len(term) - same
		switch spaced := start > done && same > 0 && step == stepWord && raw[start-1] == ' '; {
		case same == 0 || cut > maxCut:
			dst = append(dst, stepSkip)
			continue
		case spaced && start == done+1 && run >= 0 && run == len(dst)-1 && dst[run] < stepWord-1:
			dst[run]++
		case spaced:
			dst = append(append(dst, raw[done:start-1]...), stepWords)
			run = len(dst) - 1
		default:
			dst = append(append(dst, raw[done:start]...), step)
		}
		if done = start + same; cut > 0 {
			dst = append(dst, byte(stepCut+cut-1))
		}
	}
	return append(dst, raw[done:]...)
}

// rawOffsets follows rising offsets in a text to those in its JSON form.
type rawOffsets struct {
	raw, text []byte
	escape    int // the offset in text of the next escaped character
	added     int // by the escapes before it
}

func newRawOffsets(raw, text []byte) rawOffsets {
	o := rawOffsets{raw: raw, text: text, escape: len(text)}
	if len(raw) > len(text) {
		o.escape = bytes.IndexByte(raw, '\\')
	}
	return o
}

func (o *rawOffsets) advance(to int) {
	for o.escape < min(to, len(o.text)) {
		_, size := utf8.DecodeRune(o.text[o.escape:])
		spelled := len(`\n`)
		if o.raw[o.escape+o.added+1] == 'u' {
			spelled = len(`\u0000`) * (1 + size/utf8.UTFMax)
		}
		o.escape, o.added = o.escape+size, o.added+spelled-size
		if next := bytes.IndexByte(o.raw[o.escape+o.added:], '\\'); next >= 0 {
			o.escape += next
		} else {
			o.escape = len(o.text)
		}
	}
}

// appendText appends the JSON string that a recipe stands for, given its document's tokens.
func (c *contents) appendText(dst, tokens []byte, recipe document.Value) []byte {
	offset, first := uvarint(recipe, 0)
	id, section, _ := nextSection(tokens[offset>>1:])
	terms, at := &c.texts[id].terms, 0
	dst = append(dst, '"')
	for _, step := range recipe[first:] {
		if step >= ' ' {
			dst = append(dst, step)
			continue
		}
		if step >= stepCut {
			dst = dst[:len(dst)-int(step-stepCut+1)]
			continue
		}
		count, space := 1, 0
		if step < stepWord {
			count, space = int(step)+1, 1
		}
		for ; count > 0; count-- {
			var code uint64
			if code, at = uvarint(section, at); code&1 != 0 {
				_, at = uvarint(section, at)
			}
			if step == stepSkip {
				break
			}
			start := len(dst) + space
			if cap(dst) < start+8 {
				dst = slices.Grow(dst, 64)
			}
			room := dst[len(dst) : start+8]
			room[0] = ' '
			if text, n, ok := terms.Short(uint32(code >> 1)); ok {
				*(*[8]byte)(room[space:]) = text
				dst = dst[:start+n]
			} else {
				dst = append(dst[:start], terms.Bytes(uint32(code>>1))...)
			}
			if step == stepCapital {
				dst[start] -= caseOffset
			}
		}
	}
	return append(dst, '"')
}
