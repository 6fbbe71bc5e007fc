package index

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/schema"
)

// A document's tokens already spell most of its text, so a row keeps a searchable string as a recipe
// for making it from them: about a fifth of its size, for English.
//
// A recipe starts with a uvarint: twice the offset of the field's section among the document's tokens,
// plus one. A plain value starts with a quote, which is even. A second uvarint gives the value's size.
// Then come the bytes between its quotes, with these steps, which no JSON string can hold, in place of its words.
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
	s.recipes = binary.AppendUvarint(s.recipes, uint64(len(value)))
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
	offset, at := uvarint(recipe, 0)
	size, at := uvarint(recipe, at)
	id, section, _ := nextSection(tokens[offset>>1:])
	const overrun = maxCut + 8 // a term is written whole before it is cut, and a short one as eight bytes
	start := len(dst)
	dst = slices.Grow(dst, int(size)+overrun)
	follow(dst[start:cap(dst)], recipe[at:], section[:cap(section)], &c.texts[id].terms)
	return dst[:start+int(size)]
}

// follow writes out a recipe's steps. It calls nothing, as calls and the spills around them are dear
// in WebAssembly. It reads eight bytes at a time, so the section must run on into the rest of its record.
func follow(out, steps, section []byte, terms *flat.Dictionary) {
	out[0] = '"'
	n, at := 1, 0
	for _, step := range steps {
		if step >= ' ' {
			out[n] = step
			n++
			continue
		}
		if step >= stepCut {
			n -= int(step-stepCut) + 1
			continue
		}
		count, space, start := 1, 0, n
		if step < stepWord {
			count, space = int(step)+1, 1
		}
		for ; count > 0; count-- {
			// A uvarint of up to five bytes, without the branches that its length would defeat.
			w := binary.LittleEndian.Uint64(section[at : at+8])
			last := ^w & 0x8080808080
			at += bits.TrailingZeros64(last)>>3 + 1
			w &= last ^ (last - 1)
			term := uint32(w&0x7f>>1 | w&0x7f00>>2 | w&0x7f0000>>3 | w&0x7f000000>>4 | w&0x7f00000000>>5)
			if w&1 != 0 {
				_, at = uvarint(section, at)
			}
			if step == stepSkip {
				break
			}
			out[n] = ' '
			n += space
			if head, size := terms.Short(term); size < 8 {
				binary.LittleEndian.PutUint64(out[n:n+8], head)
				n += size
				continue
			}
			long := terms.Long(term)
			for i := 0; i+8 < len(long); i += 8 {
				binary.LittleEndian.PutUint64(out[n+i:n+i+8], binary.LittleEndian.Uint64(long[i:i+8]))
			}
			n += len(long)
			binary.LittleEndian.PutUint64(out[n-8:n], binary.LittleEndian.Uint64(long[len(long)-8:]))
		}
		if step == stepCapital {
			out[start] -= caseOffset
		}
	}
	out[n] = '"'
}
