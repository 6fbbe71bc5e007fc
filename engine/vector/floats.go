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
	// similarities sets each neighbor's Similarity with probe.
	similarities(probe []uint64, rows *table, of []Neighbor)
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
			out[i] = newCandidate(f.metric.distance(f.wide(probe, row)), c.slot())
		}
	}
}

func (f *floatCodec) extreme(probe, row []uint64) bool {
	return math.IsNaN(float64(f.trailer(address(probe)).factor + f.trailer(address(row)).factor))
}

func (f *floatCodec) wide(probe, row []uint64) float64 {
	return wideSimilarity(f.metric, view[float32](probe, f.length), view[float32](row, f.length))
}

func (f *floatCodec) similarities(probe []uint64, rows *table, of []Neighbor) {
	q, kernel := address(probe), dots
	if f.metric == Euclidean {
		kernel = squaredDistances
	}
	var sums [4]float32
	for i := range of {
		if i%4 == 0 {
			at := func(j int) unsafe.Pointer { return rows.at(of[min(i+j, len(of)-1)].Slot) }
			sums[0], sums[1], sums[2], sums[3] = kernel(q, at(0), at(1), at(2), at(3), f.size)
		}
		switch row, sum := rows.row(of[i].Slot), float64(sums[i%4]); {
		case f.extreme(probe, row):
			of[i].Similarity = f.wide(probe, row)
		case f.metric == Euclidean:
			of[i].Similarity = math.Sqrt(sum)
		default:
			of[i].Similarity = f.metric.similarity(sum, float64(f.trailer(q).squares), float64(f.trailer(address(row)).squares))
		}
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
