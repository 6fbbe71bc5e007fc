package vector

import (
	"cmp"
	"math"
	"slices"

	"github.com/cuspsearch/cusp/engine/flat"
)

// Query asks for the K vectors nearest to Vector, which must have passed Check.
type Query struct {
	Vector []float32
	K      int
	// Exhaustive scans every vector: the originals, or the codes if the field discards those.
	Exhaustive bool
	// Oversampling overrides the field's, and turns rescoring on. Zero leaves both as they are.
	Oversampling float64
	// Allow limits the search to these slots. Nil allows all; slots past its end are not allowed.
	Allow flat.Bitset
}

// Neighbor is one result.
type Neighbor struct {
	Slot       uint32
	Score      float32 // @search.score
	Similarity float64 // Azure's vectorSimilarity; see Metric.IsDistance
}

// Search returns the nearest vectors, best first and ties by slot, and how many candidates were rescored.
func (s *Store) Search(q Query) (best []Neighbor, rescored int) {
	w, _ := scratches.Get().(*scratch)
	defer scratches.Put(w)
	allowed, count := s.allowed(w, q.Allow)
	k := min(q.K, count)
	if k <= 0 {
		return nil, 0
	}

	in, rescore := s.plan(q)
	want := k
	if rescore {
		oversampling := max(cmp.Or(q.Oversampling, s.config.Oversampling), 1)
		want = int(min(math.Ceil(float64(k)*oversampling), float64(count)))
	}
	exact, rough := w.encode(in, q.Vector)
	var found []candidate
	if !q.Exhaustive {
		found = s.walk(w, exact, rough, want, allowed, count)
	}
	if found == nil {
		found = w.scan(exact, rough, want, allowed)
	}

	if rescore {
		rescored = len(found)
	}
	if rescore && !s.config.DiscardOriginals {
		in = s.originals
		exact, _ = w.encode(in, q.Vector)
		found = w.remeasure(exact, found)[:k]
	}
	best = make([]Neighbor, len(found))
	for i, c := range found {
		best[i].Slot = c.slot()
	}
	if signs, fromSigns := in.codec.(*bitCodec); rescore && fromSigns {
		for i, n := range best {
			best[i].Similarity = signs.rescore(q.Vector, in.rows.row(n.Slot))
		}
	} else if scorer, ok := in.codec.(scoringCodec); ok {
		scorer.similarities(exact.row, &in.rows, best)
	}
	for i, n := range best {
		best[i].Score = s.config.Metric.score(n.Similarity)
	}
	slices.SortFunc(best, s.config.Metric.compare)
	return best[:k], rescored
}

func (m Metric) compare(a, b Neighbor) int {
	switch {
	case a.Similarity == b.Similarity:
		return cmp.Compare(a.Slot, b.Slot)
	case a.Similarity < b.Similarity == m.IsDistance():
		return -1
	default:
		return 1
	}
}

// plan picks the form of the vectors to search, and says whether a second look follows.
func (s *Store) plan(q Query) (in *space, rescore bool) {
	c := &s.config
	switch {
	case c.Quantization == NoQuantization || c.Metric == Hamming:
		return s.searched, false
	case q.Exhaustive && !c.DiscardOriginals:
		return s.originals, false
	default:
		return s.searched, (c.Rescore || q.Oversampling > 0) && (c.Quantization == Binary || !c.DiscardOriginals)
	}
}

// allowed returns the live slots that pass the filter, and their number.
func (s *Store) allowed(w *scratch, filter flat.Bitset) (flat.Bitset, int) {
	if filter == nil {
		return s.live, s.count
	}
	w.allowed = append(w.allowed[:0], s.live[:min(len(s.live), len(filter))]...)
	w.allowed.And(filter)
	w.allowed.Grow(s.Slots())
	return w.allowed, w.allowed.Count()
}

// walkIsCheaper compares a graph search that keeps ef candidates with a scan of count vectors. Costs are
// in bytes compared, and the same on every host so that all of them choose alike.
func (s *Store) walkIsCheaper(ef, count int) bool {
	const widest = 1 << 14 // past it, keeping the candidates sorted dominates
	size := int64(8 * s.searched.rows.words)
	scanning, visiting := size+100, size*3/2+2000
	if s.searched.sketch != nil {
		scanning /= 2
	}
	visits := int64(ef) * int64(degree(s.config.M)+8) / 4
	return ef <= widest && visits*visiting < int64(count)*scanning
}

// walk finds the nearest allowed slots through the graph. It returns nil if a scan should answer instead.
func (s *Store) walk(w *scratch, exact, rough probe, want int, allowed flat.Bitset, count int) []candidate {
	g := s.graph
	if !s.graphIsReady() {
		return nil
	}
	// The walk passes through slots that are filtered out or removed, so it widens to make up for them.
	ef := max(s.config.EfSearch, want)
	widened := int(min(int64(ef)*int64(s.Slots())/int64(count), int64(s.Slots())))
	if !s.insistent && !s.walkIsCheaper(widened, count) {
		return nil
	}
	// Under a filter, few passing means that it avoids the query's surroundings, where the walk has been.
	enough := want
	if count < s.Slots() {
		enough = max(want, ef/2)
	}
	offer := func(found []candidate) {
		for _, c := range found {
			for slot := c.slot(); slot != Gone && c.rank() <= w.best.limit.rank(); slot = g.twin(slot) {
				if allowed.Has(slot) {
					w.best.offer(c.withSlot(slot))
				}
			}
		}
	}
	w.best.reset(want)
	if !g.sketchesServe() {
		rough = exact
	}
	for p := rough; ; p = exact {
		found, passed := g.search(w, p, widened), s.count
		if count < s.Slots() || len(found) < want {
			found, passed = g.allowedOf(w, found, allowed)
		}
		switch {
		case passed < enough:
			return nil
		case p.in == exact.in:
			offer(found)
		case !w.refine(exact, found, offer):
			continue
		}
		return w.best.sorted()
	}
}

// allowedOf returns the nodes that stand for an allowed slot, and how many such slots there are.
func (g *graph) allowedOf(w *scratch, nodes []candidate, allowed flat.Bitset) (_ []candidate, slots int) {
	w.passed = w.passed[:0]
	for _, c := range nodes {
		before := slots
		for slot := c.slot(); slot != Gone; slot = g.twin(slot) {
			slots += oneIf(allowed.Has(slot))
		}
		if slots > before {
			w.passed = append(w.passed, c)
		}
	}
	return w.passed, slots
}
