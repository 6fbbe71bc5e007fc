package cost

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/meter"
)

// Shape says when in the week a rate's requests arrive. Within its hours they are evenly spaced.
type Shape string

// The shapes. Each keeps the month's number of requests: a rate is the mean over all days.
const (
	Steady  Shape = "steady"  // around the clock
	Office  Shape = "office"  // Monday to Friday, 09:00 to 17:00
	Bursts  Shape = "bursts"  // a quarter of an hour, every six hours
	Nightly Shape = "nightly" // 02:00 to 02:30
)

var shapes = [...]Shape{Steady, Office, Bursts, Nightly}

// ParseShape reads the name of a shape in any letter case. The empty name is Steady.
func ParseShape(name string) (Shape, error) {
	shape := Shape(strings.ToLower(name))
	if name == "" {
		return Steady, nil
	}
	if !slices.Contains(shapes[:], shape) {
		return "", fault.Invalid("The shape '%s' is not one of steady, office, bursts and nightly.", name)
	}
	return shape, nil
}

func (s Shape) busy(weekday time.Weekday, minute int) bool {
	switch s {
	case Office:
		return weekday != time.Saturday && weekday != time.Sunday && minute >= 9*60 && minute < 17*60
	case Bursts:
		return (minute+3*60)%(6*60) < 15
	case Nightly:
		return minute >= 2*60 && minute < 2*60+30
	default:
		return true
	}
}

// Load is one kind of request and how often it comes: at a rate, at given times, or both.
type Load struct {
	Operation meter.Operation
	Charge    Charge
	Reranked  bool   // each request also counts on the semantic ranker's meter
	Tokens    Tokens // of each request
	PerDay    float64
	Shape     Shape
	Times     []int64   // Unix milliseconds, in any order
	Counts    []float64 // of the requests at each of the Times; nil is one each
}

// Count returns how many requests come at Times[i].
func (l *Load) Count(i int) float64 {
	if l.Counts == nil {
		return 1
	}
	return l.Counts[i]
}

// Timed returns how many requests come at all the Times.
func (l *Load) Timed() (sum float64) {
	if l.Counts == nil {
		return float64(len(l.Times))
	}
	for _, count := range l.Counts {
		sum += count
	}
	return sum
}

// Add appends a time at which so many requests come.
func (l *Load) Add(at int64, count float64) {
	if count != 1 && l.Counts == nil {
		l.Counts = slices.Repeat([]float64{1}, len(l.Times))
	}
	if l.Times = append(l.Times, at); l.Counts != nil {
		l.Counts = append(l.Counts, count)
	}
}

// AddAll appends the times of another load.
func (l *Load) AddAll(o Load) {
	for i, at := range o.Times {
		l.Add(at, o.Count(i))
	}
}

// A class is a group of operations that behave alike in a month.
type class int

const (
	queries class = iota // grow with traffic and keep the index active
	writes               // keep the index active
	admin                // do neither
	classCount
)

func classOf(operation meter.Operation) class {
	switch operation {
	case meter.Write:
		return writes
	case meter.Admin, "":
		return admin
	default:
		return queries
	}
}

// flow sums requests: those of one minute, or a day's at one rate.
type flow struct {
	requests, reranked float64
	tokens             Tokens
	steps              Range
}

func (f *flow) add(o *flow, times float64) {
	f.requests += float64(o.requests * times)
	f.reranked += float64(o.reranked * times)
	f.tokens[0] += float64(o.tokens[0] * times)
	f.tokens[1] += float64(o.tokens[1] * times)
	f.steps.Low += float64(o.steps.Low * times)
	f.steps.Expected += float64(o.steps.Expected * times)
	f.steps.High += float64(o.steps.High * times)
}

// slot is one class's requests in one minute.
type slot struct {
	flow
	last float64 // when the last one came, as a fraction of the minute
}

func (s *slot) enter(f *flow, times, last float64) {
	s.add(f, times)
	if last > s.last { // the built-in max is a call in WebAssembly, and this runs for every request
		s.last = last
	}
}

// maxLogDays bounds the span of a workload's timestamps, and so the memory that a month takes.
const maxLogDays = 366

