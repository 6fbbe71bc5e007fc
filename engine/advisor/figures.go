package advisor

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/meter"
)

const (
	dayMilliseconds = 24 * 60 * 60 * 1000
	daysPerMonth    = cost.HoursPerMonth / 24.0
	halfCent        = 0.005
)

// priced is a request with the work that it does and how often it comes.
type priced struct {
	*request
	work meter.Work
	rate cost.Load
}

// current returns the workload on the index as it is.
func (s *session) current() []priced {
	all := make([]priced, len(s.requests))
	for i, r := range s.requests {
		all[i] = priced{r, r.now.work, r.load}
	}
	return append(all, s.logged...)
}

// perDay returns how often a request comes on a mean day.
func (s *session) perDay(l cost.Load) float64 {
	if len(s.span) == 0 {
		return l.PerDay
	}
	return l.PerDay + l.Timed()/float64(max((s.span[1]-s.span[0]+dayMilliseconds-1)/dayMilliseconds, 1))
}

func (s *session) figures(size cost.Size, all []priced) (Figures, error) {
	m := s.Model
	f := Figures{StorageBytes: size.StorageBytes, VectorIndexBytes: size.VectorIndexBytes, ActiveSetBy: m.Active(size.Footprint()).SetBy}
	for _, field := range size.Fields {
		if slices.ContainsFunc(field.Causes, func(c cost.SizeCause) bool { return c.Cause == cost.VectorCodes.Cause() }) {
			f.VectorDiskBytes += field.StorageBytes
		}
	}
	// The free load keeps the log's period the same when a change drops its first or last request.
	loads, steps := []cost.Load{{Operation: meter.Admin, Times: s.span}}, 0.0
	for _, p := range all {
		l := p.rate
		if p.work.Operation != "" { // a logged request has no work
			l.Operation, l.Charge, l.Reranked = p.work.Operation, m.Price(&p.work), p.work.Reranked > 0
			l.Tokens = cost.TokensOf(&p.work)
		}
		loads, steps = append(loads, l), steps+float64(s.perDay(l)*l.Charge.Steps)
		f.RequestsPerDay += s.perDay(l)
	}
	if f.RequestsPerDay > 0 {
		f.ComputeUnits, f.USDPerThousand = steps/f.RequestsPerDay/cost.StepsPerCUHour, m.USDPerThousand(steps/f.RequestsPerDay)
	}
	f.unrounded = float64(m.USDPerThousand(steps) / 1000 * daysPerMonth)
	if s.brief {
		return f, nil
	}
	bill, err := m.MonthlyBill(size, loads)
	f.MonthlyUSD = bill.USD
	for _, d := range bill.Drivers {
		if !slices.Contains([]string{cost.CauseRequests, cost.CauseRounding}, d.Cause) {
			f.unrounded += d.USD.Expected
		}
	}
	return f, err
}

// compareCost orders by the bill, and then by what rounding hides.
func compareCost(a, b *Figures) int {
	bill := func(f *Figures) float64 { return math.Round(1e9 * f.MonthlyUSD.Expected) }
	return cmp.Or(cmp.Compare(bill(a), bill(b)), cmp.Compare(a.unrounded, b.unrounded), cmp.Compare(a.VectorIndexBytes, b.VectorIndexBytes))
}

// costsMore reports whether the bill rises by a cent, or by less but with nothing gained that rounding hides.
func (e *Effect) costsMore() bool {
	return e.MonthlySavingUSD <= -halfCent || compareCost(&e.After, &e.Before) > 0 && e.After.unrounded > e.Before.unrounded
}

// saves reports whether anything that has a price goes down.
func (e *Effect) saves() bool {
	const noise = 1 - 1e-9
	a, b := &e.After, &e.Before
	return a.StorageBytes < b.StorageBytes || a.VectorIndexBytes < b.VectorIndexBytes || a.unrounded < b.unrounded*noise
}

func (e *Effect) describeSaving() {
	saved, unrounded := e.Before.MonthlyUSD.Expected-e.After.MonthlyUSD.Expected, e.Before.unrounded-e.After.unrounded
	const rounding = "Azure rounds each minute up to 0.25 CU"
	absorbed := saved < unrounded/2
	switch e.MonthlySavingUSD = saved; {
	case saved <= -halfCent:
		e.Saving = fmt.Sprintf("It costs %s more a month.", estimate.Dollars(-saved))
	case !e.saves():
		e.Saving = "It saves nothing on this workload."
	case saved < halfCent && absorbed:
		e.Saving = "It is worth nothing at this size and traffic: " + rounding + ", which absorbs the saving."
	case saved < halfCent:
		e.Saving = "It saves less than a cent a month at this size and traffic."
	case absorbed:
		e.Saving = fmt.Sprintf("It saves %s a month, not %s: %s, which absorbs the rest.", estimate.Dollars(saved), estimate.Dollars(unrounded), rounding)
	default:
		e.Saving = fmt.Sprintf("It saves %s a month.", estimate.Dollars(saved))
	}
}
