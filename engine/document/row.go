// Package document reads documents from JSON, checks them against an index definition, merges
// them and writes them back.
package document

import (
	"bytes"
	"encoding/binary"
	"encoding/json/jsontext"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/cuspsearch/cusp/engine/geo"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Doc is one document. A vector field's value in Row is only its place in Vectors.
type Doc struct {
	Row     Row
	Vectors []Vector
}

// Vector is one value of a vector field. A field inside a complex collection can have many.
type Vector struct {
	Field  *schema.Field
	Values []float32
}

// Row holds the values of a document, or of one complex value, keyed by field ID. It has no
// pointers and no absolute offsets, so it can be copied anywhere.
//
// The values come first, in order of ID. Then, for each, the ID (2 bytes) and where the value
// ends (4 bytes); then their count (2 bytes). An explicit null has an entry and no bytes.
// If those numbers all fit, each takes one byte instead, and the count has narrowMark.
type Row []byte

const (
	entrySize  = 6
	narrowMark = 0x80
	pointSize  = 16
)

// Value is the value of one field. It is nil for null and for an empty collection.
//
// A string, number, boolean or date is the JSON that Azure would answer with, so rendering it is
// a copy. A point is two float64s and then its coordinates as JSON. A complex value is a Row.
// A collection is its items, each after its length as a uvarint.
type Value []byte

// A table is a row with its entries located.
type table struct {
	values, entries []byte
	count           int
	narrow          bool
}

func (r Row) table() table {
	if len(r) == 0 {
		return table{}
	}
	end := len(r) - 1
	count, size, narrow := int(r[end]&^narrowMark), 2, r[end] >= narrowMark
	if !narrow {
		end--
		count, size = count<<8|int(r[end]), entrySize
	}
	return table{r[:end-count*size], r[end-count*size : end], count, narrow}
}

// appendTable ends a row whose values began at dst[start].
func appendTable(dst []byte, entries []entry, start int) []byte {
	if n := len(entries); n < narrowMark && len(dst)-start <= math.MaxUint8 && (n == 0 || entries[n-1].id <= math.MaxUint8) {
		for _, e := range entries {
			dst = append(dst, byte(e.id), byte(e.end-start))
		}
		return append(dst, byte(n)|narrowMark)
	}
	for _, e := range entries {
		end := e.end - start
		dst = append(dst, byte(e.id), byte(e.id>>8), byte(end), byte(end>>8), byte(end>>16), byte(end>>24))
	}
	return binary.LittleEndian.AppendUint16(dst, uint16(len(entries)))
}

func (t *table) len() int { return t.count }

func (t *table) id(i int) int {
	if t.narrow {
		return int(t.entries[2*i])
	}
	return int(binary.LittleEndian.Uint16(t.entries[i*entrySize:]))
}

func (t *table) end(i int) int {
	if t.narrow {
		return int(t.entries[2*i+1])
	}
	return int(binary.LittleEndian.Uint32(t.entries[i*entrySize+2:]))
}

func (t *table) value(i int) Value {
	start, end := 0, t.end(i)
	if i > 0 {
		start = t.end(i - 1)
	}
	if start == end {
		return nil
	}
	return t.values[start:end:end]
}

// find tells an absent field from a null one.
func (t *table) find(f *schema.Field) (v Value, present bool) {
	low, high := 0, t.len()
	// Most rows have every field, and most fields have IDs in the order of the definition.
	if f.Position < high && t.id(f.Position) == f.ID {
		return t.value(f.Position), true
	}
	for low < high {
		switch middle := (low + high) / 2; {
		case t.id(middle) < f.ID:
			low = middle + 1
		case t.id(middle) > f.ID:
			high = middle
		default:
			return t.value(middle), true
		}
	}
	return nil, false
}

// Get returns the value of f, which must be a direct child of this row, or nil if it is absent or null.
func (r Row) Get(f *schema.Field) Value {
	t := r.table()
	v, _ := t.find(f)
	return v
}

// All yields the ID and value of each direct child that is not null, in order of ID.
func (r Row) All() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		t := r.table()
		for i := range t.len() {
			if v := t.value(i); v != nil && !yield(t.id(i), v) {
				return
			}
		}
	}
}

// Edit gives a direct child of a row another value.
type Edit struct {
	ID    int
	Value Value
}

