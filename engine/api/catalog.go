package api

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

// Catalog is the definitions of a service at one moment. It is immutable.
type Catalog struct {
	resources map[Key]*Resource
	lastETag  uint64
}

// Catalog returns the current definitions.
func (s *Service) Catalog() *Catalog { return s.catalog.Load() }

// Get returns a resource, or nil if there is none.
func (c *Catalog) Get(collection, name string) *Resource { return c.resources[Key{collection, name}] }

// List returns the resources of a collection, by name.
func (c *Catalog) List(collection string) []*Resource {
	return c.sorted(func(r *Resource) bool { return r.Kind.Collection == collection })
}

// sorted returns the wanted resources by collection, then name.
func (c *Catalog) sorted(wanted func(*Resource) bool) []*Resource {
	var found []*Resource
	for _, r := range c.resources {
		if wanted(r) {
			found = append(found, r)
		}
	}
	slices.SortFunc(found, func(a, b *Resource) int { return compareKeys(a.Key(), b.Key()) })
	return found
}

func compareKeys(a, b Key) int {
	if order := strings.Compare(a.Collection, b.Collection); order != 0 {
		return order
	}
	return strings.Compare(a.Name, b.Name)
}

// edit is a change to the catalog that happens whole or not at all.
type edit struct {
	put      []*Resource // one keeps the ETag it comes with, unless this service may have issued that
	remove   *Resource
	lastETag uint64         // the least that the counter becomes
	also     []store.Change // stored with it
}

// commit checks an edit, stores it and makes it visible. The caller holds the locks of its names.
func (s *Service) commit(ctx context.Context, e edit) error {
	s.committing.Lock()
	defer s.committing.Unlock()
	after := s.Catalog().with(e)
	if err := s.check(after, e); err != nil {
		return err
	}
	if err := rest.Canceled(ctx); err != nil {
		return err
	}
	if s.options.Store != nil {
		if err := s.save(ctx, e.changes(after.lastETag)); err != nil {
			return err
		}
	}
	for _, r := range e.put {
		r.activate()
	}
	s.dropImages(s.catalog.Swap(after), e)
	return nil
}

func (r *Resource) activate() {
	if r.Kind.Activate != nil {
		r.Kind.Activate(r.Definition)
	}
}

// with returns the catalog after an edit, and gives the edit's resources their ETags.
func (c *Catalog) with(e edit) *Catalog {
	after := &Catalog{resources: maps.Clone(c.resources), lastETag: max(c.lastETag, e.lastETag)}
	for _, r := range e.put {
		if r.etag <= c.lastETag {
			after.lastETag++
			r.etag = after.lastETag
		}
		after.resources[r.Key()] = r
	}
	if e.remove != nil {
		delete(after.resources, e.remove.Key())
	}
	return after
}

func (s *Service) check(after *Catalog, e edit) error {
	for _, r := range e.put {
		for _, check := range []func(*Catalog, *Resource) error{r.Kind.Check, s.options.Hooks.AdmitResource} {
			if check == nil {
				continue
			}
			if err := check(after, r); err != nil {
				return err
			}
		}
	}
	if e.remove == nil {
		return nil
	}
	users := after.sorted(func(r *Resource) bool {
		return r.Kind.Needs != nil && slices.Contains(r.Kind.Needs(r.Definition), e.remove.Key())
	})
	if len(users) > 0 {
		return fault.New(400, "OperationNotAllowed",
			"Cannot delete %s '%s' because the %s '%s' is still referencing it. Delete or update that first.",
			e.remove.Kind.Noun, e.remove.Name, users[0].Kind.Noun, users[0].Name)
	}
	return nil
}

func (e edit) changes(lastETag uint64) []store.Change {
	changes := store.PutHead(lastETag)
	for _, r := range e.put {
		changes = append(changes, store.PutResource(r.record(r.Definition.Source())))
	}
	if r := e.remove; r != nil {
		changes = append(changes, store.DeleteResource(r.Kind.Collection, r.Name))
		changes = r.appendDrops(changes)
	}
	return append(changes, e.also...)
}

func (r *Resource) record(definition []byte) store.Resource {
	return store.Resource{Collection: r.Kind.Collection, Name: r.Name, ETag: r.etag, Definition: definition}
}

// appendDrops appends the changes that empty the resource's own buckets.
func (r *Resource) appendDrops(changes []store.Change) []store.Change {
	if r.Kind.Buckets != nil {
		for _, bucket := range r.Kind.Buckets(r.Name) {
			changes = append(changes, store.Change{Action: store.Drop, Bucket: bucket})
		}
	}
	return changes
}

// save writes to the store. A caller who leaves meanwhile must not put the outcome in doubt, so it cannot be canceled.
func (s *Service) save(ctx context.Context, changes []store.Change) error {
	if err := s.options.Store.Apply(context.WithoutCancel(ctx), changes); err != nil {
		return fault.New(503, "StorageFailed", "The change could not be stored, so it was not made: %v", err)
	}
	return nil
}
