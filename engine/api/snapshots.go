package api

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"io"
	"iter"
	"slices"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/flat"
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

// freeze calls use with the wanted resources, while no one writes to those that are indexes.
func (s *Service) freeze(ctx context.Context, wanted func(*Resource) bool, use func(*Catalog, []*Resource) error) (err error) {
	var locked []Key
	for used := false; !used && err == nil; {
		err = s.names.hold(ctx, func() error {
			catalog, held := s.Catalog(), len(locked)
			resources := catalog.sorted(wanted)
			for _, r := range resources {
				if IndexOf(r) != nil && !slices.Contains(locked[:held], r.Key()) {
					locked = append(locked, r.Key())
				}
			}
			if used = len(locked) == held; !used {
				return nil // go round again, with those locks too
			}
			return use(catalog, resources)
		}, locked...)
	}
	return err
}

func liveDocuments(r *Resource) flat.Bitset {
	ix := IndexOf(r)
	if ix == nil {
		return nil
	}
	reader := ix.Read()
	defer reader.Close()
	return slices.Clone(reader.Live())
}

// sourcesOf yields the documents of a resource that no one writes to, in upload order. It unpacks
// one at a time, and has no Reader open in between.
func sourcesOf(r *Resource) iter.Seq[store.Document] {
	return func(yield func(store.Document) bool) {
		def, _ := r.Definition.(indexDefinition)
		for number := range liveDocuments(r).All() {
			reader := def.contents.index.Read()
			doc := reader.Doc(number)
			reader.Close()
			if !yield(def.source(doc)) {
				return
			}
		}
	}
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
	name := c.Query("index")
	wanted := func(r *Resource) bool { return name == "" || r.Key() == Key{Indexes, name} }
	err = s.freeze(c.Context, wanted, func(catalog *Catalog, resources []*Resource) (err error) {
		if name != "" && len(resources) == 0 {
			return fault.New(404, "", "No index is named '%.200s'.", name)
		}
		response, err = s.writeSnapshot(c, resources, catalog.lastETag, images)
		return err
	})
	return response, err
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

func (s *Service) writeSnapshot(c *rest.Call, resources []*Resource, lastETag uint64, images bool) (rest.Response, error) {
	secrets, err := c.Flag("secrets")
	if err != nil {
		return rest.Response{}, err
	}
	w := store.NewSnapshotWriter()
	if c.Request.Method == "POST" {
		if !isObject(c.Request.Body) {
			return rest.Response{}, fault.Invalid("The body must be a JSON object: the page's state.")
		}
		w.Page(c.Request.Body)
	}
	p := progress{call: c, stage: "saving"}
	for _, r := range resources {
		p.total += liveDocuments(r).Count()
	}
	for _, r := range resources {
		if secrets {
			w.Resource(r.record(r.Definition.Source()))
		} else {
			w.Resource(r.record(r.Definition.JSON("")))
		}
		for doc := range sourcesOf(r) {
			if w.Document(doc); w.Len() > MaxSnapshot {
				return rest.Response{}, fault.New(400, "SnapshotTooLarge", "The service holds more than the %d MB that a snapshot can.", MaxSnapshot>>20)
			}
			if err := p.step(); err != nil {
				return rest.Response{}, err
			}
		}
		if images && liveDocuments(r).Count() >= fewestImaged {
			s.addImage(w, r.Definition.(indexDefinition), &p)
		}
	}
	return rest.Bytes(200, store.SnapshotType, w.Finish(lastETag)), nil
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
