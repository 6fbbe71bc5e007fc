package analysis

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"strings"
	"sync"

	"github.com/cuspsearch/cusp/engine/analysis/charfilter"
	"github.com/cuspsearch/cusp/engine/analysis/filter"
	"github.com/cuspsearch/cusp/engine/analysis/tokenize"
)

// maxChain bounds the filters of one analyzer, each of which is a pass over every text.
const maxChain = 100

// Components holds the JSON arrays of an index definition that define custom analysis. Any may be empty or null.
type Components struct {
	Analyzers, Tokenizers, TokenFilters, CharFilters, Normalizers jsontext.Value
}

// Set is the analyzers and normalizers that one index can use. It is safe for concurrent use.
type Set struct {
	analyzers    catalog
	normalizers  catalog
	tokenizers   catalog
	tokenFilters catalog
	charFilters  catalog
	echo         Components
}

// NewSet checks and builds the components.
func NewSet(c Components) (*Set, error) {
	s := &Set{
		tokenizers:   catalog{role: "tokenizer", build: untyped(buildTokenizer), kindOf: tokenizerKind},
		tokenFilters: catalog{role: "token filter", build: untyped(buildFilter), kindOf: filterKind},
		charFilters:  catalog{role: "char filter", build: untyped(buildCharFilter), kindOf: charFilterKind},
	}
	s.analyzers = catalog{role: "analyzer", build: untyped(s.buildAnalyzer), kindOf: analyzerKind}
	s.normalizers = catalog{role: "normalizer", build: untyped(s.buildNormalizer), kindOf: normalizerKind}
	for _, step := range []struct {
		define      func(jsontext.Value) (jsontext.Value, error)
		given, echo *jsontext.Value
	}{
		{s.tokenizers.define, &c.Tokenizers, &s.echo.Tokenizers},
		{s.tokenFilters.define, &c.TokenFilters, &s.echo.TokenFilters},
		{s.charFilters.define, &c.CharFilters, &s.echo.CharFilters},
		{s.analyzers.define, &c.Analyzers, &s.echo.Analyzers},
		{s.normalizers.define, &c.Normalizers, &s.echo.Normalizers},
	} {
		var err error
		if *step.echo, err = step.define(*step.given); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Components returns the definitions as Azure echoes them, with defaults filled in.
func (s *Set) Components() Components { return s.echo }

// Analyzer returns a predefined or custom analyzer; "" is standard.lucene. One name always gives the same pointer.
func (s *Set) Analyzer(name string) (*Analyzer, error) {
	if name == "" {
		name = "standard.lucene"
	}
	return s.analyzers.analyzer(name)
}

// Normalizer returns a predefined or custom normalizer.
func (s *Set) Normalizer(name string) (*Normalizer, error) {
	a, err := s.normalizers.analyzer(name)
	if err != nil {
		return nil, err
	}
	return &Normalizer{*a}, nil
}

// builtIn starts the kind of a predefined component that no @odata.type can name.
const builtIn = "="

// component is a built definition.
type component struct {
	value       any
	kind        string
	approximate []string
}

// catalog holds the components of one role: the custom ones, and the predefined ones that were asked for.
type catalog struct {
	role   string
	build  func(*definition) any
	kindOf func(predefinedName string) string // "" if there is none

	mu     sync.Mutex
	byName map[string]*component
}

// untyped lets one copy of catalog's code serve every role, which keeps the wasm small.
func untyped[T any](build func(*definition) T) func(*definition) any {
	return func(d *definition) any { return build(d) }
}

func (c *catalog) analyzer(name string) (*Analyzer, error) {
	found, err := c.find(name)
	if err != nil {
		return nil, err
	}
	a, _ := found.value.(*Analyzer)
	return a, nil
}

// define builds a JSON array of definitions and returns its echo.
func (c *catalog) define(array jsontext.Value) (jsontext.Value, error) {
	c.byName = map[string]*component{}
	var objects []map[string]jsontext.Value
	if len(array) > 0 && json.Unmarshal(array, &objects) != nil {
		return nil, invalid("The %s definitions must be an array of objects.", c.role)
	}
	echoes := make([]string, len(objects))
	patternSize := 0
	for i, members := range objects {
		d := parseDefinition(c.role, members)
		d.patternSize = patternSize
		switch {
		case strings.HasPrefix(d.kind, builtIn):
			d.unknownKind()
		case c.byName[d.name] != nil:
			d.fail("another %s has the same name", c.role)
		case c.kindOf(d.name) != "":
			d.fail("a predefined %s has the same name", c.role)
		}
		if d.err != nil {
			return nil, d.err
		}
		_, err := c.add(d)
		if err != nil {
			return nil, err
		}
		patternSize = d.patternSize
		echoes[i] = "{" + string(d.echo[1:]) + "}"
	}
	return jsontext.Value("[" + strings.Join(echoes, ",") + "]"), nil
}

func (c *catalog) add(d *definition) (*component, error) {
	value := c.build(d)
	if err := d.finish(); err != nil {
		return nil, err
	}
	c.byName[d.name] = &component{value: value, kind: d.kind, approximate: d.approximate}
	return c.byName[d.name], nil
}

func (c *catalog) find(name string) (*component, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if found := c.byName[name]; found != nil {
		return found, nil
	}
	kind := c.kindOf(name)
	if kind == "" {
		return nil, invalid("Unknown %s '%.128s'. It is neither predefined nor defined in the index.", c.role, name)
	}
	return c.add(predefined(c.role, name, kind))
}

// all finds a chain of components, and adds their stand-ins to those of a.
func all[T any](c *catalog, a *Analyzer, names ...string) ([]T, error) {
	if len(names) > maxChain {
		return nil, invalid("An analyzer can have at most %d %ss.", maxChain, c.role)
	}
	values := make([]T, len(names))
	for i, name := range names {
		found, err := c.find(name)
		if err != nil {
			return nil, err
		}
		values[i], _ = found.value.(T)
		for _, part := range found.approximate {
			if !slices.Contains(a.approximate, part) {
				a.approximate = append(a.approximate, part)
			}
		}
	}
	return values, nil
}

// assemble makes an analyzer of named parts.
func (s *Set) assemble(tokenizer string, tokenFilters, charFilters []string) (a Analyzer, err error) {
	tokenizers, err := all[tokenize.Func](&s.tokenizers, &a, tokenizer)
	if err != nil {
		return a, err
	}
	a.tokenizer = tokenizers[0]
	if a.filters, err = all[filter.Func](&s.tokenFilters, &a, tokenFilters...); err != nil {
		return a, err
	}
	a.charFilters, err = all[charfilter.Func](&s.charFilters, &a, charFilters...)
	return a, err
}

// kindIn looks name up in a space-separated table of "name=Kind" and, for those without options, "name".
func kindIn(table, name string) string {
	for entry := range strings.FieldsSeq(table) {
		if key, kind, hasOptions := strings.Cut(entry, "="); key == name && hasOptions {
			return kind
		} else if key == name {
			return builtIn + name
		}
	}
	return ""
}
