package search

import (
	"cmp"
	"slices"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/automaton"
	"github.com/cuspsearch/cusp/engine/query"
	"github.com/cuspsearch/cusp/engine/schema"
)

// marker finds the tokens of a text that a query asks for.
type marker struct {
	terms    map[string]bool
	patterns []*automaton.Pattern
	phrases  []*query.Phrase

	// Of the text at hand.
	tokens analysis.Tokens
	marked []bool              // by token
	places map[string]*[]int32 // the tokens that are each term of the phrases
}

// collect takes the clauses of a query that look for something in the field.
func (m *marker) collect(tree query.Node, f *schema.Field) {
	add := func(field *schema.Field, terms ...string) {
		if m.terms == nil {
			m.terms = map[string]bool{}
		}
		for _, term := range terms {
			m.terms[term] = m.terms[term] || field == f
		}
	}
	switch q := tree.(type) {
	case *query.Bool:
		for _, clause := range slices.Concat(q.Must, q.Should) {
			m.collect(clause, f)
		}
	case *query.Term:
		add(q.Field, q.Text)
	case *query.Synonyms:
		add(q.Field, q.Texts...)
	case *query.Phrase:
		if q.Field == f {
			m.addPhrase(q)
		}
	case *query.Pattern:
		if q.Field == f {
			m.patterns = append(m.patterns, q.Pattern)
		}
	case *query.Fuzzy:
		if q.Field == f {
			m.patterns = append(m.patterns, q.Pattern)
		}
	}
}

func (m *marker) addPhrase(p *query.Phrase) {
	if m.phrases = append(m.phrases, p); m.places == nil {
		m.places = map[string]*[]int32{}
	}
	for _, slot := range p.Slots {
		for _, term := range slot.Texts {
			m.places[term] = new([]int32)
		}
	}
}

// find returns the spans to highlight, in order and apart from each other. It reports its steps to spend.
func (m *marker) find(analyzer *analysis.Analyzer, text []byte, spend func(steps int)) []span {
	analyzer.Analyze(text, &m.tokens)
	m.marked = append(m.marked[:0], make([]bool, len(m.tokens.Items))...)
	for _, places := range m.places {
		*places = (*places)[:0]
	}
	spend(len(text) + len(m.places))
	for i := range m.tokens.Items {
		term := m.tokens.Term(i)
		spend(len(term) * (1 + len(m.patterns)))
		m.marked[i] = m.terms[string(term)] || slices.ContainsFunc(m.patterns, func(p *automaton.Pattern) bool { return p.Match(term) })
		if places := m.places[string(term)]; places != nil {
			*places = append(*places, int32(i))
		}
	}
	for _, p := range m.phrases {
		m.markPhrase(p, spend)
	}
	var marks []span
	for i, token := range m.tokens.Items {
		if m.marked[i] {
			marks = append(marks, span{int(token.Start), int(token.End)})
		}
	}
	return merged(marks)
}

// markPhrase marks each word of a phrase that has every other word within the slop of its place.
func (m *marker) markPhrase(p *query.Phrase, spend func(steps int)) {
	const stepsPerSearch = 16
	complete := func(start int) bool {
		for _, slot := range p.Slots {
			spend(stepsPerSearch * len(slot.Texts))
			place := start + int(slot.Offset)
			if !slices.ContainsFunc(slot.Texts, func(term string) bool { return m.occurs(term, place-p.Slop, place+p.Slop) }) {
				return false
			}
		}
		return true
	}
	for _, slot := range p.Slots {
		for _, term := range slot.Texts {
			places := *m.places[term]
			spend(stepsPerSearch + len(places))
			for _, i := range places {
				m.marked[i] = m.marked[i] || complete(int(m.tokens.Items[i].Position-slot.Offset))
			}
		}
	}
}

// occurs reports whether a term of a phrase is at any position from low to high.
func (m *marker) occurs(term string, low, high int) bool {
	places := *m.places[term]
	position := func(i int32) int { return int(m.tokens.Items[i].Position) }
	at, _ := slices.BinarySearchFunc(places, low, func(i int32, low int) int { return cmp.Compare(position(i), low) })
	return at < len(places) && position(places[at]) <= high
}

// merged joins the spans that overlap, as n-grams and stacked tokens do.
func merged(marks []span) []span {
	slices.SortFunc(marks, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	apart := marks[:0]
	for _, m := range marks {
		if last := len(apart) - 1; last >= 0 && m.start < apart[last].end {
			apart[last].end = max(apart[last].end, m.end)
		} else if m.start < m.end {
			apart = append(apart, m)
		}
	}
	return apart
}
