package index

import (
	"bytes"
	"slices"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/vector"
)

// Held is an index that nobody writes to until Release. Unlike a Reader it keeps no query waiting,
// so its holder may take long and report progress.
type Held struct{ *Index }

// Hold waits for the batch under way and keeps later ones waiting.
func (ix *Index) Hold() Held {
	ix.writing.RLock()
	return Held{ix}
}

// Release lets writers go on, and ends the life of every trial.
func (h Held) Release() { h.writing.RUnlock() }

// Trial describes a read-only variant of an index, with the same documents.
type Trial struct {
	Definition *schema.Index
	// Stores has the vectors of each vector field that the two definitions share, by its path and in
	// the slots that they have now.
	Stores map[string]*vector.Store
	// Convert gives a document as the new definition holds it. Only its row is indexed.
	Convert func(document.Doc) (document.Doc, error)
	// Edited says that Convert changes text, so that none of the built structures can be shared.
	Edited bool
}

// Try returns the variant. It shares rows, postings and columns if it can, and then takes no time
// to make. It must not be written to, nor used after Release.
func (h Held) Try(t Trial) (*Index, error) {
	if !t.Edited && h.now.serves(t.Definition) {
		return &Index{now: h.shared(t)}, nil
	}
	next, err := h.now.reindexed(t)
	return &Index{now: next}, err
}

// serves reports whether the rows and postings are those that def would give, or more.
func (c *contents) serves(def *schema.Index) bool {
	old, was, now := c.def, c.def.Analysis.Components(), def.Analysis.Components()
	if len(def.ByID) != len(old.ByID) || def.K1 != old.K1 || def.B != old.B || def.Key.ID != old.Key.ID ||
		!bytes.Equal(was.Analyzers, now.Analyzers) || !bytes.Equal(was.Tokenizers, now.Tokenizers) ||
		!bytes.Equal(was.TokenFilters, now.TokenFilters) || !bytes.Equal(was.CharFilters, now.CharFilters) {
		return false
	}
	if def.Suggester != nil && slices.ContainsFunc(def.Suggester.Fields, func(f *schema.Field) bool { return c.fields[f.ID].words == nil }) {
		return false
	}
	return slices.EqualFunc(old.ByID, def.ByID, func(a, b *schema.Field) bool {
		return a.Path == b.Path && a.Collection == b.Collection && (a.Type == b.Type || a.Vector != nil && b.Vector != nil) &&
			(b.IndexAnalyzer == nil || a.IndexAnalyzer != nil && a.IndexAnalyzer.Name() == b.IndexAnalyzer.Name())
	})
}

func (h Held) shared(t Trial) *contents {
	r := h.Read()
	counted := r.Census().Fields
	r.Close()
	c := h.now
	next := &contents{
		def: t.Definition, shardCount: c.shardCount, generation: c.generation, docs: c.docs, shards: c.shards, live: c.live, count: c.count,
		keys: c.keys, docOf: c.docOf, records: c.records, vectors: c.vectors, firstVectors: c.firstVectors, fields: slices.Clone(c.fields), texts: c.texts,
	}
	recount := false
	for id, f := range t.Definition.ByID {
		old, state := c.def.ByID[id], c.fields[id]
		switch {
		case f.Vector != nil:
			next.fields[id] = &field{vectors: &Vectors{Store: t.Stores[f.Path], Owners: state.vectors.Owners}}
		case f.IndexAnalyzer == nil && state.text != nil:
			next.fields[id] = &field{words: state.words}
			counted[id].Tokens, counted[id].Postings, counted[id].Terms = 0, 0, meter.Vocabulary{}
		case f.Normalizer != nil || old.Normalizer != nil: // a column holds normalized strings
			next.fields[id] = &field{text: state.text, words: state.words}
		}
		if attributes(f) == 0 {
			counted[id].Distinct = meter.Vocabulary{}
		} else if attributes(old) == 0 {
			recount = true
		}
	}
	if !recount {
		next.census.fields, next.census.docs, next.census.generation = counted, len(c.docs), c.generation
	}
	return next
}

func (c *contents) reindexed(t Trial) (*contents, error) {
	next := &contents{shardCount: c.shardCount}
	next.define(t.Definition)
	for path, store := range t.Stores {
		next.fields[t.Definition.Field(path).ID].vectors.Store = store
	}
	var scratch writeScratch
	var unbilled meter.Work
	for from := range c.live.All() {
		converted, err := t.Convert(c.doc(from))
		if err != nil {
			return nil, err
		}
		doc := next.add(string(c.key(from)), converted.Row, &scratch, &unbilled)
		// Fields may have moved, but the vectors of each keep their order.
		left := slices.Clone(c.vectorsOf(from))
		for _, v := range converted.Vectors {
			at := slices.IndexFunc(left, func(ref vectorRef) bool { return c.def.ByID[ref.field].Path == v.Field.Path })
			next.own(doc, vectorRef{field: uint32(v.Field.ID), slot: left[at].slot})
			left = slices.Delete(left, at, at+1)
		}
	}
	return next, nil
}
