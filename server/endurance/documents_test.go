//go:build endurance

package endurance

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
)

// A document has two halves, which a merge replaces separately. Each is a function of its version,
// so a document shows by itself whether it is whole.
type document struct {
	Action string `json:"@search.action,omitzero"`
	ID     string `json:"id"`
	*Front `json:",inline"`
	*Back  `json:",inline"`
	Score  float64 `json:"@search.score,omitzero"`
}

// Front is exported, as Back is, so that JSON can fill it.
type Front struct {
	A      int       `json:"a"`
	Title  string    `json:"title"`
	Colour string    `json:"colour"`
	Vector []float64 `json:"vector"`
	Parts  []part    `json:"parts"`
}

type part struct {
	Shade string `json:"shade"` // equals the colour
}

type Back struct {
	B    int      `json:"b"`
	Body string   `json:"body"`
	Tags []string `json:"tags"`
}

const (
	dimensions = 16
	colours    = 7
	topics     = 23
)

func colour(version int) string { return "colour" + strconv.Itoa(version%colours) }
func topic(version int) string  { return "topic" + strconv.Itoa(version%topics) }

// word is in no other version, so that the dictionary has to forget terms for memory to stay level.
func word(version int) string { return "word" + strconv.Itoa(version) }

func front(version int) *Front {
	random := rand.New(rand.NewPCG(uint64(version), 0))
	vector := make([]float64, dimensions)
	for i := range vector {
		vector[i] = float64(random.IntN(64)) / 8 // exact in any width
	}
	return &Front{version, topic(version) + " " + word(version), colour(version), vector, []part{{colour(version)}}}
}

func back(version int) *Back {
	return &Back{version, "the back of " + word(version) + " is about " + topic(version), []string{colour(version), topic(version)}}
}

// whole returns an error unless each half is as its version was written.
func (d document) whole() error {
	if d.Front == nil || d.Back == nil || !reflect.DeepEqual(d.Front, front(d.A)) || !reflect.DeepEqual(d.Back, back(d.B)) {
		return fmt.Errorf("the document %s is torn: %+v %+v", d.ID, d.Front, d.Back)
	}
	return nil
}

// randomAction is an upload, a merge of either half or, if allowed, a deletion.
func randomAction(random *rand.Rand, key string, version int, mayDelete bool) document {
	switch n := random.IntN(10); {
	case n < 2:
		return document{Action: "merge", ID: key, Front: front(version)}
	case n < 4:
		return document{Action: "merge", ID: key, Back: back(version)}
	case n < 6 && mayDelete:
		return document{Action: "delete", ID: key}
	case n < 7:
		return document{Action: "mergeOrUpload", ID: key, Front: front(version), Back: back(version)}
	}
	return document{Action: "upload", ID: key, Front: front(version), Back: back(version)}
}

type object = map[string]any

// results is the answer to a search.
type results struct {
	Count  int                `json:"@odata.count"`
	Facets map[string][]facet `json:"@search.facets"`
	Value  []document         `json:"value"`
}

type facet struct {
	Value string `json:"value"`
	Count int    `json:"count"`
}

// definition is that of an index of documents. Its description and its scoring profile show the
// version, and it has so many fields to spare.
func definition(version, spareFields int) string {
	spare := ""
	for i := range spareFields {
		spare += fmt.Sprintf(`, {"name": "spare%d", "type": "Edm.String"}`, i)
	}
	return fmt.Sprintf(`{"description": "%d", "fields": [
		{"name": "id", "type": "Edm.String", "key": true},
		{"name": "a", "type": "Edm.Int64"}, {"name": "title", "type": "Edm.String"}, {"name": "colour", "type": "Edm.String"},
		{"name": "vector", "type": "Collection(Edm.Single)", "dimensions": %d, "vectorSearchProfile": "near", "searchable": true, "retrievable": true},
		{"name": "parts", "type": "Collection(Edm.ComplexType)", "fields": [{"name": "shade", "type": "Edm.String"}]},
		{"name": "b", "type": "Edm.Int64"}, {"name": "body", "type": "Edm.String", "analyzer": "en.lucene"},
		{"name": "tags", "type": "Collection(Edm.String)"}%s],
		"suggesters": [{"name": "titles", "searchMode": "analyzingInfixMatching", "sourceFields": ["title"]}],
		"scoringProfiles": [{"name": "weighted", "text": {"weights": {"title": %d}}}],
		"vectorSearch": {"algorithms": [{"name": "graph", "kind": "hnsw", "hnswParameters": {"metric": "euclidean", "efSearch": 100, "efConstruction": 100}}],
			"profiles": [{"name": "near", "algorithm": "graph"}]}}`, version, dimensions, spare, 1+version%9)
}

func nearest(version, k int, exhaustive bool) []object {
	return []object{{"kind": "vector", "fields": "vector", "vector": front(version).Vector, "k": k, "exhaustive": exhaustive}}
}

// readAll returns every document of an index that nothing writes to, by key.
func (s *server) readAll(index string) (map[string]document, error) {
	all := map[string]document{}
	for skip := 0; ; skip += 1000 {
		var page results
		if err := s.call("POST", "/indexes/"+index+"/docs/search", object{"top": 1000, "skip": skip, "count": true}, &page); err != nil {
			return nil, err
		}
		for _, d := range page.Value {
			if err := d.whole(); err != nil {
				return nil, err
			}
			all[d.ID] = d
		}
		if skip+1000 >= page.Count {
			if len(all) != page.Count {
				return nil, fmt.Errorf("%s counts %d documents and has %d keys", index, page.Count, len(all))
			}
			return all, nil
		}
	}
}
