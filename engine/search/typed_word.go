package search

import (
	"bytes"
	"unicode/utf8"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/index"
)

// shortestFuzzy is the length below which one slip would match nearly any word.
const shortestFuzzy = 3

// typedWord is one word of a typeahead's text. It matches the words that start with it.
type typedWord struct {
	text  []byte
	start int // in the typed text
}

func typedWords(analyzer *analysis.Analyzer, text string) []typedWord {
	var tokens analysis.Tokens
	analyzer.Analyze([]byte(text), &tokens)
	words := make([]typedWord, len(tokens.Items))
	for i, token := range tokens.Items {
		words[i] = typedWord{tokens.Term(i), int(token.Start)}
	}
	return words
}

func (w typedWord) maySlip() bool { return utf8.RuneCount(w.text) >= shortestFuzzy }

// matches reports whether term starts with the word or, if fuzzy, would but for one letter that is
// wrong, missing, extra or swapped with the next.
func (w typedWord) matches(term []byte, fuzzy bool) bool {
	for typed := w.text; len(typed) > 0; {
		want, n := utf8.DecodeRune(typed)
		got, m := utf8.DecodeRune(term)
		if m == 0 || want != got {
			typedRest, termRest := typed[n:], term[m:]
			return fuzzy && w.maySlip() && (bytes.HasPrefix(termRest, typedRest) || bytes.HasPrefix(termRest, typed) || bytes.HasPrefix(term, typedRest) ||
				m > 0 && bytes.HasPrefix(typedRest, term[:m]) && bytes.HasPrefix(termRest, typed[:n]) && bytes.HasPrefix(termRest[n:], typedRest[m:]))
		}
		typed, term = typed[n:], term[m:]
	}
	return true
}

// completions returns the live terms of a field that a word matches, in byte order, and counts that work.
func (x *run) completions(text *index.Text, w typedWord, fuzzy bool) (terms []heldTerm) {
	sorted := text.Sorted()
	from, to := sorted.WithPrefix(w.text)
	if fuzzy = fuzzy && w.maySlip(); fuzzy {
		from, to = 0, sorted.Len()
		x.work.Patterns++
		x.work.TermsScanned += to
		x.spend(to)
	}
	x.work.Terms++ // Azure indexes each prefix as a term of its own
	for i := from; i < to; i++ {
		if fuzzy && !w.matches(sorted.Term(i), true) {
			continue
		}
		if n := text.Documents(sorted.ID(i)); n > 0 {
			x.work.Postings += n
			terms = append(terms, heldTerm{id: sorted.ID(i), total: n})
		}
	}
	return terms
}
