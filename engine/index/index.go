// Package index holds one search index in memory: its documents, postings, columns and vectors.
//
// Documents are numbered in upload order and only ever appended. An update retires the old number
// and takes a new one, and the index is compacted when enough of it is retired. What only some
// queries need (columns, sorted terms, the census) is built on first use and caught up after writes.
package index

import (
	"slices"
	"sync"

	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/schema"
)

const (
	// DefaultShards is the number of shards that Azure divides an index into.
	DefaultShards = 12
	// MaxShards bounds the setting.
	MaxShards = 64
	// MaxDocuments is the most documents that an index holds: a posting has 24 bits for the number.
	MaxDocuments = 1<<24 - 1
)

// Index is safe for concurrent use. Readers share it, and a writer shuts them out only for a few
// documents at a time.
type Index struct {
	writing sync.RWMutex // held for a whole batch, or shared by Hold; whoever holds it may read without state
	state   sync.RWMutex // guards now and everything in it
	now     *contents
	scratch writeScratch
}

// contents is everything that compaction replaces.
type contents struct {
	def        *schema.Index
	shardCount int
	generation uint64 // changes with every write, which outdates cached statistics

	docs   []flat.Span // each one's record
	shards []uint8     // by document
	live   flat.Bitset
	count  int // live documents

	keys         flat.Dictionary
	docOf        []uint32 // by key ID; noDoc if deleted
	records      flat.Arena
	vectors      []vectorRef // of all documents, in order
	firstVectors []uint32    // by document, up to the last that has a vector: its place in vectors
	fields       []*field    // by field ID
	texts        []*Text     // by their own IDs

	liveWeight, deadWeight int64 // rough bytes held for live and for retired documents

	census census
}

const noDoc = ^uint32(0)

// field holds the structures of one schema field.
type field struct {
	text    *Text    // nil unless searchable text
	words   *Text    // nil unless a suggester's source; the same as text if that is analyzed the standard way
	vectors *Vectors // nil unless a vector field

	lazy   sync.Mutex // lets one reader at a time catch up column and scope
	column *Column
	scope  *Scope
}

// New returns an empty index. Shards only partition its scoring statistics; zero means DefaultShards.
func New(def *schema.Index, shards int) *Index {
	if shards <= 0 {
		shards = DefaultShards
	}
	c := &contents{shardCount: min(shards, MaxShards)}
	c.define(def)
	return &Index{now: c}
}

func (c *contents) define(def *schema.Index) {
	c.def = def
	c.generation++
	for _, f := range def.ByID {
		if f.ID == len(c.fields) {
			c.fields = append(c.fields, &field{})
		}
		switch state := c.fields[f.ID]; {
		case f.IndexAnalyzer != nil && state.text == nil:
			state.text = c.newText(f.IndexAnalyzer)
		case f.Vector != nil && state.vectors == nil:
			state.vectors = newVectors(*f.Vector)
		case f.Vector != nil:
			state.vectors.Store.Tune(*f.Vector)
		}
		c.defineWords(f)
	}
}

func (c *contents) defineWords(f *schema.Field) {
	state := c.fields[f.ID]
	if c.def.Suggester == nil || !slices.Contains(c.def.Suggester.Fields, f) {
		state.words = nil
		return
	}
	standard, _ := c.def.Analysis.Analyzer("") // always there
	switch {
	case state.words != nil:
	case state.text != nil && f.IndexAnalyzer.Name() == standard.Name():
		state.words = state.text
	default:
		state.words = c.newText(standard)
	}
}

// Definition returns the current definition.
func (ix *Index) Definition() *schema.Index {
	ix.state.RLock()
	defer ix.state.RUnlock()
	return ix.now.def
}

// Redefine switches to a definition that schema's Update derived from the current one.
func (ix *Index) Redefine(def *schema.Index) {
	ix.writing.Lock()
	defer ix.writing.Unlock()
	ix.exclusively(func() { ix.now.define(def) })
}

func (ix *Index) exclusively(change func()) {
	ix.state.Lock()
	defer ix.state.Unlock()
	change()
}
