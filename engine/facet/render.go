package facet

import (
	"slices"
	"strconv"
	"time"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
)

// maxBytes bounds the JSON of all facets, in which nesting can repeat a long value many times.
const maxBytes = 64 << 20

// Limits hear of the work as it is done, and may end it by a panic.
type Limits struct {
	Spend func(steps int)
	Hold  func(bytes int)
}

// Append counts the facets over docs, which must ascend, and appends the member @search.facets.
// Facets on one field share its array.
func Append(dst []byte, r *index.Reader, facets []*Facet, docs []uint32, work *meter.Work, limits Limits) ([]byte, error) {
	work.Facets = countFacets(facets)
	w := writer{limits, r, work, dst, len(dst)}
	err := w.facets(facets, docs)
	return w.out, err
}

func countFacets(facets []*Facet) int {
	n := len(facets)
	for _, f := range facets {
		n += countFacets(f.Children)
	}
	return n
}

type writer struct {
	Limits
	reader *index.Reader
	work   *meter.Work
	out    []byte
	held   int // the bytes of out that Hold has heard of
}

// separate adds a comma, unless an object or array has just opened.
func (w *writer) separate() {
	if last := w.out[len(w.out)-1]; last != '{' && last != '[' {
		w.out = append(w.out, ',')
	}
}

func (w *writer) facets(facets []*Facet, docs []uint32) error {
	w.out = append(w.out, `"@search.facets":{`...)
	for i, f := range facets {
		w.Spend(len(facets))
		sameField := func(other *Facet) bool { return other.Field == f.Field }
		if slices.ContainsFunc(facets[:i], sameField) {
			continue
		}
		w.separate()
		w.out = append(rest.AppendString(w.out, f.Field.Path), ":["...)
		for _, other := range facets[i:] {
			if !sameField(other) {
				continue
			}
			if err := w.buckets(newCounter(w.reader, other), docs); err != nil {
				return err
			}
		}
		w.out = append(w.out, ']')
	}
	w.out = append(w.out, '}')
	return nil
}

func (w *writer) buckets(c *counter, docs []uint32) error {
	var buckets []bucket
	if c.metric != "" {
		w.separate()
		w.out = c.appendMetric(w.out, docs)
		w.work.FacetBuckets++
	} else {
		buckets = c.tally(docs)
		w.work.FacetValues += len(buckets)
		buckets = c.choose(buckets)
	}
	w.Spend(len(docs) + c.steps)
	if w.work.FacetBuckets += len(buckets); w.work.FacetBuckets > MaxBuckets {
		return fault.Invalid("The facets have more than %d buckets in all. Lower 'count', widen 'interval' or nest fewer levels.", MaxBuckets)
	}
	var members [][]uint32
	if c.Children != nil {
		members = c.members(docs, buckets)
	}
	for i, b := range buckets {
		w.separate()
		w.out = c.appendLabel(strconv.AppendUint(append(w.out, `{"count":`...), uint64(b.count), 10), b.key)
		if c.Children != nil {
			w.separate()
			if err := w.facets(c.Children, members[i]); err != nil {
				return err
			}
		}
		if w.out = append(w.out, '}'); len(w.out) > maxBytes {
			return fault.Invalid("The facets take more than %d MB. Lower 'count', or ask for fewer.", maxBytes>>20)
		}
		w.Hold(len(w.out) - w.held)
		w.held = len(w.out)
	}
	return nil
}

func (c *counter) appendLabel(dst []byte, key int64) []byte {
	if c.edges == nil {
		return c.appendValue(append(dst, `,"value":`...), key)
	}
	if key > 0 {
		dst = c.appendEdge(append(dst, `,"from":`...), c.edges[key-1])
	}
	if int(key) < len(c.edges) {
		dst = c.appendEdge(append(dst, `,"to":`...), c.edges[key])
	}
	return dst
}

// appendEdge spells a date as Azure does in ranges, and nowhere else.
func (c *counter) appendEdge(dst []byte, key int64) []byte {
	if c.Field.Type == schema.DateTimeOffset {
		return time.UnixMilli(key).UTC().AppendFormat(dst, `"2006-01-02T15:04:05.000-0700"`)
	}
	return c.appendValue(dst, key)
}

func (c *counter) appendValue(dst []byte, key int64) []byte {
	switch c.Field.Type {
	case schema.String:
		return rest.AppendString(dst, string(c.column.Strings.Bytes(uint32(key))))
	case schema.Double:
		return document.AppendDouble(dst, index.KeyDouble(key))
	case schema.DateTimeOffset:
		return document.AppendTime(dst, key)
	case schema.Boolean:
		return strconv.AppendBool(dst, key != 0)
	default:
		return strconv.AppendInt(dst, key, 10)
	}
}
