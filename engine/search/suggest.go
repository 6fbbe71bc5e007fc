package search

import (
	"cmp"
	"slices"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/rest"
)

// appendSuggestions suggests the documents in which the typed words begin consecutive words of one field.
func (x *typist) appendSuggestions(dst []byte) ([]byte, error) {
	if err := x.prepareHits(cmp.Or(x.req.Select, x.def.Key.Name)); err != nil {
		return nil, err
	}
	hits := x.suggestions(x.words)
	x.work.Hits, x.work.FieldsReturned = len(hits), len(hits)*x.selection.Len()
	for _, hit := range hits {
		before := len(dst)
		dst = rest.AppendString(append(dst, `{"@search.text":`...), x.suggestionText(hit.Doc))
		dst = append(x.appendFields(dst, hit.Doc), ',')
		x.occupy(len(dst) - before)
	}
	return dst, nil
}

// suggestions ranks a match as typed above any with a slip, and otherwise prefers the shorter field.
func (x *typist) suggestions(words []typedWord) []Hit {
	if len(words) == 0 {
		return nil
	}
	found, totals := x.newSet(x.reader.Span()), x.borrowTotals(x.reader.Span())
	add := func(text *index.Text, fuzzy bool, base float32) {
		set := x.holdingRun(text, words, fuzzy)
		for doc := range set.All() {
			totals[doc] = max(totals[doc], base+1/text.Classes()[doc].Length())
		}
		found.Or(set)
		x.release(set)
	}
	for _, f := range x.fields {
		if add(x.reader.Words(f), false, 1); x.fuzzy {
			add(x.reader.Words(f), true, 0)
		}
	}
	x.docs = found.AppendTo(x.docs[:0])
	x.release(found)
	return x.rankTotals(totals, cmp.Or(x.top, defaultSuggestions))
}

// holdingRun returns the eligible documents in which the words match consecutive tokens of a field.
func (x *typist) holdingRun(text *index.Text, words []typedWord, fuzzy bool) flat.Bitset {
	set := x.newSet(x.reader.Span())
	set.Or(x.eligible())
	for _, w := range words {
		holders := x.union(text, x.completions(text, w, fuzzy))
		set.And(holders)
		x.release(holders)
	}
	if len(words) == 1 {
		return set
	}
	var tokens []index.Token
	for doc := range set.All() {
		x.spend(len(tokens) * len(words))
		if tokens = text.AppendTokens(tokens[:0], doc); len(storedRuns(text, tokens, words, fuzzy)) == 0 {
			set.Remove(doc)
		}
	}
	return set
}

// runs returns where among n tokens the words match consecutive ones.
func runs(n int, token func(i int) (term []byte, position int32), words []typedWord, fuzzy bool) (starts []int) {
next:
	for start := 0; start+len(words) <= n; start++ {
		_, first := token(start)
		for i, w := range words {
			if term, position := token(start + i); position != first+int32(i) || !w.matches(term, fuzzy) {
				continue next
			}
		}
		starts = append(starts, start)
	}
	return starts
}

func storedRuns(text *index.Text, tokens []index.Token, words []typedWord, fuzzy bool) []int {
	return runs(len(tokens), func(i int) ([]byte, int32) { return text.Term(tokens[i].Term), tokens[i].Position }, words, fuzzy)
}

// suggestionText returns the first value that matches, in the order of the suggester's fields.
func (x *typist) suggestionText(doc uint32) string {
	var tokens analysis.Tokens
	var unescaped []byte
	token := func(i int) ([]byte, int32) { return tokens.Term(i), tokens.Items[i].Position }
	for _, fuzzy := range slices.Compact([]bool{false, x.fuzzy}) {
		for _, f := range x.fields {
			for value := range x.reader.Values(doc, f) {
				text := value.Text(&unescaped)
				x.reader.Words(f).Analyzer().Analyze(text, &tokens)
				x.spend(len(text) + len(tokens.Items)*len(x.words))
				var marks []span
				for _, start := range runs(len(tokens.Items), token, x.words, fuzzy) {
					marks = append(marks, span{int(tokens.Items[start].Start), int(tokens.Items[start+len(x.words)-1].End)})
				}
				if marks != nil {
					x.work.BytesReturned += len(text)
					return x.mark(x.req.Tags, text, span{0, len(text)}, merged(marks))
				}
			}
		}
	}
	return ""
}
