package traffic

import (
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"slices"
	"time"
)

// Spans of time, in milliseconds.
const (
	minute = 60_000
	day    = 24 * 60 * minute

	keptDays = 365 // an estimate takes no longer log
)

// An arrival is a number of requests that came at one time.
type arrival struct {
	entry     *entry
	at, count int64
}

// history is what has happened to a recording, as far as it bears on the figures.
type history struct {
	First    int64 `json:"first"` // Unix milliseconds
	Last     int64 `json:"last"`
	Grain    int64 `json:"grain,omitzero"`    // the milliseconds within which times have been merged
	Stopped  int64 `json:"stopped,omitzero"`  // milliseconds between First and Last with no server running
	Paused   int64 `json:"paused,omitzero"`   // the same since Last
	Crashes  int   `json:"crashes,omitzero"`  // starts after a server that did not store its last requests
	Expired  bool  `json:"expired,omitzero"`  // requests older than keptDays are gone
	Blended  bool  `json:"blended,omitzero"`  // requests to different indexes have been merged
	Replaced bool  `json:"replaced,omitzero"` // the stored recording could not be read
}

// recording holds different requests, and the times at which each came. Whatever is thinned, the
// number of requests and the sum of their Compute Units stay exact.
type recording struct {
	history
	limits   Limits
	entries  []*entry // in the order in which they first came
	arrivals []arrival
	bytes    int
	edits    int // counts the changes that did more than append

	known  map[uint64]*entry // by the hash of the exchange that made it
	seed   maphash.Seed
	random *rand.Rand
}

func newRecording(limits Limits) *recording {
	return &recording{limits: limits, known: map[uint64]*entry{}, seed: maphash.MakeSeed(), random: rand.New(rand.NewPCG(1, 2))}
}

// add enters a request. It calls read only for one that is new.
func (r *recording) add(x *exchange, read func() *entry) {
	hash := maphash.Comparable(r.seed, struct {
		method, path, units string
		body                uint64
		status              int
	}{x.method, x.path, x.units, maphash.Bytes(r.seed, x.body), x.status})
	e := r.known[hash]
	if e == nil {
		if e = read(); !e.Writes { // the order of writes matters, so a repeat is an entry of its own
			r.known[hash] = e
		}
		r.keep(e)
	}
	at := x.at.UnixMilli()
	if len(r.arrivals) == 0 {
		r.First, r.Last, r.Paused = at, at, 0
	}
	r.First, r.Last, r.Stopped, r.Paused = min(r.First, at), max(r.Last, at), r.Stopped+r.Paused, 0
	r.arrive(arrival{e, at, 1})

	if r.Last-r.First > keptDays*day {
		r.expire()
	}
	if len(r.entries) > r.limits.Entries || r.bytes > r.limits.Bytes {
		r.thinEntries()
	}
	if len(r.arrivals) > r.limits.Arrivals {
		r.thinArrivals()
	}
}

func (r *recording) keep(e *entry) {
	e.position, r.entries, r.bytes = len(r.entries), append(r.entries, e), r.bytes+e.size()
}

func (r *recording) arrive(a arrival) {
	r.arrivals, a.entry.count = append(r.arrivals, a), a.entry.count+a.count
}

// expire drops the oldest requests, and a day more so that it is seldom needed.
func (r *recording) expire() {
	r.First, r.Expired = r.Last, true
	r.arrivals = slices.DeleteFunc(r.arrivals, func(a arrival) bool {
		old := r.Last-a.at > (keptDays-1)*day
		if old {
			a.entry.count -= a.count
		} else {
			r.First = min(r.First, a.at)
		}
		return old
	})
	r.Stopped = min(r.Stopped, r.Last-r.First)
	r.settle()
}

// settle forgets the entries that have no arrivals left, after a change that did more than append.
func (r *recording) settle() {
	all := r.entries
	r.entries, r.bytes = nil, 0
	for _, e := range all {
		if e.count > 0 {
			r.keep(e)
		}
	}
	for hash, e := range r.known {
		if e.count == 0 || e.Sampled {
			delete(r.known, hash)
		}
	}
	r.edits++
}

// notes says what a reader of the figures should know.
func (r *recording) notes() (notes []string) {
	say := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	say(r.Replaced, "The stored recording was damaged, so this one started afresh.")
	say(slices.ContainsFunc(r.entries, func(e *entry) bool { return e.Sampled }),
		"The recording was full, so some requests stand for others like them. The number of requests and their Compute Units are exact.")
	say(r.Blended, "It had too many indexes to keep apart, so each one's share is that of a sample.")
	say(r.Grain > minute, "Its times are merged within %s, so the active time, the rounding and the peak rate are rough.", spell(r.Grain))
	say(r.Stopped >= 10*minute, "The server was stopped for %s of the recording, which counts as time without traffic.", spell(r.Stopped))
	say(r.Crashes == 1, "The server once ended without shutting down, which may have lost its last second of traffic.")
	say(r.Crashes > 1, "The server ended %d times without shutting down, and each may have lost a second of traffic.", r.Crashes)
	say(r.Expired, "Requests more than a year old have been dropped.")
	return notes
}

func spell(milliseconds int64) string {
	switch d := time.Duration(milliseconds) * time.Millisecond; {
	case d < 2*time.Hour:
		return fmt.Sprintf("%.0f minutes", d.Minutes())
	case d < 48*time.Hour:
		return fmt.Sprintf("%.0f hours", d.Hours())
	default:
		return fmt.Sprintf("%.0f days", d.Hours()/24)
	}
}
