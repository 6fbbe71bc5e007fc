package document

import (
	"strconv"
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Selection is the set of fields that a response shows.
type Selection struct {
	ix     *schema.Index
	marks  []extent // by field ID; nil selects every retrievable field
	leaves int
}

// An extent says how much of a field is selected.
type extent uint8

const (
	none extent = iota
	part        // some subfields were named
	whole
)

// Select reads a comma-separated list of field paths. "" and "*" select all retrievable fields.
func Select(ix *schema.Index, list string) (*Selection, error) {
	if trimmed := strings.TrimSpace(list); trimmed == "" || trimmed == "*" {
		return &Selection{ix: ix, leaves: ix.Retrievable}, nil
	}
	s := &Selection{ix: ix, marks: make([]extent, len(ix.ByID))}
	offset := 0
	for item := range strings.SplitSeq(list, ",") {
		path := strings.TrimSpace(item)
		if err := s.add(path); err != nil {
			err.Message = "Invalid expression: " + err.Message + "\r\nParameter name: $select"
			return nil, err.At("select", offset+strings.Index(item, path))
		}
		offset += len(item) + 1
	}
	return s, nil
}

func (s *Selection) add(path string) *fault.Error {
	f := s.ix.Field(path)
	switch {
	case path == "*":
		s.addWhole(s.ix.Fields)
		return nil
	case path == "":
		return fault.Invalid("A field name was expected between the commas.")
	case f == nil:
		return unknownPath(s.ix, path)
	case !f.Retrievable:
		return fault.Invalid("'%s' is not a retrievable field. Only fields marked as retrievable in the index can be used in $select.", path)
	}
	s.addWhole([]*schema.Field{f})
	for p := f.Parent; p != nil; p = p.Parent {
		s.marks[p.ID] = max(s.marks[p.ID], part)
	}
	return nil
}

func unknownPath(ix *schema.Index, path string) *fault.Error {
	var owner *schema.Field
	for {
		name, below, _ := strings.Cut(path, "/")
		child := ix.Child(owner, []byte(name))
		if child == nil {
			return fault.Invalid("Could not find a property named '%.200s' on type '%s'.", name, ownerType(owner, "search.document"))
		}
		owner, path = child, below
	}
}

// ownerType is the OData type by which Azure's errors name a field's owner.
func ownerType(owner *schema.Field, top string) string {
	if owner == nil {
		return top
	}
	return "search.complex." + owner.Path
}

func (s *Selection) addWhole(fields []*schema.Field) {
	for _, f := range fields {
		if !f.Retrievable || s.marks[f.ID] == whole {
			continue
		}
		s.marks[f.ID] = whole
		s.addWhole(f.Fields)
		if f.Type != schema.Complex {
			s.leaves++
		}
	}
}

// Len returns how many simple fields are selected.
func (s *Selection) Len() int { return s.leaves }

// Has reports whether f, or any field inside it, is selected.
func (s *Selection) Has(f *schema.Field) bool {
	if s.marks == nil {
		return f.Retrievable
	}
	return s.marks[f.ID] != none
}

// Parts supplies what a row only refers to.
type Parts struct {
	Vector     func(i int) []float32            // the values of the document's i-th vector
	AppendText func(dst []byte, v Value) []byte // the JSON of a string whose value is not quoted
}

// Append appends the selected fields of a document's row as the members of a JSON object, without
// its braces. An absent field is null, or [] if it is a collection.
func (s *Selection) Append(dst []byte, row Row, parts Parts) []byte {
	return s.appendMembers(dst, s.ix.Fields, row, &parts)
}

func (s *Selection) appendMembers(dst []byte, fields []*schema.Field, row Row, parts *Parts) []byte {
	t, start := row.table(), len(dst)
	for _, f := range fields {
		if !s.Has(f) {
			continue
		}
		dst = appendName(dst, start, f)
		switch v, _ := t.find(f); {
		case v != nil && !f.Collection && f.Type == schema.String && !v.IsQuoted():
			dst = parts.AppendText(dst, v)
		case v != nil && !f.Collection && f.Type <= schema.DateTimeOffset:
			dst = append(dst, v...) // the commonest case, without a call
		case f.Vector != nil && v != nil:
			dst = appendVector(dst, f, parts.Vector(v.VectorIndex()))
		case f.Type == schema.Complex:
			dst = s.appendComplex(dst, f, v, parts)
		default:
			dst = appendSimple(dst, f, v)
		}
	}
	return dst
}

func (s *Selection) appendComplex(dst []byte, f *schema.Field, v Value, parts *Parts) []byte {
	if f.Collection {
		dst = append(dst, '[')
	}
	start := len(dst)
	for item := range v.Items(f) {
		if s.shows(f, item.Row()) {
			dst = append(appendComma(dst, start), '{')
			dst = append(s.appendMembers(dst, f.Fields, item.Row(), parts), '}')
		}
	}
	return endValue(dst, start, f)
}

// shows is false for a complex value that was uploaded with none of the subfields that the
// selection names, not even as nulls. Azure leaves such a value out.
func (s *Selection) shows(f *schema.Field, row Row) bool {
	if s.marks == nil || s.marks[f.ID] == whole {
		return true
	}
	t := row.table()
	for i := range t.len() {
		if s.marks[t.id(i)] != none {
			return true
		}
	}
	return false
}

func appendComma(dst []byte, start int) []byte {
	if len(dst) > start {
		return append(dst, ',')
	}
	return dst
}

// appendName needs no escapes: field names are letters, digits and underscores.
func appendName(dst []byte, start int, f *schema.Field) []byte {
	dst = append(append(appendComma(dst, start), '"'), f.Name...)
	return append(dst, '"', ':')
}

// endValue closes a collection, or writes null for a single value of which nothing was written.
func endValue(dst []byte, start int, f *schema.Field) []byte {
	switch {
	case f.Collection:
		return append(dst, ']')
	case len(dst) == start:
		return append(dst, "null"...)
	}
	return dst
}

func appendSimple(dst []byte, f *schema.Field, v Value) []byte {
	if f.Collection {
		dst = append(dst, '[')
	}
	start := len(dst)
	for item := range v.Items(f) {
		if dst = appendComma(dst, start); f.Type != schema.GeographyPoint {
			dst = append(dst, item...)
			continue
		}
		dst = append(append(dst, `{"type":"Point","coordinates":[`...), item[pointSize:]...)
		dst = append(dst, `],"crs":{"type":"name","properties":{"name":"EPSG:4326"}}}`...)
	}
	return endValue(dst, start, f)
}

func appendVector(dst []byte, f *schema.Field, values []float32) []byte {
	dst = append(dst, '[')
	start := len(dst)
	for _, x := range values {
		switch dst = appendComma(dst, start); f.Type {
		case schema.Single:
			dst = AppendSingle(dst, x)
		case schema.Half:
			dst = appendHalf(dst, x)
		default:
			dst = strconv.AppendInt(dst, int64(x), 10)
		}
	}
	return append(dst, ']')
}

// AppendSource appends the document as a JSON object with every field it was given, hidden ones
// too. Vectors are returned as arrays that the object refers to. Parse reads both back, under ix
// or under any other definition that has these fields.
func (d Doc) AppendSource(dst []byte, ix *schema.Index) (object []byte, arrays [][]float64) {
	for _, vector := range d.Vectors {
		array := make([]float64, len(vector.Values))
		for i, x := range vector.Values {
			array[i] = float64(x)
		}
		arrays = append(arrays, array)
	}
	return appendSource(dst, ix, d.Row), arrays
}

func appendSource(dst []byte, ix *schema.Index, row Row) []byte {
	dst = append(dst, '{')
	t, start := row.table(), len(dst)
	for i := range t.len() {
		f, v := ix.ByID[t.id(i)], t.value(i)
		dst = appendName(dst, start, f)
		switch {
		case v == nil || f.Type != schema.Complex && f.Vector == nil:
			dst = appendSimple(dst, f, v)
		case f.Vector != nil:
			dst = append(strconv.AppendInt(append(dst, `{"`+rest.ArrayMember+`":`...), int64(v.VectorIndex()), 10), '}')
		case f.Collection:
			dst = append(dst, '[')
			first := len(dst)
			for item := range v.Items(f) {
				dst = appendSource(appendComma(dst, first), ix, item.Row())
			}
			dst = append(dst, ']')
		default:
			dst = appendSource(dst, ix, v.Row())
		}
	}
	return append(dst, '}')
}
