package advisor

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/search"
	"github.com/cuspsearch/cusp/engine/vector"
)

// trial is the index under one definition, ready to run requests.
type trial struct {
	s      *session
	index  *index.Index
	def    *schema.Index
	pricer *estimate.Pricer
	size   cost.Size // at the full count of documents

	buffer  []byte
	lengths map[shown]int
}

// shown is a document under a list of selected fields.
type shown struct {
	doc  uint32
	list string
}

// outcome is what a request does on one index.
type outcome struct {
	work meter.Work // on the full index
	hits []string   // the keys of the first few
	err  error
}

func (s *session) newTrial(ix *index.Index, documents int) (*trial, error) {
	in := s.Input.Input
	in.Sample, in.DocCount = ix, documents
	pricer, err := estimate.NewPricer(s.service, in)
	if err != nil {
		return nil, err
	}
	return &trial{s: s, index: ix, def: ix.Definition(), pricer: pricer, size: pricer.Projection().Size, lengths: map[shown]int{}}, nil
}

// try returns the sample under another definition, reusing whatever that leaves as it is.
func (s *session) try(def *schema.Index, edits []Edit) (*trial, error) {
	if def == s.def && len(edits) == 0 {
		return s.base, nil
	}
	c, err := newConverter(s.def, def, edits, true)
	if err != nil {
		return nil, err
	}
	t := index.Trial{Definition: def, Stores: map[string]*vector.Store{}, Edited: len(edits) > 0}
	t.Convert = func(doc document.Doc) (document.Doc, error) {
		action, err := c.convert(doc)
		s.tick()
		return action.Doc, cmp.Or(s.err, err)
	}
	for _, v := range s.vectors {
		switch f := def.Field(v.field.Path); {
		case f == nil:
		case grows(v.field, f):
			t.Edited = true
			s.assume("The documents have no vectors of %d dimensions, so '%s' is priced as if each had one, and its recall is unknown.", f.Vector.Dimensions, f.Path)
		default:
			if t.Stores[f.Path], err = v.storeFor(*f.Vector); err != nil {
				return nil, err
			}
		}
	}
	ix, err := s.held.Try(t)
	if err != nil {
		return nil, err
	}
	return s.newTrial(ix, s.DocCount)
}

func (t *trial) run(r *request) (o outcome) {
	switch {
	case r.search != nil:
		o.err = t.search(r.search, &o.work, func(reader *index.Reader, result *search.Result) error {
			for _, hit := range result.Hits[:min(len(result.Hits), depth)] {
				o.hits = append(o.hits, string(reader.Key(hit.Doc)))
			}
			return t.countResponse(reader, r.search, result, &o.work)
		})
		o.work = t.pricer.ScaleSearch(o.work, r.search, r.reranked)
	case r.load.Operation == meter.Write && t != t.s.base:
		o.work = t.s.scaleWrite(r.now.work, t.def, t.pricer.Projection().Census)
	default:
		o.work, o.err = t.pricer.Work(t.s.ctx, r.wire())
		if r.load.Operation == meter.Lookup && o.err == nil {
			o.hits = t.lookedUp(r)
		}
	}
	return o
}

// countResponse adds the bytes of the hits to the work. Spelling vectors is slow, and variants of a
// search return the same documents, so it remembers each length that the request cannot alter.
func (t *trial) countResponse(reader *index.Reader, req *search.Request, result *search.Result, work *meter.Work) error {
	nested := slices.ContainsFunc(t.def.ByID, func(f *schema.Field) bool { return f.Vector != nil && f.InCollection() })
	selection, err := document.Select(t.def, req.Select)
	if nested || req.Highlight != "" || err != nil {
		t.buffer, err = result.AppendJSON(t.buffer[:0], search.Continuation{})
		return err
	}
	for _, hit := range result.Hits {
		key := shown{hit.Doc, req.Select}
		if _, known := t.lengths[key]; !known {
			t.buffer = reader.AppendFields(t.buffer[:0], hit.Doc, selection)
			t.lengths[key] = len(t.buffer)
		}
		work.BytesReturned += t.lengths[key]
	}
	return nil
}

// search runs a search, with its vectors fitted to the trial's fields, and lends the result to visit.
func (t *trial) search(req *search.Request, work *meter.Work, visit func(*index.Reader, *search.Result) error) error {
	fitted := *req
	fitted.Vectors = slices.Clone(req.Vectors)
	for i, q := range req.Vectors {
		path, _, _ := strings.Cut(q.Fields, ",")
		if f := t.def.Field(strings.TrimSpace(path)); t != t.s.base && f != nil && f.Vector != nil && f.Vector.Length() != len(q.Vector) {
			t.s.assume("Where a field's dimensions change, the queries are taken to change with them.")
			padded := append(slices.Clip(q.Vector), make([]float32, max(f.Vector.Length()-len(q.Vector), 0))...)
			fitted.Vectors[i].Vector, _ = fit(f, padded) // the search refuses one that does not fit
		}
	}
	reader := t.index.Read()
	defer reader.Close()
	result, err := search.Run(reader, &fitted, search.Env{Now: t.s.service.Now(), Synonyms: t.s.service.Synonyms, Work: work, Context: t.s.ctx})
	if err != nil {
		return fault.From(err)
	}
	return visit(reader, result)
}

func (t *trial) lookedUp(r *request) []string {
	c, err := t.s.service.Prepare(t.s.ctx, r.wire())
	if err != nil {
		return nil
	}
	return []string{c.Param("key")}
}

// scaleWrite changes the work of a batch as a definition changes that of an average document. The
// batch itself may no longer fit the definition.
func (s *session) scaleWrite(w meter.Work, def *schema.Index, census meter.Census) meter.Work {
	was, _ := cost.LoadWork(s.def, s.base.pricer.Projection().Census)
	now, _ := cost.LoadWork(def, census)
	each := func(batch *meter.Work, i int) float64 {
		return float64(*payload(batch)[i]) / float64(max(batch.Written, 1))
	}
	for i, amount := range payload(&w) {
		if each(&was, i) > 0 {
			*amount = int(math.Round(float64(*amount) * each(&now, i) / each(&was, i)))
		} else {
			*amount = int(math.Round(float64(w.Written) * each(&now, i)))
		}
	}
	return w
}

// payload lists the amounts of a write that grow with its documents.
func payload(w *meter.Work) []*int {
	return []*int{&w.BytesWritten, &w.Tokens, &w.AttributeValues, &w.VectorsWritten, &w.VectorBytes}
}

// rows returns up to n documents of the sample, evenly spread.
func (s *session) rows(n int) (rows []document.Row) {
	r := s.Sample.Read()
	defer r.Close()
	for _, doc := range spread(r.Live().AppendTo(nil), n) {
		rows = append(rows, r.Row(doc))
	}
	return rows
}
