package advisor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/search"
)

const (
	// maxReplayed bounds how many distinct requests of each route a trial runs. The fields that the
	// rest use are still checked.
	maxReplayed = 200
	searchRoute = "Query.Search"

	drawnQueries = 20 // of each kind
	drawnPerDay  = 1000
)

// request is one distinct request of the workload.
type request struct {
	Request
	line    int
	route   string
	load    cost.Load
	untimed int  // its lines with neither a time nor a rate
	sampled bool // its times show no repeats

	search   *search.Request // nil unless it is a search
	reranked bool
	uses     uses

	like *request // the replayed request that stands for it, which may be itself
	now  outcome  // on the index as it is
}

// opaque reports whether a search's hits depend on one of Azure's models, so that a replay proves nothing.
func (r *request) opaque() bool {
	return r.reranked || slices.ContainsFunc(r.search.Vectors, func(q search.VectorQuery) bool { return isStandIn(q.Vector) })
}

// isStandIn recognises the vector that takes the place of a text to vectorize.
func isStandIn(v []float32) bool {
	return !slices.ContainsFunc(v, func(x float32) bool { return x != 1 })
}

// readWorkload parses the requests and runs them. One that fails is left out, unless all do.
func (s *session) readWorkload() error {
	distinct, err := s.base.pricer.Requests(s.ctx)
	if err != nil {
		return err
	}
	total, seen, last := map[string]int{}, map[string]int{}, map[string]*request{}
	for _, d := range distinct {
		total[d.Route.Name]++
	}
	s.service, s.used = s.base.pricer.Service(), s.pinned()
	if slices.ContainsFunc(s.Workload, isLogStandIn) || slices.ContainsFunc(distinct, hidesUses) {
		s.doubt = "The log gives the times of some requests but not their content, so they may need what this removes."
	}
	var failures []error
	for _, d := range distinct {
		if d.Logged {
			s.logged = append(s.logged, priced{request: &request{sampled: true}, rate: d.Load})
			s.widenSpan(d.Load)
			s.assume("Requests that the workload does not spell out keep their logged price under every change.")
			continue
		}
		r := &request{
			Request: Request{d.Request.Method, d.Request.Path, d.Request.Body},
			line:    d.Line, route: d.Route.Name, load: d.Load, untimed: d.Untimed, sampled: d.Sampled, like: last[d.Peers],
		}
		err := s.parse(r)
		if stride := (total[r.route] + maxReplayed - 1) / maxReplayed; err == nil && (r.like == nil || seen[d.Peers]%stride == 0) {
			r.like, r.now = r, s.base.run(r)
			err = r.now.err
		}
		if !s.tick() {
			return s.err
		}
		if err != nil {
			failures = append(failures, fault.Invalid("Line %d of the workload: %s", r.line, fault.From(err).Message))
			continue
		}
		if seen[d.Peers]++; r.like != r {
			s.assume("Of the %d distinct %s requests, about %d were replayed and stand for their neighbours.", total[r.route], r.route, maxReplayed)
		}
		last[d.Peers], r.now = r.like, r.like.now
		s.add(r)
	}
	if len(failures) == 0 || s.drawn {
		return nil
	}
	if len(s.requests) == 0 {
		return failures[0]
	}
	s.doubt = "Some requests of the workload could not be run, so they may need what this removes."
	s.assume("%d of the workload's distinct requests failed and are left out. %v", len(failures), failures[0])
	return nil
}

func isLogStandIn(r dataset.Request) bool { return r.StandIn && r.Recorded == nil }

// hidesUses is true of a query that was answered, and that a recording had no room to spell out.
func hidesUses(d estimate.Distinct) bool {
	return d.Logged && d.First.Status < 400 && reads(d.Load.Operation)
}

func (s *session) add(r *request) {
	s.requests = append(s.requests, r)
	s.used.addAll(r.uses)
	s.widenSpan(r.load)
}

func (s *session) widenSpan(l cost.Load) {
	if times := append(slices.Clip(s.span), l.Times...); len(times) > 0 {
		s.span = []int64{slices.Min(times), slices.Max(times)}
	}
}

// parse works out what a request asks for.
func (s *session) parse(r *request) (err error) {
	if r.route == searchRoute {
		if r.search, r.reranked, err = s.base.pricer.ParseSearch(s.ctx, r.wire()); err != nil {
			return err
		}
	}
	r.uses, err = s.usesOf(r)
	return err
}

// patched returns r as it would be sent after a change.
func (s *session) patched(r *request, to Request) (*request, error) {
	c, err := s.service.Prepare(s.ctx, to.wire())
	if err != nil {
		return nil, err
	}
	next := &request{Request: to, line: r.line, route: c.Route.Name, load: r.load, now: r.now}
	next.load.Operation = c.Route.Operation
	return next, s.parse(next)
}

// searches returns the searches that are replayed.
func (s *session) searches() []*request {
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *request) bool { return r.search == nil || r.like != r })
}

func reads(operation meter.Operation) bool {
	return operation != meter.Write && operation != meter.Admin
}

// drawWorkload makes up searches from the documents' own words and vectors.
func (s *session) drawWorkload() {
	s.doubt = "Without a workload, nothing shows that the application does not need what this removes."
	s.QueriesPerDay = cmp.Or(s.QueriesPerDay, drawnPerDay)
	s.assume("There is no workload, so %s searches a day for ten whole documents were drawn from the documents.", estimate.Number(s.QueriesPerDay))
	add := func(name string, value any) {
		body := marshal(map[string]any{name: value, "top": depth})
		s.Workload = append(s.Workload, dataset.Request{Line: len(s.Workload) + 1, Method: "POST", Path: "/indexes/" + s.def.Name + "/docs/search", Body: body})
	}
	for _, words := range s.drawWords() {
		add("search", words)
	}
	for _, v := range s.vectors {
		vectors := [][]float32{slices.Repeat([]float32{1}, v.field.Vector.Length())}
		if v.store.Len() > 0 {
			vectors = nil
			for _, slot := range spread(v.live.AppendTo(nil), drawnQueries) {
				vectors = append(vectors, v.store.Vector(slot))
			}
		}
		for _, vector := range vectors {
			add("vectorQueries", []map[string]any{{"kind": "vector", "vector": vector, "fields": v.field.Path, "k": depth}})
		}
	}
}

// drawWords returns a few words from the middle of some documents' longest searchable text.
func (s *session) drawWords() (queries []string) {
	const words = 3
	var scratch []byte
	for _, row := range s.rows(drawnQueries) {
		longest := ""
		for _, f := range s.def.Text {
			for value := range row.Values(f) {
				if text := value.Text(&scratch); len(text) > len(longest) {
					longest = string(text)
				}
			}
		}
		if all := strings.FieldsFunc(longest, isSeparator); len(all) > 0 {
			from := max(len(all)-words, 0) / 2
			queries = append(queries, strings.Join(all[from:min(from+words, len(all))], " "))
		}
	}
	if len(queries) == 0 && len(s.def.Text) > 0 {
		return []string{"three plain words"}
	}
	if len(queries) == 0 && len(s.vectors) == 0 {
		return []string{"*"}
	}
	return queries
}
