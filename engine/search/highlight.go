package search

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/clipperhouse/uax29/v2/sentences"

	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
)

// defaultFragments is how many highlights a field shows, unless its name is followed by -N.
const defaultFragments = 5

// maxTagBytes bounds a highlight tag, which is repeated for every match.
const maxTagBytes = 1024

// maxTagTotal bounds the tags of one answer, which could otherwise be a thousand times its text.
const maxTagTotal = 32 << 20

// Tags go around highlighted text. Both are set, or neither.
type Tags struct{ Pre, Post *string }

func (t Tags) check() error {
	if (t.Pre == nil) != (t.Post == nil) {
		return invalidParameter("highlightPreTag", "InvalidHighlightTags", "Both 'highlightPreTag' and 'highlightPostTag' must be specified, or neither.")
	}
	if t.Pre != nil && max(len(*t.Pre), len(*t.Post)) > maxTagBytes {
		return invalidParameter("highlightPreTag", "InvalidHighlightTags", "A highlight tag can be at most %d bytes long.", maxTagBytes)
	}
	return nil
}

// span is a range of bytes in a text.
type span struct{ start, end int }

// mark returns the part of text within a span, with the tags, if set, around each of marks.
func (t Tags) mark(text []byte, within span, marks []span) string {
	var out []byte
	at := within.start
	for _, m := range marks {
		if t.Pre != nil {
			out = append(append(append(append(out, text[at:m.start]...), *t.Pre...), text[m.start:m.end]...), *t.Post...)
			at = m.end
		}
	}
	return string(append(out, text[at:within.end]...))
}

// mark is Tags.mark, and stops a search whose tags add up to too much.
func (x *run) mark(tags Tags, text []byte, within span, marks []span) string {
	if tags.Pre != nil {
		x.tagTotal += len(marks) * (len(*tags.Pre) + len(*tags.Post))
	}
	if x.tagTotal > maxTagTotal {
		panic(stop{invalidParameter("highlight", "InvalidHighlight",
			"The highlight tags add up to more than %d MB. Use shorter tags, or ask for fewer hits.", maxTagTotal>>20)})
	}
	return tags.mark(text, within, marks)
}

// highlighter finds the query in one field's text.
type highlighter struct {
	field     *schema.Field
	fragments int
	marker
}

func (x *run) prepareHighlights() error {
	if err := x.req.Tags.check(); err != nil || strings.TrimSpace(x.req.Highlight) == "" {
		return err
	}
	for entry := range strings.SplitSeq(x.req.Highlight, ",") {
		path, limit, limited := strings.Cut(strings.TrimSpace(entry), "-")
		h := &highlighter{field: x.def.Field(path), fragments: defaultFragments}
		if limited {
			h.fragments, _ = strconv.Atoi(limit)
		}
		switch {
		case h.field == nil:
			return invalidParameter("highlight", "UnknownField", "Unknown field '%s' in highlight field list.", path)
		case h.field.IndexAnalyzer == nil:
			return invalidParameter("highlight", "FieldNotSearchable", "The field '%s' in the highlight field list is not searchable.", path)
		case h.fragments < 1:
			return invalidParameter("highlight", "InvalidHighlight", "In '%s', a positive whole number must follow the dash.", entry)
		}
		if !slices.ContainsFunc(x.highlighters, func(other *highlighter) bool { return other.field == h.field }) {
			h.collect(x.tree, h.field)
			x.highlighters = append(x.highlighters, h)
		}
	}
	return nil
}

// highlights is what one hit shows.
type highlights struct {
	member []byte // empty if nothing matches
	read   int    // bytes of text, which the meter counts if the hit is returned
}

// highlight works on the hits that may be returned. It is part of the search, so that its limits apply.
func (x *run) highlight(hits ...[]Hit) {
	if len(x.highlighters) == 0 {
		return
	}
	x.highlights = map[uint32]highlights{}
	for _, hit := range slices.Concat(hits...) {
		if _, done := x.highlights[hit.Doc]; !done {
			var h highlights
			h.member = x.appendFragments(nil, hit.Doc, &h.read)
			x.highlights[hit.Doc] = h
			x.occupy(len(h.member))
		}
	}
}

func (x *run) appendHighlights(dst []byte, doc uint32) []byte {
	h := x.highlights[doc]
	x.work.HighlightBytes += h.read
	return append(dst, h.member...)
}

func (x *run) appendFragments(dst []byte, doc uint32, read *int) []byte {
	tags := x.req.Tags
	if tags.Pre == nil {
		tags = Tags{new("<em>"), new("</em>")}
	}
	opened := false
	for _, h := range x.highlighters {
		fragments := x.fragments(h, doc, read)
		if len(fragments) == 0 {
			continue
		}
		if !opened {
			dst, opened = append(dst, `,"@search.highlights":{`...), true
		}
		dst = append(appendName(dst, h.field.Path), '[')
		for _, f := range fragments {
			dst = append(rest.AppendString(dst, x.mark(tags, f.text, f.within, f.marks)), ',')
		}
		dst = append(closeWith(dst, ']'), ',')
	}
	if opened {
		return closeWith(dst, '}')
	}
	return dst
}

// fragment is a sentence that holds a match.
type fragment struct {
	text   []byte // the whole value
	within span
	marks  []span
	place  int
}

// fragments returns the sentences of a field with the most matches, in the order of the text.
func (x *run) fragments(h *highlighter, doc uint32, read *int) (found []fragment) {
	var unescaped []byte
	for value := range x.reader.Values(doc, h.field) {
		text := value.Text(&unescaped)
		*read += len(text)
		marks := h.find(h.field.IndexAnalyzer, text, x.spend)
		if len(marks) > 0 {
			text = bytes.Clone(text) // the next value takes its buffer
		}
		for sentence := sentences.FromBytes(text); len(marks) > 0 && sentence.Next(); {
			n := 0
			for n < len(marks) && marks[n].start < sentence.End() {
				n++
			}
			if n > 0 {
				within := trimmed(text, span{sentence.Start(), sentence.End()})
				within = span{min(within.start, marks[0].start), max(within.end, marks[n-1].end)}
				found, marks = append(found, fragment{text, within, marks[:n], len(found)}), marks[n:]
			}
		}
	}
	if len(found) > h.fragments {
		slices.SortStableFunc(found, func(a, b fragment) int { return cmp.Compare(len(b.marks), len(a.marks)) })
		found = found[:h.fragments]
		slices.SortFunc(found, func(a, b fragment) int { return cmp.Compare(a.place, b.place) })
	}
	return found
}

func trimmed(text []byte, s span) span {
	const spaces = " \t\r\n"
	s.start = s.end - len(bytes.TrimLeft(text[s.start:s.end], spaces))
	s.end = s.start + len(bytes.TrimRight(text[s.start:s.end], spaces))
	return s
}
