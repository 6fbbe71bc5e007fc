package estimate

import (
	"cmp"
	"context"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
)

// maxRuns bounds how many distinct requests of each route are run, and so an estimate's time.
const maxRuns = 1000

// estimator is the state of one estimate.
type estimator struct {
	Input
	service     *api.Service // a scratch one, which holds only the sample
	def         *schema.Index
	sample      meter.Census
	projection  cost.Projection
	assumptions []string
}

// distinct is a request and every line that repeats it.
type distinct struct {
	first   *dataset.Request
	route   *rest.Route
	target  string // the index whose documents it reads or writes, if any
	load    cost.Load
	untimed int  // lines with neither a time nor a rate
	sampled bool // some of its times are those of other requests
	logged  bool // it is not run: load has the charge that its line gives
}

// peers names the requests that may stand for one another: those of a route, and in a recording
// only those that cost about the same.
func (d *distinct) peers() string {
	if d.first.Recorded == nil {
		return d.route.Name
	}
	return d.route.Name + strconv.Itoa(Band(d.first.Metered))
}

// Band returns a number that is the same only for amounts within an eighth of each other.
func Band(amount float64) int {
	const dropped = 52 - 3 // of the bits of the fraction
	return int(math.Float64bits(amount) >> dropped)
}

// loads prices the workload. The same request with the same shape is run once.
func (e *estimator) loads(ctx context.Context) ([]cost.Load, error) {
	requests, err := e.distinct(ctx)
	if err == nil {
		err = e.price(ctx, requests)
	}
	loads := make([]cost.Load, len(requests))
	for i, d := range requests {
		loads[i] = d.load
	}
	return loads, err
}

// distinct returns the workload's different requests to this index, each with its rate.
func (e *estimator) distinct(ctx context.Context) ([]*distinct, error) {
	requests, err := e.group()
	if err == nil && len(requests) > 0 {
		err = e.supplySynonyms(ctx)
	}
	if err == nil {
		requests, err = e.bind(ctx, requests)
	}
	if err == nil {
		err = e.shareRate(requests)
	}
	return requests, err
}

func (e *estimator) group() ([]*distinct, error) {
	var all []*distinct
	var key []byte
	seen := map[string]*distinct{}
	for i := range e.Workload {
		r := &e.Workload[i]
		if r.Status >= 400 && r.Recorded == nil { // a recording has only those that were charged
			e.assume("Requests that the real service refused are left out.")
			continue
		}
		key = append(key[:0], r.Method...)
		charge, known := statedCharge(r)
		logged := known && r.StandIn
		if logged {
			key = strconv.AppendFloat(key, charge.Steps, 'g', -1, 64)
		}
		key = append(append(key, 0), r.Path...)
		key = append(append(key, 0), r.Shape...)
		key = append(append(key, 0), r.Body...)
		d := seen[string(key)]
		if d == nil {
			shape, err := cost.ParseShape(cmp.Or(r.Shape, string(e.Shape)))
			if err != nil {
				return nil, failed(r, err)
			}
			d = &distinct{first: r, load: cost.Load{Shape: shape, Charge: charge}, logged: logged}
			seen[string(key)], all = d, append(all, d)
		}
		switch {
		case !(r.PerDay >= 0 && r.PerDay <= MaxPerDay):
			return nil, failed(r, fault.Invalid("The key 'perDay' must be from 0 to %.0f, not %v.", MaxPerDay, r.PerDay))
		case r.PerDay > 0 && !r.Time.IsZero():
			return nil, failed(r, fault.Invalid("Give 'time' or 'perDay', not both."))
		case r.Shape != "" && !r.Time.IsZero():
			return nil, failed(r, fault.Invalid("The key 'shape' applies to a rate, not to a 'time'."))
		case r.Recorded != nil:
			d.load.AddAll(cost.Load{Times: r.Times, Counts: r.Counts})
			d.sampled = d.sampled || r.Sampled
		case r.PerDay > 0:
			d.load.PerDay += r.PerDay
		case r.Time.IsZero():
			d.untimed++
		default:
			d.load.Add(r.Time.UnixMilli(), 1)
		}
	}
	return all, nil
}

// statedCharge returns what a line says that its request was charged.
func statedCharge(r *dataset.Request) (cost.Charge, bool) {
	units := r.ComputeUnits
	if r.Recorded != nil && r.Metered > 0 {
		units = &r.Metered
	}
	if units == nil {
		return cost.Charge{}, false
	}
	steps := float64(min(*units, MaxPerDay) * cost.StepsPerCUHour)
	return cost.Charge{Steps: steps, Low: steps, High: steps}, true
}

// failed names the line in an error. A cancellation is no fault of the line.
func failed(r *dataset.Request, err error) error {
	if e := fault.From(err); e.Status != 499 {
		path, _, _ := strings.Cut(r.Path, "?")
		return fault.Invalid("Line %d of the workload (%s %.100s): %s", r.Line, r.Method, path, e.Message)
	}
	return err
}

