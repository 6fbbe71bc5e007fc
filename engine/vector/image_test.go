package vector

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cuspsearch/cusp/engine/flat/imagetest"
)

func TestImageCarriesAStore(t *testing.T) {
	check := imagetest.New(t,
		"vector.Store.config", "vector.space.codec", // New sets them
		"vector.graph.writer", "vector.graph.group", // scratch
	)
	r := rand.New(rand.NewPCG(3, 4))
	for i, c := range []Config{
		{Dimensions: 8, Exhaustive: true},
		{Dimensions: 8, Metric: Euclidean, EfConstruction: 20},
		{Dimensions: sketchFrom, EfConstruction: 20},
		{Dimensions: 40, Quantization: Scalar, Rescore: true, EfConstruction: 20},
		{Dimensions: 40, Quantization: Binary, EfConstruction: 20},
	} {
		s, back := New(c), New(c)
		s.insistent = i > 0
		grow := func(stores ...*Store) {
			for range 200 {
				v, gone := gaussian(r, c.Dimensions), r.Uint32()
				v[0] += float32(1000 * (i & 2)) // too wild for sketches
				for _, s := range stores {
					s.Add(v)
					if gone%4 == 0 {
						s.Remove(gone % s.Add(v))
					}
				}
			}
		}
		grow(s)
		check.RoundTrip(s.Image, back.Image)
		check.Same(s, back)
		grow(s, back)
		q := Query{Vector: gaussian(r, c.Dimensions), K: 10}
		want, _ := s.Search(q)
		if got, _ := back.Search(q); !slices.Equal(got, want) {
			t.Errorf("%+v: after the same writes, the copy finds %v and the original %v", c, got, want)
		}
	}
}
