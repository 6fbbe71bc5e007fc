package search

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/param"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Azure's limits and default for suggest and autocomplete.
const (
	maxTypedLength     = 100
	maxSuggestions     = 100
	defaultSuggestions = 5
)

// Typeahead is a request to suggest documents for a partly typed text, or to complete its last word.
type Typeahead struct {
	Autocomplete bool

	shared    Request // the parameters that a search has too
	suggester string
	fuzzy     bool
	mode      string
	top       int
}

// ReadBody reads the body of a POST.
func (t *Typeahead) ReadBody(body []byte) error { return param.ReadBody(body, nil, t.set) }

// ReadQuery reads the query string of a GET.
func (t *Typeahead) ReadQuery(query url.Values) error {
	return param.ReadQuery(query, strings.Fields(`search suggesterName fuzzy autocompleteMode top filter searchFields
		highlightPreTag highlightPostTag minimumCoverage select orderby`), t.set)
}

func (t *Typeahead) set(name string, v *param.Value) bool {
	switch name {
	case "suggesterName":
		t.suggester = v.String()
	case "fuzzy":
		t.fuzzy = v.Bool()
	case "top":
		t.top = v.Int(1, maxSuggestions)
	case "autocompleteMode":
		if !t.Autocomplete {
			return false
		}
		t.mode = v.Choice("oneTerm", "twoTerms", "oneTermWithContext")
	case "select", "orderby":
		return !t.Autocomplete && t.shared.set(name, v)
	case "search", "filter", "searchFields", "highlightPreTag", "highlightPostTag", "minimumCoverage":
		return t.shared.set(name, v)
	default:
		return false
	}
	return true
}

// AppendAnswer appends the members of Azure's answer and the closing brace.
func (t *Typeahead) AppendAnswer(dst []byte, reader *index.Reader, env Env) (_ []byte, err error) {
	x := &typist{run: newRun(reader, &t.shared, env), Typeahead: t}
	defer x.dropPlan()
	defer x.finish()
	defer catch(&err)
	if err := x.prepare(); err != nil {
		return nil, err
	}
	dst = append(x.appendCoverage(dst), `"value":[`...)
	if t.Autocomplete {
		dst = x.appendCompletions(dst)
	} else if dst, err = x.appendSuggestions(dst); err != nil {
		return nil, err
	}
	return append(closeWith(dst, ']'), '}'), nil
}

// typist is the state of one Typeahead.
type typist struct {
	*run
	*Typeahead
	fields []*schema.Field
	words  []typedWord
}

func (x *typist) prepare() (err error) {
	if x.fields, err = x.sourceFields(); err != nil {
		return err
	}
	if n := utf8.RuneCountInString(x.req.Text); n < 1 || n > maxTypedLength {
		return invalidParameter("search", "InvalidSearchText", "The search text must be from 1 to %d characters long.", maxTypedLength)
	}
	if err = x.req.Tags.check(); err != nil {
		return err
	}
	x.words = typedWords(x.reader.Words(x.fields[0]).Analyzer(), x.req.Text)
	_, x.filter, err = x.applyFilter(x.req.Filter)
	return err
}

func (x *typist) sourceFields() (fields []*schema.Field, err error) {
	switch s := x.def.Suggester; {
	case x.suggester == "":
		return nil, invalidParameter("suggesterName", "MissingSuggesterName",
			"Cannot find fields enabled for suggestions. Please provide a value for 'suggesterName' in the query.")
	case s == nil || s.Name != x.suggester:
		return nil, invalidParameter("suggesterName", "UnknownSuggester",
			"The specified suggester name '%s' does not exist in this index definition.", x.suggester)
	case strings.TrimSpace(x.req.SearchFields) == "":
		return s.Fields, nil
	}
	for path := range strings.SplitSeq(x.req.SearchFields, ",") {
		f := x.def.Field(strings.TrimSpace(path))
		if !slices.Contains(x.def.Suggester.Fields, f) {
			return nil, invalidParameter("searchFields", "FieldNotInSuggester",
				"The field '%s' is not one of the source fields of the suggester '%s'.", strings.TrimSpace(path), x.suggester)
		}
		if !slices.Contains(fields, f) {
			fields = append(fields, f)
		}
	}
	return fields, nil
}
