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
	body := openObject(nil, c, indexMetadata(c)+"docs(*)")
	body, err = req.AppendAnswer(body, reader, search.Env{Synonyms: s.Synonyms, Work: c.Work, Context: c.Context})
	return rest.JSON(200, body), err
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
	result, err := search.Run(reader, req, search.Env{Now: s.Now(), Synonyms: s.Synonyms, Work: c.Work, Context: c.Context})
	if err != nil {
		return rest.Response{}, err
	}
	defer result.Release()
	c.Approximate(result.Approximate...)
	next, err := continuation(c, result)
	if err != nil {
		return rest.Response{}, err
	}
	body := openObject(make([]byte, 0, 512), c, indexMetadata(c)+"docs(*)")
	return rest.JSON(200, result.AppendJSON(body, next)), nil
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
	result, err := search.Run(reader, req, search.Env{Now: s.Now(), Synonyms: s.Synonyms})
	if err != nil {
		return rest.Response{}, err
	}
	if keys != nil {
		result.Choose(keys)
	}
	c.Approximate(reader.Definition().Approximate...)
	c.Approximate(result.Approximate...)
	return rest.Marshal(200, result.Explain())
}
