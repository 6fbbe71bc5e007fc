package index

import (
	"sync"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Reader is a view of an index that holds still until Close. Whatever it returns is read-only and,
// unless a method says otherwise, valid only until then.
type Reader struct {
	*contents
	lock *sync.RWMutex
}

// Read opens a Reader. Writers wait for it, so its holder must not block, report progress, call
// the host or open a second Reader on the same index.
func (ix *Index) Read() *Reader {
	ix.state.RLock()
	return &Reader{ix.now, &ix.state}
}

// Close lets writers go on.
func (r *Reader) Close() { r.lock.RUnlock() }

// Definition returns the index's definition.
func (r *Reader) Definition() *schema.Index { return r.def }

// Count returns the number of live documents.
func (r *Reader) Count() int { return r.count }

// Span returns the bound on document numbers, retired ones included.
func (r *Reader) Span() int { return len(r.docs) }

// Live returns the live documents. Ascending order is upload order.
func (r *Reader) Live() flat.Bitset { return r.live }

// ShardCount returns the number of logical shards.
func (r *Reader) ShardCount() int { return r.shardCount }

// Shards returns each document's shard.
func (r *Reader) Shards() []uint8 { return r.shards }

// Find returns the number of the live document with the given key.
func (r *Reader) Find(key string) (doc uint32, ok bool) { return r.find(key) }

// Key returns a document's key, which stays valid after Close.
func (r *Reader) Key(doc uint32) []byte { return r.key(doc) }

// Doc returns a whole live document, which stays valid after Close.
func (r *Reader) Doc(doc uint32) document.Doc { return r.doc(doc) }

// Text returns the inverted index of a searchable string field.
func (r *Reader) Text(f *schema.Field) *Text { return r.fields[f.ID].text }

// Words returns the inverted index of a suggester's source field, whose terms are its words in lower case.
func (r *Reader) Words(f *schema.Field) *Text { return r.fields[f.ID].words }

// Vectors returns the vectors of a vector field.
func (r *Reader) Vectors(f *schema.Field) *Vectors { return r.fields[f.ID].vectors }

func (c *contents) find(key string) (uint32, bool) {
	id, ok := c.keys.Find([]byte(key))
	if !ok {
		return noDoc, false
	}
	return c.docOf[id], c.docOf[id] != noDoc
}

func (c *contents) doc(doc uint32) document.Doc {
	d := document.Doc{Row: c.row(doc)}
	for _, ref := range c.vectorsOf(doc) {
		d.Vectors = append(d.Vectors, document.Vector{Field: c.def.ByID[ref.field], Values: c.vector(ref)})
	}
	return d
}

// walk visits every non-null value in a row, at any depth, with collections opened. A vector is one value.
func (c *contents) walk(row document.Row, visit func(*schema.Field, document.Value)) {
	for id, value := range row.All() {
		f := c.def.ByID[id]
		if !f.Collection || f.Vector != nil {
			c.walkValue(f, value, visit)
			continue
		}
		for item := range value.Items(f) {
			c.walkValue(f, item, visit)
		}
	}
}

func (c *contents) walkValue(f *schema.Field, value document.Value, visit func(*schema.Field, document.Value)) {
	visit(f, value)
	if f.Type == schema.Complex {
		c.walk(value.Row(), visit)
	}
}