// bind routes the requests and keeps those for this index. A workload that names one index, and
// never this one, is taken to mean this one.
func (e *estimator) bind(ctx context.Context, requests []*distinct) ([]*distinct, error) {
	others, named := map[string]bool{}, false
	for _, d := range requests {
		c, err := e.service.Prepare(ctx, restRequest(d.first))
		if (err != nil || c.Route.Operation == "") && d.isMetered() { // such as an indexer's status, which the scratch service lacks
			d.route, d.load.Operation, d.logged = new(rest.Route), meter.Admin, true
			continue
		} else if err != nil {
			return nil, failed(d.first, err)
		}
		d.route, d.load.Operation = c.Route, c.Route.Operation
		switch d.load.Operation {
		case "":
			return nil, failed(d.first, fault.Invalid("Cusp has no price for this request."))
		case meter.Admin, meter.Retrieve:
			continue
		}
		d.target = c.Param("index")
		if _, err := e.service.Index(d.target); err != nil {
			others[d.target] = true
		} else {
			named = true
		}
	}
	names := strings.Join(slices.Sorted(maps.Keys(others)), "', '")
	switch {
	case len(others) == 0:
	case named:
		e.assume("The requests to '%s' are left out: the estimate is for '%s' alone.", names, e.def.Name)
		requests = slices.DeleteFunc(requests, func(d *distinct) bool { return others[d.target] })
	case len(others) == 1:
		e.assume("The workload's requests to '%s' are taken as requests to '%s'.", names, e.def.Name)
	default:
		return nil, fault.Invalid("The workload has requests to '%s', and none to '%s'.", names, e.def.Name)
	}
	return requests, nil
}

func (d *distinct) isMetered() bool { return d.first.Recorded != nil && d.first.Metered > 0 }

func restRequest(r *dataset.Request) rest.Request {
	return rest.Request{Method: r.Method, Path: r.Path, Body: r.Body}
}

// shareRate gives a rate to the lines that have none.
func (e *estimator) shareRate(requests []*distinct) error {
	queries, untimedQueries := 0, 0.0
	shares := make([]float64, len(requests))
	for i, d := range requests {
		if shares[i] = float64(d.untimed); isQuery(d.load) {
			if e.QueriesPerDay > 0 && d.first.Recorded != nil {
				shares[i], d.sampled = shares[i]+d.load.Timed(), true
				d.load.Times, d.load.Counts = nil, nil
				e.assume("The recorded queries keep their mix, but come at the rate that was asked for, not at their own times.")
			}
			queries, untimedQueries = queries+1, untimedQueries+shares[i]
		}
	}
	if e.QueriesPerDay > 0 && queries > 0 && untimedQueries == 0 {
		return fault.Invalid("Every query of the workload has its own 'time' or 'perDay', so a number of queries a day cannot apply.")
	}
	for i, d := range requests {
		switch {
		case shares[i] == 0:
		case isQuery(d.load) && e.QueriesPerDay > 0:
			d.load.PerDay += float64(e.QueriesPerDay*shares[i]) / untimedQueries
		default:
			d.load.PerDay += float64(d.untimed)
			e.assume("A request with no 'time' or 'perDay' is assumed to come once a day.")
		}
	}
	return nil
}

// price runs the requests. Where a route has too many, it runs an even selection, and each of the
// rest costs as much as the last one run.
func (e *estimator) price(ctx context.Context, requests []*distinct) error {
	total, seen, last := map[string]int{}, map[string]int{}, map[string]*distinct{}
	for _, d := range requests {
		total[d.route.Name]++
	}
	for i, d := range requests {
		if d.logged {
			if d.isMetered() {
				e.assume("Recorded requests that are not run again keep the price that they had, so the range leaves out its uncertainty.")
			}
			continue
		}
		route, peers := d.route.Name, d.peers()
		n, stride := seen[peers], (total[route]+maxRuns-1)/maxRuns
		seen[peers]++
		if like := last[peers]; like != nil && n%stride != 0 {
			d.load.Operation, d.load.Charge, d.load.Reranked, d.load.Tokens = like.load.Operation, like.load.Charge, like.load.Reranked, like.load.Tokens
			continue
		}
		if n == 0 && stride > 1 {
			e.assume("Of the %d distinct %s requests, one in %d was run and stands for its neighbours.", total[route], route, stride)
		}
		if err := e.advance(ctx, i, len(requests)); err != nil {
			return err
		}
		work, err := e.work(ctx, d)
		if err != nil && d.isMetered() && rest.Canceled(ctx) == nil {
			e.assume("Recorded requests that this index would refuse keep the price that they had.")
			continue
		} else if err != nil {
			return failed(d.first, err)
		}
		d.load.Operation, d.load.Charge, d.load.Reranked, last[peers] = work.Operation, e.Model.Price(&work), work.Reranked > 0, d
		d.load.Tokens = cost.TokensOf(&work)
	}
	return nil
}

func (e *estimator) advance(ctx context.Context, done, total int) error {
	if e.Progress != nil {
		return e.Progress(done, total)
	}
	return rest.Canceled(ctx)
}

// retarget points a path at this index, in either family of URLs.
func (e *estimator) retarget(path, name string) string {
	const prefix = len("/indexes")
	at := strings.Index(path[min(prefix, len(path)):], url.PathEscape(name))
	if at < 0 || name == "" {
		return path
	}
	return path[:prefix+at] + e.def.Name + path[prefix+at+len(url.PathEscape(name)):]
}
