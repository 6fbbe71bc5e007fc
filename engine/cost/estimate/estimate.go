// Package estimate answers what an index and its workload would cost on Serverless: it runs the
// workload on a sample, scales the work and the size up, and prices a month.
package estimate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/knowledge"
	"github.com/cuspsearch/cusp/engine/meter"
)

// The most that an estimate takes on.
const (
	MaxDocuments = 10_000_000_000
	MaxPerDay    = 1e10
)

// Input says what to estimate. Only Sample is needed.
type Input struct {
	Sample   *index.Index // only read; it may be empty
	DocCount int          // of the real index; zero is the sample's, or 10,000 if it has none
	Workload []dataset.Request
	Notes    []string // from reading the inputs; the report lists them with its assumptions

	// QueriesPerDay is shared among the queries that have no time or rate of their own. If the
	// workload has no query at all, it is the rate of a typical one.
	QueriesPerDay float64
	Kind          meter.Operation // of the typical query: keyword, vector or hybrid; empty is the fullest that the index allows
	Shape         cost.Shape      // of the rates that name none

	Model    *cost.Model                 // nil is the service's
	Progress func(done, total int) error // may be nil; an error ends the estimate
}

// Report is an estimate.
type Report struct {
	Index            string     `json:"index"`
	Documents        int        `json:"documents"`
	SampleDocuments  int        `json:"sampleDocuments"`
	StorageBytes     int64      `json:"storageBytes"`
	VectorIndexBytes int64      `json:"vectorIndexBytes"`
	MonthlyUSD       cost.Range `json:"monthlyUSD"`
	Fits             bool       `json:"fits"`    // under every Serverless cap
	Summary          []string   `json:"summary"` // the findings, as sentences
	Assumptions      []string   `json:"assumptions"`

	Region     string      `json:"region"`
	Prices     cost.Region `json:"prices"`
	LoadUSD    cost.Range  `json:"loadUSD"` // uploading every document once; not part of the month
	Operations []Operation `json:"operations"`
	Month      cost.Month  `json:"month"`
	Size       cost.Size   `json:"size"`
}

// Operation sums the workload's requests of one kind.
type Operation struct {
	Operation      meter.Operation `json:"operation"`
	PerDay         float64         `json:"perDay"`
	Steps          float64         `json:"steps"` // the unrounded mean of a request
	USDPerThousand float64         `json:"usdPerThousand"`
}

// defaultDocuments stands in for a count that neither the user nor a sample gives.
const defaultDocuments = 10_000

// Run makes an estimate. The service lends its clock, synonym maps and model; nothing in it changes,
// and its ledger sees none of the workload.
func Run(ctx context.Context, service *api.Service, in Input) (*Report, error) {
	e, err := newEstimator(service, in)
	if err != nil {
		return nil, err
	}
	loads, err := e.loads(ctx)
	if err != nil {
		return nil, err
	}
	plan := cost.Plan{Size: e.projection.Size, Loads: loads, Fields: len(e.def.ByID), Now: service.Now()}
	for _, f := range e.def.ByID {
		if f.Vector != nil {
			plan.Dimensions = max(plan.Dimensions, f.Vector.Dimensions)
		}
	}
	if !slices.ContainsFunc(loads, isQuery) {
		if plan.Typical, err = e.typical(); err != nil {
			return nil, err
		}
		plan.Loads = append(plan.Loads, plan.Typical)
	} else if in.Kind != "" {
		return nil, fault.Invalid("The kind of query applies only when the workload has no queries of its own.")
	}
	month, err := e.Model.Month(plan)
	if err != nil {
		return nil, err
	}
	return e.report(plan, month), nil
}

// Bill returns only the month's bill and the size, which is quicker than Run. It is for comparing
// variants of an index under one workload.
func Bill(ctx context.Context, service *api.Service, in Input) (cost.Bill, cost.Size, error) {
	e, err := newEstimator(service, in)
	if err != nil {
		return cost.Bill{}, cost.Size{}, err
	}
	loads, err := e.loads(ctx)
	if err == nil && !slices.ContainsFunc(loads, isQuery) {
		var typical cost.Load
		typical, err = e.typical()
		loads = append(loads, typical)
	}
	if err != nil {
		return cost.Bill{}, cost.Size{}, err
	}
	bill, err := e.Model.MonthlyBill(e.projection.Size, loads)
	return bill, e.projection.Size, err
}

