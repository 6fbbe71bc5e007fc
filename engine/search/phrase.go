package search

import (
	"cmp"
	"slices"

	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/phrase"
	"github.com/cuspsearch/cusp/engine/query"
)

// planSynonyms scores terms that share a position as one term: as frequent in a document as all
// of them together, and as common in the index as the commonest.
func (x *run) planSynonyms(q *query.Synonyms) node {
	text := x.reader.Text(q.Field)
	held := x.lookUpAll(text, q.Texts)
	if len(held) == 0 {
		return nil
	}
	holders := make([]int32, x.reader.ShardCount())
	for _, h := range held {
		for shard, n := range h.holders {
			holders[shard] = max(holders[shard], n)
		}
	}
	l := x.newLeaf(q, q.Field, q.Boost, holders)
	if len(held) == 1 {
		l.term, l.postings = held[0].id, text.Postings(held[0].id)
		return l
	}
	set, totals := x.union(text, held), x.borrowTotals(x.reader.Span())
	for _, h := range held {
		for _, p := range text.Postings(h.id) {
			totals[p.Doc()] += float32(text.Frequency(h.id, p))
		}
	}
	for doc := range set.All() {
		l.push(doc, totals[doc])
		totals[doc] = 0
	}
	x.returnTotals(totals)
	x.release(set)
	x.occupy(8 * len(l.postings))
	return l
}

func (l *leaf) push(doc uint32, frequency float32) {
	l.postings = append(l.postings, index.NewPosting(doc))
	l.frequencies = append(l.frequencies, frequency)
}

// union returns the documents that hold any of the terms.
func (x *run) union(text *index.Text, terms []heldTerm) flat.Bitset {
	set := x.newSet(x.reader.Span())
	x.spend(len(set))
	for _, term := range terms {
		x.spend(term.total + 1)
		addPostings(set, text.Postings(term.id))
	}
	return set
}

// planPhrase scores a phrase as one term, whose idf is the sum of its words'.
func (x *run) planPhrase(q *query.Phrase) node {
	text := x.reader.Text(q.Field)
	var holders [][]int32
	var wanted []slotTerm
	slots := make([][]heldTerm, len(q.Slots))
	firsts := firstAlike(q.Slots)
	for i, slot := range q.Slots {
		slots[i] = x.lookUpAll(text, slot.Texts)
		for _, h := range slots[i] {
			x.work.PhrasePostings += h.total
			if holders = append(holders, h.holders); firsts[i] == i {
				wanted = append(wanted, slotTerm{h.id, i})
			}
		}
		for range len(slot.Texts) - len(slots[i]) {
			holders = append(holders, make([]int32, x.reader.ShardCount()))
		}
	}
	if slices.ContainsFunc(slots, func(terms []heldTerm) bool { return len(terms) == 0 }) {
		return nil
	}
	candidates := x.newSet(x.reader.Span())
	defer x.release(candidates)
	candidates.Or(x.reader.Live())
	for _, terms := range slots {
		set := x.union(text, terms)
		candidates.And(set)
		x.release(set)
	}
	l := x.newLeaf(q, q.Field, q.Boost, holders...)
	x.findPhrase(l, q, wanted, firsts, candidates)
	if x.occupy(8 * len(l.postings)); len(l.postings) == 0 {
		return nil
	}
	return l
}

// firstAlike returns for each slot the first one with the same terms, so that repeats share one list of positions.
func firstAlike(slots []query.Slot) []int {
	firsts, seen := make([]int, len(slots)), map[string]int{}
	for i, slot := range slots {
		first, ok := seen[slot.Texts[0]]
		if !ok || !slices.Equal(slots[first].Texts, slot.Texts) {
			first, seen[slot.Texts[0]] = i, i
		}
		firsts[i] = first
	}
	return firsts
}

// slotTerm is a term that may fill a slot of a phrase.
type slotTerm struct {
	term uint32
	slot int
}

// findPhrase reads the tokens of each candidate and gives l a posting where the phrase occurs.
func (x *run) findPhrase(l *leaf, q *query.Phrase, wanted []slotTerm, firsts []int, candidates flat.Bitset) {
	byTerm := func(w slotTerm, term uint32) int { return cmp.Compare(w.term, term) }
	slices.SortFunc(wanted, func(a, b slotTerm) int { return byTerm(a, b.term) })
	var sieve [256]bool // spares most tokens the search
	for _, w := range wanted {
		sieve[uint8(w.term)] = true
	}
	matcher, positions := phrase.New(q, x.spend), make([][]int32, len(q.Slots))
	var tokens []index.Token
	for doc := range candidates.All() {
		for i := range positions {
			positions[i] = positions[i][:0]
		}
		tokens = l.text.AppendTokens(tokens[:0], doc)
		x.spend(len(tokens) + len(positions))
		for _, token := range tokens {
			if !sieve[uint8(token.Term)] {
				continue
			}
			at, _ := slices.BinarySearchFunc(wanted, token.Term, byTerm)
			for ; at < len(wanted) && wanted[at].term == token.Term; at++ {
				x.spend(1)
				positions[wanted[at].slot] = append(positions[wanted[at].slot], token.Position)
			}
		}
		for i, first := range firsts {
			positions[i] = positions[first]
		}
		if frequency := matcher.Frequency(positions); frequency > 0 {
			l.push(doc, frequency)
		}
	}
}
