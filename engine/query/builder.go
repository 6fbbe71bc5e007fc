package query

import (
	"strings"
	"sync"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/automaton"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/synonym"
)

// builder makes the nodes for both syntaxes. A nil Node stands for text of which analysis left nothing.
// It keeps the first error, and builds nothing after it.
type builder struct {
	Options
	*scratch
	err     error
	at      int // where in the text the current clause starts
	clauses int
	own     Budget // used when the options give none

	// A tree's parts are cut from a few blocks, as allocating them one by one would be most of a parse.
	terms flat.Block[Term]
	bools flat.Block[Bool]
	lists flat.Block[Node]
}

// scratch is memory that no tree refers to.
type scratch struct {
	tokens analysis.Tokens
	text   []byte
	words  []synonym.Word
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func newBuilder(o Options) *builder {
	s, _ := scratches.Get().(*scratch)
	b := &builder{Options: o, scratch: s}
	if b.Budget == nil {
		b.Budget = &b.own
	}
	return b
}

func (b *builder) release() { scratches.Put(b.scratch) }

func (b *builder) fail(err error) Node {
	if b.err == nil {
		b.err = err
	}
	return nil
}

// scope is what a clause inherits from the text around it.
type scope struct {
	fields []*schema.Field
	boost  float32
}

func (b *builder) boostOf(s scope, f *schema.Field) float32 {
	if weight, ok := b.Weights[f]; ok {
		return s.boost * weight
	}
	return s.boost
}

// begin counts a clause that starts at offset, and reports whether to go on.
func (b *builder) begin(offset int) bool {
	b.at = offset
	b.clauses++
	return b.within(b.clauses, MaxClauses)
}

// spend counts n leaves, and reports whether to go on.
func (b *builder) spend(n int) bool {
	b.Budget.leaves += n
	return b.within(b.Budget.leaves, MaxLeaves)
}

func (b *builder) within(count, limit int) bool {
	if count > limit && b.err == nil {
		b.fail(refuse(b.at, "The search expression has too many clauses. The maximum is %d, and %d once they are "+
			"expanded over the fields searched. Use fewer terms or fewer searchFields.", MaxClauses, MaxLeaves))
	}
	return b.err == nil
}

func (b *builder) tooDeep(offset int) Node {
	return b.fail(refuse(offset, "The search expression nests parentheses more than %d deep.", MaxDepth))
}

// list returns an empty list with room for n nodes.
func (b *builder) list(n int) []Node { return b.lists.Take(n)[:0] }

func (b *builder) term(f *schema.Field, text string, boost float32) Node {
	t := &b.terms.Take(1)[0]
	t.Field, t.Text, t.Boost = f, text, boost
	return t
}

// combine requires all of clauses, or any.
func (b *builder) combine(clauses []Node, all bool) Node {
	switch len(clauses) {
	case 0:
		return nil
	case 1:
		return clauses[0]
	}
	node := &b.bools.Take(1)[0]
	if all {
		node.Must = clauses
	} else {
		node.Should = clauses
	}
	return node
}

// eachField matches what build makes for any field of the scope.
func (b *builder) eachField(s scope, build func(f *schema.Field, boost float32) Node) Node {
	clauses := b.list(len(s.fields))
	for _, f := range s.fields {
		if b.err != nil {
			return nil
		}
		if node := build(f, b.boostOf(s, f)); node != nil {
			clauses = append(clauses, node)
		}
	}
	return b.combine(clauses, false)
}

// pattern matches a prefix, wildcard or regular expression. Azure lower-cases these but does not analyze them.
func (b *builder) pattern(s scope, text string, compile func(string) (*automaton.Pattern, error)) Node {
	p, err := compile(strings.ToLower(text))
	if err == nil {
		if b.Budget.effort += p.Effort(); b.Budget.effort > automaton.MaxTotalEffort {
			err = automaton.ErrTooComplex
		}
	}
	if err != nil {
		return b.fail(refuse(b.at, "Invalid prefix, wildcard or regular expression '%.100s': %v.", text, err))
	}
	b.spend(len(s.fields))
	return b.eachField(s, func(f *schema.Field, boost float32) Node { return &Pattern{Field: f, Pattern: p, Boost: boost} })
}

func (b *builder) fuzzy(s scope, text string, edits int) Node {
	text = strings.ToLower(text)
	p := automaton.Fuzzy(text, edits)
	b.checkLength(text)
	b.spend(len(s.fields))
	return b.eachField(s, func(f *schema.Field, boost float32) Node {
		if edits == 0 {
			return b.term(f, text, boost)
		}
		return &Fuzzy{Field: f, Text: text, Pattern: p, Boost: boost}
	})
}

func (b *builder) checkLength(term string) {
	if len(term) > MaxTermBytes {
		b.fail(refuse(b.at, "A term in the search expression is longer than %d bytes, which is the maximum.", MaxTermBytes))
	}
}
