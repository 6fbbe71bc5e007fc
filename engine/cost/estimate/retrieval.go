package estimate

import (
	"context"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/knowledge"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/search"
)

// retrieval returns the work of a retrieve request on the full index. It calls no model.
func (e *estimator) retrieval(ctx context.Context, body []byte) (meter.Work, error) {
	f, err := knowledge.Foresee(e.def, body)
	if err != nil {
		return meter.Work{}, err
	}
	e.assume("A retrieval is priced as one from a knowledge base whose only source is this index. A token is taken as five bytes.")
	if f.Planned {
		e.assume("A retrieval from messages is priced as the most searches that one round of planning makes, each for the user's last message. " +
			"The chat model's own charge is left out.")
	}
	for _, req := range f.Searches {
		w, err := e.subquery(ctx, req)
		if err != nil {
			return meter.Work{}, err
		}
		w.Reranked = w.Hits
		knowledge.Count(&f.Work, w, req.Semantic.Query, w.BytesReturned) // what it returns is what the ranker reads
	}
	return f.Work, nil
}

func (e *estimator) subquery(ctx context.Context, req *search.Request) (w meter.Work, err error) {
	for i, q := range req.Vectors {
		req.Vectors[i].ByField = map[string][]float32{}
		for path := range strings.SplitSeq(q.Fields, ",") {
			req.Vectors[i].ByField[path] = slices.Repeat([]float32{1}, e.def.Field(path).Vector.Length())
		}
	}
	reader := e.Sample.Read()
	result, err := search.Run(reader, req, search.Env{Now: e.service.Now(), Synonyms: e.service.Synonyms, Work: &w, Context: ctx})
	if err == nil {
		_, err = result.AppendJSON(nil, search.Continuation{}) // which counts the bytes
	}
	reader.Close()
	if err != nil {
		return w, err
	}
	return e.scaleSearch(w, req, false), nil
}
