package vector

import (
	"math"
	"math/bits"
)

// A walk on sketches ends with a pool of estimates. Measuring the first few exactly shows how far off
// estimates are around here, which says whether to trust the walk and how many more are worth measuring.

// A probe is a vector to compare others with, as a row of one space.
type probe struct {
	in  *space
	row []uint64
}

func (s *space) probe(slot uint32) probe { return probe{s, s.rows.row(slot)} }

// noise measures the estimates exactly, and returns them so with the largest error among them.
func (w *scratch) noise(exact probe, estimates []candidate) (measured []candidate, noise float64) {
	w.setBatch(estimates)
	measured = w.measure(exact)
	for i, c := range measured {
		noise = max(noise, math.Abs(float64(c.distance())-float64(estimates[i].distance())))
	}
	return measured, noise
}

// resolves reports whether estimates with that much noise can order the nearest few dozen of a pool.
// They cannot in a tight cluster, or when a few large numbers leave no bits for the others.
func resolves(pool []candidate, noise float64) bool {
	const near, far, margin = 3, 31, 4
	if len(pool) <= near {
		return false
	}
	spread := float64(pool[min(far, len(pool)-1)].distance()) - float64(pool[near].distance())
	return spread > margin*noise
}

// refine offers w.best those of the estimates that could be among the nearest, measured exactly.
// It reports false if they are too rough to go by.
func (w *scratch) refine(exact probe, estimates []candidate, offer func([]candidate)) bool {
	const margin = 3
	done := min(roundUp(max(w.best.size, 8), 4), len(estimates))
	measured, noise := w.noise(exact, estimates[:done])
	if !resolves(w.pool, noise) {
		return false
	}
	offer(measured)
	for done < len(estimates) && float64(estimates[done].distance())-float64(margin*noise) <= float64(w.best.limit.distance()) {
		next := estimates[done:min(done+4, len(estimates))]
		measured, more := w.noise(exact, next)
		offer(measured)
		done, noise = done+len(next), max(noise, more)
	}
	return true
}

// sketchesServe reports whether the field has sketches, and they were mostly fine enough for the latest nodes.
func (g *graph) sketchesServe() bool { return g.space.sketch != nil && bits.OnesCount8(g.doubts) <= 4 }

// roughProbe returns what to look for a node's neighbors with: its sketch, if that is worth a try.
func (g *graph) roughProbe(node uint32) probe {
	const retryEvery = 16
	if g.sketchesServe() || g.space.sketch != nil && node%retryEvery == 0 {
		return g.space.sketch.probe(node)
	}
	return g.space.probe(node)
}

// tooRough reports whether sketches failed to order a pool of estimates around a vector.
func (w *scratch) tooRough(exact probe, pool []candidate) bool {
	_, noise := w.noise(exact, pool[:min(len(pool), 4)])
	return !resolves(pool, noise)
}
