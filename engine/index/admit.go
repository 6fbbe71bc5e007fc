package index

import (
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/schema"
)

// maxTermBytes is Lucene's limit on a term, and so Azure's.
const maxTermBytes = 32766

// isUnbounded reports whether a field's analyzer could make a term too long, or too many terms.
// The language analyzers, which alone have a dot in their names, cannot.
func isUnbounded(f *schema.Field) bool {
	return f.IndexAnalyzer != nil && !strings.Contains(f.IndexAnalyzer.Name(), ".")
}

// admit fails the actions whose text could not be indexed, since that must be known before the commit.
func (c *contents) admit(actions []document.Action, s *writeScratch, grown *growth) []document.Action {
	if !slices.ContainsFunc(c.def.Text, isUnbounded) {
		return actions
	}
	actions = slices.Clone(actions)
	for i := range actions {
		action := &actions[i]
		c.walk(action.Doc.Row, func(f *schema.Field, value document.Value) {
			if action.Err == nil && action.Kind != document.Delete && isUnbounded(f) && !grown.tooMuch() {
				action.Err = checkTerms(f, value, s, grown)
			}
		})
	}
	return actions
}

func checkTerms(f *schema.Field, value document.Value, s *writeScratch, grown *growth) *fault.Error {
	f.IndexAnalyzer.Analyze(value.Text(&s.text), &s.analyzed)
	if err := s.analyzed.Err(); err != nil {
		grown.tokens += len(s.analyzed.Items) + refusedTextTokens
		return fault.Invalid("Field '%s' cannot be indexed. %v", f.Path, err)
	}
	total, longest := 0, 0
	for i := range s.analyzed.Items {
		size := len(s.analyzed.Term(i))
		total, longest = total+size, max(longest, size)
	}
	if grown.analyzed(len(s.analyzed.Items), total); longest > maxTermBytes {
		return fault.Invalid("Field '%s' contains a term that is too large to process. The max length for UTF-8 encoded terms is %d bytes.", f.Path, maxTermBytes)
	}
	return nil
}
