package api

import (
	"net/url"
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/search"
)

func (s *Service) searchRoutes() []rest.Route {
	routes := []rest.Route{
		{Method: "POST", Pattern: "/cusp/explain", Name: "Cusp.Explain", Parameters: []string{"index"}, Arrays: true, Handle: s.explain},
	}
	add := func(get, post, name string, operation meter.Operation, handle rest.Handler) {
		const docs = "/indexes/{index}/docs"
		routes = append(routes,
			rest.Route{Method: "GET", Pattern: docs + get, Name: name, Operation: operation, Query: true, AnyParameter: true, Handle: handle},
			rest.Route{Method: "POST", Pattern: docs + post, Name: name, Operation: operation, Query: true, Arrays: true, Handle: handle})
	}
	add("", "/search|search.post.search", "Query.Search", meter.Keyword, s.search)
	add("/suggest|search.suggest", "/suggest|search.post.suggest", "Query.Suggest", meter.Suggest, s.typeahead)
	add("/autocomplete|search.autocomplete", "/autocomplete|search.post.autocomplete", "Query.Autocomplete", meter.Autocomplete, s.typeahead)
	return routes
}

// typeahead answers suggest and autocomplete.
func (s *Service) typeahead(c *rest.Call) (rest.Response, error) {
	ix, err := s.Target(c)
	if err != nil {
		return rest.Response{}, err
	}
	req := &search.Typeahead{Autocomplete: c.Route.Operation == meter.Autocomplete}
	if c.Request.Method == "GET" {
		err = req.ReadQuery(c.Values())
	} else {
		err = req.ReadBody(c.Request.Body)
	}
	if err != nil {
		return rest.Response{}, err
	}
	reader := ix.Read()
	defer reader.Close()
	c.Approximate("suggester") // Azure does not say how it ranks suggestions and completions
	body, err := req.AppendAnswer(s.openHits(c), reader, search.Env{Synonyms: s.Synonyms, Work: c.Work, Context: c.Context})
	return c.JSON(body), err
}

func (s *Service) search(c *rest.Call) (rest.Response, error) {
	ix, err := s.Target(c)
	if err != nil {
		return rest.Response{}, err
	}
	var req *search.Request
	if c.Request.Method == "GET" {
		req, err = search.ParseQuery(c.Values())
	} else {
		req, err = search.ParseBody(c.Request.Body, c.Request.Arrays)
	}
	if err != nil {
		return rest.Response{}, err
	}
	if req.NeedsModels() {
		return s.searchWithModels(c, ix, req)
	}
	reader := ix.Read()
	defer reader.Close()
	result, err := search.Run(reader, req, search.Env{Now: s.began(c), Synonyms: s.Synonyms, Work: c.Work, Context: c.Context})
	if err != nil {
		return rest.Response{}, err
	}
	defer result.Release()
	c.Approximate(result.Approximate...)
	next, err := continuation(c, result)
	if err != nil {
		return rest.Response{}, err
	}
	body, err := result.AppendJSON(s.openHits(c), next)
	return c.JSON(body), err
}

// opening is how an answer with hits begins, and all that this depends on.
type opening struct {
	index, host, scheme, accept string
	text                        []byte
}

// openHits begins an answer with hits. It seldom differs from the last one.
func (s *Service) openHits(c *rest.Call) []byte {
	h := c.Request.Header
	index, host, scheme, accept := c.Work.Index, h["host"], h["x-forwarded-proto"], h["accept"]
	o := s.lastOpening.Load()
	if o == nil || o.index != index || o.host != host || o.scheme != scheme || o.accept != accept {
		o = &opening{index, host, scheme, accept, openObject(nil, c, indexMetadata(c)+"docs(*)")}
		s.lastOpening.Store(o)
	}
	return append(c.Buffer(), o.text...)
}

func continuation(c *rest.Call, result *search.Result) (next search.Continuation, err error) {
	if !result.More {
		return next, nil
	}
	query := url.Values{}
	if c.Request.Method == "GET" {
		query = result.NextQuery(c.Values())
	} else {
		next.Body, err = result.NextBody(c.Request.Body, c.Request.Arrays)
	}
	query.Set("api-version", c.Version)
	path, _, _ := strings.Cut(c.Request.Path, "?")
	next.Link = c.BaseURL() + path + "?" + strings.NewReplacer("%24", "$", "+", "%20").Replace(query.Encode())
	return next, err
}

// explain runs the search in the body, free of charge, and says how it was understood and scored.
func (s *Service) explain(c *rest.Call) (rest.Response, error) {
	if c.Query("index") == "" {
		return rest.Response{}, fault.Invalid("Name the index in the query string: /cusp/explain?index=NAME.")
	}
	ix, err := s.Index(c.Query("index"))
	if err != nil {
		return rest.Response{}, err
	}
	req, err := search.ParseBody(c.Request.Body, c.Request.Arrays)
	if err != nil {
		return rest.Response{}, err
	}
	keys, err := s.rankedKeys(c, ix, req)
	if err != nil {
		return rest.Response{}, err
	}
	reader := ix.Read()
	defer reader.Close()
	result, err := search.Run(reader, req, search.Env{Now: s.Now(), Synonyms: s.Synonyms, Context: c.Context})
	if err != nil {
		return rest.Response{}, err
	}
	if keys != nil {
		result.Choose(keys)
	}
	c.Approximate(reader.Definition().Approximate...)
	c.Approximate(result.Approximate...)
	explanation, err := result.Explain()
	if err != nil {
		return rest.Response{}, err
	}
	return rest.Marshal(200, explanation)
}
