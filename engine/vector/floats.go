package vector

import (
	"math"
	"unsafe"
)

// A codec is one form of a field's vectors. A query is encoded as a row like any other.
type codec interface {
	// words returns the size of a row.
	words() int
	// encode fills a row of zeros.
	encode(row []uint64, v []float32)
	// measure sets out[i] to slots[i] with its distance from probe. The count is a multiple of four.
	measure(probe []uint64, rows *table, slots []uint32, out []candidate)
}

// A scoringCodec is a form that answers may come from.
type scoringCodec interface {
	codec
	// similarity returns Azure's vectorSimilarity for two rows.
	similarity(probe, row []uint64) float64
}

// floatCodec keeps vectors as they were given. A row is the numbers, zeros up to a whole block, and a floatTrailer.
type floatCodec struct {
	metric Metric
	length int
	size   int // bytes before the trailer
}

type floatTrailer struct {
	// factor scales a kernel's sum to a distance. It is NaN for a vector so long or short that float32
	// sums could overflow or vanish, and that sends its comparisons to float64.
	factor  float32
	squares float32
}

func newFloatCodec(c Config) *floatCodec {
	return &floatCodec{metric: c.Metric, length: c.Length(), size: roundUp(4*c.Length(), blockBytes)}
}

func (f *floatCodec) words() int { return (f.size + blockBytes) / 8 }

func (f *floatCodec) trailer(row unsafe.Pointer) *floatTrailer {
	return (*floatTrailer)(unsafe.Add(row, f.size))
}

func (f *floatCodec) encode(row []uint64, v []float32) {
	copy(view[float32](row, f.length), v)
	p := address(row)
	t := f.trailer(p)
	t.squares, _, _, _ = dots(p, p, p, p, p, f.size)
	switch {
	case t.squares > 1e30 || t.squares < 1e-30 && largest(v) > 0:
		t.factor = float32(math.NaN())
	case f.metric != Cosine:
		t.factor = 1
	case t.squares > 0:
		t.factor = float32(1 / math.Sqrt(float64(t.squares)))
	}
}

func (f *floatCodec) measure(probe []uint64, rows *table, slots []uint32, out []candidate) {
	q := address(probe)
	factor := f.trailer(q).factor
	if f.metric != Euclidean {
		factor = -factor
	}
	for i := 0; i < len(slots); i += 4 {
		s, o := (*[4]uint32)(slots[i:]), (*[4]candidate)(out[i:])
		a, b, c, d := rows.at(s[0]), rows.at(s[1]), rows.at(s[2]), rows.at(s[3])
		var da, db, dc, dd float32
		if f.metric == Euclidean {
			da, db, dc, dd = squaredDistances(q, a, b, c, d, f.size)
		} else {
			da, db, dc, dd = dots(q, a, b, c, d, f.size)
		}
		da, db = da*(factor*f.trailer(a).factor), db*(factor*f.trailer(b).factor)
		dc, dd = dc*(factor*f.trailer(c).factor), dd*(factor*f.trailer(d).factor)
		o[0], o[1], o[2], o[3] = newCandidate(da, s[0]), newCandidate(db, s[1]), newCandidate(dc, s[2]), newCandidate(dd, s[3])
		if math.IsNaN(float64(da + db + dc + dd)) {
			f.remeasureExtremes(probe, rows, o)
		}
	}
}

func (f *floatCodec) remeasureExtremes(probe []uint64, rows *table, out *[4]candidate) {
	for i, c := range out {
		if row := rows.row(c.slot()); f.extreme(probe, row) {
			out[i] = newCandidate(f.metric.distance(f.similarity(probe, row)), c.slot())
		}
	}
}

func (f *floatCodec) extreme(probe, row []uint64) bool {
	return math.IsNaN(float64(f.trailer(address(probe)).factor + f.trailer(address(row)).factor))
}

func (f *floatCodec) similarity(probe, row []uint64) float64 {
	q, p := address(probe), address(row)
	switch {
	case f.extreme(probe, row):
		return wideSimilarity(f.metric, view[float32](probe, f.length), view[float32](row, f.length))
	case f.metric == Euclidean:
		squares, _, _, _ := squaredDistances(q, p, p, p, p, f.size)
		return math.Sqrt(float64(squares))
	default:
		dot, _, _, _ := dots(q, p, p, p, p, f.size)
		return f.metric.similarity(float64(dot), float64(f.trailer(q).squares), float64(f.trailer(p).squares))
	}
}

// wideSimilarity works in float64, where no sum of float32 products overflows.
func wideSimilarity(m Metric, a, b []float32) float64 {
	var dot, aa, bb, gaps float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		dot, aa, bb = dot+float64(x*y), aa+float64(x*x), bb+float64(y*y)
		gaps += float64((x - y) * (x - y))
	}
	if m == Euclidean {
		return math.Sqrt(gaps)
	}
	return m.similarity(dot, aa, bb)
}

// largest returns the greatest magnitude in v, or NaN if v holds one.
func largest(v []float32) float32 {
	var a, b, c, d uint32 // without their signs, floats are ordered as their bits are
	for ; len(v) >= 4; v = v[4:] {
		a, b, c, d = max(a, magnitude(v[0])), max(b, magnitude(v[1])), max(c, magnitude(v[2])), max(d, magnitude(v[3]))
	}
	for _, x := range v {
		a = max(a, magnitude(x))
	}
	return math.Float32frombits(max(a, b, c, d))
}

func magnitude(x float32) uint32 { return math.Float32bits(x) & math.MaxInt32 }
