package estimate

import (
	"cmp"
	"context"

	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/search"
)

// work returns what a request would do on the full index. Only reads are run on the sample.
func (e *estimator) work(ctx context.Context, d *distinct) (meter.Work, error) {
	switch {
	case d.load.Operation == meter.Write:
		return e.write(ctx, d.first.Body)
	case d.load.Operation == meter.Retrieve:
		return e.retrieval(ctx, d.first.Body)
	case !d.route.Query:
		return meter.Work{Operation: d.load.Operation}, nil
	}
	req := restRequest(d.first)
	req.Path = e.retarget(req.Path, d.target)
	reranked := false
	if d.route.Name == searchRoute {
		req, reranked = e.withStandIns(req)
	}
	c, err := e.service.Prepare(ctx, req)
	if err != nil {
		return meter.Work{}, err
	}
	_, err = c.Route.Handle(c)
	if c.Work.Operation == meter.Lookup && err != nil && fault.From(err).Status == 404 {
		e.assume("A lookup of a key that the sample lacks is priced as that of an average document.")
		e.returnHits(c.Work, 1, c.Query("$select"))
	} else if err != nil {
		return meter.Work{}, err
	}
	if op := c.Work.Operation; e.sample.Documents == 0 && (op == meter.Suggest || op == meter.Autocomplete) {
		e.returnHits(c.Work, typeaheadTop, e.def.Key.Path)
	}
	if d.route.Name != searchRoute {
		return cost.ScaleWork(*c.Work, e.DocCount, cost.Asked{}), nil
	}
	parsed, err := parseSearch(c)
	if err != nil {
		return meter.Work{}, err
	}
	return e.scaleSearch(*c.Work, parsed, reranked), nil
}

const (
	searchRoute  = "Query.Search"
	rankerWindow = 50 // documents that the semantic ranker reads, whatever top is
	typeaheadTop = 5  // Azure's default
)

func parseSearch(c *rest.Call) (*search.Request, error) {
	if c.Request.Method == "POST" {
		return search.ParseBody(c.Request.Body, nil)
	}
	return search.ParseQuery(c.Values())
}

func (e *estimator) scaleSearch(w meter.Work, req *search.Request, reranked bool) meter.Work {
	w = e.complete(w, req)
	if reranked {
		w.Reranked = rankerWindow
		if w.Hits > 0 && w.Hits == askedBy(req).Top && w.Hits < rankerWindow {
			w.HighlightBytes = w.HighlightBytes * min(rankerWindow, e.DocCount) / w.Hits
			e.returnHits(&w, min(rankerWindow, e.DocCount), req.Select)
		}
	}
	return w
}

func askedBy(req *search.Request) cost.Asked {
	asked := cost.Asked{Top: search.DefaultPage, Skip: req.Skip, TextRecall: cmp.Or(req.TextRecall, search.DefaultTextRecall)}
	if req.Top != nil {
		asked.Top = min(*req.Top, search.MaxPage)
	}
	return asked
}

// write counts a batch on an empty index of its own, so that the sample stays as it is. A merge
// rewrites the whole document, so it is counted with the sample's version where there is one.
func (e *estimator) write(ctx context.Context, body []byte) (w meter.Work, err error) {
	actions, err := document.ParseBatch(e.def, body, nil)
	if err != nil {
		return w, err
	}
	r := e.Sample.Read()
	for i := range actions {
		a := &actions[i]
		if a.Err != nil || a.Kind != document.Merge && a.Kind != document.MergeOrUpload {
			continue
		}
		a.Kind = document.MergeOrUpload
		if old, ok := r.Find(a.Key); ok {
			a.Doc = document.Merged(e.def, r.Doc(old), a.Doc)
		}
	}
	r.Close()
	w.Operation = meter.Write
	_, err = e.service.NewIndex(e.def).Write(index.Batch{Context: ctx, Actions: actions}, &w)
	if w.Documents = e.DocCount; w.VectorsWritten == 0 {
		for _, f := range e.projection.Assumed {
			if f.Vector != nil {
				w.VectorsWritten += w.Written
				w.VectorBytes += w.Written * f.Vector.FullBytes()
			}
		}
	}
	return w, err
}
