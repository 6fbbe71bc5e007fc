package document

import (
	"encoding/binary"
	"slices"

	"github.com/cuspsearch/cusp/engine/schema"
)

// A builder writes rows, nested or one after another, into one buffer.
type builder struct {
	buf     []byte
	open    []entry // of the rows being written, outermost first
	vectors []Vector
	scratch []byte
}

type entry struct{ id, start, end int }

// A mark is where a row began.
type mark struct{ buf, open int }

func (b *builder) beginRow() mark { return mark{len(b.buf), len(b.open)} }

// endValue takes the bytes from start on as the value of a field of the innermost open row.
func (b *builder) endValue(id, start int) { b.open = append(b.open, entry{id, start, len(b.buf)}) }

// endRow finishes a row. If the row has a field twice, it fails and returns that field's ID.
func (b *builder) endRow(m mark) (repeated int, ok bool) {
	entries := b.open[m.open:]
	b.open = b.open[:m.open]
	for i := 1; i < len(entries); i++ {
		if entries[i-1].id > entries[i].id {
			b.sort(entries, m.buf)
			break
		}
	}
	for i, e := range entries {
		if i > 0 && e.id == entries[i-1].id {
			return e.id, false
		}
	}
	b.buf = appendTable(b.buf, entries, m.buf)
	return 0, true
}

// sort puts the entries of the row that begins at start, and their values, in order of ID.
func (b *builder) sort(entries []entry, start int) {
	slices.SortFunc(entries, func(x, y entry) int { return x.id - y.id })
	b.scratch = append(b.scratch[:0], b.buf[start:]...)
	b.buf = b.buf[:start]
	for i, e := range entries {
		b.buf = append(b.buf, b.scratch[e.start-start:e.end-start]...)
		entries[i].end = len(b.buf)
	}
}

// beginItem leaves room for an item's length, guessing that it takes one byte.
func (b *builder) beginItem() (start int) {
	b.buf = append(b.buf, 0)
	return len(b.buf)
}

func (b *builder) endItem(start int) {
	size := len(b.buf) - start
	if size < 0x80 {
		b.buf[start-1] = byte(size)
		return
	}
	var room [binary.MaxVarintLen64]byte
	b.buf = slices.Replace(b.buf, start-1, start, binary.AppendUvarint(room[:0], uint64(size))...)
}

func (b *builder) addVector(f *schema.Field, values []float32) {
	b.buf = binary.LittleEndian.AppendUint32(b.buf, uint32(len(b.vectors)))
	b.vectors = append(b.vectors, Vector{Field: f, Values: values})
}

// takeDoc returns the row that began at m, with the vectors added since the last call.
func (b *builder) takeDoc(m mark) Doc {
	doc := Doc{Row: slices.Clip(b.buf[m.buf:]), Vectors: b.vectors}
	b.vectors = nil
	return doc
}
