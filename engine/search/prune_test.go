package search

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/index"
)

type wordSource struct {
	*rand.Rand
	zipf *rand.Zipf
}

func newWords(seed, vocabulary uint64) wordSource {
	r := rand.New(rand.NewPCG(seed, 0))
	return wordSource{r, rand.NewZipf(r, 1.1, 2, vocabulary)}
}

func (w wordSource) words(n int, decorations ...string) string {
	words := make([]string, n)
	for i := range words {
		words[i] = fmt.Sprintf("w%d", w.zipf.Uint64())
		if len(decorations) > 0 {
			words[i] = fmt.Sprintf(decorations[w.IntN(len(decorations))], words[i])
		}
	}
	return strings.Join(words, " ")
}

func (w wordSource) index(t testing.TB, n int) *index.Index {
	docs := make([]string, n)
	for i := range docs {
		docs[i] = fmt.Sprintf(`{"id":"%d","title":%q,"body":%q,"n":%d}`, i, w.words(1+w.IntN(3)), w.words(w.IntN(30)), w.IntN(100))
	}
	return load(t, `{"name":"t","fields":[{"name":"id","type":"Edm.String","key":true,"searchable":false},
		{"name":"title","type":"Edm.String"},{"name":"body","type":"Edm.String"},{"name":"n","type":"Edm.Int32"}]}`, docs...)
}

// Ordering by score takes the slow path, which scores every match.
func TestPruningKeepsTheBestHits(t *testing.T) {
	w := newWords(1, 800)
	ix := w.index(t, 3000)
	put(t, ix, fmt.Sprintf(`{"id":"long","body":%q}`, strings.Repeat("w7 ", 400)))
	for times := range 70 {
		put(t, ix, fmt.Sprintf(`{"id":"times%d","body":%q}`, times, strings.Repeat("w9 ", times)+w.words(times)))
	}
	for round := range 1200 {
		if round == 600 {
			for i := range 200 {
				put(t, ix, fmt.Sprintf(`{"@search.action":"delete","id":"%d"}`, i*7))
			}
		}
		text := w.words(1) + " " + w.words(w.IntN(6), "%s", "%s", "%s", "%s", "%s", "%s^3", "%s*", "+%s", "-%s", `\"%s w0\"`, "(%s AND w1)", "%s^0")
		if round%5 == 0 {
			text = []string{"*", w.words(2, "%s~1"), w.words(1+w.IntN(3), "%s*", "%s*", "%s*^2", "%s*^0.0000001", "+%s*", "%s* -w3*")}[min(w.IntN(9), 2)]
		}
		common := fmt.Sprintf(`{"search":"%s","queryType":"full","top":%d,"select":"id","searchMode":%q,"filter":%q,"scoringStatistics":%q`,
			text, 1+w.IntN(1+w.IntN(200)), []string{"any", "any", "all"}[w.IntN(3)], []string{"", "n lt 30"}[w.IntN(2)], []string{"local", "global"}[w.IntN(2)])
		fast, slow := ask(t, ix, common+"}"), ask(t, ix, common+`,"orderby":"search.score() desc"}`)
		if !reflect.DeepEqual(fast, slow) {
			t.Fatalf("%s}:\n%s, want\n%s", common, fast.raw, slow.raw)
		}
	}
}

func BenchmarkKeyword(b *testing.B) {
	w := newWords(2, 100_000)
	ix := w.index(b, 100_000)
	bodies := make([]string, 300)
	for i := range bodies {
		bodies[i] = fmt.Sprintf(`{"search":%q,"top":10}`, w.words(1+w.IntN(4)))
	}
	for i := 0; b.Loop(); i++ {
		if _, err := respond(ix, bodies[i%len(bodies)], Env{}); err != nil {
			b.Fatal(err)
		}
	}
}
