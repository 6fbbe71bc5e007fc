package search

import (
	"slices"

	"github.com/cuspsearch/cusp/engine/document"
)

// Detached is a hit that outlives its Reader, so that a model can reorder it at leisure.
type Detached struct {
	Key   string
	Row   document.Row
	Boost float32 // of the scoring profile's functions
	JSON  []byte  // the hit as a plain search gives it
}

// Detach returns the hits of the request's Window, and then those of its page that lie beyond.
// It counts them all as returned: Azure's ranker costs as if top were the size of its window.
func (res *Result) Detach() (window, beyond []Detached, err error) {
	defer catch(&err)
	x := res.run
	detach := func(hits []Hit) []Detached {
		out := make([]Detached, len(hits))
		for i, hit := range hits {
			out[i] = Detached{string(x.reader.Key(hit.Doc)), x.reader.Row(hit.Doc), x.boost(hit.Doc), x.appendHit(nil, hit)}
			x.occupy(len(out[i].Row))
		}
		return out
	}
	window = detach(res.ranked[:min(x.req.Window, len(res.ranked))])
	beyond = detach(res.Hits[min(max(x.req.Window-x.req.Skip, 0), len(res.Hits)):])
	x.work.Hits = len(window) + len(beyond)
	x.work.FieldsReturned = x.work.Hits * x.selection.Len()
	x.work.Skipped = max(x.work.Skipped-len(window), 0)
	return window, beyond, nil
}

// Choose makes the page those of the hits found that have the keys, in that order.
func (res *Result) Choose(keys []string) {
	res.Hits = nil
	for _, key := range keys {
		if i := slices.IndexFunc(res.ranked, func(h Hit) bool { return string(res.run.reader.Key(h.Doc)) == key }); i >= 0 {
			res.Hits = append(res.Hits, res.ranked[i])
		}
	}
}

// Profiled reports whether a scoring profile applied.
func (res *Result) Profiled() bool { return res.run.profile != nil }

// AppendWithHits is AppendJSON for hits that are JSON already, separated by commas. It needs no open Reader.
func (res *Result) AppendWithHits(dst []byte, next Continuation, hits []byte) []byte {
	shell := *res
	shell.Hits, shell.rendered = nil, hits
	return shell.appendAnswer(dst, next)
}
