package api

import (
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/model"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/search"
	"github.com/cuspsearch/cusp/engine/semantic"
)

// Models returns what calls embedding, chat and reranking models. What is said of Send holds for it.
func (s *Service) Models() *model.Client {
	return &model.Client{Outbound: s.options.Outbound, Override: s.options.Models}
}

// Searcher returns what runs one search that may need models, and counts it in work, which may be nil.
func (s *Service) Searcher(c *rest.Call, work *meter.Work) *semantic.Searcher {
	env := search.Env{Now: s.Now(), Synonyms: s.Synonyms, Work: work, Context: c.Context}
	return &semantic.Searcher{Call: c, Models: s.Models(), Env: env, Admit: s.options.Hooks.AdmitRanking}
}

// rankedKeys completes a request for search.Run, and returns the keys of its page in their final order.
// They are nil for a request that needs no model.
func (s *Service) rankedKeys(c *rest.Call, ix *index.Index, req *search.Request) ([]string, error) {
	if !req.NeedsModels() {
		return nil, nil
	}
	result, err := s.Searcher(c, nil).Search(ix, req)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(result.Hits))
	for i, hit := range result.Hits {
		keys[i] = hit.Key
	}
	return keys, nil
}

func (s *Service) searchWithModels(c *rest.Call, ix *index.Index, req *search.Request) (rest.Response, error) {
	result, err := s.Searcher(c, c.Work).Search(ix, req)
	if err != nil {
		return rest.Response{}, err
	}
	next, err := continuation(c, result.Base)
	if err != nil {
		return rest.Response{}, err
	}
	body := openObject(nil, c, indexMetadata(c)+"docs(*)")
	return rest.JSON(result.Status(), result.AppendJSON(body, next)), nil
}
