package index

import (
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Scope numbers the items of one collection field across all documents. The nil Scope is the
// outermost one, whose items are the documents themselves.
type Scope struct {
	Parents []uint32 // by item: the item of the enclosing scope that holds it
	starts  []uint32 // by document, and one more: its first item
	outer   uint32   // items of the enclosing scope so far
}

// Items returns the range of items that belong to a document.
func (s *Scope) Items(doc uint32) (from, to uint32) {
	if s == nil {
		return doc, doc + 1
	}
	return s.starts[doc], s.starts[doc+1]
}

// Scope returns the scope of the nearest collection at or above f, and nil if there is none.
func (r *Reader) Scope(f *schema.Field) *Scope {
	for f != nil && !f.Collection {
		f = f.Parent
	}
	if f == nil {
		return nil
	}
	state := r.fields[f.ID]
	state.lazy.Lock()
	defer state.lazy.Unlock()
	if state.scope == nil {
		state.scope = &Scope{starts: []uint32{0}}
	}
	s := state.scope
	for len(s.starts) <= len(r.docs) {
		_, row := r.record(uint32(len(s.starts) - 1))
		eachValue(row, f, func(collection document.Value) {
			if collection != nil {
				for range collection.Items(f) {
					s.Parents = append(s.Parents, s.outer)
				}
			}
			s.outer++
		})
		s.starts = append(s.starts, uint32(len(s.Parents)))
	}
	return s
}

// eachValue visits f's value, or nil, once for each item of the scope around f.
func eachValue(row document.Row, f *schema.Field, visit func(document.Value)) {
	if f.Parent == nil {
		visit(row.Get(f))
		return
	}
	eachItem(row, f.Parent, func(parent document.Value) {
		if parent == nil {
			visit(nil)
		} else {
			visit(parent.Row().Get(f))
		}
	})
}

// eachItem is eachValue, but opens f if it is a collection.
func eachItem(row document.Row, f *schema.Field, visit func(document.Value)) {
	if !f.Collection {
		eachValue(row, f, visit)
		return
	}
	eachValue(row, f, func(collection document.Value) {
		if collection != nil {
			for item := range collection.Items(f) {
				visit(item)
			}
		}
	})
}