// AppendEdited appends the row with edits made to fields that it has. It sorts the edits.
func (r Row) AppendEdited(dst []byte, edits []Edit) []byte {
	if len(edits) == 0 {
		return append(dst, r...)
	}
	if byID := func(a, b Edit) int { return a.ID - b.ID }; !slices.IsSortedFunc(edits, byID) {
		slices.SortFunc(edits, byID)
	}
	t, start := r.table(), len(dst)
	entries := make([]entry, 0, 16)
	for i := range t.len() {
		id, v := t.id(i), t.value(i)
		if len(edits) > 0 && id == edits[0].ID {
			v, edits = edits[0].Value, edits[1:]
		}
		dst = append(dst, v...)
		entries = append(entries, entry{id: id, end: len(dst)})
	}
	return appendTable(dst, entries, start)
}

// Values yields every non-null value of f in a document's row, at any depth and with collections
// opened. A vector is one value.
func (r Row) Values(f *schema.Field) iter.Seq[Value] {
	return func(yield func(Value) bool) { r.walk(nil, f, yield) }
}

// walk yields the values of f in r, which is a value of the field owner.
func (r Row) walk(owner, f *schema.Field, yield func(Value) bool) bool {
	child := toward(owner, f)
	list := isList(child)
	for rest := r.Get(child); len(rest) > 0; {
		item := rest
		if rest = nil; list {
			item, rest = item.cut()
		}
		if child == f && !yield(item) || child != f && !item.Row().walk(child, f, yield) {
			return false
		}
	}
	return true
}

// toward returns the child of owner that is f or holds it.
func toward(owner, f *schema.Field) *schema.Field {
	for f.Parent != owner {
		f = f.Parent
	}
	return f
}

func isList(f *schema.Field) bool { return f.Collection && f.Vector == nil }

// cut splits a collection after its first item.
func (v Value) cut() (item, rest Value) {
	size, width := uint64(v[0]), 1
	if size >= 0x80 {
		size, width = binary.Uvarint(v)
	}
	end := width + int(size)
	return v[width:end:end], v[end:]
}

// Items yields the items of v, a value of the collection f. No item is null, as Azure refuses
// those. A vector, or the value of a field that is not a collection, is its own only item.
func (v Value) Items(f *schema.Field) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for rest := v; len(rest) > 0; {
			item := rest
			if rest = nil; isList(f) {
				item, rest = item.cut()
			}
			if !yield(item) {
				return
			}
		}
	}
}

// Row returns a complex value's fields.
func (v Value) Row() Row { return Row(v) }

// IsQuoted reports whether a string's value is its JSON. An index may keep another form in its own rows.
func (v Value) IsQuoted() bool { return v[0] == '"' }

// Text returns a string's text. It is part of v unless v holds escapes, and then it is *scratch.
func (v Value) Text(scratch *[]byte) []byte {
	if len(v) == 0 {
		return nil
	}
	if text := v[1 : len(v)-1]; bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	*scratch, _ = jsontext.AppendUnquote((*scratch)[:0], []byte(v)) // checked when it was read
	return *scratch
}

// Int returns the value of an Edm.Int32 or Edm.Int64.
func (v Value) Int() int64 {
	if len(v) > 0 && v[0] == '-' {
		return -digitsValue(v[1:])
	}
	return digitsValue(v)
}

func digitsValue[T ~string | ~[]byte](digits T) (n int64) {
	for i := range len(digits) {
		n = n*10 + int64(digits[i]-'0')
	}
	return n
}

// Float returns the value of an Edm.Double, Edm.Int32 or Edm.Int64.
func (v Value) Float() float64 {
	if len(v) > 0 && v[0] == '"' {
		v = v[1 : len(v)-1]
	}
	value, _ := strconv.ParseFloat(string(v), 64) // which reads NaN, INF and -INF too
	return value
}

// Bool returns the value of an Edm.Boolean.
func (v Value) Bool() bool { return len(v) > 0 && v[0] == 't' }

// Time returns the value of an Edm.DateTimeOffset in Unix milliseconds.
func (v Value) Time() int64 {
	unixMilli, _ := parseTime(v[1 : len(v)-1])
	return unixMilli
}

// Point returns the value of an Edm.GeographyPoint.
func (v Value) Point() geo.Point {
	return geo.Point{
		Lon: math.Float64frombits(binary.LittleEndian.Uint64(v)),
		Lat: math.Float64frombits(binary.LittleEndian.Uint64(v[8:])),
	}
}

// VectorIndex returns the place of a vector field's value in its document's Vectors.
func (v Value) VectorIndex() int { return int(binary.LittleEndian.Uint32(v)) }