// traffic is a workload laid over a whole number of days that repeat. Requests are summed as they
// are read, so that pricing takes time in proportion to the minutes and not to the requests.
type traffic struct {
	days    int
	logDays int          // after which the timestamps repeat; zero without any
	weekday time.Weekday // of the first day
	rates   [classCount][len(shapes)]flow
	logged  [classCount][]slot // by minute, over logDays; nil without any
	hours   [len(shapes)][]int // the minutes in which each shape in use is busy
}

const (
	minuteMillis = 60_000
	dayMillis    = minutesPerDay * minuteMillis
)

func (m *Model) layTraffic(loads []Load) (*traffic, error) {
	t := &traffic{days: 7, weekday: time.Monday}
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, load := range loads {
		if len(load.Times) > 0 {
			first, last = min(first, slices.Min(load.Times)), max(last, slices.Max(load.Times))
		}
	}
	var midnight int64
	if first <= last {
		from := time.UnixMilli(first).UTC()
		if span := last - first; span < 0 || span > maxLogDays*dayMillis {
			return nil, fault.Invalid("The workload's times run from %s to %s, which is more than %d days. Check the earliest and the latest.",
				from.Format(time.RFC3339), time.UnixMilli(last).UTC().Format(time.RFC3339), maxLogDays)
		}
		t.logDays = max(1, int((last-first+dayMillis-1)/dayMillis))
		t.days = t.logDays * ((7 + t.logDays - 1) / t.logDays) // a shape needs a whole week
		t.weekday, midnight = from.Weekday(), from.Truncate(24*time.Hour).UnixMilli()
	}
	for _, load := range loads {
		one := flow{requests: 1, tokens: load.Tokens, steps: m.BilledSteps(load.Charge)}
		if load.Reranked {
			one.reranked = 1
		}
		t.addRate(load, one)
		t.addTimes(load, one, midnight)
	}
	return t, nil
}

func (t *traffic) addRate(load Load, one flow) {
	if load.PerDay <= 0 {
		return
	}
	shape := max(0, slices.Index(shapes[:], load.Shape))
	t.rates[classOf(load.Operation)][shape].add(&one, load.PerDay)
	if t.hours[shape] != nil {
		return
	}
	for minute := range t.days * minutesPerDay {
		if shapes[shape].busy((t.weekday+time.Weekday(minute/minutesPerDay))%7, minute%minutesPerDay) {
			t.hours[shape] = append(t.hours[shape], minute)
		}
	}
}

func (t *traffic) addTimes(load Load, one flow, midnight int64) {
	slots := &t.logged[classOf(load.Operation)]
	if len(load.Times) > 0 && *slots == nil {
		*slots = make([]slot, t.logDays*minutesPerDay)
	}
	for i, at := range load.Times {
		at -= midnight
		s := &(*slots)[at/minuteMillis%int64(len(*slots))]
		s.enter(&one, load.Count(i), float64(at%minuteMillis)/minuteMillis)
	}
}

// perDay returns the mean daily traffic of a class.
func (t *traffic) perDay(c class) (sum flow) {
	for _, rate := range t.rates[c] {
		sum.add(&rate, 1)
	}
	var logged flow
	for _, s := range t.logged[c] {
		logged.add(&s.flow, 1)
	}
	sum.add(&logged, 1/float64(max(1, t.logDays)))
	return sum
}

// spread adds a class's requests, times a factor, to the minutes of the period. A higher rate
// fills more minutes, while timestamps stay in theirs.
func (t *traffic) spread(c class, factor float64, minutes []slot) {
	for i, rate := range t.rates[c] {
		total := float64(float64(rate.requests*factor) * float64(t.days))
		if total <= 0 {
			continue
		}
		// Whole requests arrive; a rate too low for one in the period sends a fraction of one.
		hours, count := t.hours[i], max(1, math.Round(total))
		each := total / count / rate.requests
		sent := 0.0
		for j, minute := range hours {
			due := math.Ceil(float64(count*float64(j+1)) / float64(len(hours)))
			if due > sent {
				last := float64((due-1)*float64(len(hours)))/count - float64(j)
				minutes[minute].enter(&rate, float64((due-sent)*each), last)
				sent = due
			}
		}
	}
	for from, logged := 0, t.logged[c]; logged != nil && from < len(minutes); from += len(logged) {
		for j := range logged {
			if s := &logged[j]; s.requests > 0 {
				minutes[from+j].enter(&s.flow, factor, s.last)
			}
		}
	}
}
