package facet

import (
	"math"
	"strconv"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/schema"
)

// eachKey visits every value that the documents have, with the facet's default in place of null.
func (c *counter) eachKey(docs []uint32, visit func(key int64)) {
	fallback := c.fallback
	if id, ok := c.column.Strings.Find([]byte(c.fallbackText)); ok && fallback != nil {
		fallback = new(int64(id))
	}
	for _, doc := range docs {
		item, end := c.scope.Items(doc)
		for c.steps += int(end - item); item < end; item++ {
			if c.column.Present.Has(item) {
				visit(c.column.Keys[item])
			} else if fallback != nil {
				visit(*fallback)
			}
		}
	}
}

// appendMetric appends the facet's one bucket. Over no values, an average, minimum or maximum is null.
func (c *counter) appendMetric(dst []byte, docs []uint32) []byte {
	dst = append(append(append(dst, `{"`...), c.metric...), `":`...)
	if c.metric == "cardinality" {
		distinct := map[int64]struct{}{}
		c.eachKey(docs, func(key int64) { distinct[key] = struct{}{} })
		return append(strconv.AppendInt(dst, int64(len(distinct)), 10), '}')
	}
	n, sum, least, most := 0.0, 0.0, math.Inf(1), math.Inf(-1)
	c.eachKey(docs, func(key int64) {
		v := float64(key)
		if c.Field.Type == schema.Double {
			v = index.KeyDouble(key)
		}
		n, sum, least, most = n+1, sum+v, min(least, v), max(most, v)
	})
	if n == 0 && c.metric != "sum" {
		return append(dst, "null}"...)
	}
	value := map[string]float64{"sum": sum, "avg": sum / n, "min": least, "max": most}[c.metric]
	return append(document.AppendDouble(dst, value), '}')
}
