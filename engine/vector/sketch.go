package vector

import (
	"math"
	"unsafe"
)

// Comparing long vectors waits on memory. So a field without quantization also keeps a sketch of each
// vector, a quarter of its size. A scan reads only the vectors that their sketches cannot prove too far
// away, which changes no answer. A graph is built and walked on sketches wherever they are fine enough.

// sketchFrom is the length from which sketches save time.
const sketchFrom = 96

// sketchCodec is scalar quantization that knows its error. What it measures is an estimate of floatCodec's
// distance. A row is a signed byte for each dimension, zeros up to a whole block, and a sketchTrailer.
type sketchCodec struct {
	metric Metric
	length int
	size   int // bytes before the trailer
	// slackSteps is more than any slack under cosine, in steps, of which there are at least 127 to a length.
	slackSteps float64
}

// Under cosine, a sketch stands for a vector of length 1, and the real one counts as scaled to that too.
type sketchTrailer struct {
	step   float64 // what one unit of a byte stands for
	length float32 // of the vector that the bytes stand for
	slack  float32 // at least its distance from the real one
}

func newSketchCodec(c Config) *sketchCodec {
	lost := math.Sqrt(float64(c.Length())) / 2 // half a step in each dimension
	return &sketchCodec{
		metric: c.Metric, length: c.Length(), size: roundUp(c.Length(), blockBytes),
		slackSteps: lost * 1.001 / (1 - float64(lost/(2*math.MaxInt8))),
	}
}

func (s *sketchCodec) words() int { return s.size/8 + 2 }

func sketchTrailerAt(row unsafe.Pointer, size int) *sketchTrailer {
	return (*sketchTrailer)(unsafe.Add(row, size))
}

func (s *sketchCodec) encode(row []uint64, v []float32) {
	step, squares, lost := quantize(row, v, s.size)
	length, slack := math.Sqrt(squares), math.Sqrt(lost)
	if s.metric == Cosine && step > 0 {
		// The Dunkl-Williams inequality bounds the distance between the two directions.
		step, length, slack = 1/length, 1, slack/(length-float64(slack/2))
	} else {
		// The margins cover the rounding of length, and what float32 sums can lose near zero.
		length, slack = float64(length*step), float64((slack+float64(length*0x1p-10))*step)+1e-18
	}
	if length > 1e30 {
		slack = math.Inf(1)
	}
	*sketchTrailerAt(address(row), s.size) = sketchTrailer{step, float32(min(length, 1e30)), float32(slack * (1 + 0x1p-20))}
}

func (s *sketchCodec) measure(probe []uint64, rows *table, slots []uint32, out []candidate) {
	q, size := address(probe), s.size
	x := sketchTrailerAt(q, size)
	for i := 0; i < len(slots); i += 4 {
		four, o := (*[4]uint32)(slots[i:]), (*[4]candidate)(out[i:])
		a, b, c, d := rows.at(four[0]), rows.at(four[1]), rows.at(four[2]), rows.at(four[3])
		sa, sb, sc, sd := byteDots(q, a, b, c, d, size)
		ta, tb, tc, td := sketchTrailerAt(a, size), sketchTrailerAt(b, size), sketchTrailerAt(c, size), sketchTrailerAt(d, size)
		da, db, dc, dd := x.against(ta, sa), x.against(tb, sb), x.against(tc, sc), x.against(td, sd)
		if s.metric == Euclidean {
			da, db, dc, dd = x.squaredGap(ta, da), x.squaredGap(tb, db), x.squaredGap(tc, dc), x.squaredGap(td, dd)
		}
		o[0], o[1] = newCandidate(float32(da), four[0]), newCandidate(float32(db), four[1])
		o[2], o[3] = newCandidate(float32(dc), four[2]), newCandidate(float32(dd), four[3])
	}
}

// against returns the negated dot product of two sketches, given that of their bytes.
func (x *sketchTrailer) against(y *sketchTrailer, sum int32) float64 {
	return float64(float64(-sum) * (x.step * y.step))
}

func (x *sketchTrailer) squaredGap(y *sketchTrailer, against float64) float64 {
	return squared64(float64(x.length)) + squared64(float64(y.length)) + (against + against)
}

func squared64(x float64) float64 { return float64(x * x) }
