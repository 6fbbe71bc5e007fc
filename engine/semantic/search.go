// Package semantic runs the searches that need models: text to vectorize, semantic ranking with
// its captions and answers, spelling and rewrites.
//
// A model may take seconds, so none is called while an index is being read. The query is completed
// first, then the search runs and its best hits are detached from the index, and then they are ranked.
package semantic

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/model"
	"github.com/cuspsearch/cusp/engine/query"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/search"
)

// Window is how many of a search's first hits the ranker reads.
const Window = 50

// Searcher runs one search.
type Searcher struct {
	Call   *rest.Call // is told the stand-ins that the answer rests on
	Models *model.Client
	Env    search.Env

	// Admit, if set, may turn the search away from the ranker.
	Admit func() (done func(), ok bool)
	// Remaining, if set, says how long a call to a model may still take.
	Remaining func() (time.Duration, error)

	options  search.Semantic
	config   *schema.Semantic // nil unless the ranker was asked for
	question string           // what the ranker compares the hits with; empty if it has nothing to do
	rewrites rewrites
}

// Hit is a document of a result.
type Hit struct {
	search.Detached
	Ranked  bool    // it was in the window, and the ranker answered
	Score   float64 // @search.rerankerScore
	Passage *Passage
}

func (h *Hit) boosted() float64 { return float64(h.Score * float64(h.Boost)) }

// Result is one page of a search.
type Result struct {
	Base *search.Result // for its count and paging only
	Hits []*Hit

	searcher *Searcher
	tags     search.Tags
	window   []*Hit
	reading  *reading
	partial  string // why the hits are not ranked
}

// prepare checks a request's semantic parameters and completes it, so that search.Run can run it.
func (s *Searcher) prepare(ix *index.Index, req *search.Request) error {
	if req.Semantic != nil {
		s.options = *req.Semantic
	}
	def := ix.Definition()
	if err := s.check(def, req); err != nil {
		return err
	}
	if s.options.Spell {
		s.Call.Approximate("speller")
		req.Text = spell(ix, req)
	}
	if s.question = Question(req); s.question != "" {
		req.Window = Window
	}
	if err := s.rewrite(req); err != nil {
		return err
	}
	return s.vectorize(def, req)
}

// Asks reports whether a request asks for the ranker.
func Asks(o *search.Semantic) bool { return o != nil && (o.Rank || strings.TrimSpace(o.Query) != "") }

// Question returns what the ranker compares a request's hits with. If that is empty, it neither runs nor is billed.
func Question(req *search.Request) string {
	if !Asks(req.Semantic) {
		return ""
	}
	if text := cmp.Or(strings.TrimSpace(req.Semantic.Query), strings.TrimSpace(req.Text)); text != "*" {
		return text
	}
	return ""
}

func (s *Searcher) check(def *schema.Index, req *search.Request) (err error) {
	o := &s.options
	refuse := func(name, format string, args ...any) error {
		return search.InvalidParameter(name, "InvalidSemanticParameter", format, args...)
	}
	const needsRanker = "The parameter '%s' requires 'queryType' to be 'semantic', or a 'semanticQuery'."
	switch asked := Asks(o); {
	case max(len(o.Query), len(req.Text)) > 4*query.MaxCharacters:
		return refuse("search", "The search text is longer than %d characters, which is the maximum.", query.MaxCharacters)
	case o.Spell && (o.Language == "" || strings.EqualFold(o.Language, "none")):
		return refuse("queryLanguage", "The parameter 'speller' requires 'queryLanguage', such as 'en-us'.")
	case !asked && o.Captions != nil:
		return refuse("captions", needsRanker, "captions")
	case !asked && o.Answers != nil:
		return refuse("answers", needsRanker, "answers")
	case !asked && o.Rewrites != nil:
		return refuse("queryRewrites", needsRanker, "queryRewrites")
	case !asked:
		return nil
	case strings.TrimSpace(req.OrderBy) != "":
		return refuse("orderby", "The parameter 'orderby' is not supported with semantic ranking, which decides the order.")
	}
	s.config, err = Configuration(def, o.Configuration, o.Fields)
	return err
}

// Configuration returns the named semantic configuration, or else one made of a list of fields, title first, or else the default.
func Configuration(def *schema.Index, name, fields string) (*schema.Semantic, error) {
	const parameter = "semanticConfiguration"
	if name == "" && strings.TrimSpace(fields) != "" {
		c := new(schema.Semantic)
		for path := range strings.SplitSeq(fields, ",") {
			f := def.Field(strings.TrimSpace(path))
			if f == nil || f.Type != schema.String {
				return nil, search.InvalidParameter("semanticFields", "UnknownField", "'%s' in 'semanticFields' is not a string field of the index.", path)
			}
			if !slices.Contains(c.Content, f) {
				c.Content = append(c.Content, f)
			}
		}
		if len(c.Content) > 1 {
			c.Title, c.Content = c.Content[0], c.Content[1:]
		}
		return c, nil
	}
	switch c := def.Semantic(name); {
	case c != nil:
		return c, nil
	case len(def.Semantics) == 0:
		return nil, search.InvalidParameter(parameter, "MissingSemanticConfiguration",
			"This index must have valid semantic configurations defined before using the '%s' query parameter.", parameter)
	case name == "":
		return nil, search.InvalidParameter(parameter, "MissingSemanticConfiguration",
			"The parameter '%s' must not be empty. Alternatively, set a default semantic configuration for this index.", parameter)
	default:
		return nil, search.InvalidParameter(parameter, "UnknownSemanticConfiguration", "Unknown semantic configuration '%s'.", name)
	}
}

// Search runs a request, which it changes.
func (s *Searcher) Search(ix *index.Index, req *search.Request) (*Result, error) {
	if err := s.prepare(ix, req); err != nil {
		return nil, err
	}
	r := &Result{searcher: s, tags: req.Tags}
	beyond, err := r.find(ix, req)
	if err != nil {
		return nil, err
	}
	s.Call.Approximate(r.Base.Approximate...)
	if len(r.window) > 0 {
		if err := r.rank(ix.Definition()); err != nil {
			return nil, err
		}
	}
	onPage := r.window[min(req.Skip, len(r.window)):]
	r.Hits = slices.Concat(onPage[:len(r.Base.Hits)-len(beyond)], beyond)
	return r, nil
}

// find runs the first stage, and returns the hits of the page that lie beyond the window.
func (r *Result) find(ix *index.Index, req *search.Request) (_ []*Hit, err error) {
	reader := ix.Read()
	defer reader.Close()
	if r.Base, err = search.Run(reader, req, r.searcher.Env); err != nil {
		return nil, err
	}
	window, beyond, err := r.Base.Detach()
	r.window = asHits(window)
	return asHits(beyond), err
}

func asHits(detached []search.Detached) []*Hit {
	hits := make([]*Hit, len(detached))
	for i, d := range detached {
		hits[i] = &Hit{Detached: d}
	}
	return hits
}
