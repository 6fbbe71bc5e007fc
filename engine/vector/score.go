package vector

import (
	"math"

	"github.com/cuspsearch/cusp/engine/portable"
)

// IsDistance reports whether a smaller Neighbor.Similarity is the nearer.
func (m Metric) IsDistance() bool { return m == Euclidean || m == Hamming }

// score turns a similarity into @search.score, which is 1 / (1 + distance). Azure documents that for
// cosine, and for the others only a range of 0 to 1: https://learn.microsoft.com/azure/search/vector-search-ranking
func (m Metric) score(similarity float64) float32 {
	// A dot product has no upper bound, so past the knee its score bends to stay below 1.
	const knee, headroom = 0.9, 1 - 1/(2-0.9)
	switch {
	case m.IsDistance():
		return float32(1 / (1 + similarity))
	case m == DotProduct && similarity > knee:
		return float32(1 - headroom/(1+portable.Log1p((similarity-knee)/headroom)))
	default:
		return float32(1 / (2 - similarity))
	}
}

// similarity derives the metric from the dot product of two vectors and their squared lengths.
// The zero vector has no direction, and counts as at right angles to all.
func (m Metric) similarity(dot, aa, bb float64) float64 {
	switch {
	case m == Euclidean:
		return math.Sqrt(math.Abs(aa + bb - float64(2*dot))) // rounding can take a zero below
	case m == Cosine && dot != 0:
		cosine := dot / math.Sqrt(aa*bb)
		if math.Abs(cosine) > 1 { // by rounding
			return math.Copysign(1, cosine)
		}
		return cosine
	default:
		return dot
	}
}

// hugeDistance is where distances start to be compressed.
const hugeDistance = 1e31

// distance turns a similarity into the figure that candidates are ordered by. Huge figures are
// compressed, which keeps their order within the range of a float32.
func (m Metric) distance(similarity float64) float32 {
	const knee = hugeDistance
	d := -similarity
	if m == Euclidean {
		d *= d
	}
	if size := math.Abs(d); size > knee {
		d = math.Copysign(knee*math.Sqrt(math.Sqrt(math.Sqrt(size/knee))), d)
	}
	return float32(d)
}

// A candidate is a distance above a slot, packed so that integer order is nearest first, ties by slot.
// The lowest bit is a mark for the graph search.
type candidate uint64

// noLimit is past every candidate.
const noLimit candidate = math.MaxUint64

func newCandidate(distance float32, slot uint32) candidate {
	b := int32(math.Float32bits(distance))
	sign := b >> 31
	ordered := uint32((b&math.MaxInt32^sign)-sign) + 1<<31 // both zeros come out equal
	return candidate(ordered)<<32 | candidate(slot)<<1
}

func (c candidate) slot() uint32 { return uint32(c) >> 1 }

func (c candidate) withSlot(slot uint32) candidate { return c>>32<<32 | candidate(slot)<<1 }

func (c candidate) distance() float32 {
	signed := int32(c.rank() - 1<<31)
	sign := signed >> 31
	return math.Float32frombits(uint32((signed^sign)-sign) | uint32(sign)<<31)
}

// rank orders candidates by distance alone.
func (c candidate) rank() uint32 { return uint32(c >> 32) }
