// Package facet parses facet expressions and counts their buckets over a set of documents.
package facet

import (
	"strings"
	"unicode"

	"github.com/cuspsearch/cusp/engine/automaton"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Limits on one request.
const (
	MaxFacets  = 1000    // fields named, at any level
	MaxDepth   = 10      // of parentheses, and of a hierarchy
	MaxBuckets = 250_000 // returned
)

// Parse reads facet expressions, whose grammar is:
//
//	siblings = nested {";" nested}
//	nested   = operand [">" nested]
//	operand  = "(" siblings ")" | field {"," name ":" value}
func Parse(ix *schema.Index, expressions []string) (facets []*Facet, err error) {
	p := parser{ix: ix}
	for _, p.text = range expressions {
		p.at = 0
		more, err := p.siblings(1)
		if err != nil {
			return nil, err
		}
		if p.at < len(p.text) {
			return nil, p.fail("Unexpected '%c'.", p.text[p.at])
		}
		facets = append(facets, more...)
	}
	return facets, nil
}

type parser struct {
	ix     *schema.Index
	text   string
	at     int
	facets int
	effort int // of building the term filters
}

func (p *parser) fail(format string, args ...any) error {
	e := fault.New(400, "InvalidRequestParameter", format, args...)
	e.Message = "Invalid facet expression '" + p.text + "'. " + e.Message
	e.WithDetail("InvalidFacetExpression").Message += "\r\nParameter name: $facet"
	return e.At("facets", p.at)
}

// skipSpace skips all that until would trim, so that value sees every opening quote or slash.
func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeftFunc(p.text[p.at:], unicode.IsSpace))
}

func (p *parser) accept(symbol byte) bool {
	p.skipSpace()
	if p.at == len(p.text) || p.text[p.at] != symbol {
		return false
	}
	p.at++
	return true
}

// until reads up to the first of the given bytes, and trims the spaces around what it read.
func (p *parser) until(stops string) string {
	start := p.at
	for p.at < len(p.text) && strings.IndexByte(stops, p.text[p.at]) < 0 {
		p.at++
	}
	return strings.TrimSpace(p.text[start:p.at])
}

func (p *parser) siblings(depth int) (facets []*Facet, err error) {
	for ok := true; ok; ok = p.accept(';') {
		more, err := p.nested(depth)
		if err != nil {
			return nil, err
		}
		facets = append(facets, more...)
	}
	return facets, nil
}

func (p *parser) nested(depth int) ([]*Facet, error) {
	if depth > 2*MaxDepth { // a level of the hierarchy may take a pair of parentheses too
		return nil, p.fail("It is nested more than %d levels deep.", MaxDepth)
	}
	parents, err := p.operand(depth)
	if err != nil || !p.accept('>') {
		return parents, err
	}
	if len(parents) != 1 || parents[0].Children != nil {
		return nil, p.fail("The parent in a facet hierarchy must be a single field.")
	}
	if parents[0].metric != "" {
		return nil, p.fail("A facet with a metric has no buckets, so it cannot be a parent.")
	}
	if parents[0].Children, err = p.nested(depth + 1); err != nil {
		return nil, err
	}
	if parents[0].depth() > MaxDepth {
		return nil, p.fail("It is nested more than %d levels deep.", MaxDepth)
	}
	return parents, nil
}

func (f *Facet) depth() (depth int) {
	for _, child := range f.Children {
		depth = max(depth, child.depth())
	}
	return depth + 1
}

func (p *parser) operand(depth int) ([]*Facet, error) {
	if !p.accept('(') {
		f, err := p.facet()
		return []*Facet{f}, err
	}
	facets, err := p.siblings(depth + 1)
	if err == nil && !p.accept(')') {
		err = p.fail("Expected ')'.")
	}
	return facets, err
}

const operators = ",;>()"

func (p *parser) facet() (*Facet, error) {
	if p.facets++; p.facets > MaxFacets {
		return nil, p.fail("A request can have at most %d facets.", MaxFacets)
	}
	start := p.at
	path := p.until(operators)
	f := &Facet{Field: p.ix.Field(path), count: defaultCount, order: "count"}
	if f.Field == nil {
		p.at = start
		return nil, p.fail("Could not find a field named '%s'.", path)
	}
	if !f.Field.Facetable {
		e := fault.New(400, "InvalidRequestParameter", "Field '%s' has not been marked as facetable in the schema.", path)
		e.WithDetail("FieldNotFacetable").Message += "\r\nParameter name: $facet"
		return nil, e.At("facets", start)
	}
	given := map[string]bool{}
	for p.accept(',') {
		name := strings.ToLower(p.until(":" + operators))
		if !p.accept(':') || given[name] {
			return nil, p.fail("Each option must be given once, as name:value.")
		}
		given[name] = true
		value, closed := p.value()
		if !closed {
			return nil, p.fail("The value of '%s' is not closed.", name)
		}
		if err := f.set(name, value); err != nil {
			return nil, p.fail("%v", err)
		}
	}
	for _, filter := range []*automaton.Pattern{f.include, f.exclude} {
		if filter != nil {
			p.effort += filter.Effort()
		}
	}
	if p.effort > automaton.MaxTotalEffort {
		return nil, p.fail("The term filters of the facets are too complex together.")
	}
	if err := f.check(given); err != nil {
		return nil, p.fail("%v", err)
	}
	return f, nil
}

// value reads an option's value. Between slashes or single quotes, it may hold operators.
func (p *parser) value() (value string, closed bool) {
	if !p.accept('/') && !p.accept('\'') {
		return p.until(operators), true
	}
	start := p.at - 1
	for ; p.at < len(p.text); p.at++ {
		switch p.text[p.at] {
		case '\\':
			p.at++
		case p.text[start]:
			p.at++
			return p.text[start:p.at], true
		}
	}
	p.at = len(p.text)
	return "", false
}
