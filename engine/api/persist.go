package api

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

// contents is an index's documents, and where the store has them. The lock of its name guards places and last.
type contents struct {
	index  *index.Index
	places []store.Place // by document number, and zero for a retired one; empty without a store
	last   uint64        // the highest position used
	image  imageState
	queue  writeQueue
}

// settle takes the places of the live documents, in upload order.
func (c *contents) settle(live []store.Place) {
	reader := c.index.Read()
	defer reader.Close()
	c.places = make([]store.Place, reader.Span())
	for doc := range reader.Live().All() {
		c.places[doc], c.last, live = live[0], live[0].Position, live[1:]
	}
}

func withoutRetired(places []store.Place) []store.Place {
	return slices.DeleteFunc(places, func(p store.Place) bool { return p.Position == 0 })
}

// stored returns the numbers of the documents that changes replace or delete.
func (c *contents) stored(changes []index.Change) (docs []uint32) {
	reader := c.index.Read()
	defer reader.Close()
	if len(c.places) != reader.Span() { // the index was compacted
		c.places = withoutRetired(c.places)
	}
	for _, change := range changes {
		if doc, ok := reader.Find(change.Key); ok {
			docs = append(docs, doc)
		}
	}
	return docs
}

func (def indexDefinition) source(doc document.Doc) store.Document {
	text, vectors := doc.AppendSource(nil, def.Index)
	return store.Document{JSON: text, Vectors: vectors}
}

// prepare returns how to store a batch, and the places of the documents that the index will add for
// it. A changed document moves to the end, as it does in the index.
func (def indexDefinition) prepare(changes []index.Change) (storing []store.Change, places []store.Place) {
	c := def.contents
	for _, doc := range c.stored(changes) {
		storing = append(storing, store.DeleteDocument(def.Name, c.places[doc].Position))
	}
	final := make(map[string]int, len(changes)) // only the last change to a key needs storing
	for i, change := range changes {
		final[change.Key] = i
	}
	for i, change := range changes {
		if change.Doc == nil {
			continue
		}
		var place store.Place
		if final[change.Key] == i {
			c.last++
			put := store.PutDocument(def.Name, c.last, def.source(*change.Doc))
			storing, place = append(storing, put), store.PlaceOf(put)
		}
		places = append(places, place)
	}
	return storing, places
}

// record notes a batch that is stored, just before the index changes.
func (c *contents) record(changes []index.Change, places []store.Place) {
	for _, doc := range c.stored(changes) {
		c.places[doc] = store.Place{}
	}
	c.places = append(c.places, places...)
}

// appendContents appends the changes that replace what the store has under a resource's name
// with what the resource, which is not yet in the catalog, holds.
func (s *Service) appendContents(changes []store.Change, r *Resource) []store.Change {
	if s.options.Store == nil {
		return nil
	}
	changes = r.appendDrops(changes)
	if def, ok := r.Definition.(indexDefinition); ok {
		var places []store.Place
		for doc := range sourcesOf(r) {
			put := store.PutDocument(def.Name, uint64(len(places)+1), doc)
			changes, places = append(changes, put), append(places, store.PlaceOf(put))
		}
		def.contents.settle(places)
		def.contents.image.fellBehind(unknownWork)
	}
	return changes
}

// load reads the store into a new service. It writes nothing there.
func (s *Service) load(ctx context.Context) error {
	lastETag, err := store.LoadHead(ctx, s.options.Store)
	if err != nil {
		return err
	}
	records, err := store.LoadResources(ctx, s.options.Store)
	if err != nil {
		return err
	}
	e := edit{lastETag: lastETag}
	for _, record := range records {
		r, err := s.revive(record)
		if err == nil {
			err = s.loadDocuments(ctx, r)
		}
		if err != nil {
			return fmt.Errorf("cannot load %s/%s: %w", record.Collection, record.Name, err)
		}
		r.activate()
		e.put, e.lastETag = append(e.put, r), max(e.lastETag, r.etag)
	}
	s.catalog.Store(s.Catalog().with(e))
	s.sweepImages()
	return nil
}

// revive parses a definition from the store or a snapshot.
func (s *Service) revive(record store.Resource) (*Resource, error) {
	kind := s.kinds[record.Collection]
	if kind == nil {
		return nil, fault.Invalid("This Cusp does not know the collection '%s'. Use a newer Cusp.", record.Collection)
	}
	if err := rest.CheckDepth(record.Definition); err != nil {
		return nil, err
	}
	record.Definition = withOneName(record.Definition, record.Name) // Cusp 0.1.0 stored such a name as it came
	if name, err := nameIn(record.Definition); err != nil || name != record.Name {
		return nil, fault.Invalid("The definition is not a JSON object with the name '%s'.", record.Name)
	}
	r, err := kind.parse(Draft{Name: record.Name, Body: record.Definition})
	if err != nil {
		return nil, err
	}
	r.etag = record.ETag
	return r, nil
}

func (s *Service) loadDocuments(ctx context.Context, r *Resource) error {
	def, ok := r.Definition.(indexDefinition)
	if !ok {
		return nil
	}
	if s.options.Images != nil {
		if cached, ok := s.reopen(ctx, def); ok {
			r.Definition = cached
			return nil
		}
	}
	f := filler{def: def}
	places, err := f.load(ctx, s.options.Store, 0)
	if err == nil {
		def.contents.settle(places)
		def.contents.image.fellBehind(unknownWork)
	}
	return err
}

// filler rebuilds an index from kept documents, a batch at a time.
type filler struct {
	def         indexDefinition
	replaceable map[string]bool // keys that the index has already; one that comes is taken off
	pending     []document.Action
	added       int
}

const fillBatch = 256

// load adds the stored documents from a position on, and returns their places.
func (f *filler) load(ctx context.Context, s store.Store, from uint64) (places []store.Place, err error) {
	err = store.ScanDocuments(ctx, s, f.def.Name, from, func(place store.Place, d store.Document) error {
		places = append(places, place)
		return cmp.Or(f.add(d), rest.Canceled(ctx))
	})
	if err != nil {
		return nil, err
	}
	return places, f.flush()
}

func (f *filler) add(d store.Document) error {
	f.added++
	if err := rest.CheckDepth(d.JSON); err != nil {
		return f.refuse(err)
	}
	action, err := document.Parse(f.def.Index, d.JSON, d.Vectors)
	switch {
	case err != nil:
		return f.refuse(err)
	case action.Err != nil:
		return f.refuse(action.Err)
	}
	action.Kind = document.Upload
	if f.pending = append(f.pending, action); len(f.pending) == fillBatch {
		return f.flush()
	}
	return nil
}

func (f *filler) refuse(err error) error { return fault.Invalid("Document %d: %v", f.added, err) }

func (f *filler) flush() error {
	outcomes, err := f.def.contents.index.Write(index.Batch{Actions: f.pending}, nil)
	for i, outcome := range outcomes {
		key := f.pending[i].Key
		if outcome.Status != 201 && (outcome.Err != nil || !f.replaceable[key]) {
			return fault.Invalid("The document with the key '%s' is there twice or cannot be indexed.", key)
		}
		delete(f.replaceable, key)
	}
	f.pending = f.pending[:0]
	return err
}
