package index

import (
	"encoding/binary"
	"iter"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/schema"
)

// A document's record is the size of its tokens as a uvarint, the tokens, its key's ID, and its row
// with recipes in place of text.

// keyBytes hold any key's ID, as there are no more keys than documents.
const keyBytes = 3

// store keeps the record of the document that was just inverted.
func (c *contents) store(key uint32, row document.Row, s *writeScratch) flat.Span {
	s.stored = append(binary.AppendUvarint(s.stored[:0], uint64(len(s.record))), s.record...)
	s.stored = row.AppendEdited(append(s.stored, byte(key), byte(key>>8), byte(key>>16)), s.edits)
	return c.records.Add(s.stored)
}

func (c *contents) record(doc uint32) (tokens []byte, packed document.Row) {
	record := c.records.Bytes(c.docs[doc])
	size, at := uvarint(record, 0)
	return record[at : at+int(size)], record[at+int(size)+keyBytes:]
}

func (c *contents) keyID(doc uint32) uint32 {
	tokens, _ := c.record(doc)
	id := tokens[len(tokens):][:keyBytes]
	return uint32(id[0]) | uint32(id[1])<<8 | uint32(id[2])<<16
}

func (c *contents) key(doc uint32) []byte { return c.keys.Bytes(c.keyID(doc)) }

// Prefetch asks memory for the records of several documents at once, which is quicker than waiting
// for each in turn. The result means nothing, but keeps the compiler from dropping the loads.
func (r *Reader) Prefetch(n int, doc func(i int) uint32) (junk byte) {
	var spans [16]flat.Span
	group := spans[:min(n, len(spans))]
	for i := range group {
		group[i] = r.docs[doc(i)]
	}
	for _, span := range group {
		record := r.records.Bytes(span)
		junk += record[0] + record[len(record)-1]
	}
	return junk
}

// unpacker is the memory in which rows are made whole. Each row is valid until the next.
type unpacker struct {
	texts, row []byte
	edits      []document.Edit
}

// unpack returns a document's row. If only is not nil, no other field may be read from it.
func (c *contents) unpack(doc uint32, only *schema.Field, u *unpacker) document.Row {
	tokens, row := c.record(doc)
	if only != nil && !mayBePacked(only) {
		return row
	}
	u.texts, u.edits = u.texts[:0], u.edits[:0]
	for id, value := range row.All() {
		if f := c.def.ByID[id]; (only == nil || only == f) && mayBePacked(f) && !value.IsQuoted() {
			start := len(u.texts)
			u.texts = c.appendText(u.texts, tokens, value)
			u.edits = append(u.edits, document.Edit{ID: id, Value: u.texts[start:]})
		}
	}
	if len(u.edits) == 0 {
		return row
	}
	u.row = row.AppendEdited(u.row[:0], u.edits)
	return u.row
}

func (c *contents) row(doc uint32) document.Row { return c.unpack(doc, nil, new(unpacker)) }

// Row returns a document's values without its vectors. It stays valid after Close.
func (r *Reader) Row(doc uint32) document.Row { return r.row(doc) }

// Values yields the values of one field of a document, as Row's would, and is quicker.
func (r *Reader) Values(doc uint32, f *schema.Field) iter.Seq[document.Value] {
	return r.unpack(doc, f, new(unpacker)).Values(f)
}

// AppendFields appends the selected fields of a document as the members of a JSON object.
func (r *Reader) AppendFields(dst []byte, doc uint32, s *document.Selection) []byte {
	_, row := r.record(doc)
	return r.AppendRow(dst, doc, row, s)
}

// AppendRow is AppendFields for a row that was derived from the document's own.
func (r *Reader) AppendRow(dst []byte, doc uint32, row document.Row, s *document.Selection) []byte {
	return s.Append(dst, row, document.Parts{
		Vector: func(i int) []float32 { return r.vector(r.vectorsOf(doc)[i]) },
		AppendText: func(dst []byte, recipe document.Value) []byte {
			tokens, _ := r.record(doc)
			return r.appendText(dst, tokens, recipe)
		},
	})
}
