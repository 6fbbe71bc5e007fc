package api

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"io"
	"slices"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

// MaxSnapshot is the size of the largest snapshot that is written or restored, in bytes.
const MaxSnapshot = 2000 << 20

// maxETag keeps a snapshot from moving the counter to where it would wrap around.
const maxETag = 1 << 48

func (s *Service) snapshotRoutes() []rest.Route {
	const path = "/cusp/snapshot"
	return []rest.Route{
		{Method: "GET", Pattern: path, Name: "Cusp.Snapshot", Parameters: []string{"secrets", "index", "images"}, Handle: s.snapshot},
		{Method: "POST", Pattern: path, Name: "Cusp.Workspace", Parameters: []string{"secrets", "index"}, Handle: s.snapshot},
		{Method: "PUT", Pattern: path, Name: "Cusp.Restore", Parameters: []string{"replace", "images"}, Raw: true, MaxBody: MaxSnapshot, Handle: s.restore},
	}
}

// frozen is the whole service at one moment.
type frozen struct {
	catalog   *Catalog
	documents map[*Resource][]document.Doc // borrowed from the indexes, in upload order
	total     int
}

// freeze holds writers off only while it collects references to the documents and calls meanwhile.
func (s *Service) freeze(ctx context.Context, meanwhile func(frozen) error) (f frozen, err error) {
	var locked []Key
	for f.catalog == nil && err == nil {
		err = s.names.hold(ctx, func() error {
			catalog, held := s.Catalog(), len(locked)
			indexes := catalog.List(Indexes)
			for _, r := range indexes {
				if !slices.Contains(locked[:held], r.Key()) {
					locked = append(locked, r.Key())
				}
			}
			if len(locked) > held {
				return nil // go round again, with those locks too
			}
			f = frozen{catalog: catalog, documents: map[*Resource][]document.Doc{}}
			for _, r := range indexes {
				f.documents[r] = documentsOf(r)
				f.total += len(f.documents[r])
			}
			return meanwhile(f)
		}, locked...)
	}
	return f, err
}

func documentsOf(r *Resource) []document.Doc {
	reader := IndexOf(r).Read()
	defer reader.Close()
	docs := make([]document.Doc, 0, reader.Count())
	for doc := range reader.Live().All() {
		docs = append(docs, reader.Doc(doc))
	}
	return docs
}

// withImages reports whether a call asks for images to be written, or vouches for those that it brings.
func (s *Service) withImages(c *rest.Call) (bool, error) {
	images, err := c.Flag("images")
	if images && s.options.Build == "" {
		return false, fault.Invalid("The parameter 'images' needs a JavaScript service that was created with the option 'images'.")
	}
	return images, err
}

func (s *Service) snapshot(c *rest.Call) (response rest.Response, err error) {
	images, err := s.withImages(c)
	if err != nil {
		return response, err
	}
	f, err := s.freeze(c.Context, func(f frozen) (err error) {
		if images { // unlike a document, an index changes in place
			response, err = s.writeSnapshot(c, f, true)
		}
		return err
	})
	if err != nil || images {
		return response, err
	}
	return s.writeSnapshot(c, f, false)
}

const (
	fewestImaged  = 2000      // documents from which an image in a snapshot saves time
	largestImaged = 512 << 20 // bytes of a snapshot with images, which is held whole as it grows
)

// addImage leaves the image out if there is no room for it.
func (s *Service) addImage(w *store.SnapshotWriter, def indexDefinition, p *progress) {
	m, size := image{def: def}, w.Len()
	_ = w.Image(s.options.Build, func(out io.Writer) error {
		return m.write(s, politeWriter{out, func(next int) bool {
			size += next
			return size > largestImaged || p.call.Report(p.stage, p.done, p.total) != nil
		}})
	})
}

func (s *Service) writeSnapshot(c *rest.Call, f frozen, images bool) (rest.Response, error) {
	secrets, err := c.Flag("secrets")
	if err != nil {
		return rest.Response{}, err
	}
	resources := f.catalog.sorted(func(*Resource) bool { return true })
	if name := c.Query("index"); name != "" {
		only := f.catalog.Get(Indexes, name)
		if only == nil {
			return rest.Response{}, fault.New(404, "", "No index is named '%.200s'.", name)
		}
		resources, f.total = []*Resource{only}, len(f.documents[only])
	}
	w := store.NewSnapshotWriter()
	if c.Request.Method == "POST" {
		if !isObject(c.Request.Body) {
			return rest.Response{}, fault.Invalid("The body must be a JSON object: the page's state.")
		}
		w.Page(c.Request.Body)
	}
	p := progress{call: c, stage: "saving", total: f.total}
	for _, r := range resources {
		if secrets {
			w.Resource(r.record(r.Definition.Source()))
		} else {
			w.Resource(r.record(r.Definition.JSON("")))
		}
		for _, doc := range f.documents[r] {
			if w.Document(r.Definition.(indexDefinition).source(doc)); w.Len() > MaxSnapshot {
				return rest.Response{}, fault.New(400, "SnapshotTooLarge", "The service holds more than the %d MB that a snapshot can.", MaxSnapshot>>20)
			}
			if err := p.step(); err != nil {
				return rest.Response{}, err
			}
		}
		if images && len(f.documents[r]) >= fewestImaged {
			s.addImage(w, r.Definition.(indexDefinition), &p)
		}
	}
	return rest.Bytes(200, store.SnapshotType, w.Finish(f.catalog.lastETag)), nil
}

