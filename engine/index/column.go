package index

import (
	"math"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/geo"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Column holds one field's values for filters, sorting and facets. It has one entry for each item
// of the field's Scope, retired documents included.
type Column struct {
	Len     int
	Present flat.Bitset // the entries that are not null

	// Keys holds integers, Booleans as 0 and 1, dates in Unix milliseconds, doubles as DoubleKey
	// gives them, and normalized strings as IDs in Strings. It is 0 for null, and nil for points and complex values.
	Keys    []int64
	Strings flat.Dictionary
	Points  []geo.Point

	docs   int // taken in so far
	sorted flat.Sorted
	ranks  []uint32
}

// DoubleKey maps a double to an integer of the same order, with both zeros equal and NaN above infinity.
func DoubleKey(v float64) int64 {
	switch {
	case math.IsNaN(v):
		return math.MaxInt64
	case v < 0:
		return -int64(math.Float64bits(-v))
	default:
		return int64(math.Float64bits(math.Abs(v)))
	}
}

// KeyDouble undoes DoubleKey.
func KeyDouble(key int64) float64 {
	if key < 0 {
		return -math.Float64frombits(uint64(-key))
	}
	return math.Float64frombits(uint64(key))
}

// Column returns the column of a field that is not a vector field.
func (r *Reader) Column(f *schema.Field) *Column {
	state := r.fields[f.ID]
	state.lazy.Lock()
	defer state.lazy.Unlock()
	if state.column == nil {
		state.column = new(Column)
	}
	if c := state.column; c.docs < len(r.docs) {
		var text, normalized []byte
		var rows unpacker
		add := func(value document.Value) { c.add(f, value, &text, &normalized) }
		for ; c.docs < len(r.docs); c.docs++ {
			eachItem(r.unpack(uint32(c.docs), f, &rows), f, add)
		}
	}
	return state.column
}

// StringOrder returns the strings of a string field's column in byte order, and each one's place there by ID.
func (r *Reader) StringOrder(f *schema.Field) (sorted *flat.Sorted, ranks []uint32) {
	c, state := r.Column(f), r.fields[f.ID]
	state.lazy.Lock()
	defer state.lazy.Unlock()
	if c.sorted.Update(&c.Strings) {
		c.ranks = append(c.ranks, make([]uint32, c.sorted.Len()-len(c.ranks))...)
		for i := range c.ranks {
			c.ranks[c.sorted.ID(i)] = uint32(i)
		}
	}
	return &c.sorted, c.ranks
}

func (c *Column) add(f *schema.Field, value document.Value, text, normalized *[]byte) {
	c.Len++
	c.Present.Grow(c.Len)
	var key int64
	var point geo.Point
	if value != nil {
		c.Present.Add(uint32(c.Len - 1))
		switch f.Type {
		case schema.String:
			s := value.Text(text)
			if f.Normalizer != nil {
				*normalized = f.Normalizer.Append((*normalized)[:0], s)
				s = *normalized
			}
			key = int64(c.Strings.Intern(s))
		case schema.Int32, schema.Int64:
			key = value.Int()
		case schema.Double:
			key = DoubleKey(value.Float())
		case schema.DateTimeOffset:
			key = value.Time()
		case schema.Boolean:
			if value.Bool() {
				key = 1
			}
		case schema.GeographyPoint:
			point = value.Point()
		default: // only its presence matters
		}
	}
	if f.Type == schema.GeographyPoint {
		c.Points = append(c.Points, point)
	} else if f.Type != schema.Complex {
		c.Keys = append(c.Keys, key)
	}
}
