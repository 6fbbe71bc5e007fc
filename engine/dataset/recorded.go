package dataset

import (
	"bytes"
	"math"
	"strings"

	"github.com/cuspsearch/cusp/engine/cost"
)

// Recorded is what a line of a recording has beyond any other: cusp serve keeps a request once,
// with all its times.
type Recorded struct {
	Times  []int64   `json:"times,omitzero"`  // Unix milliseconds
	Counts []float64 `json:"counts,omitzero"` // of the requests at each time; nil is one each

	// Metered is the mean of the CU-hours that Cusp reported. It is no reading of the real service.
	Metered float64 `json:"metered,omitzero"`

	// Sampled says that the line also stands for other requests like it, so its times show no repeats.
	Sampled bool `json:"sampled,omitzero"`
}

// Count returns how many requests the line stands for: one, unless it is recorded.
func (r *Request) Count() int {
	if r.Recorded == nil {
		return 1
	}
	return int((&cost.Load{Times: r.Times, Counts: r.Counts}).Timed())
}

// The bounds of a recording's numbers.
const (
	earliestSecond, latestSecond = 1e9, 4.1e9 // the years 2001 and 2099
	maxCount                     = 1e10
)

// recorded reads the keys of a recording's line. It returns nil for any other line.
func (c *collector) recorded(line int, n node) (*Recorded, error) {
	if note := n.get("note"); note.kind == text {
		for sentence := range strings.Lines(note.text) {
			c.note("%.500s", strings.TrimRight(sentence, ".\r\n"))
		}
	}
	times, counts, metered, sampled := n.get("times"), n.get("counts"), n.get("metered"), n.get("sampled")
	switch {
	case times.kind == null && counts.kind == null && metered.kind == null && sampled.kind == null:
		return nil, nil
	case times.kind != numbers || n.get("time", "perDay", "shape").kind != null:
		return nil, badLine(line, "A recorded request has 'times', an array of Unix milliseconds, and no 'time', 'perDay' or 'shape'.")
	}
	r := &Recorded{Sampled: sampled.text == "true"}
	var ok bool
	if r.Metered, ok = amount(metered); !ok {
		return nil, badLine(line, "The key 'metered' must be a number of zero or more.")
	}
	for _, item := range times.items() {
		at, ok := unixTime(item.text)
		if !ok {
			return nil, badLine(line, "The key 'times' must hold Unix milliseconds, not %.30s.", item.text)
		}
		r.Times = append(r.Times, at.UnixMilli())
	}
	if counts.kind == null {
		return r, nil
	}
	for _, item := range counts.items() {
		count, _ := amount(item)
		r.Counts, ok = append(r.Counts, count), ok && count >= 1 && count <= maxCount && count == math.Floor(count)
	}
	if !ok || len(r.Counts) != len(r.Times) {
		return nil, badLine(line, "The key 'counts' must hold a whole number of 1 or more for each of the 'times'.")
	}
	return r, nil
}

// WithoutSecrets returns a request's path and body as a workload may hold them. A body that is not
// JSON comes back as nil.
func WithoutSecrets(path string, body []byte) (string, []byte) {
	to := splitURL(path)
	if body = bytes.TrimPrefix(body, []byte("\uFEFF")); len(body) == 0 {
		return to.clean(), nil
	}
	n, err := new(parser).parse(body)
	if err != nil {
		return to.clean(), nil
	}
	return to.clean(), withoutSecrets(n, to.isDocuments()).appendJSON(nil)
}

// withoutSecrets leaves documents and queries as they are, but for the address of an image to
// vectorize, which often carries a signature.
func withoutSecrets(body node, isDocuments bool) node {
	if !isDocuments {
		return redacted(body, false)
	}
	for _, query := range body.get("vectorQueries").kids {
		for i, member := range query.kids {
			if sameName(member.name, "url") {
				query.kids[i] = redacted(member, false)
			}
		}
	}
	return body
}