func isObject(text jsontext.Value) bool { return text.Kind() == '{' && text.IsValid() }

// progress reports on a run of documents now and then.
type progress struct {
	call        *rest.Call
	stage       string
	done, total int
}

func (p *progress) step() error {
	if p.done++; p.done%fillBatch != 0 {
		return nil
	}
	return p.call.Report(p.stage, p.done, p.total)
}

func (s *Service) restore(c *rest.Call) (rest.Response, error) {
	replace, err := c.Flag("replace")
	if err != nil {
		return rest.Response{}, err
	}
	restored, err := s.Restore(c, c.Request.Body, replace)
	if err != nil {
		return rest.Response{}, err
	}
	return rest.Marshal(200, restored)
}

// Restored says what a snapshot held.
type Restored struct {
	Resources []string `json:"resources"` // such as indexes/hotels
	Documents int      `json:"documents"`

	// Page is the playground's state, if the snapshot is a workspace. The service does not keep it.
	Page jsontext.Value `json:"page,omitzero"`
}

// Restore adds the resources of a snapshot to the service, all or none. One whose name is taken
// is a 409, unless replace is set. The call is for progress and cancellation.
func (s *Service) Restore(c *rest.Call, file []byte, replace bool) (restored Restored, err error) {
	images, err := s.withImages(c)
	if err != nil {
		return restored, err
	}
	snapshot, err := store.ReadSnapshot(file)
	if err != nil {
		return restored, err
	}
	if snapshot.LastETag > maxETag {
		return restored, fault.New(400, "InvalidSnapshot", "Nothing was restored, because the snapshot's last ETag is out of range.")
	}
	if restored.Page = snapshot.Page; snapshot.Page != nil && !isObject(snapshot.Page) {
		return restored, fault.New(400, "InvalidSnapshot", "Nothing was restored, because the page's state in the snapshot is not a JSON object.")
	}
	var keys []Key
	for _, entry := range snapshot.Entries {
		key := Key{entry.Collection, entry.Name}
		if len(keys) > 0 && compareKeys(keys[len(keys)-1], key) >= 0 || entry.ETag > snapshot.LastETag {
			return restored, invalidEntry(key, "It is out of order, or its ETag is out of range.")
		}
		keys = append(keys, key)
		restored.Resources = append(restored.Resources, key.String())
		restored.Documents += entry.Len()
	}
	return restored, s.names.hold(c.Context, func() error {
		for _, key := range keys {
			if !replace && s.Catalog().resources[key] != nil {
				return fault.New(409, "ResourceNameAlreadyInUse",
					"The service already has %s, so nothing was restored. Add replace=true to overwrite it.", key)
			}
		}
		e := edit{lastETag: snapshot.LastETag}
		p := progress{call: c, stage: "restoring", total: restored.Documents}
		for i := range snapshot.Entries {
			r, err := s.reviveEntry(&snapshot.Entries[i], images, &p)
			if canceled := rest.Canceled(c.Context); canceled != nil {
				return canceled
			} else if err != nil {
				return invalidEntry(keys[i], err.Error())
			}
			e.put, e.also = append(e.put, r), s.appendContents(e.also, r)
		}
		return s.commit(c.Context, e)
	}, keys...)
}

func invalidEntry(key Key, reason string) error {
	return fault.New(400, "InvalidSnapshot", "Nothing was restored, because of %s in the snapshot. %s", key, reason)
}

func (s *Service) reviveEntry(entry *store.Entry, images bool, p *progress) (*Resource, error) {
	r, err := s.revive(entry.Resource)
	if err != nil || entry.Len() == 0 {
		return r, err
	}
	def, ok := r.Definition.(indexDefinition)
	if !ok {
		return nil, fault.Invalid("Only an index has documents.")
	}
	var m image
	if images && m.read(s, bytes.NewReader(entry.Image(s.options.Build))) == nil && m.redefine(def.Index) {
		r.Definition, p.done = m.def, p.done+entry.Len()
		return r, p.call.Report(p.stage, p.done, p.total)
	}
	f := filler{def: def}
	for position := range entry.Len() {
		d, err := entry.Document(position)
		if err != nil {
			return nil, err
		}
		if err := f.add(d); err != nil {
			return nil, err
		}
		if err := p.step(); err != nil {
			return nil, err
		}
	}
	return r, f.flush()
}
