package vector

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/cuspsearch/cusp/engine/flat"
)

// clusters draws vectors around a few far-apart centers, which is what strands a poor graph.
type clusters struct {
	r       *rand.Rand
	centers [][]float32
}

func newClusters(dimensions int) *clusters {
	c := &clusters{r: rand.New(rand.NewPCG(4, 4))}
	for range 40 {
		c.centers = append(c.centers, gaussian(c.r, dimensions))
	}
	return c
}

func (c *clusters) draw() []float32 {
	center := c.centers[c.r.IntN(len(c.centers))]
	v := gaussian(c.r, len(center))
	for i := range v {
		v[i] += float32(2 * center[i])
	}
	return v
}

func (c *clusters) fill(s *Store, n int) *Store {
	for range n {
		s.Add(c.draw())
	}
	return s
}

// requireRecall compares s with a scan of the same codes. Ties count as found.
func (c *clusters) requireRecall(t *testing.T, what string, s *Store, allow flat.Bitset) {
	t.Helper()
	if !s.graphIsReady() {
		t.Fatalf("%s: the store has no complete graph", what)
	}
	scanned := s.config
	scanned.Exhaustive = true
	twin, found := s.Recoded(scanned), 0
	for range 100 {
		q := Query{Vector: c.draw(), K: 10, Allow: allow}
		got, _ := s.Search(q)
		want, _ := twin.Search(q)
		for _, n := range got {
			if !s.live.Has(n.Slot) || allow != nil && !allow.Has(n.Slot) {
				t.Fatalf("%s: slot %d is removed or filtered out", what, n.Slot)
			}
			found += oneIf(n.Score >= want[9].Score)
		}
	}
	if found < 950 {
		t.Errorf("%s: recall %.3f", what, float64(found)/1000)
	}
}

func where(s *Store, keep func(slot uint32) bool) flat.Bitset {
	allow := flat.NewBitset(s.Slots())
	for slot := range uint32(s.Slots()) {
		if keep(slot) {
			allow.Add(slot)
		}
	}
	return allow
}

func small(c Config) Config {
	c.Dimensions, c.EfConstruction, c.EfSearch = 24, 60, 32
	return c
}

func TestRecallThroughFiltersAndReplacement(t *testing.T) {
	c := newClusters(24)
	s := c.fill(New(small(Config{})), 8000)
	c.requireRecall(t, "fresh", s, nil)
	c.requireRecall(t, "1% filter", s, where(s, func(slot uint32) bool { return slot%100 == 0 }))
	c.requireRecall(t, "half filter", s, where(s, func(slot uint32) bool { return slot%2 == 0 }))
	c.requireRecall(t, "filter by region", s, where(s, func(slot uint32) bool { return s.Vector(slot)[0] > 0 }))
	for slot := range uint32(4000) {
		s.Remove(2 * slot)
		s.Add(c.draw())
	}
	c.requireRecall(t, "half replaced", s, nil)

	next, newSlot := s.Compacted()
	for slot, moved := range newSlot {
		if live := s.live.Has(uint32(slot)); live != (moved != Gone) || live && !slices.Equal(s.Vector(uint32(slot)), next.Vector(moved)) {
			t.Fatalf("slot %d moved to %d", slot, moved)
		}
	}
	c.requireRecall(t, "compacted", next, nil)
	c.requireRecall(t, "grown again", c.fill(next, 1000), nil)
	for slot := range uint32(6100) {
		next.Remove(slot)
	}
	next, _ = next.Compacted()
	c.requireRecall(t, "mostly removed", next, nil)
}

func TestRecallUnderEachMetricAndCode(t *testing.T) {
	for name, config := range map[string]Config{
		"euclidean": {Metric: Euclidean}, "dotProduct": {Metric: DotProduct}, "large m": {M: 100},
		"scalar": {Quantization: Scalar, Rescore: true}, "binary": {Quantization: Binary, Rescore: true},
	} {
		c := newClusters(24)
		n := 5000
		if config.M > 0 {
			n = 9000
		}
		c.requireRecall(t, name, c.fill(New(small(config)), n), nil)
	}
}

