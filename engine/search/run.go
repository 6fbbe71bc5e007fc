// Package search runs queries against an index and scores them as Azure AI Search does.
//
// It works on whole sets: matching yields a bitset, which filters, counts and facets share, and
// scoring takes a sorted list of documents. The fast paths only shorten that list. They never
// compute a score that is returned.
package search

import (
	"context"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/facet"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/odata"
	"github.com/cuspsearch/cusp/engine/query"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/synonym"
)

// Env is what a search needs besides its index.
type Env struct {
	Now      time.Time                      // for freshness functions
	Synonyms func(name string) *synonym.Map // may be nil
	Work     *meter.Work                    // receives the counts; may be nil
	Context  context.Context                // stops a long search when it ends, and a large one by rest.WithSpare; may be nil
	Limit    time.Duration                  // zero is MaxDuration
}

// Hit is one document of a result.
type Hit struct {
	Doc   uint32
	Score float32
}

// Result is one page of a search. It is valid while the Reader that it came from is open.
type Result struct {
	Hits        []Hit
	Count       int      // of all matches, if the request asked
	More        bool     // the page was cut short, so the caller should be told how to go on
	Approximate []string // stand-ins that the result rests on

	run      *run
	facets   []byte // the member @search.facets
	ranked   []Hit  // Hits, before Skip and Top
	rendered []byte // see AppendWithHits
}

// run is the state of one search.
type run struct {
	*scratch
	reader *index.Reader
	def    *schema.Index
	req    *Request
	env    Env
	work   *meter.Work
	parts  *parts

	steps       int // since the clock was read
	started     time.Time
	holding     rest.Holding
	patternSets int // patterns that were planned as sets

	selection    *document.Selection
	order        []odata.Order
	facets       []*facet.Facet
	profile      *schema.Profile // may be nil
	functions    []function      // of the profile
	filterBy     odata.Expr      // may be nil
	budget       query.Budget    // shared by the search text and every search.ismatch
	tree         query.Node
	highlighters []*highlighter
	highlights   map[uint32]highlights // by document
	tagTotal     int                   // bytes of highlight tags so far
	root         node                  // tree, planned; nil matches nothing

	filter      flat.Bitset // the live documents that pass filterBy; nil without one
	scoring     []node      // from search.ismatchscoring
	textMatches flat.Bitset // see matches
	lists       []*list     // of a vector or hybrid search
	sums        []float64   // for textScores
	approximate []string
}

// Run searches an index.
func Run(reader *index.Reader, req *Request, env Env) (_ *Result, err error) {
	x := newRun(reader, req, env)
	defer x.finish()
	defer catch(&err)
	if err := x.prepare(); err != nil {
		return nil, err
	}
	size, continues := pageSize(req)
	wanted := req.Skip + size
	if continues {
		wanted++ // one more shows whether there is a next page
	} else if size == 0 {
		wanted = 0
	}
	wanted = max(wanted, req.Window)
	result := &Result{run: x}
	matches := x.matches
	if len(req.Vectors) == 0 {
		x.work.Operation = meter.Keyword
		result.Hits = x.bestText(wanted, x.order)
	} else {
		if err := x.searchLists(); err != nil {
			return nil, err
		}
		result.Hits, matches = x.bestFused(wanted), x.fusedMatches
	}
	if err := x.summarize(result, matches); err != nil {
		return nil, err
	}
	x.work.Skipped = min(req.Skip, len(result.Hits))
	result.ranked, result.Hits = result.Hits, result.Hits[x.work.Skipped:]
	if len(result.Hits) > size {
		result.Hits, result.More = result.Hits[:size], continues
	}
	x.work.Hits = len(result.Hits)
	x.work.FieldsReturned = len(result.Hits) * x.selection.Len()
	result.Approximate = x.approximate
	reader.Prefetch(len(result.Hits), func(i int) uint32 { return result.Hits[i].Doc })
	x.highlight(result.Hits, result.ranked[:min(req.Window, len(result.ranked))])
	return result, nil
}

