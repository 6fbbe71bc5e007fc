package api

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/store"
)

// image is what an index's image holds. The store stays the truth: an image lists the stored
// documents that it reflects, and is brought up to date or passed over.
type image struct {
	def    indexDefinition
	places []store.Place // of the live documents
}

func (m *image) write(s *Service, w io.Writer) error {
	return flat.WriteImage(w, func(im *flat.Image) { m.carry(s, im) })
}

// read fills a new index of the service.
func (m *image) read(s *Service, r io.Reader) error {
	return flat.ReadImage(r, func(im *flat.Image) { m.carry(s, im) })
}

func (m *image) carry(s *Service, im *flat.Image) {
	var source string
	var paths []string
	if !im.Reading() {
		source = string(m.def.JSON("")) // without secrets, which must not outlive their replacement
		for _, f := range m.def.ByID {
			paths = append(paths, f.Path)
		}
	}
	source = im.Text(source)
	flat.Each(im, &paths, func(im *flat.Image, path *string) { *path = im.Text(*path) })
	if im.Reading() {
		def, err := schema.Parse([]byte(source), "")
		im.Require(err == nil && def.Renumber(paths))
		m.def = indexDefinition{def, &contents{index: s.NewIndex(def)}}
	}
	flat.Slice(im, &m.places)
	held := m.def.contents.index.Hold()
	defer held.Release()
	held.Image(im)
}

// reopen returns the index with its stored documents, or false if it must be rebuilt. Rebuilding
// meets any fault of the store again, and reports it.
func (s *Service) reopen(ctx context.Context, def indexDefinition) (indexDefinition, bool) {
	var m image
	var stored []store.Place
	var storeErr error
	err := s.options.Images.Read(def.Name, func(r io.Reader) error {
		var verifying sync.WaitGroup
		defer verifying.Wait()
		verifying.Go(func() { stored, storeErr = store.Places(ctx, s.options.Store, def.Name) })
		return m.read(s, r)
	})
	if err != nil || storeErr != nil || !m.redefine(def.Index) || !m.catchUp(ctx, s.options.Store, stored) {
		return def, false
	}
	m.def.contents.settle(stored)
	return m.def, true
}

// redefine moves on to the stored definition, if an update leads there and so leaves the documents valid.
func (m *image) redefine(stored *schema.Index) bool {
	next, err := m.def.Update(stored.Source(), "", true)
	if err != nil || !bytes.Equal(next.Source(), stored.Source()) {
		return false
	}
	if !bytes.Equal(next.JSON(""), m.def.JSON("")) {
		m.def.contents.image.fellBehind(unknownWork)
	}
	m.def.Index = next
	m.def.contents.index.Redefine(next)
	return true
}

// catchUp makes the changes that the store has had since the image was written.
func (m *image) catchUp(ctx context.Context, s store.Store, stored []store.Place) bool {
	if slices.Equal(m.places, stored) {
		return true
	}
	began := time.Now()
	kept, gone := m.compare(stored)
	if kept == 0 {
		return false
	}
	f := filler{def: m.def, replaceable: make(map[string]bool, len(gone))}
	for _, key := range gone {
		f.replaceable[key] = true
	}
	// Uploads come first, so that a vector which a new version shares with the old keeps its place in the graph.
	if _, err := f.load(ctx, s, stored[kept-1].Position+1); err != nil {
		return false
	}
	for _, key := range gone {
		if f.replaceable[key] {
			f.pending = append(f.pending, document.Action{Kind: document.Delete, Key: key})
		}
	}
	err := f.flush()
	m.def.contents.image.fellBehind(time.Since(began))
	return err == nil
}

// compare returns how many of the first stored documents the image has, and the keys of its others.
func (m *image) compare(stored []store.Place) (kept int, gone []string) {
	reader := m.def.contents.index.Read()
	defer reader.Close()
	places := m.places
	for doc := range reader.Live().All() {
		if kept < len(stored) && stored[kept] == places[0] {
			kept++
		} else {
			gone = append(gone, string(reader.Key(doc)))
		}
		places = places[1:]
	}
	return kept, gone
}

// dropImages removes the images of the indexes that an edit has deleted or replaced. before is the catalog that it changed.
func (s *Service) dropImages(before *Catalog, e edit) {
	if s.options.Images == nil {
		return
	}
	if e.remove != nil && IndexOf(e.remove) != nil {
		s.options.Images.Remove(e.remove.Name)
	}
	for _, r := range e.put {
		old := before.Get(Indexes, r.Name)
		switch def, ok := r.Definition.(indexDefinition); {
		case !ok || old == nil:
		case IndexOf(old) != def.contents.index:
			s.options.Images.Remove(r.Name)
		default:
			def.contents.image.fellBehind(0)
		}
	}
}

// sweepImages removes the images that a kill, or a Cusp without the cache, left behind a deleted index.
func (s *Service) sweepImages() {
	if s.options.Images == nil {
		return
	}
	for _, name := range s.options.Images.List() {
		if s.Catalog().Get(Indexes, name) == nil {
			s.options.Images.Remove(name)
		}
	}
}
