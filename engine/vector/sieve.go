package vector

import "math"

// A scan on sketches makes two passes. The first keeps a ceiling on the distance of the farthest vector
// wanted, and notes each vector that it cannot prove to be past it. The second measures those that the
// last and lowest ceiling still lets through, which is few more than were wanted.

// A suspect is a slot that passed a sieve, with the product of its sketch's bytes and the query's.
type suspect struct {
	slot uint32
	sum  int32
}

// A sieve tells from a sketch that its vector is farther from a probe than some limit. The test is
//
//	sum*step*gain + length*(length*lengthSquared + length1) + slack*(slack*slackSquared + slack1) < bar
//
// which is the triangle inequality, or for a dot product the Cauchy-Schwarz one, multiplied out.
// The zero sieve drops nothing.
type sieve struct{ gain, lengthSquared, length1, slackSquared, slack1, bar float64 }

// rounding is more than a float32 sum over a vector can be off by, as a share of its terms.
func (s *sketchCodec) rounding() float64 { return float64(float64(s.length+64) * 0x1p-22) }

func (s *sketchCodec) newSieve(x *sketchTrailer, past candidate) sieve {
	limit, length, slack := float64(past.distance()), float64(x.length), float64(x.slack)
	switch {
	case past == noLimit || math.Abs(limit) >= hugeDistance:
		return sieve{}
	case s.metric == Cosine:
		reach := math.Sqrt(2*max(1+limit+s.rounding(), 0)) + slack
		return sieve{gain: 2 * x.step, slackSquared: 1, slack1: 2 * reach, bar: 2 - squared64(reach)}
	case s.metric == Euclidean:
		reach := math.Sqrt(limit*(1+s.rounding())) + slack
		return sieve{gain: 2 * x.step, lengthSquared: -1, slackSquared: 1, slack1: 2 * reach, bar: squared64(length) - squared64(reach)}
	default:
		slack += float64((length + slack) * s.rounding())
		return sieve{gain: x.step, length1: slack, slack1: length + slack, bar: -limit}
	}
}

// drops is false when an infinite slack makes the test NaN.
func (v *sieve) drops(y *sketchTrailer, sum int32) bool {
	length, slack := float64(y.length), float64(y.slack)
	return float64(float64(sum)*y.step*v.gain)+float64(length*(float64(length*v.lengthSquared)+v.length1))+
		float64(slack*(float64(slack*v.slackSquared)+v.slack1)) < v.bar
}

// ceiling returns a candidate that is no nearer than the vector of sketch y.
func (s *sketchCodec) ceiling(x, y *sketchTrailer, of suspect) candidate {
	most, xSlack, ySlack := x.against(y, of.sum), float64(x.slack), float64(y.slack)
	switch s.metric {
	case Cosine:
		most = float64(squared64(math.Sqrt(2*math.Abs(1+most))+xSlack+ySlack)/2) - 1 + s.rounding()
	case Euclidean:
		most = squared64(math.Sqrt(math.Abs(x.squaredGap(y, most)))+xSlack+ySlack) * (1 + s.rounding())
	default:
		xSlack += float64((float64(x.length) + xSlack) * s.rounding())
		most += float64(xSlack*(float64(y.length)+ySlack)) + float64(ySlack*float64(x.length))
	}
	if math.Abs(most) < hugeDistance {
		return newCandidate(float32(most), of.slot)
	}
	return noLimit
}

// sift adds to w.suspects the slots of w.batch that may be among the nearest to the sketch p.
func (s *sketchCodec) sift(w *scratch, p probe) {
	q, rows, size, slots := address(p.row), &p.in.rows, s.size, w.paddedBatch()
	x := sketchTrailerAt(q, size)
	v := s.newSieve(x, w.ceiling())
	for i := 0; i < len(slots); i += 4 {
		four := (*[4]uint32)(slots[i:])
		a, b, c, d := rows.at(four[0]), rows.at(four[1]), rows.at(four[2]), rows.at(four[3])
		sa, sb, sc, sd := byteDots(q, a, b, c, d, size)
		if v.drops(sketchTrailerAt(a, size), sa) && v.drops(sketchTrailerAt(b, size), sb) &&
			v.drops(sketchTrailerAt(c, size), sc) && v.drops(sketchTrailerAt(d, size), sd) {
			continue
		}
		sums := [4]int32{sa, sb, sc, sd}
		for j, sum := range sums[:min(4, len(w.batch)-i)] {
			if y := sketchTrailerAt(rows.at(four[j]), size); !v.drops(y, sum) {
				w.suspects = append(w.suspects, suspect{four[j], sum})
				w.ceilings.offer(s.ceiling(x, y, suspect{four[j], sum}))
			}
		}
		v = s.newSieve(x, w.ceiling())
	}
}

// ceiling is a limit that the nearest vectors are within.
func (w *scratch) ceiling() candidate { return min(w.ceilings.limit, w.best.limit) }

// settle offers w.best the suspects that are still in question, and returns how many those were.
func (s *sketchCodec) settle(w *scratch, exact, rough probe) int {
	v := s.newSieve(sketchTrailerAt(address(rough.row), s.size), w.ceiling())
	w.batch = w.batch[:0]
	for _, c := range w.suspects {
		if !v.drops(sketchTrailerAt(rough.in.rows.at(c.slot), s.size), c.sum) {
			w.batch = append(w.batch, c.slot)
		}
	}
	w.suspects = w.suspects[:0]
	w.best.offerAll(w.measure(exact))
	return len(w.batch)
}
