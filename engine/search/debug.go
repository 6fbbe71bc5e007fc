package search

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
)

// appendDebugInfo shows how each list scored a document.
func (x *run) appendDebugInfo(dst []byte, doc uint32) []byte {
	dst = append(dst, `,"@search.documentDebugInfo":{`...)
	if x.req.Subscores {
		dst = append(x.appendSubscores(append(dst, `"vectors":{"subscores":`...), doc), "},"...)
	}
	if x.req.InnerHits {
		dst = append(dst, `"innerHits":{`...)
		for _, collection := range x.searchedCollections() {
			dst = append(x.appendInnerHits(appendName(dst, collection.Path), collection, doc), ',')
		}
		dst = closeWith(dst, '}')
	}
	return closeWith(dst, '}')
}

func appendName(dst []byte, name string) []byte { return append(rest.AppendString(dst, name), ':') }

// appendSubscores gives each vector query an object, with a member for each field that found the document.
func (x *run) appendSubscores(dst []byte, doc uint32) []byte {
	dst = append(appendScore(append(dst, `{"documentBoost":`...), x.boost(doc)), ',')
	if text := x.lists[0]; text.field == nil {
		if at := slices.IndexFunc(text.hits, func(h Hit) bool { return h.Doc == doc }); at >= 0 {
			dst = append(appendScore(append(dst, `"text":{"searchScore":`...), text.hits[at].Score), "},"...)
		}
	}
	dst = append(dst, `"vectors":[`...)
	for number := range x.req.Vectors {
		dst = append(dst, '{')
		var shown []*schema.Field
		for _, l := range x.lists {
			if l.query != number || slices.Contains(shown, l.field) {
				continue
			}
			x.spend(len(l.neighbors))
			if at := slices.IndexFunc(l.neighbors, func(n neighbor) bool { return n.doc == doc }); at >= 0 {
				dst, shown = appendNeighbor(dst, l.field.Path, l.neighbors[at]), append(shown, l.field)
			}
		}
		dst = append(closeWith(dst, '}'), ',')
	}
	return append(closeWith(dst, ']'), '}')
}

func appendNeighbor(dst []byte, name string, n neighbor) []byte {
	dst = appendNumber(append(appendName(dst, name), `{"searchScore":`...), float64(finite(n.Score)), 64)
	return append(appendNumber(append(dst, `,"vectorSimilarity":`...), n.Similarity, 64), "},"...)
}

// searchedCollections returns the complex collections that hold a searched vector field.
func (x *run) searchedCollections() (collections []*schema.Field) {
	for _, l := range x.lists {
		if l.field != nil && l.field.Parent != nil && l.field.Parent.Collection && !slices.Contains(collections, l.field.Parent) {
			collections = append(collections, l.field.Parent)
		}
	}
	return collections
}

// innerHit is a found vector within an item of a complex collection.
type innerHit struct {
	neighbor
	ordinal int
	list    *list
}

// innerHits returns a document's found vectors in one collection, in the order of its items.
func (x *run) innerHits(collection *schema.Field, doc uint32) (hits []innerHit) {
	ordinal := 0
	for item := range x.reader.Values(doc, collection) {
		for _, l := range x.lists {
			if l.field == nil || l.field.Parent != collection || item.Row().Get(l.field) == nil {
				continue
			}
			x.spend(len(l.neighbors))
			slot := x.reader.VectorSlot(doc, item.Row().Get(l.field).VectorIndex())
			if at := slices.IndexFunc(l.neighbors, func(n neighbor) bool { return n.Slot == slot }); at >= 0 {
				hits = append(hits, innerHit{l.neighbors[at], ordinal, l})
			}
		}
		ordinal++
	}
	return hits
}

func (x *run) appendInnerHits(dst []byte, collection *schema.Field, doc uint32) []byte {
	dst = append(dst, '[')
	for hits := x.innerHits(collection, doc); len(hits) > 0; {
		ordinal := hits[0].ordinal
		dst = append(strconv.AppendInt(append(dst, `{"ordinal":`...), int64(ordinal), 10), `,"vectors":[`...)
		for ; len(hits) > 0 && hits[0].ordinal == ordinal; hits = hits[1:] {
			dst = append(closeWith(appendNeighbor(append(dst, '{'), hits[0].list.field.Name, hits[0].neighbor), '}'), ',')
		}
		dst = append(closeWith(dst, ']'), "},"...)
	}
	return closeWith(dst, ']')
}

// appendSelected appends a hit's values. Where select names a collection that a vector query searched,
// Azure returns only the items that matched.
func (x *run) appendSelected(dst []byte, doc uint32) []byte {
	if list := strings.TrimSpace(x.req.Select); len(x.lists) == 0 || list == "" || list == "*" {
		return x.reader.AppendFields(dst, doc, x.selection)
	}
	row := x.reader.Row(doc)
	for _, collection := range x.searchedCollections() {
		if hits := x.innerHits(collection, doc); len(hits) > 0 {
			row = row.KeepItems(collection, func(ordinal int) bool {
				return slices.ContainsFunc(hits, func(h innerHit) bool { return h.ordinal == ordinal })
			})
		}
	}
	return x.reader.AppendRow(dst, doc, row, x.selection)
}
