package synonym

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/analysis"
)

func lookUp(t *testing.T, m *Map, text string) string {
	t.Helper()
	set, err := analysis.NewSet(analysis.Components{})
	if err != nil {
		t.Fatal(err)
	}
	english, err := set.Analyzer("en.lucene")
	if err != nil {
		t.Fatal(err)
	}
	table, err := m.For(english)
	if err != nil {
		t.Fatal(err)
	}
	var tokens analysis.Tokens
	english.Analyze([]byte(text), &tokens)
	return fmt.Sprint(table.Longest(AppendWords(nil, &tokens, text), 100))
}

func TestATableThatNGramsMultiplyIsRefused(t *testing.T) {
	set, err := analysis.NewSet(analysis.Components{
		Analyzers:  []byte(`[{"name":"grams","@odata.type":"#Microsoft.Azure.Search.CustomAnalyzer","tokenizer":"long"}]`),
		Tokenizers: []byte(`[{"name":"long","@odata.type":"#Microsoft.Azure.Search.NGramTokenizer","minGram":250,"maxGram":300}]`),
	})
	if err != nil {
		t.Fatal(err)
	}
	grams, err := set.Analyzer("grams")
	if err != nil {
		t.Fatal(err)
	}
	m, err := Parse(strings.Repeat("a => "+strings.Repeat("b", 600)+"\n", 40))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := m.For(grams); err == nil || !strings.Contains(err.Error(), "from the synonym map") {
		t.Errorf("got %v, want a refusal", err)
	}
}

func TestRules(t *testing.T) {
	m, err := Parse("# pets\r\n\r\n  Dogs, puppy ,\r\ndog, hound\nWash., WA => WA\nhot dog => cup of joe\nx\\, y, z\\=>w\nthe => nothing")
	if err != nil || m.Len() != 6 {
		t.Fatalf("got %v, %v", m, err)
	}
	for text, want := range map[string]string{
		"dog":           "1 [[{dog 0}] [{puppi 0}] [{hound 0}]]",
		"puppies":       "1 [[{dog 0}] [{puppi 0}]]",
		"wash":          "1 [[{wa 0}]]",
		"hot dogs here": "2 [[{cup 0} {joe 2}]]",
		"x y":           "2 [[{x 0} {y 1}] [{z 0} {w 1}]]",
		"hot":           "0 []",
		"cup of joe":    "0 []",
		"pets":          "0 []",
	} {
		if got := lookUp(t, m, text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for rules, want := range map[string]string{
		"a, b\na => b => c":                 "Syntax error in line 2: 'a => b => c'. Only one explicit mapping (=>) can be specified",
		"a =>":                              "one on each side",
		strings.Repeat("a,", 21):            "at most 20 expansions",
		strings.Repeat("a,b\n", MaxRules+1): "more than 20000 rules",
	} {
		if _, err := Parse(rules); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", rules, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("a, b c => d\\, e\n#f\ng,h")
	f.Fuzz(func(t *testing.T, rules string) {
		if m, err := Parse(rules); err == nil {
			if lookUp(t, m, rules); m.Len() > 1+strings.Count(rules, "\n") {
				t.Errorf("%d rules from %q", m.Len(), rules)
			}
		}
	})
}
