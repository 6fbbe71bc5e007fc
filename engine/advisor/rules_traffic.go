package advisor

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
)

const (
	minuteMilliseconds = 60_000
	activeMinutes      = 10 // that an index stays active after a request
)

func trafficRules() []rule {
	indexing, usage := costGuide("optimize-indexing-requests"), costGuide("reduce-costs-by-minimizing-usage")
	return []rule{
		{name: "unchanged-documents", link: indexing, propose: unchangedDocuments},
		{name: "small-batches", link: indexing, propose: smallBatches},
		{name: "repeated-admin", link: costGuide("optimize-your-administrative-requests"), propose: repeatedAdmin},
		{name: "repeated-queries", link: usage, propose: repeatedQueries},
		{name: "keep-alive-pings", link: usage, propose: keepAlivePings},
	}
}

// thinning returns the proposal with a change of traffic, or nothing if no request is of the kind.
// The change gets those of the kind, and returns what takes their place.
func (s *session) thinning(p proposal, ofKind func(priced) bool, replace func([]priced) []priced) []proposal {
	if s.drawn || !slices.ContainsFunc(s.current(), ofKind) {
		return nil
	}
	p.traffic = append(p.traffic, func(all []priced) (rest []priced) {
		var chosen []priced
		for _, p := range all {
			if ofKind(p) {
				chosen = append(chosen, p)
			} else {
				rest = append(rest, p)
			}
		}
		return append(rest, replace(chosen)...)
	})
	return []proposal{p}
}

func each(change func(*priced)) func([]priced) []priced {
	return func(all []priced) []priced {
		for i := range all {
			change(&all[i])
		}
		return all
	}
}

func inOrder(times []int64) []int64 {
	times = slices.Clone(times)
	slices.Sort(times)
	return times
}

// cached returns the times at which a cache that keeps an answer for so many minutes would miss.
func cached(times []int64, minutes int64) (misses []int64) {
	for _, at := range inOrder(times) {
		if len(misses) == 0 || at-misses[len(misses)-1] >= minutes*minuteMilliseconds {
			misses = append(misses, at)
		}
	}
	return misses
}

// keepShare leaves an evenly spread share of a rate's requests.
func keepShare(l *cost.Load, share float64) {
	order := make([]int, len(l.Times))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(l.Times[a], l.Times[b]) })
	var thinned cost.Load
	total, seen, sent := l.Timed(), 0.0, 0.0
	kept := min(math.Ceil(total*share), total)
	for _, i := range order {
		seen += l.Count(i)
		if due := math.Ceil(float64(seen*kept) / total); due > sent {
			thinned.Add(l.Times[i], due-sent)
			sent = due
		}
	}
	l.PerDay, l.Times, l.Counts = l.PerDay*share, thinned.Times, thinned.Counts
}

// hitsCache reports whether a request comes again within so many minutes.
func hitsCache(l cost.Load, minutes int64) bool {
	return float64(len(cached(l.Times, minutes))) < l.Timed()
}

func batchAmounts(w *meter.Work) []*int { return append(payload(w), &w.Written, &w.Deleted) }

func resizeBatch(w *meter.Work, factor float64) {
	for _, amount := range batchAmounts(w) {
		*amount = int(math.Round(float64(*amount) * factor))
	}
}

func smallBatches(s *session) []proposal {
	const small, fewestPerDay, flushesPerDay = 100, 24, 24
	isSmall := func(p priced) bool { return p.work.Operation == meter.Write && p.work.Written+p.work.Deleted < small }
	merge := func(all []priced) []priced {
		if len(all) == 0 {
			return nil
		}
		merged := priced{all[0].request, meter.Work{Operation: meter.Write, Documents: all[0].work.Documents}, cost.Load{Shape: all[0].rate.Shape}}
		daily := make([]float64, len(batchAmounts(&merged.work)))
		for _, p := range all {
			merged.rate.PerDay += p.rate.PerDay
			merged.rate.AddAll(p.rate)
			for i, amount := range batchAmounts(&p.work) {
				daily[i] += float64(float64(*amount) * s.perDay(p.rate))
			}
		}
		requests := s.perDay(merged.rate)
		if requests <= fewestPerDay {
			return all
		}
		for i, amount := range batchAmounts(&merged.work) {
			*amount = int(math.Round(daily[i]))
		}
		// JSON takes about three bytes for each one of a vector.
		w := &merged.work
		batches := max(flushesPerDay, float64(w.Written+w.Deleted)/document.MaxActions, float64(w.BytesWritten+3*w.VectorBytes)/rest.MaxBody)
		keepShare(&merged.rate, min(batches/requests, 1))
		resizeBatch(w, 1/s.perDay(merged.rate))
		return []priced{merged}
	}
	return s.thinning(proposal{
		title:   "Send documents in larger batches",
		reason:  "Each indexing request has a fixed cost and keeps the index active for ten minutes. The figures are for a batch an hour, of up to 1,000 documents.",
		givesUp: "Freshness: a change may wait an hour.",
		confirm: "Make sure that a change may wait an hour before it can be found.",
	}, isSmall, merge)
}

// resent counts, over all the lines of one batch, what was sent and what of it was news.
type resent struct{ lines, newLines, documents, newDocuments int }

