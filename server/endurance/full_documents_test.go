//go:build endurance

package endurance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
)

// A corpus is a kind of index that is grown to a given size.
type corpus struct {
	name, definition string
	batch            int // documents in a request
	appendDocument   func(dst []byte, r *rand.Rand, id int) []byte
	queries          func(r *rand.Rand) []string
}

const (
	fullVocabulary = 2_000_000
	fullDimensions = 1536
	fullTopics     = 200
)

// appendWords draws words by Zipf's law, the commonest being the shortest.
func appendWords(dst []byte, r *rand.Rand, n int) []byte {
	const consonants, vowels = "bcdfghklmnprstvz", "aeio"
	for i := range n {
		if i > 0 {
			dst = append(dst, ' ')
		}
		for rank := int(math.Exp(r.Float64() * math.Log(fullVocabulary))); rank > 0; rank >>= 6 {
			dst = append(dst, consonants[rank&15], vowels[rank>>4&3])
		}
	}
	return dst
}

// appendEmbedding mixes a topic, two side topics and noise, so that neighbours are neither obvious nor arbitrary.
func appendEmbedding(dst []byte, r *rand.Rand) []byte {
	var topics [3]*rand.PCG
	for i := range topics {
		topics[i] = rand.NewPCG(r.Uint64N(fullTopics), 0)
	}
	dst = append(dst, '[')
	for range fullDimensions {
		sum := int64(int16(r.Uint32()))
		for i, topic := range topics {
			sum += int64(int16(topic.Uint64())) * int64(3-i)
		}
		dst = append(strconv.AppendInt(dst, sum, 10), "e-7,"...)
	}
	dst[len(dst)-1] = ']'
	return dst
}

const fullFields = `{"name":"id","type":"Edm.String","key":true,"searchable":false},
	{"name":"title","type":"Edm.String","filterable":false,"sortable":false,"facetable":false},
	{"name":"category","type":"Edm.String","searchable":false},{"name":"year","type":"Edm.Int32"}`

func openFullDocument(dst []byte, r *rand.Rand, id int) []byte {
	dst = fmt.Appendf(dst, `{"id":"d%d","category":"c%d","year":%d,"title":"`, id, r.IntN(50), 1900+r.IntN(125))
	return append(appendWords(dst, r, 3+r.IntN(8)), '"')
}

var corpora = []corpus{
	{
		name: "text", batch: 1000,
		definition: `{"name":"full","fields":[` + fullFields + `,
			{"name":"body","type":"Edm.String","filterable":false,"sortable":false,"facetable":false}]}`,
		appendDocument: func(dst []byte, r *rand.Rand, id int) []byte {
			return append(appendWords(append(openFullDocument(dst, r, id), `,"body":"`...), r, 50+r.IntN(400)), `"}`...)
		},
		queries: func(r *rand.Rand) []string {
			return []string{
				fmt.Sprintf(`{"search":"%s","count":true,"top":10}`, appendWords(nil, r, 3)),
				fmt.Sprintf(`{"search":"%s","filter":"year ge 2000","facets":["category"],"top":10}`, appendWords(nil, r, 2)),
				fmt.Sprintf(`{"search":"\"ca %s\"","orderby":"year desc","top":10}`, appendWords(nil, r, 1)),
				`{"search":"cadefi*","top":10}`,
			}
		},
	},
	{
		name: "vectors", batch: 500,
		definition: fmt.Sprintf(`{"name":"full","fields":[%s,
			{"name":"v","type":"Collection(Edm.Single)","searchable":true,"dimensions":%d,"vectorSearchProfile":"p"}],
			"vectorSearch":{"algorithms":[{"name":"a","kind":"hnsw"}],"profiles":[{"name":"p","algorithm":"a"}]}}`, fullFields, fullDimensions),
		appendDocument: func(dst []byte, r *rand.Rand, id int) []byte {
			return append(appendEmbedding(append(openFullDocument(dst, r, id), `,"v":`...), r), '}')
		},
		queries: func(r *rand.Rand) (queries []string) {
			for _, more := range []string{`}]`, `,"exhaustive":true}]`, `}],"filter":"year ge 1950"`, `}],"search":"cade"`} {
				queries = append(queries, fmt.Sprintf(`{"select":"id","vectorQueries":[{"kind":"vector","fields":"v","k":10,"vector":%s%s}`, appendEmbedding(nil, r), more))
			}
			return queries
		},
	},
}

func (c corpus) batchOf(first, n int) []byte {
	r := rand.New(rand.NewPCG(*seed, uint64(first)))
	body := []byte(`{"value":[`)
	for id := first; id < first+n; id++ {
		body = append(c.appendDocument(body, r, id), ',')
	}
	return append(body[:len(body)-1], "]}"...)
}