// summarize fills in what covers all the matches, which it computes only if something does.
func (x *run) summarize(result *Result, matches func() flat.Bitset) (err error) {
	visited := len(x.order)+len(x.functions)+len(x.facets) > 0
	if !visited && !x.req.Count {
		return nil
	}
	all := matches()
	result.Count = all.Count()
	if visited {
		x.work.Matches = result.Count
	}
	if len(x.facets) > 0 {
		x.docs = all.AppendTo(x.docs[:0])
		result.facets, err = facet.Append(nil, x.reader, x.facets, x.docs, x.work, facet.Limits{Spend: x.spend, Hold: x.occupy})
	}
	return err
}

func newRun(reader *index.Reader, req *Request, env Env) *run {
	if env.Work == nil {
		env.Work = new(meter.Work)
	}
	env.Work.Documents = reader.Count()
	memory, _ := spareParts.Get().(*parts)
	return &run{scratch: takeScratch(), parts: memory, reader: reader, def: reader.Definition(), req: req, env: env, work: env.Work}
}

// prepare checks the request against the index, evaluates the filter and plans the text query.
func (x *run) prepare() (err error) {
	req := x.req
	if err = x.prepareHits(req.Select); err != nil {
		return err
	}
	if x.facets, err = facet.Parse(x.def, req.Facets); err != nil {
		return err
	}
	if err = x.chooseProfile(); err != nil {
		return err
	}
	if x.tree, err = x.parseText(); err != nil {
		return err
	}
	if err = x.prepareHighlights(); err != nil {
		return err
	}
	if x.filterBy, x.filter, err = x.applyFilter(req.Filter); err != nil {
		return err
	}
	x.root = x.plan(x.tree)
	if x.root != nil && len(x.scoring) > 0 {
		x.root = x.combine([]node{x.root}, x.scoring, nil)
	}
	if req.MoreLikeThis != "" {
		x.excludeExample()
	}
	return nil
}

// prepareHits reads what the hits show and how they are ordered.
func (x *run) prepareHits(selected string) (err error) {
	if x.selection, err = document.Select(x.def, selected); err != nil || strings.TrimSpace(x.req.OrderBy) == "" {
		return err
	}
	x.order, err = odata.ParseOrderBy(x.def, x.req.OrderBy)
	x.work.SortKeys = len(x.order)
	return err
}

func (x *run) parseText() (query.Node, error) {
	fields, err := query.Fields(x.def, x.req.SearchFields)
	if err != nil {
		return nil, err
	}
	if x.req.MoreLikeThis != "" {
		return x.moreLikeThis(fields)
	}
	return x.parseQuery(x.req.Text, fields, x.req.Full, x.req.All)
}

func (x *run) parseQuery(text string, fields []*schema.Field, full, all bool) (query.Node, error) {
	options := query.Options{Index: x.def, Fields: fields, Full: full, All: all, Synonyms: x.env.Synonyms, Budget: &x.budget}
	if x.profile != nil {
		options.Weights = x.profile.Weights
	}
	return query.Parse(text, options)
}

// matches returns the live documents that match the text and pass the filter.
func (x *run) matches() flat.Bitset {
	if x.textMatches == nil {
		x.textMatches = x.newSet(x.reader.Span())
		if x.root != nil {
			x.root.addMatches(x.textMatches)
		}
		x.textMatches.And(x.eligible())
	}
	return x.textMatches
}

// eligible returns the live documents that pass the filter.
func (x *run) eligible() flat.Bitset {
	if x.filter != nil {
		return x.filter
	}
	return x.reader.Live()
}

// bestText returns the first n matches of the text query in the given order.
func (x *run) bestText(n int, order []odata.Order) []Hit {
	if n == 0 || x.root == nil {
		return nil
	}
	var docs []uint32
	shortened := false
	if len(order) == 0 && len(x.functions) == 0 {
		docs, shortened = x.contenders(n)
	}
	if !shortened {
		docs = x.matches().AppendTo(x.docs[:0])
	}
	x.docs = docs
	return x.rank(docs, order, x.boosted(x.textScores), n)
}
