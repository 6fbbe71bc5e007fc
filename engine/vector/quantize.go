package vector

import (
	"math"
	"math/bits"
	"unsafe"
)

// A code depends on its own vector alone, so it is the same whatever else the field holds and in
// whatever order that came.

// newCodec returns the form in which a field is searched, or nil if that is the vectors as given.
func newCodec(c Config) codec {
	switch length := c.codedDimensions(); {
	case c.Metric == Hamming:
		return &bitCodec{metric: Hamming, length: c.Length(), size: roundUp(c.Length(), 16)}
	case c.Quantization == Binary:
		return &bitCodec{metric: c.Metric, length: length, size: roundUp(length, 128) / 8}
	case c.Quantization == Scalar:
		return &byteCodec{metric: c.Metric, length: length, size: roundUp(length, blockBytes)}
	default:
		return nil
	}
}

// byteCodec is scalar quantization. A row is a signed byte for each dimension, zeros up to a whole block, and a byteTrailer.
type byteCodec struct {
	metric Metric
	length int
	size   int // bytes before the trailer
}

type byteTrailer struct {
	step    float64 // what one unit of a byte stands for
	squares float64 // the squared length of the vector that the bytes stand for
}

func (b *byteCodec) words() int { return b.size/8 + 2 }

func (b *byteCodec) trailer(row unsafe.Pointer) *byteTrailer {
	return (*byteTrailer)(unsafe.Add(row, b.size))
}

func (b *byteCodec) encode(row []uint64, v []float32) {
	step, squares, _ := quantize(row, v[:b.length], b.size)
	*b.trailer(address(row)) = byteTrailer{step: step, squares: squares * (step * step)}
}

// quantize writes v as signed bytes at the start of a row of zeros. It returns what one unit stands for,
// and in those units the squared lengths of the bytes and of what rounding lost.
func quantize(row []uint64, v []float32, size int) (step, squares, lost float64) {
	step = float64(largest(v)) / math.MaxInt8
	if step == 0 {
		return 0, 0, 0
	}
	code, perStep := view[int8](row, len(v)), 1/step
	whole := len(v) &^ 3
	for i := 0; i < whole; i += 4 {
		x, c := (*[4]float32)(v[i:]), (*[4]int8)(code[i:])
		lost += (round(&c[0], x[0], perStep) + round(&c[1], x[1], perStep)) + (round(&c[2], x[2], perStep) + round(&c[3], x[3], perStep))
	}
	for i := whole; i < len(v); i++ {
		lost += round(&code[i], v[i], perStep)
	}
	p := address(row)
	sum, _, _, _ := byteDots(p, p, p, p, p, size)
	return step, float64(sum), lost
}

// round sets code to the integer nearest x*scale, and returns the square of the difference.
func round(code *int8, x float32, scale float64) float64 {
	const rounder = 3 << 51 // adding it leaves the nearest integer in a float64's low bits
	scaled := float64(float64(x) * scale)
	rounded := scaled + rounder
	*code = int8(math.Float64bits(rounded))
	return squared64(rounded - rounder - scaled)
}

func (b *byteCodec) measure(probe []uint64, rows *table, slots []uint32, out []candidate) {
	q := address(probe)
	for i := 0; i < len(slots); i += 4 {
		at, sums := b.dots(q, rows, slots[i:])
		for j, sum := range sums {
			out[i+j] = newCandidate(b.metric.distance(b.scaled(sum, q, at[j])), slots[i+j])
		}
	}
}

// dots returns the rows of the first four slots, and their products with q.
func (b *byteCodec) dots(q unsafe.Pointer, rows *table, slots []uint32) (at [4]unsafe.Pointer, sums [4]int32) {
	at = [4]unsafe.Pointer{rows.at(slots[0]), rows.at(slots[1]), rows.at(slots[2]), rows.at(slots[3])}
	sums[0], sums[1], sums[2], sums[3] = byteDots(q, at[0], at[1], at[2], at[3], b.size)
	return at, sums
}

func (b *byteCodec) scaled(sum int32, probe, row unsafe.Pointer) float64 {
	x, y := b.trailer(probe), b.trailer(row)
	return b.metric.similarity(float64(sum)*(x.step*y.step), x.squares, y.squares)
}

func (b *byteCodec) similarities(probe []uint64, rows *table, of []Neighbor) {
	for i := range of {
		q, p := address(probe), rows.at(of[i].Slot)
		sum, _, _, _ := byteDots(q, p, p, p, p, b.size)
		of[i].Similarity = b.scaled(sum, q, p)
	}
}

// bitCodec is a row of bits. Under Hamming they are the field's own. Otherwise it is binary quantization:
// a bit is set for each positive number, and a row stands for the unit vector with those signs.
type bitCodec struct {
	metric Metric
	length int // numbers encoded
	size   int
}

func (b *bitCodec) words() int { return b.size / 8 }

func (b *bitCodec) encode(row []uint64, v []float32) {
	if b.metric == Hamming {
		for i, x := range v {
			row[i>>3] |= uint64(uint8(x)) << (i & 7 * 8)
		}
		return
	}
	for start := 0; start < b.length; start += 64 {
		var signs uint64
		for i, x := range v[start:min(start+64, b.length)] {
			positive := uint64(-int64(int32(math.Float32bits(x)))) >> 63 // no branch, as signs are unpredictable
			signs |= positive << (i & 63)
		}
		row[start/64] = signs
	}
}

func (b *bitCodec) measure(probe []uint64, rows *table, slots []uint32, out []candidate) {
	for i := 0; i < len(slots); i += 4 {
		s, o := (*[4]uint32)(slots[i:]), (*[4]candidate)(out[i:])
		da, db, dc, dd := differingBits(address(probe), rows.at(s[0]), rows.at(s[1]), rows.at(s[2]), rows.at(s[3]), b.size)
		o[0], o[1] = newCandidate(float32(da), s[0]), newCandidate(float32(db), s[1])
		o[2], o[3] = newCandidate(float32(dc), s[2]), newCandidate(float32(dd), s[3])
	}
}

func (b *bitCodec) similarities(probe []uint64, rows *table, of []Neighbor) {
	for i := range of {
		of[i].Similarity = b.similarity(probe, rows.row(of[i].Slot))
	}
}

func (b *bitCodec) similarity(probe, row []uint64) float64 {
	differing := 0
	for i, w := range row {
		differing += bits.OnesCount64(w ^ probe[i])
	}
	if b.metric == Hamming {
		return float64(differing)
	}
	return b.metric.similarity(float64(b.length-2*differing)/float64(b.length), 1, 1)
}

// rescore compares a query at full precision with a code, as Azure does once originals are discarded.
func (b *bitCodec) rescore(query []float32, row []uint64) float64 {
	var dot, squares float64
	for i, x := range query[:b.length] {
		flip := uint32(^row[i>>6]>>(i&63)) << 31
		dot += float64(math.Float32frombits(math.Float32bits(x) ^ flip))
		squares += float64(float64(x) * float64(x))
	}
	return b.metric.similarity(dot/math.Sqrt(float64(b.length)), squares, 1)
}
