package search

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/rest"
)

// appendCompletions completes the last word, or in context the last two. It chooses the commonest,
// before any that need a slip forgiven, and lists them in alphabetical order, as Azure's recorded answers are.
func (x *typist) appendCompletions(dst []byte) []byte {
	if len(x.words) == 0 {
		return dst
	}
	words := x.words[len(x.words)-1:]
	if x.mode == "oneTermWithContext" {
		words = x.words[max(len(x.words)-2, 0):]
	}
	counts := map[string]int{}
	for _, f := range x.fields {
		x.countCompletions(x.reader.Words(f), words, counts)
	}
	if x.fuzzy {
		x.addSlips(words, counts)
	}
	texts := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		if counts[a] != counts[b] {
			return cmp.Compare(counts[b], counts[a])
		}
		return cmp.Compare(a, b)
	})
	texts = texts[:min(len(texts), cmp.Or(x.top, defaultSuggestions))]
	slices.Sort(texts)
	for _, text := range texts {
		whole := x.req.Text[:words[0].start] + x.req.Tags.mark([]byte(text), span{0, len(text)}, []span{{0, len(text)}})
		dst = rest.AppendString(append(dst, `{"text":`...), text)
		dst = append(rest.AppendString(append(dst, `,"queryPlusText":`...), whole), "},"...)
		x.work.Hits++
		x.work.BytesReturned += len(text) + len(whole)
	}
	return dst
}

// entryBytes is about what a completion takes beyond its text, in the map and in the sorted list.
const entryBytes = 64

// countCompletions adds, for each completion, the eligible documents that hold it in one field.
func (x *typist) countCompletions(text *index.Text, words []typedWord, counts map[string]int) {
	if len(words) == 1 && x.mode != "twoTerms" { // the postings say it all
		eligible := x.eligible()
		for _, term := range x.completions(text, words[0], false) {
			n := 0
			for _, p := range text.Postings(term.id) {
				if eligible.Has(p.Doc()) {
					n++
				}
			}
			if n > 0 {
				counts[string(text.Term(term.id))] += n
			}
		}
		return
	}
	set := x.holdingRun(text, words, false)
	for doc := range set.All() {
		for _, completion := range x.completionsIn(text, doc, words, false) {
			if counts[completion]++; counts[completion] == 1 {
				x.occupy(len(completion) + entryBytes)
			}
		}
	}
	x.release(set)
}

// addSlips takes the completions with a slip from the documents that would be suggested, each from
// its shortest matching field. Azure too returns far fewer than are within one edit.
func (x *typist) addSlips(words []typedWord, counts map[string]int) {
	for _, hit := range x.suggestions(words) {
		var best []string
		var shortest float32
		for _, f := range x.fields {
			text := x.reader.Words(f)
			if found := x.completionsIn(text, hit.Doc, words, true); found != nil && (best == nil || text.Classes()[hit.Doc].Length() < shortest) {
				best, shortest = found, text.Classes()[hit.Doc].Length()
			}
		}
		for _, completion := range best {
			if _, known := counts[completion]; !known {
				counts[completion] = 0
			}
		}
	}
}

// completionsIn returns the distinct completions in one field of a document.
func (x *typist) completionsIn(text *index.Text, doc uint32, words []typedWord, fuzzy bool) (found []string) {
	tokens := text.AppendTokens(nil, doc)
	x.spend(len(tokens) * len(words))
	for _, start := range storedRuns(text, tokens, words, fuzzy) {
		end := start + len(words)
		if x.mode == "twoTerms" && end < len(tokens) && tokens[end].Position == tokens[end-1].Position+1 {
			end++
		}
		completion := string(text.Term(tokens[start].Term))
		for _, token := range tokens[start+1 : end] {
			completion += " " + string(text.Term(token.Term))
		}
		found = append(found, completion)
	}
	slices.Sort(found)
	return slices.Compact(found)
}
