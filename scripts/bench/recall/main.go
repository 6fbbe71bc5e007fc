// Command recall measures HNSW recall@10 on real embeddings, fresh, filtered and after replacement.
// It fails if any figure is under the floor. Run it with make recall, which fetches the vectors.
package main

import (
	"encoding/binary"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/recall"
	"github.com/cuspsearch/cusp/engine/vector"
)

const k = 10

func main() {
	log.SetFlags(0)
	var config vector.Config
	file := flag.String("file", ".cache/bench/glove.f32", "vectors as little-endian float32")
	count := flag.Int("vectors", 30000, "vectors in the index")
	asked := flag.Int("queries", 1000, "queries, none of which is in the index")
	floor := flag.Float64("floor", 0.95, "the least recall that passes")
	flag.IntVar(&config.Dimensions, "dimensions", 100, "numbers in a vector")
	flag.IntVar(&config.M, "m", vector.DefaultM, "HNSW m")
	flag.IntVar(&config.EfConstruction, "ef-construction", vector.DefaultEfConstruction, "HNSW efConstruction")
	flag.IntVar(&config.EfSearch, "ef-search", vector.DefaultEfSearch, "HNSW efSearch")
	flag.Parse()
	if *count < 100*k || *asked < 1 || config.Dimensions < 1 {
		log.Fatalf("-vectors must be at least %d, and -queries and -dimensions at least 1", 100*k)
	}

	vectors, err := read(*file, *asked+*count+*count/2, config.Dimensions)
	if err != nil {
		log.Fatal(err)
	}
	r := rand.New(rand.NewPCG(1, 1))
	r.Shuffle(len(vectors), func(i, j int) { vectors[i], vectors[j] = vectors[j], vectors[i] })
	queries, first, replacements := vectors[:*asked], vectors[*asked:][:*count], vectors[*asked+*count:]

	store, worst := vector.New(config), 1.0
	report := func(state string, keep func(slot uint32) bool) {
		figure := measure(store, queries, filter(store, keep))
		worst = min(worst, figure)
		fmt.Printf("| %s | %.4f |\n", state, figure)
	}
	all := func(uint32) bool { return true }
	for _, v := range first {
		store.Add(v)
	}
	fmt.Print("| Index | Recall@10 |\n| --- | ---: |\n")
	report("Fresh", all)
	report("Filter keeps 1%", func(slot uint32) bool { return slot%100 == 0 })
	report("Filter keeps 60%", func(slot uint32) bool { return slot%5 < 3 })
	report("Filter keeps one side of the space", func(slot uint32) bool { return store.Vector(slot)[0] < 0.1 })
	for i, v := range replacements {
		store.Remove(uint32(2 * i))
		store.Add(v)
	}
	report("Half replaced", all)
	store, _ = store.Compacted()
	report("Half replaced, then compacted", all)
	if worst < *floor {
		log.Fatalf("recall %.4f is under %v", worst, *floor)
	}
}

func read(file string, count, dimensions int) ([][]float32, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if held := len(data) / 4 / dimensions; held < count {
		return nil, fmt.Errorf("%s holds %d vectors, and %d are needed with queries and replacements", file, held, count)
	}
	numbers := make([]float32, count*dimensions)
	_, err = binary.Decode(data, binary.LittleEndian, numbers)
	return slices.Collect(slices.Chunk(numbers, dimensions)), err
}

func filter(store *vector.Store, keep func(slot uint32) bool) flat.Bitset {
	allow := flat.NewBitset(store.Slots())
	for slot := range uint32(store.Slots()) {
		if keep(slot) {
			allow.Add(slot)
		}
	}
	return allow
}

func measure(store *vector.Store, queries [][]float32, allow flat.Bitset) float64 {
	var tally recall.Tally
	for _, v := range queries {
		q := vector.Query{Vector: v, K: k, Allow: allow}
		found, _ := store.Search(q)
		tally.Add(recall.NewTruth(store, q), recall.Slots(found))
	}
	return tally.Recall()
}