func TestDuplicatesZerosAndGiantsDoNotTrapTheGraph(t *testing.T) {
	for round := range 4 {
		metric := Metric(round % 2)
		config := small(Config{Metric: metric})
		if round >= 2 {
			config.Dimensions = sketchFrom
		}
		c := newClusters(config.Dimensions)
		s, popular := NewWalked(config), c.draw()
		for i := range 800 {
			s.Add(popular)
			s.Add(make([]float32, config.Dimensions))
			nearly, giant := slices.Clone(popular), c.draw()
			nearly[i%24] = math.Float32frombits(math.Float32bits(nearly[i%24]) + uint32(1+i/24))
			s.Add(nearly)
			if giant[0] *= 1e37; i%50 == 0 {
				s.Add(giant)
			}
			c.fill(s, 2)
		}
		c.requireRecall(t, "with duplicates", s, nil)
		s.Remove(0) // the copy that holds the node
		s, _ = s.Compacted()
		c.requireRecall(t, "compacted", s, nil)
		if best, _ := s.Search(Query{Vector: popular, K: 50}); len(best) != 50 || best[49].Score < 0.9999 {
			t.Errorf("metric %d: the copies of a vector were not found: %v", metric, best)
		}
	}
}

func TestReadersShareAStore(t *testing.T) {
	c := newClusters(24)
	s, q := c.fill(New(small(Config{})), 4000), Query{Vector: c.draw(), K: 10}
	want, _ := s.Search(q)
	var readers sync.WaitGroup
	for range 4 {
		readers.Go(func() {
			for range 300 { // enough for the marks of earlier searches to wrap around
				if got, _ := s.Search(q); !slices.Equal(got, want) {
					t.Errorf("got %v, want %v", got, want)
					return
				}
			}
		})
	}
	readers.Wait()
}

func TestGraphIsTheSameOnAnyNumberOfThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var graphs []*graph
	for _, threads := range []int{1, 5} {
		runtime.GOMAXPROCS(threads)
		config := Config{Dimensions: sketchFrom, EfConstruction: 40}
		graphs = append(graphs, newClusters(sketchFrom).fill(NewWalked(config), 1000).graph)
	}
	if a, b := graphs[0], graphs[1]; !reflect.DeepEqual([]any{a.base, a.upper, a.entry}, []any{b.base, b.upper, b.entry}) {
		t.Error("the graphs differ")
	}
}

func TestAPanicOnAnyThreadReachesTheCaller(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	defer func() {
		if cause := recover(); cause != "both" {
			t.Errorf("recovered %v", cause)
		}
	}()
	inParallel(8, func(*scratch, int) { panic("both") })
}

func TestAVectorIsFoundAsSoonAsItIsAdded(t *testing.T) {
	c := newClusters(sketchFrom)
	s := NewWalked(Config{Dimensions: sketchFrom, EfSearch: 40})
	for i := range 10 * groupSize {
		v := c.draw()
		slot := s.Add(v)
		if i%7 == 0 {
			s.Remove(slot)
			s, _ = s.Compacted()
			slot = s.Add(v)
		}
		if best, _ := s.Search(Query{Vector: v, K: 1}); best[0].Slot != slot {
			t.Fatalf("slot %d was not found: %v", slot, best)
		}
	}
}

// The same figure must come out with SIMD and without, natively and as WebAssembly.
func TestAnswersAreTheSameOnEveryHost(t *testing.T) {
	var words []uint64
	for i := range 9 {
		config := small(Config{Metric: Metric(i % 3), Quantization: Quantization(i / 2 % 3)})
		if i >= 6 {
			config.Dimensions, config.Quantization = sketchFrom+5, NoQuantization
		}
		c := newClusters(config.Dimensions)
		s := c.fill(NewWalked(config), 2000)
		words = append(words, s.graph.base.chunks[0]...)
		best, _ := s.Search(Query{Vector: c.draw(), K: 20})
		for _, n := range best {
			words = append(words, uint64(n.Slot), uint64(math.Float32bits(n.Score)), math.Float64bits(n.Similarity))
		}
	}
	if got, want := hashRow(words), uint64(0x33d762836f8a747d); got != want {
		t.Errorf("graphs and answers hash to %#x, want %#x", got, want)
	}
}
