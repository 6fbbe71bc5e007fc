package index

import (
	"context"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Batch is a list of actions to carry out in order.
type Batch struct {
	Actions []document.Action
	// Context, if set, lets the host refuse a batch that it has no memory for; see rest.WithSpare.
	Context context.Context
	// Commit, if set, receives the changes before any is visible. If it fails, nothing changes.
	Commit func([]Change) error
	// Progress, if set, is called between documents, while readers may run.
	Progress func(done, total int)
	// Bounded refuses, with a 413, a batch that makes far more work than its size. Data that was
	// accepted before must load without it.
	Bounded bool
}

// Change is the effect of one action.
type Change struct {
	Key string
	Doc *document.Doc // the whole document after merging; nil if deleted
}

// Outcome is the result of one action.
type Outcome struct {
	Status int // 200, 201, or that of Err
	Err    *fault.Error
}

// documentsPerTurn is how many changes the writer makes before it lets readers in.
const documentsPerTurn = 32

// Write carries out a batch and adds what it took to work, which may be nil. Readers see each
// document whole, before or after its change.
func (ix *Index) Write(b Batch, work *meter.Work) ([]Outcome, error) {
	ix.writing.Lock()
	defer ix.writing.Unlock()
	if work == nil {
		work = new(meter.Work)
	}
	work.Documents = ix.now.count
	grown := growth{ctx: b.Context, bounded: b.Bounded}
	changes, outcomes := ix.now.resolve(ix.now.admit(b.Actions, &ix.scratch, &grown), work, &grown)
	if err := grown.err(); err != nil {
		ix.scratch, *work = writeScratch{}, meter.Work{Operation: work.Operation, Index: work.Index}
		return nil, err
	}
	if err := ix.makeRoom(changes); err != nil {
		return nil, err
	}
	if b.Commit != nil && len(changes) > 0 {
		if err := b.Commit(changes); err != nil {
			return nil, err
		}
	}
	for done := 0; done < len(changes); done += documentsPerTurn {
		if done > 0 && b.Progress != nil {
			b.Progress(done, len(changes))
		}
		ix.exclusively(func() {
			for _, change := range changes[done:min(done+documentsPerTurn, len(changes))] {
				ix.now.apply(change, &ix.scratch, work)
			}
		})
	}
	if ix.now.wasteful() {
		ix.compact()
	}
	ix.scratch = writeScratch{} // it points into the batch, and one huge document should not pin memory
	return outcomes, nil
}

// resolve works out what each action does, given those before it, without changing anything.
func (c *contents) resolve(actions []document.Action, work *meter.Work, grown *growth) ([]Change, []Outcome) {
	changes := make([]Change, 0, len(actions))
	outcomes := make([]Outcome, len(actions))
	pending := make(map[string]*document.Doc, len(actions))
	for i := 0; i < len(actions) && !grown.tooMuch(); i++ {
		action := &actions[i]
		if action.Err != nil {
			outcomes[i] = Outcome{action.Err.Status, action.Err}
			continue
		}
		old, changed := pending[action.Key]
		stored, exists := c.find(action.Key)
		if changed {
			exists = old != nil
		}
		outcomes[i].Status = 200
		next := &action.Doc
		switch {
		case action.Kind == document.Delete:
			work.Deleted++
			if !exists {
				continue
			}
			next = nil
		case action.Kind == document.Merge && !exists:
			outcomes[i] = Outcome{404, fault.New(404, "", "Document not found.")}
			continue
		case !exists:
			outcomes[i].Status = 201
			if action.Kind == document.MergeOrUpload {
				next = new(document.Merged(c.def, document.Doc{}, action.Doc))
			}
		case action.Kind != document.Upload:
			if !changed {
				old = new(c.doc(stored))
			}
			grown.merge(old, changed)
			next = new(document.Merged(c.def, *old, action.Doc))
		}
		pending[action.Key] = next
		changes = append(changes, Change{action.Key, next})
	}
	return changes, outcomes
}

func (ix *Index) makeRoom(changes []Change) error {
	added := 0
	for _, change := range changes {
		if change.Doc != nil {
			added++
		}
	}
	if ix.now.count+added > MaxDocuments {
		return fault.New(400, "QuotaExceeded", "An index in Cusp holds at most %d documents.", MaxDocuments)
	}
	if len(ix.now.docs)+added > MaxDocuments {
		ix.compact()
	}
	return nil
}

func (c *contents) apply(change Change, s *writeScratch, work *meter.Work) {
	c.generation++
	var previous []vectorRef
	if old, ok := c.find(change.Key); ok {
		previous = c.vectorsOf(old)
		c.retire(old, s)
	}
	if change.Doc == nil {
		c.replaceVectors(noDoc, previous, nil)
		return
	}
	doc := c.add(change.Key, change.Doc.Row, s, work)
	c.replaceVectors(doc, previous, change.Doc.Vectors)
	c.liveWeight += c.weight(doc)
}

// add appends a document, all but its vectors.
func (c *contents) add(key string, row document.Row, s *writeScratch, work *meter.Work) uint32 {
	doc := uint32(len(c.docs))
	id := c.keys.Intern([]byte(key))
	if int(id) == len(c.docOf) {
		c.docOf = append(c.docOf, noDoc)
	}
	c.docOf[id] = doc
	c.shards = append(c.shards, shardOf(key, c.shardCount))
	c.live.Grow(len(c.shards))
	c.live.Add(doc)
	c.count++

	s.values = s.values[:0]
	c.walk(row, func(f *schema.Field, value document.Value) {
		s.queue(f, c.fields[f.ID], value)
		meterValue(f, value, work)
	})
	work.Written++
	work.Tokens += c.invert(doc, s)
	c.docs = append(c.docs, c.store(id, row, s))
	return doc
}

func meterValue(f *schema.Field, value document.Value, work *meter.Work) {
	switch {
	case f.Vector != nil:
		work.VectorsWritten++
		work.VectorBytes += f.Vector.FullBytes()
	case f.Type != schema.Complex:
		work.BytesWritten += len(value)
		work.AttributeValues += attributes(f)
	}
}

// attributes counts the structures that Azure keeps a field's whole values in.
func attributes(f *schema.Field) (n int) {
	for _, set := range [...]bool{f.Filterable, f.Sortable, f.Facetable} {
		if set {
			n++
		}
	}
	return n
}

// retire hides a document, all but its vectors.
func (c *contents) retire(doc uint32, s *writeScratch) {
	c.uninvert(doc, s)
	c.uncount(doc)
	c.live.Remove(doc)
	c.docOf[c.keyID(doc)] = noDoc
	c.count--
	c.liveWeight -= c.weight(doc)
	c.deadWeight += c.weight(doc)
}
