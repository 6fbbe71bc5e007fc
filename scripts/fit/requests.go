package main

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/search"
)

type requestReading struct {
	ID       string  `json:"id"`
	Value    float64 `json:"value"` // CU-hours, summed over one request to each index
	Workload struct {
		Kind       string `json:"kind"`
		DocCounts  []int  `json:"docCounts"`
		Top        int    `json:"top"`
		Count      bool   `json:"count"`
		Search     string `json:"search"`
		K          int    `json:"k"`
		Exhaustive bool   `json:"exhaustive"`
		Statistic  string `json:"statistic"` // lowest, single, mean or derived
	} `json:"workload"`
}

// topics gives words the share of book blurbs that we guess would hold them. The readings do not say
// how many documents their queries matched, so these are set by how common the word is in such
// blurbs. The queries that the source calls common fill a hybrid query's 1,000 places.
var topics = []struct {
	share float64
	words string
}{
	{0.3, "his who her"},
	{0.12, "young family living world love life"},
	{0.05, "magic ancient power school house war secret murder epic fantasy quest destroy"},
	{0.025, "control learning vampire generation detective island"},
	{0.012, "dragon haunted ship forget torment wizard"},
	{0.003, "artifact starship colonist corporate dystopia hacker cyberpunk"},
}

const (
	bookDimensions = 1536
	bookFields     = "id,title,authors,blurb,genre,year,rating,ratings,language,isbn,image"
)

// books builds the stand-in for the corpus of the readings: about 92 tokens a document, and about
// 1,100 bytes in 11 fields a hit.
func books(w *writer, n int) (*index.Index, error) {
	field := func(name, kind string, searchable bool) object {
		f := object{"name": name, "type": kind, "searchable": searchable, "key": name == "id"}
		if searchable {
			f["analyzer"], f["filterable"], f["sortable"], f["facetable"] = "en.microsoft", false, false, false
		}
		return f
	}
	definition := object{"name": "books", "vectorSearch": hnswSearch(nil), "fields": []object{
		field("id", "Edm.String", false), field("title", "Edm.String", true), field("authors", "Collection(Edm.String)", true),
		field("blurb", "Edm.String", true), field("genre", "Edm.String", false), field("year", "Edm.Int32", false),
		field("rating", "Edm.Double", false), field("ratings", "Edm.Int32", false), field("language", "Edm.String", false),
		field("isbn", "Edm.String", false), field("image", "Edm.String", false),
		{"name": "vector", "type": "Collection(Edm.Single)", "searchable": true, "dimensions": bookDimensions, "vectorSearchProfile": "p"},
	}}
	return build(mustJSON(definition), n, func(i, array int) (object, []float64) {
		blurb := []string{w.text(805)}
		for _, t := range topics {
			for word := range strings.FieldsSeq(t.words) {
				if w.Float64() < t.share {
					blurb = append(blurb, word)
				}
			}
		}
		return object{
			"id": strconv.Itoa(i), "title": w.text(32), "authors": []string{w.text(16)}, "blurb": strings.Join(blurb, " "),
			"genre": w.word(), "year": 1900 + w.IntN(120), "rating": float64(300+w.IntN(200)) / 100, "ratings": w.IntN(1e6),
			"language": "eng", "isbn": strconv.Itoa(1e9 + w.IntN(1e9)), "image": fmt.Sprintf("https://images.example/books/%d/%d.jpg", 1e9+w.IntN(1e9), i),
			"vector": object{rest.ArrayMember: array},
		}, w.vector(bookDimensions)
	})
}

// madeUpQuery stands in for a query whose text was not published: one to seven content words.
func madeUpQuery(w *writer, words int) string {
	var query []string
	for range words {
		choices := strings.Fields(topics[1+w.IntN(len(topics)-1)].words)
		query = append(query, choices[w.IntN(len(choices))])
	}
	return strings.Join(query, " ")
}

func requestProblem(readings []requestReading, seed uint64) (*problem, error) {
	p, prior := new(problem), cost.PriorModel()
	for f := range cost.FeatureCount {
		// No lever may fall below its range, or the fit could switch a documented one off.
		p.unknowns = append(p.unknowns, unknown{f.String(), f.Cause(), prior.Coefficient(f), prior.Coefficient(f).Low})
	}
	w, indexes := newWriter(seed), map[int]*index.Index{}
	for _, r := range readings {
		amounts := make([]float64, cost.FeatureCount)
		if r.Workload.DocCounts == nil {
			r.Workload.DocCounts = []int{10000}
		}
		for _, n := range r.Workload.DocCounts {
			var err error
			if indexes[n] == nil {
				indexes[n], err = books(w, n)
			}
			if err == nil {
				err = addRequests(amounts, indexes[n], w, r)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: %w", r.ID, err)
			}
		}
		steps := r.Value * cost.StepsPerCUHour
		p.rows = append(p.rows, row{cost.Reading{Amounts: amounts, Value: steps, Error: r.error(steps, amounts)}, r.ID, "steps"})
	}
	// A vector query is documented to cost more than a keyword query, however short its vectors.
	p.unknowns[cost.VectorRanking].least = p.solve(-1, "")[cost.Ranking]
	return p, nil
}

// error says how far to trust a reading. Means are left out of the fit, since they hold Azure's doubled readings.
func (r requestReading) error(steps float64, amounts []float64) float64 {
	share := 0.04
	switch fused := amounts[cost.Fusion] / float64(len(r.Workload.DocCounts)); {
	case r.Workload.Statistic == "mean":
		return 0
	case fused > 0 && fused < 1000:
		share = 0.5 // it follows the number of matches, which is our guess
	case r.Workload.Statistic == "single":
		share = 0.08
	}
	return math.Hypot(share*steps, 0.3) // a header is in whole steps
}

// addRequests adds the mean features of the reading's request on one index.
func addRequests(amounts []float64, ix *index.Index, w *writer, r requestReading) error {
	load, texts := r.Workload, []string{r.Workload.Search}
	switch {
	case load.Statistic == "mean":
		texts = nil
		for i := range 100 {
			texts = append(texts, madeUpQuery(w, 1+i%7))
		}
	case load.Count:
		texts[0] = "young"
	}
	for _, text := range texts {
		body := object{"top": load.Top, "count": load.Count, "select": bookFields}
		if load.Kind != "vector" {
			body["search"], body["searchFields"] = cmp.Or(text, madeUpQuery(w, 3)), "title,authors,blurb"
		}
		if load.Kind == "semantic" {
			body["top"] = max(load.Top, 50) // the ranker always reads 50 documents, and has its own meter
		}
		if load.K > 0 {
			body["vectorQueries"] = []object{{"kind": "vector", "fields": "vector", "k": load.K, "exhaustive": load.Exhaustive, "vector": w.vector(bookDimensions)}}
		}
		work, err := workOf(ix, mustJSON(body))
		if err != nil {
			return err
		}
		for f, amount := range cost.FeaturesOf(work) {
			amounts[f] += amount / float64(len(texts))
		}
	}
	return nil
}

func workOf(ix *index.Index, body []byte) (*meter.Work, error) {
	request, err := search.ParseBody(body, nil)
	if err != nil {
		return nil, err
	}
	reader := ix.Read()
	defer reader.Close()
	work := &meter.Work{Operation: meter.Keyword}
	result, err := search.Run(reader, request, search.Env{Work: work})
	if err != nil {
		return nil, err
	}
	_, err = result.AppendJSON(nil, search.Continuation{}) // which counts the bytes
	return work, err
}
