package traffic

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// Path is where the recorder's routes are.
const Path = "/cusp/traffic"

// Routes returns the recorder's own routes, so that a host can test its guards against each.
func (r *Recorder) Routes() []*rest.Route { return r.routes.Routes() }

func (r *Recorder) addRoutes() {
	index := []string{"index"}
	r.routes.Add(
		rest.Route{Method: "GET", Pattern: Path, Parameters: index, Handle: r.getWorkload},
		rest.Route{Method: "DELETE", Pattern: Path, Handle: r.clear},
		rest.Route{Method: "GET", Pattern: Path + "/summary", Handle: r.getSummary},
		rest.Route{Method: "GET", Pattern: Path + "/bill", Parameters: index, Handle: r.getBill},
	)
}

func (r *Recorder) answer(ctx context.Context, req rest.Request) (response rest.Response) {
	c := rest.NewCall(ctx, req)
	c.SetHeader(rest.ComputeUnitsHeader, cost.Charge{}.Header())
	err := c.Bind(&r.routes)
	if err == nil && r.Off {
		err = fault.New(409, "RecordingOff", "This server was started with --no-record, so it has no recording.")
	} else if err == nil {
		response, err = c.Route.Handle(c)
	}
	return c.Finish(response, err)
}

func (r *Recorder) clear(c *rest.Call) (rest.Response, error) {
	r.update(c.Context, func() {
		edits := r.recording.edits + 1
		r.recording = newRecording(r.Limits)
		r.recording.edits = edits
	})
	return rest.Empty(204), r.Save(c.Context)
}

// names gives the index behind each name of an index or an alias, as they are now.
type names map[string]string

func (r *Recorder) names(ctx context.Context) (n names, err error) {
	answer := r.engine.Do(ctx, rest.Request{Method: "GET", Path: "/cusp/names"})
	if answer.Status != 200 {
		return nil, fmt.Errorf("listing the indexes: %s", answer.Body)
	}
	err = json.Unmarshal(answer.Body, &n)
	return n, err
}

func (n names) indexOf(e *entry) string { return cmp.Or(n[e.Index], e.Index) }

// Summary is the answer of GET /cusp/traffic/summary.
type Summary struct {
	Total
	From       time.Time   `json:"from,omitzero"`
	To         time.Time   `json:"to,omitzero"`
	Indexes    []string    `json:"indexes"`    // that have traffic and still exist, the costliest first
	Operations []Operation `json:"operations"` // the costliest first
	Notes      []string    `json:"notes"`
}

// Total counts requests, and sums the CU-hours of their headers.
type Total struct {
	Requests     int64   `json:"requests"`
	ComputeUnits float64 `json:"computeUnits"`
}

func (t *Total) add(e *entry) {
	t.Requests, t.ComputeUnits = t.Requests+e.count, t.ComputeUnits+float64(e.count)*e.Units
}

// Operation is the requests of one kind to one index.
type Operation struct {
	Index     string `json:"index,omitzero"`
	Operation string `json:"operation"`
	Total
}

func (r *Recorder) getSummary(c *rest.Call) (rest.Response, error) {
	names, err := r.names(c.Context)
	if err != nil {
		return rest.Response{}, err
	}
	var s Summary
	r.update(c.Context, func() {
		if s = r.recording.summary(names); r.journal.problem != "" {
			s.Notes = append(s.Notes, r.journal.problem)
		}
	})
	return rest.Marshal(200, s)
}

func (r *recording) summary(names names) Summary {
	s := Summary{Notes: r.notes()}
	if len(r.arrivals) > 0 {
		s.From, s.To = time.UnixMilli(r.First).UTC(), time.UnixMilli(r.Last).UTC()
	}
	places, units := map[Operation]int{}, map[string]float64{}
	for _, e := range r.entries {
		o := Operation{Index: names.indexOf(e), Operation: e.Operation}
		if _, ok := places[o]; !ok {
			places[o], s.Operations = len(s.Operations), append(s.Operations, o)
		}
		s.add(e)
		s.Operations[places[o]].add(e)
	}
	for _, o := range s.Operations {
		if _, ok := units[o.Index]; !ok && names[o.Index] != "" {
			s.Indexes = append(s.Indexes, o.Index)
		}
		units[o.Index] += o.ComputeUnits
	}
	slices.SortStableFunc(s.Indexes, func(a, b string) int { return cmp.Compare(units[b], units[a]) })
	slices.SortStableFunc(s.Operations, func(a, b Operation) int { return cmp.Compare(b.ComputeUnits, a.ComputeUnits) })
	return s
}

// A line is a request as a workload file has it.
type line struct {
	dataset.Request
	Note string `json:"note,omitzero"`
}

// lines returns the workload. If an index is named, the requests to other indexes are left out.
func (r *recording) lines(names names, index string) []line {
	times := make([]cost.Load, len(r.entries))
	for _, a := range r.arrivals {
		times[a.entry.position].Add(a.at, float64(a.count))
	}
	var all []line
	for i, e := range r.entries {
		target, path := names.indexOf(e), e.Path
		if index != "" && target != "" && target != index {
			continue
		}
		if rest, ok := strings.CutPrefix(path, "/indexes"); ok && target != e.Index { // a file has no aliases to go by
			path = "/indexes" + strings.Replace(rest, e.Index, target, 1)
		}
		all = append(all, line{Request: dataset.Request{
			Method: e.Method, Path: path, Body: e.Body, Status: e.Refused, StandIn: e.StandIn,
			Recorded: &dataset.Recorded{Times: times[i].Times, Counts: times[i].Counts, Metered: e.Units, Sampled: e.Sampled},
		}})
	}
	if len(all) > 0 {
		all[0].Note = strings.Join(r.notes(), "\n")
	}
	return all
}

func (r *Recorder) lines(c *rest.Call) (all []line, err error) {
	names, err := r.names(c.Context)
	index := cmp.Or(names[c.Query("index")], c.Query("index"))
	r.update(c.Context, func() { all = r.recording.lines(names, index) })
	return all, err
}

func (r *Recorder) getWorkload(c *rest.Call) (rest.Response, error) {
	all, err := r.lines(c)
	var file bytes.Buffer
	encoder := jsontext.NewEncoder(&file, lenient)
	for i := 0; i < len(all) && err == nil; i++ {
		err = json.MarshalEncode(encoder, all[i])
	}
	return rest.Bytes(200, "application/jsonl; charset=utf-8", file.Bytes()), err
}

// getBill has the engine estimate an index's month from the prices that its requests had, so it runs none of them.
func (r *Recorder) getBill(c *rest.Call) (rest.Response, error) {
	if c.Query("index") == "" {
		return rest.Response{}, fault.Invalid("Name the index in the query string: %s/bill?index=NAME.", Path)
	}
	all, err := r.lines(c)
	if err != nil {
		return rest.Response{}, err
	}
	for i := range all {
		all[i].Body, all[i].StandIn = nil, true
	}
	body, err := json.Marshal(struct {
		Workload []line `json:"workload,omitzero"`
	}{all}, lenient)
	if err != nil {
		return rest.Response{}, err
	}
	return r.engine.Do(c.Context, rest.Request{Method: "POST", Path: "/cusp/indexes/" + url.PathEscape(c.Query("index")) + "/estimate", Body: body}), nil
}
