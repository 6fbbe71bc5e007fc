package traffic

import (
	"cmp"
	"math"
	"slices"
)

// thinArrivals merges times. Azure bills by the minute, so the requests of each minute are kept
// for as long as anything else can be given up.
func (r *recording) thinArrivals() {
	r.Grain = max(r.Grain, minute)
	for _, like := range []likeness{sameEntry, samePrice, sameClass} {
		if len(r.arrivals) > r.limits.Arrivals/2 {
			r.deal(like)
		}
	}
	for len(r.arrivals) > r.limits.Arrivals*9/10 && r.Grain <= 2*keptDays*day {
		r.Grain *= 2
		r.deal(sameClass)
	}
	r.settle()
}

// A family is entries that are alike, and their arrivals.
type family struct {
	entries  []*entry
	arrivals []arrival
}

// deal sums the arrivals of like entries within each grain of time, and shares those sums out
// again. Every entry and every grain keeps its number of requests, in fewer arrivals.
func (r *recording) deal(like likeness) {
	var families []*family
	byKin, byPosition := map[kin]*family{}, make([]*family, len(r.entries))
	for i, e := range r.entries {
		k := r.kinOf(e, like)
		if byKin[k] == nil {
			byKin[k] = new(family)
			families = append(families, byKin[k])
		}
		byPosition[i], byKin[k].entries = byKin[k], append(byKin[k].entries, e)
	}
	for _, a := range r.arrivals {
		f := byPosition[a.entry.position]
		f.arrivals = append(f.arrivals, a)
	}
	r.arrivals = r.arrivals[:0]
	for _, f := range families {
		r.arrivals = f.share(r.arrivals, f.sums(r.Grain), like > samePrice)
	}
}

// A sum is a family's requests in one grain of time.
type sum struct {
	at, count int64
	units     float64
}

// sums gives each grain the time of its last request, since that is the one that keeps the index active.
func (f *family) sums(grain int64) (all []sum) {
	slices.SortFunc(f.arrivals, func(a, b arrival) int { return cmp.Compare(a.at, b.at) })
	for _, a := range f.arrivals {
		if len(all) == 0 || all[len(all)-1].at/grain != a.at/grain {
			all = append(all, sum{})
		}
		s := &all[len(all)-1]
		s.at, s.count, s.units = a.at, s.count+a.count, s.units+float64(a.count)*a.entry.Units
	}
	return all
}

// share fills each sum with the cheapest requests that are left. If their prices differ widely, it
// mixes in the dearest, so that each minute also costs about what it did, and is rounded up alike.
func (f *family) share(arrivals []arrival, sums []sum, mix bool) []arrival {
	left := make([]arrival, len(f.entries))
	for i, e := range f.entries {
		left[i], e.Sampled = arrival{entry: e, count: e.count}, e.Sampled || len(f.entries) > 1
	}
	slices.SortStableFunc(left, func(a, b arrival) int { return cmp.Compare(a.entry.Units, b.entry.Units) })
	slices.SortStableFunc(sums, func(a, b sum) int { return cmp.Compare(b.units/float64(b.count), a.units/float64(a.count)) })
	owed := 0.0 // the Compute Units that the sums so far had, less those that they have been given
	for _, s := range sums {
		for owed += s.units; s.count > 0; {
			from, wanted := &left[0], s.count
			if cheap, dear := from.entry.Units, left[len(left)-1].entry.Units; mix && dear > cheap {
				if n := math.Round((owed - float64(s.count)*cheap) / (dear - cheap)); n >= 1 {
					from, wanted = &left[len(left)-1], int64(min(n, float64(s.count)))
				}
			}
			n := min(wanted, from.count)
			arrivals = append(arrivals, arrival{from.entry, s.at, n})
			from.count, s.count, owed = from.count-n, s.count-n, owed-float64(n)*from.entry.Units
			if left[0].count == 0 {
				left = left[1:]
			} else if from.count == 0 {
				left = left[:len(left)-1]
			}
		}
	}
	return arrivals
}
