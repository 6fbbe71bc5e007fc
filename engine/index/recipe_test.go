package index

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/schema"
)

var recipeAnalyzers = []string{"standard.lucene", "en.lucene", "de.microsoft", "keyword", "whitespace", "ja.lucene", "grams", "stacked"}

func newRecipeIndex(t testing.TB) *Index {
	t.Helper()
	fields := ""
	for i, analyzer := range recipeAnalyzers {
		fields += fmt.Sprintf(`,{"name":"f%d","type":"Edm.String","analyzer":%q}`, i, analyzer)
	}
	def, err := schema.Parse([]byte(`{"name":"t","fields":[{"name":"id","type":"Edm.String","key":true}`+fields+`],
		"suggesters":[{"name":"s","searchMode":"analyzingInfixMatching","sourceFields":["f0","f1"]}],
		"analyzers":[
			{"name":"grams","@odata.type":"#Microsoft.Azure.Search.CustomAnalyzer","tokenizer":"nGram"},
			{"name":"stacked","@odata.type":"#Microsoft.Azure.Search.CustomAnalyzer","tokenizer":"standard_v2","charFilters":["html_strip"],
				"tokenFilters":["lowercase","asciifolding","keyword_repeat","porter_stem","shingle"]}]}`), "")
	if err != nil {
		t.Fatal(err)
	}
	return New(def, 0)
}

// checkRecipes uploads a JSON string to every field, and wants the row back as it was parsed.
func checkRecipes(t *testing.T, ix *Index, quoted string) {
	t.Helper()
	object := `{"id":"1"`
	for i := range recipeAnalyzers {
		object += fmt.Sprintf(`,"f%d":%s`, i, quoted)
	}
	def := ix.Definition()
	action, err := document.Parse(def, []byte(object+"}"), nil)
	if err != nil {
		return
	}
	if outcomes, err := ix.Write(Batch{Actions: []document.Action{action}}, nil); err != nil || outcomes[0].Err != nil {
		return
	}
	r := ix.Read()
	defer r.Close()
	doc, _ := r.Find("1")
	all, _ := document.Select(def, "*")
	if got := r.Row(doc); !bytes.Equal(got, action.Doc.Row) {
		t.Fatalf("%s came back as %q", quoted, got)
	}
	if got, want := r.AppendFields(nil, doc, all), all.Append(nil, action.Doc.Row, document.Parts{}); !bytes.Equal(got, want) {
		t.Fatalf("%s is shown as %s", quoted, got)
	}
	for _, f := range def.Fields {
		for got := range r.Values(doc, f) {
			if !bytes.Equal(got, action.Doc.Row.Get(f)) {
				t.Fatalf("%s of %s reads as %s", f.Name, quoted, got)
			}
		}
	}
}

func TestRecipesGiveBackTheText(t *testing.T) {
	pieces := []string{
		" ", " ", " ", " ", "  ", ", ", ". ", "the", "The", "a", "I", "happy", "Running", "NASA", "dog's", "3.14", "Häuser", "İstanbul",
		"internationalization", "東京都", "😀", `\"`, `\\`, `\n`, `\u0041`, `\u00e9`, `\ud83d\ude00`, `\u0001`, `\/`, "<b>", "&amp;",
		strings.Repeat(" word", 40), strings.Repeat("x", 300),
	}
	r, ix := rand.New(rand.NewPCG(7, 7)), newRecipeIndex(t)
	for range 600 {
		text := ""
		for range r.IntN(25) {
			text += pieces[r.IntN(len(pieces))]
		}
		checkRecipes(t, ix, `"`+text+`"`)
	}
	if got := ix.Read().Count(); got != 1 {
		t.Fatalf("the index holds %d documents, so nothing was checked", got)
	}
}

func TestRecipesAreFarShorterThanProse(t *testing.T) {
	const sentence = `The hotel, which opened in 1902, is \"the finest on the coast\" and has rooms that look over the harbour.\n`
	ix, text := newTestIndex(t), strings.Repeat(sentence, 20)
	write(t, ix, `{"id":"1","text":"`+text+`"}`)
	if _, row := ix.now.record(0); len(row) > len(text)/5 {
		t.Errorf("%d bytes of text take %d", len(text), len(row))
	}
}

func FuzzRecipe(f *testing.F) {
	f.Add(`The \"Running\" dogs\u00e9 of 東京 <b>ran</b>\n happily`)
	f.Fuzz(func(t *testing.T, text string) {
		ix := newRecipeIndex(t)
		checkRecipes(t, ix, `"`+text+`"`)
		if quoted, err := jsontext.AppendQuote(nil, text); err == nil {
			checkRecipes(t, ix, string(quoted))
		}
	})
}

func TestTheShortestRecordUnpacks(t *testing.T) {
	def, err := schema.Parse([]byte(`{"name":"t","fields":[{"name":"id","type":"Edm.String","key":true}]}`), "")
	if err != nil {
		t.Fatal(err)
	}
	ix := New(def, 0)
	write(t, ix, `{"id":"ab"}`)
	if _, row := ix.now.record(0); row.Get(def.Key).IsQuoted() || sources(ix)[0] != `{"id":"ab"}` {
		t.Errorf("the row %q reads as %s", row, sources(ix))
	}
}
