package vector

import (
	"math"
	"unsafe"
)

// A scan on sketches makes two passes. The first keeps a ceiling on the distance of the farthest vector
// wanted, and notes each vector that it cannot prove to be past it. The second measures those that the
// last and lowest ceiling still lets through, which is few more than were wanted.

// A suspect is a slot that passed a sieve.
type suspect struct {
	ceiling candidate // with the slot
	sum     int32     // the product of its sketch's bytes and the query's
}

// A sieve tells from a sketch that its vector is farther from a probe than some limit. The test is
//
//	sum*step*gain + length*(length*lengthSquared + length1) + slack*(slack*slackSquared + slack1) < bar
//
// which is the triangle inequality, or for a dot product the Cauchy-Schwarz one, multiplied out.
type sieve struct {
	gain, lengthSquared, length1, slackSquared, slack1, bar float64

	// Under cosine a shorter test comes first, with the most slack that a step allows: (sum+lift)*step < floor.
	lift  int64
	floor float64
}

// openSieve drops nothing.
func openSieve() sieve { return sieve{floor: -math.MaxFloat64} }

// rounding is more than a float32 sum over a vector can be off by, as a share of its terms.
func (s *sketchCodec) rounding() float64 { return float64(float64(s.length+64) * 0x1p-22) }

// aim makes the sieve drop what is past a limit from x.
func (s *sketchCodec) aim(v *sieve, x *sketchTrailer, past candidate) {
	limit, length, slack := float64(past.distance()), float64(x.length), float64(x.slack)
	*v = openSieve()
	switch {
	case !(math.Abs(limit) < hugeDistance): // noLimit is NaN
	case s.metric == Cosine:
		reach := math.Sqrt(2*max(1+limit+s.rounding(), 0)) + slack
		v.gain, v.slackSquared, v.slack1, v.bar = 2*x.step, 1, 2*reach, 2-squared64(reach)
		if x.step > 0 {
			perGain := 1 / v.gain
			v.lift, v.floor = int64(s.slackSteps*(float64(s.slackSteps/math.MaxInt8)+float64(v.slack1))*perGain)+1, v.bar*perGain
		}
	case s.metric == Euclidean:
		reach := math.Sqrt(limit*(1+s.rounding())) + slack
		v.gain, v.lengthSquared, v.slackSquared, v.slack1, v.bar = 2*x.step, -1, 1, 2*reach, squared64(length)-squared64(reach)
	default:
		slack += float64((length + slack) * s.rounding())
		v.gain, v.length1, v.slack1, v.bar = x.step, slack, length+slack, -limit
	}
}

func (v *sieve) dropsAtOnce(y *sketchTrailer, sum int32) bool {
	return float64(int64(sum)+v.lift)*y.step < v.floor
}

// drops is false when an infinite slack makes the test NaN.
func (v *sieve) drops(y *sketchTrailer, sum int32) bool {
	length, slack := float64(y.length), float64(y.slack)
	return float64(float64(sum)*y.step*v.gain)+float64(length*(float64(length*v.lengthSquared)+v.length1))+
		float64(slack*(float64(slack*v.slackSquared)+v.slack1)) < v.bar
}

// ceiling returns a candidate that is no nearer than the vector of sketch y.
func (s *sketchCodec) ceiling(x, y *sketchTrailer, sum int32, slot uint32) candidate {
	most, xSlack, ySlack := x.against(y, sum), float64(x.slack), float64(y.slack)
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
		return newCandidate(float32(most), slot)
	}
	return noLimit.withSlot(slot)
}

// sift adds to w.suspects the slots of w.batch that may be among the nearest to the sketch p.
func (s *sketchCodec) sift(w *scratch, p probe) {
	q, rows, size, slots, v := address(p.row), &p.in.rows, s.size, w.paddedBatch(), &w.sieve
	for i := 0; i < len(slots); i += 4 {
		four := (*[4]uint32)(slots[i:])
		a, b, c, d := rows.at(four[0]), rows.at(four[1]), rows.at(four[2]), rows.at(four[3])
		sa, sb, sc, sd := byteDots(q, a, b, c, d, size)
		ta, tb, tc, td := sketchTrailerAt(a, size), sketchTrailerAt(b, size), sketchTrailerAt(c, size), sketchTrailerAt(d, size)
		if !v.dropsAtOnce(ta, sa) && !v.drops(ta, sa) {
			s.suspect(w, q, ta, sa, i)
		}
		if !v.dropsAtOnce(tb, sb) && !v.drops(tb, sb) {
			s.suspect(w, q, tb, sb, i+1)
		}
		if !v.dropsAtOnce(tc, sc) && !v.drops(tc, sc) {
			s.suspect(w, q, tc, sc, i+2)
		}
		if !v.dropsAtOnce(td, sd) && !v.drops(td, sd) {
			s.suspect(w, q, td, sd, i+3)
		}
	}
}

// suspect notes the slot at a place in w.batch, unless that is padding.
func (s *sketchCodec) suspect(w *scratch, q unsafe.Pointer, y *sketchTrailer, sum int32, place int) {
	if place >= len(w.batch) {
		return
	}
	x := sketchTrailerAt(q, s.size)
	ceiling := s.ceiling(x, y, sum, w.batch[place])
	w.suspects = append(w.suspects, suspect{ceiling, sum})
	if ceiling < w.ceilings.limit {
		w.ceilings.keep(ceiling)
		s.aim(&w.sieve, x, w.ceiling())
	}
}

// ceiling is a limit that the nearest vectors are within.
func (w *scratch) ceiling() candidate { return min(w.ceilings.limit, w.best.limit) }

// settle offers w.best the suspects that are still in question, and returns how many those were.
// The likeliest go first, as their distances clear many of the others.
func (s *sketchCodec) settle(w *scratch, exact, rough probe) (measured int) {
	for _, likeliest := range [...]bool{true, false} {
		w.batch = w.batch[:0]
		for _, c := range w.suspects {
			slot := c.ceiling.slot()
			if c.ceiling <= w.ceilings.limit == likeliest && !w.sieve.drops(sketchTrailerAt(rough.in.rows.at(slot), s.size), c.sum) {
				w.batch = append(w.batch, slot)
			}
		}
		measured += len(w.batch)
		w.best.offerAll(w.measure(exact))
		s.aim(&w.sieve, sketchTrailerAt(address(rough.row), s.size), w.ceiling())
	}
	w.suspects = w.suspects[:0]
	return measured
}
