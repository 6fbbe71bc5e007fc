package search

import (
	"slices"
	"strconv"

	"github.com/cuspsearch/cusp/engine/rest"
)

// Continuation tells the caller how to get the next page.
type Continuation struct {
	Link string
	Body []byte // nil for a GET
}

// AppendJSON appends the members of Azure's answer and the closing brace, and counts the bytes
// of the hits. The caller opens the object, as only it knows @odata.context.
func (res *Result) AppendJSON(dst []byte, next Continuation) (_ []byte, err error) {
	defer catch(&err)
	return res.appendAnswer(dst, next), nil
}

func (res *Result) appendAnswer(dst []byte, next Continuation) []byte {
	x := res.run
	if x.req.Count {
		dst = append(strconv.AppendInt(append(dst, `"@odata.count":`...), int64(res.Count), 10), ',')
	}
	dst = x.appendCoverage(dst)
	if res.facets != nil {
		dst = append(append(dst, res.facets...), ',')
	}
	if next.Body != nil {
		dst = append(append(append(dst, `"@search.nextPageParameters":`...), next.Body...), ',')
	}
	dst = append(append(dst, `"value":[`...), res.rendered...)
	for i, hit := range res.Hits {
		if i > 0 {
			dst = append(dst, ',')
		}
		before := len(dst)
		dst = x.appendHit(dst, hit)
		if i == 0 { // the others are likely of a size
			const mostToGuess = 1 << 20
			dst = slices.Grow(dst, min((len(dst)-before)*len(res.Hits)*5/4, mostToGuess))
		}
	}
	dst = append(dst, ']')
	if next.Link != "" {
		dst = rest.AppendString(append(dst, `,"@odata.nextLink":`...), next.Link)
	}
	return append(dst, '}')
}

func (x *run) appendHit(dst []byte, hit Hit) []byte {
	before := len(dst)
	dst = append(dst, `{"@search.score":`...)
	if len(x.lists) > 1 {
		dst = appendNumber(dst, float64(hit.Score), 64) // Azure widens a fused score before it prints it
	} else {
		dst = appendScore(dst, hit.Score)
	}
	dst = x.appendHighlights(dst, hit.Doc)
	if x.req.Features {
		dst = x.appendFeatures(dst, hit.Doc)
	}
	if len(x.lists) > 0 && (x.req.Subscores || x.req.InnerHits) {
		dst = x.appendDebugInfo(dst, hit.Doc)
	}
	dst = x.appendFields(dst, hit.Doc)
	x.occupy(len(dst) - before)
	x.spend(len(dst) - before)
	return dst
}

func (x *run) appendCoverage(dst []byte) []byte {
	if x.req.Coverage {
		return append(dst, `"@search.coverage":100.0,`...)
	}
	return dst
}

// appendFields ends a hit's object with its selected fields, and counts them.
func (x *run) appendFields(dst []byte, doc uint32) []byte {
	before := len(dst) + 1
	dst = x.appendSelected(append(dst, ','), doc)
	x.work.BytesReturned += len(dst) - before
	return closeWith(dst, '}')
}

// closeWith ends an object or array whose every member was followed by a comma.
func closeWith(dst []byte, bracket byte) []byte {
	if last := len(dst) - 1; last >= 0 && dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, bracket)
}

func appendScore(dst []byte, score float32) []byte {
	return appendNumber(dst, float64(finite(score)), 32)
}

// appendNumber gives a whole number a decimal point, as Azure does, so that clients read it as a float.
func appendNumber(dst []byte, v float64, bits int) []byte {
	if v == 1 { // the score of every hit of a filter, a prefix or a wildcard
		return append(dst, "1.0"...)
	}
	start := len(dst)
	dst = strconv.AppendFloat(dst, v, 'G', -1, bits)
	for _, c := range dst[start:] {
		if c == '.' || c == 'E' {
			return dst
		}
	}
	return append(dst, ".0"...)
}