// countResent follows the workload's writes in order. A line with a rate, or a sampled one, is an example
// of many, not a repeat.
func (s *session) countResent() map[string]*resent {
	type version struct {
		key  string
		hash uint64 // zero for a deletion
	}
	counts, batches, latest := map[string]*resent{}, map[string][]version{}, map[string]uint64{}
	for _, r := range s.requests {
		if r.load.Operation != meter.Write || !s.tick() {
			continue
		}
		actions, _ := document.ParseBatch(s.def, r.Body, nil) // it has been read before
		versions := make([]version, len(actions))
		for i, a := range actions {
			versions[i] = version{a.Key, flat.Hash(a.Doc.Row, 1) * uint64(oneIf(a.Kind != document.Delete))}
			for _, v := range a.Doc.Vectors {
				versions[i].hash = hashVector(versions[i].hash, v.Values)
			}
		}
		batches[string(r.Body)], counts[string(r.Body)] = versions, new(resent)
	}
	for _, line := range s.Workload {
		count, news := counts[string(line.Body)], 0
		if count == nil {
			continue
		}
		times, newTimes, example := line.Count(), 1, line.PerDay > 0 || line.Recorded != nil && line.Sampled
		if example {
			newTimes = times
		}
		for _, v := range batches[string(line.Body)] {
			hash, sent := latest[v.key]
			news += newTimes * oneIf(!sent || hash != v.hash || example)
			latest[v.key] = v.hash
			count.documents += times
		}
		count.lines, count.newLines, count.newDocuments = count.lines+times, count.newLines+newTimes*oneIf(news > 0), count.newDocuments+news
	}
	return counts
}

func unchangedDocuments(s *session) []proposal {
	counts, again := s.countResent(), 0
	for _, c := range counts {
		again += c.documents - c.newDocuments
	}
	repeats := func(p priced) bool {
		c := counts[string(p.Body)]
		return c != nil && c.newDocuments < c.documents
	}
	return s.thinning(proposal{
		title:   "Send only what has changed",
		reason:  fmt.Sprintf("The workload sends %d documents just as it sent them before. Azure indexes each again, at the full price.", again),
		givesUp: "Simplicity: the sender must remember a hash or a date for each document.",
	}, repeats, each(func(p *priced) {
		c := counts[string(p.Body)]
		keepShare(&p.rate, float64(c.newLines)/float64(c.lines))
		if c.newLines > 0 {
			resizeBatch(&p.work, float64(c.newDocuments)*float64(c.lines)/(float64(c.documents)*float64(c.newLines)))
		}
	}))
}

func repeatedAdmin(s *session) []proposal {
	const cacheMinutes, perDay = 60, 24
	repeats := func(p priced) bool {
		return p.work.Operation == meter.Admin && p.Method == "GET" && (p.rate.PerDay > perDay || hitsCache(p.rate, cacheMinutes))
	}
	return s.thinning(proposal{
		title:   "Cache definitions and statistics",
		reason:  "Each administrative request has a flat cost, and makes its minute a billed one. The figures are for answers kept an hour.",
		givesUp: "Seeing a changed definition or count at once.",
	}, repeats, each(func(p *priced) {
		p.rate.PerDay, p.rate.Times, p.rate.Counts = min(p.rate.PerDay, perDay), cached(p.rate.Times, cacheMinutes), nil
	}))
}

// repeatedQueries counts only the lines that repeat. A line with a rate is an example of many queries.
func repeatedQueries(s *session) []proposal {
	standIns := slices.ContainsFunc(s.Workload, isLogStandIn)
	repeats := func(p priced) bool {
		return reads(p.work.Operation) && !standIns && !p.sampled && !s.isPing(p) && (p.untimed > 1 || hitsCache(p.rate, activeMinutes))
	}
	return s.thinning(proposal{
		title:   "Cache the answers to repeated queries",
		reason:  "Azure charges a repeated query in full. The figures are for answers kept ten minutes; repeats without a time are taken to fall within that.",
		givesUp: "Freshness: an answer may be ten minutes old.",
		confirm: "Make sure that an answer may be ten minutes old.",
	}, repeats, each(func(p *priced) {
		p.rate.PerDay, p.rate.Times, p.rate.Counts = p.rate.PerDay/float64(max(p.untimed, 1)), cached(p.rate.Times, activeMinutes), nil
	}))
}

// isPing recognises a request that asks for next to nothing, at least every half hour.
func (s *session) isPing(p priced) bool {
	const fewestPerDay = 48
	req := p.search
	trivial := p.load.Operation == meter.Count ||
		req != nil && isAll(req.Text) && req.Filter == "" && req.OrderBy == "" && len(req.Facets)+len(req.Vectors) == 0 && top(req) <= 1
	return trivial && s.perDay(p.load) >= fewestPerDay
}

func keepAlivePings(s *session) []proposal {
	return s.thinning(proposal{
		title:   "Stop pinging the index",
		reason:  "A count or an empty search comes at least every half hour. Each keeps the index active for ten minutes, which costs far more than the request.",
		givesUp: "A warm index: the first query after a pause may take a few seconds.",
		confirm: "Make sure that these requests are health checks, and that nothing reads their answers.",
	}, s.isPing, func([]priced) []priced { return nil })
}
