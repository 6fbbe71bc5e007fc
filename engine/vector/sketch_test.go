package vector

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// awkward draws vectors of the kinds that strain a bound: copies, near copies, outliers and extreme sizes.
func awkward(r *rand.Rand, base []float32) []float32 {
	v := gaussian(r, len(base))
	switch r.IntN(8) {
	case 0:
		copy(v, base)
	case 1:
		for i := range v {
			v[i] = base[i] + v[i]*1e-5
		}
	case 2:
		v[0] = 100
	case 3:
		for i := range v { // bytes hold these exactly
			v[i] = float32(127 * (r.IntN(3) - 1))
		}
	case 5:
		for i := range v { // bytes lose the most of these, all in one direction
			v[i] = 0.499
		}
		v[r.IntN(3)] = 127
	case 4:
		scale(v, []float32{0, 1e-44, 1e-20, 1e-16, 1e13, 1e20, 1e29, 1e36}[r.IntN(8)])
	}
	return v
}

func TestSketchesBoundDistancesAndChangeNoAnswer(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for round := range 6 {
		c := Config{Dimensions: sketchFrom + r.IntN(300), Metric: Metric(round % 3), Exhaustive: true}
		s, base, w := New(c), gaussian(r, c.Dimensions), new(scratch)
		for range 1000 {
			s.Add(awkward(r, base))
		}
		sketches, _ := s.codes.codec.(*sketchCodec)
		plain := s.Recoded(c)
		plain.originals.sketch = nil
		for range 60 {
			q := Query{Vector: awkward(r, base), K: 1 + r.IntN(40)}
			got, _ := s.Search(q)
			if want, _ := plain.Search(q); !slices.Equal(got, want) {
				t.Fatalf("%+v: got %v, want %v", c, got, want)
			}
			exact, rough := w.encode(s.originals, q.Vector)
			w.batch = s.live.AppendTo(w.batch[:0])
			x := sketchTrailerAt(address(rough.row), sketches.size)
			for _, c := range w.measure(exact) {
				row := s.codes.rows.at(c.slot())
				y, sum := sketchTrailerAt(row, sketches.size), plainByteDot(address(rough.row), row, sketches.size)
				if sketches.aim(&w.sieve, x, c); w.sieve.drops(y, sum) || w.sieve.dropsAtOnce(y, sum) {
					t.Fatalf("%+v: slot %d is dropped as past its own distance, %v", s.config, c.slot(), c.distance())
				}
				if most := sketches.ceiling(x, y, sum, c.slot()); most < c {
					t.Fatalf("%+v: slot %d is at %v, past its ceiling of %v", s.config, c.slot(), c.distance(), most.distance())
				}
			}
		}
	}
}

func TestSketchesSiftOutNearlyAll(t *testing.T) {
	for metric := range Hamming {
		c, w := newClusters(sketchFrom), new(scratch)
		s := c.fill(New(Config{Dimensions: sketchFrom, Metric: metric, Exhaustive: true}), 2000)
		exact, rough := w.encode(s.originals, c.draw())
		if w.scan(exact, rough, 10, s.live); len(w.batch) > 30 {
			t.Errorf("metric %d: %d vectors were measured besides the likeliest 10", metric, len(w.batch))
		}
	}
}

// A graph on sketches must find what one on the vectors finds, also where sketches are blind.
func TestSketchesCostNoRecall(t *testing.T) {
	for _, tc := range []struct {
		name  string
		warp  func(r *rand.Rand, v []float32)
		serve bool
	}{
		{"plain", func(*rand.Rand, []float32) {}, true},
		{"unnormalized", func(r *rand.Rand, v []float32) { scale(v, 100+float32(r.IntN(200))) }, true},
		{"one wild dimension", func(_ *rand.Rand, v []float32) { v[5] += 600 }, false},
		{"tight clusters", func(r *rand.Rand, v []float32) { v[r.IntN(6)] += 600 }, false},
		{"one tight cluster in ten", func(r *rand.Rand, v []float32) { v[5] += float32(600 * oneIf(r.IntN(10) == 0)) }, true},
	} {
		for metric := range Hamming {
			config := small(Config{Metric: metric})
			config.Dimensions = sketchFrom
			c, s, plain := newClusters(sketchFrom), NewWalked(config), NewWalked(config)
			plain.originals.sketch = nil
			draw := func() []float32 {
				v := c.draw()
				tc.warp(c.r, v)
				return v
			}
			for range 1500 {
				plain.Add(s.Vector(s.Add(draw())))
			}
			if metric != DotProduct && s.graph.sketchesServe() != tc.serve {
				t.Errorf("%s, metric %d: the graph's doubts are %08b", tc.name, metric, s.graph.doubts)
			}
			var found [2]int
			for range 200 {
				q := Query{Vector: draw(), K: 10}
				want, _ := s.Search(Query{Vector: q.Vector, K: 10, Exhaustive: true})
				for i, s := range []*Store{s, plain} {
					got, _ := s.Search(q)
					for _, n := range got {
						found[i] += oneIf(n.Score >= want[9].Score)
					}
				}
			}
			if found[0] < found[1]-30 {
				t.Errorf("%s, metric %d: %d of 2000 found on sketches, and %d without", tc.name, metric, found[0], found[1])
			}
		}
	}
}

func scale(v []float32, by float32) {
	for i := range v {
		v[i] *= by
	}
}
