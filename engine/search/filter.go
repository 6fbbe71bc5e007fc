package search

import (
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/geo"
	"github.com/cuspsearch/cusp/engine/odata"
	"github.com/cuspsearch/cusp/engine/schema"
)

// applyFilter returns a parsed filter and the live documents that pass it, or nils for blank text.
func (x *run) applyFilter(text string) (odata.Expr, flat.Bitset, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil, nil
	}
	expr, err := odata.ParseFilter(x.def, text)
	if err != nil {
		return nil, nil, err
	}
	f := filterer{run: x}
	set := f.evaluate(expr, x.reader.Span())
	set.And(x.reader.Live())
	return expr, set, f.err
}

// filterer evaluates an expression for all the items of a scope at once: for the documents, or
// inside a lambda for the items of its collection.
type filterer struct {
	*run
	negated bool
	err     error
}

// evaluate returns which of a scope's n items satisfy expr. The set is the caller's.
func (f *filterer) evaluate(expr odata.Expr, n int) flat.Bitset {
	switch e := expr.(type) {
	case odata.And:
		set := f.evaluate(e[0], n)
		for _, operand := range e[1:] {
			other := f.evaluate(operand, n)
			set.And(other)
			f.release(other)
		}
		return set
	case odata.Or:
		return f.anyOf(e, n)
	case odata.Not:
		f.negated = !f.negated
		set := f.evaluate(e.Expr, n)
		f.negated = !f.negated
		set.Invert(n)
		return set
	}
	set := f.newSet(n)
	f.work.FilterClauses++
	f.spend(n)
	switch e := expr.(type) {
	case odata.Const:
		if e {
			set.Invert(n)
		}
	case *odata.Compare:
		f.compare(e, set)
	case *odata.In:
		f.work.FilterValues += len(e.Values)
		f.among(e.Field, e.Values, set)
	case *odata.Lambda:
		f.lambda(e, set, n)
	case *odata.Distance:
		f.points(e.Field, set, func(p geo.Point) bool { return holds(e.Op, geo.Distance(e.Point, p), e.Kilometers) })
	case *odata.Intersects:
		f.points(e.Field, set, func(p geo.Point) bool {
			f.spend(len(e.Polygon))
			return e.Polygon.Contains(p)
		})
	case *odata.Match:
		f.match(e, set)
	}
	return set
}

// anyOf answers a chain of equalities on one string field in a single pass, as it would search.in.
// The meter still counts each, as Azure runs each.
func (f *filterer) anyOf(operands odata.Or, n int) flat.Bitset {
	set := f.newSet(n)
	equalTo := map[*schema.Field][]string{}
	for _, operand := range operands {
		if c, ok := operand.(*odata.Compare); ok && c.Op == odata.Eq && !c.Null && c.Field.Type == schema.String {
			f.work.FilterClauses++
			equalTo[c.Field] = append(equalTo[c.Field], c.Text)
			continue
		}
		other := f.evaluate(operand, n)
		set.Or(other)
		f.release(other)
	}
	for field, values := range equalTo {
		f.among(field, values, set)
	}
	return set
}

// lambda marks the owners of the items that satisfy the body. For all, it marks those that own no item that fails.
func (f *filterer) lambda(e *odata.Lambda, set flat.Bitset, n int) {
	parents := f.reader.Scope(e.Field).Parents
	if e.Body == nil {
		for _, parent := range parents {
			set.Add(parent)
		}
		return
	}
	items := f.evaluate(e.Body, len(parents))
	if e.All {
		items.Invert(len(parents))
	}
	for item := range items.All() {
		set.Add(parents[item])
	}
	f.release(items)
	if e.All {
		set.Invert(n)
	}
}

func (f *filterer) points(field *schema.Field, set flat.Bitset, test func(geo.Point) bool) {
	c := f.reader.Column(field)
	for item := range c.Present.All() {
		if test(c.Points[item]) {
			set.Add(item)
		}
	}
}

func (f *filterer) match(e *odata.Match, set flat.Bitset) {
	if f.err != nil {
		return
	}
	tree, err := f.parseQuery(e.Text, e.Fields, e.Full, e.All)
	if err != nil {
		f.err = fault.From(err).At("filter", e.Offset)
		return
	}
	if planned := f.plan(tree); planned != nil {
		planned.addMatches(set)
		if e.Scoring && !f.negated {
			f.scoring = append(f.scoring, planned)
		}
	}
}