func isQuery(l cost.Load) bool { return l.Operation != meter.Write && l.Operation != meter.Admin }

func newEstimator(service *api.Service, in Input) (*estimator, error) {
	if in.DocCount < 0 || in.DocCount > MaxDocuments {
		return nil, fault.Invalid("The document count must be from 1 to %d, not %d.", MaxDocuments, in.DocCount)
	}
	if !(in.QueriesPerDay >= 0 && in.QueriesPerDay <= MaxPerDay) {
		return nil, fault.Invalid("The queries a day must be from 0 to %.0f, not %v.", MaxPerDay, in.QueriesPerDay)
	}
	var err error
	if in.Shape, err = cost.ParseShape(string(in.Shape)); err != nil {
		return nil, err
	}
	in.Model = cmp.Or(in.Model, service.Model())
	scratch := service.Scratch(in.Sample) // it reads the index too, and a second Reader would wait for a writer that waits for the first
	r := in.Sample.Read()
	e := &estimator{Input: in, service: scratch, def: r.Definition(), sample: r.Census(), assumptions: slices.Clone(in.Notes)}
	r.Close()
	e.service.Handle(knowledge.RetrieveRoute()) // so that a workload's retrievals find their route; see retrieval
	if e.DocCount = cmp.Or(in.DocCount, e.sample.Documents); e.DocCount == 0 {
		e.DocCount = defaultDocuments
		e.assume("No document count was given, so %d are assumed.", defaultDocuments)
	}
	e.projection = in.Model.Project(e.def, e.sample, e.DocCount)
	e.assumptions = append(e.assumptions, e.projection.Assumptions...)
	return e, nil
}

// assume notes an assumption, once.
func (e *estimator) assume(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(e.assumptions, note) {
		e.assumptions = append(e.assumptions, note)
	}
}

func (e *estimator) report(plan cost.Plan, month cost.Month) *Report {
	m, size := e.Model, plan.Size
	batch, batches := cost.LoadWork(e.def, e.projection.Census)
	r := &Report{
		Index: e.def.Name, Documents: e.DocCount, SampleDocuments: e.sample.Documents,
		StorageBytes: size.StorageBytes, VectorIndexBytes: size.VectorIndexBytes, MonthlyUSD: month.USD,
		Fits:   !slices.ContainsFunc(month.Caps, func(c cost.Cap) bool { return !c.Fits }),
		Region: m.Region, Prices: m.Prices(), Month: month, Size: size,
		LoadUSD:    m.BilledSteps(m.Price(&batch)).Times(batches * m.Prices().CUHour / cost.StepsPerCUHour),
		Operations: e.operations(plan.Loads, month.LoggedDays),
	}
	if month.LoggedDays > 0 {
		e.assume("The workload's timestamps are taken as all the traffic of %s, repeated through the month.", plural(month.LoggedDays, "day"))
	}
	if month.Active.Basis == cost.Assumed {
		e.assume("Azure does not publish the charge for an active index. Its range comes from the prices and capacities of the dedicated tiers.")
	}
	if m.Coefficient(cost.DocumentsWritten).Basis == cost.Assumed {
		e.assume("No reading of Azure's indexing cost is published, so the price of writes is a guess with a wide range.")
	}
	r.Summary, r.Assumptions = summarize(r), e.assumptions
	return r
}

func (e *estimator) operations(loads []cost.Load, loggedDays int) []Operation {
	var all []Operation
	for _, load := range loads {
		perDay := load.PerDay + load.Timed()/math.Max(1, float64(loggedDays))
		if perDay == 0 {
			continue
		}
		i := slices.IndexFunc(all, func(o Operation) bool { return o.Operation == load.Operation })
		if i < 0 {
			i, all = len(all), append(all, Operation{Operation: load.Operation})
		}
		all[i].PerDay += perDay
		all[i].Steps += float64(perDay * load.Charge.Steps)
	}
	for i := range all {
		all[i].Steps /= all[i].PerDay
		all[i].USDPerThousand = e.Model.USDPerThousand(all[i].Steps)
	}
	return all
}
