package api

import (
	"context"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/store"
)

// Indexes is the collection of search indexes.
const Indexes = "indexes"

// indexDefinition is one version of an index's definition. All versions share the contents.
type indexDefinition struct {
	*schema.Index
	contents *contents
}

func (s *Service) indexKind() *Kind {
	return &Kind{
		Collection: Indexes, Noun: "index", LogName: "Indexes", Counter: "indexesCount",
		Parameters: []string{"allowIndexDowntime"},
		Parse:      s.parseIndex,
		Check: func(after *Catalog, r *Resource) error {
			if after.Get(Aliases, r.Name) != nil {
				return nameInUse("Cannot create index '%s' because an alias has that name.", r.Name).WithDetail("CannotCreateExistingIndex")
			}
			return nil
		},
		Buckets: func(name string) []string { return []string{store.DocumentsBucket(name)} },
		Activate: func(d Definition) {
			if def := d.(indexDefinition); def.contents.index.Definition() != def.Index {
				def.contents.index.Redefine(def.Index)
			}
		},
		Resolve: (*Catalog).indexName,
		Taken: func(name string) error {
			return nameInUse("Cannot create index '%s' because it already exists.", name).WithDetail("CannotCreateExistingIndex")
		},
	}
}

func (s *Service) parseIndex(d Draft) (Definition, error) {
	next, err := s.defineIndex(d)
	if err != nil || d.Call == nil {
		return next, err // a stored index may outlive its synonym map, as in Azure
	}
	for _, f := range next.Text {
		if f.SynonymMap != "" && s.Synonyms(f.SynonymMap) == nil {
			return nil, fault.Invalid("The request is invalid. Details: definition : The synonym map '%s' specified in the field '%s' does not exist.",
				f.SynonymMap, f.Path)
		}
	}
	d.Call.Approximate(next.Approximate...)
	return next, nil
}

func (s *Service) defineIndex(d Draft) (next indexDefinition, err error) {
	downtime := false
	if d.Call != nil {
		if downtime, err = d.Call.Flag("allowIndexDowntime"); err != nil {
			return next, err
		}
	}
	if old, ok := d.Old.(indexDefinition); ok {
		def, err := old.Update(d.Body, d.Version, downtime)
		return indexDefinition{def, old.contents}, err
	}
	var def *schema.Index
	if d.Call == nil {
		def, err = schema.ParseStored(d.Body)
	} else {
		def, err = schema.Parse(d.Body, d.Version)
	}
	if err != nil {
		return next, err
	}
	return indexDefinition{def, &contents{index: s.NewIndex(def)}}, nil
}

// NewIndex returns an empty index that scores as the service's do, for ReplaceIndex or Scratch.
func (s *Service) NewIndex(def *schema.Index) *index.Index { return index.New(def, s.options.Shards) }

// IndexOf returns the index that a resource defines, or nil if it is of another kind.
// Only read from it: Write is the way to change its documents.
func IndexOf(r *Resource) *index.Index {
	if def, ok := r.Definition.(indexDefinition); ok {
		return def.contents.index
	}
	return nil
}

// Indexes returns the service's indexes, by name, to read from.
func (s *Service) Indexes() []*index.Index {
	var all []*index.Index
	for _, r := range s.Catalog().List(Indexes) {
		all = append(all, IndexOf(r))
	}
	return all
}

// Index returns the index with that name or alias, to read from. The error is a 404.
func (s *Service) Index(name string) (*index.Index, error) {
	def, err := s.findIndex(name)
	if err != nil {
		return nil, err
	}
	return def.contents.index, nil
}

func (s *Service) findIndex(name string) (indexDefinition, error) {
	catalog := s.Catalog()
	r := catalog.Get(Indexes, name)
	if r == nil { // no alias has the name of an index
		r = catalog.Get(Indexes, catalog.indexName(name))
	}
	if r != nil {
		return r.Definition.(indexDefinition), nil
	}
	return indexDefinition{}, fault.New(404, "", "The index '%s' for service '%s' was not found.", name, serviceName)
}

// Target returns the index that a call's parameter {index} names, directly or by an alias. It
// records the index for the meter, and the stand-ins that its answers rest on.
func (s *Service) Target(c *rest.Call) (*index.Index, error) {
	def, err := s.findIndex(c.Param("index"))
	if err != nil {
		return nil, err
	}
	c.Work.Index = def.Name
	c.Approximate(def.Approximate...)
	return def.contents.index, nil
}

// ReplaceIndex puts the index that build returns in the place of the named one, in the store too,
// all or nothing. If there is none, build gets nil and the index is created. Meanwhile queries
// read the old index, and writes wait and then go to the new one.
func (s *Service) ReplaceIndex(ctx context.Context, name string, build func(old *index.Index) (*index.Index, error)) error {
	name = s.Catalog().indexName(name)
	return s.names.hold(ctx, func() error {
		var old *index.Index
		if r := s.Catalog().Get(Indexes, name); r != nil {
			old = IndexOf(r)
		}
		next, err := build(old)
		if err != nil {
			return err
		}
		r := s.indexResource(next)
		if r.Name != name {
			return fault.Invalid("The index '%s' cannot be replaced with one named '%s'.", name, r.Name)
		}
		return s.commit(ctx, edit{put: []*Resource{r}, also: s.appendContents(nil, r)})
	}, Key{Indexes, name})
}

func (s *Service) indexResource(ix *index.Index) *Resource {
	def := ix.Definition()
	return &Resource{Kind: s.kinds[Indexes], Name: def.Name, Definition: indexDefinition{def, &contents{index: ix}}}
}

// Scratch returns a service for trying requests on an index that is not, or not yet, this one's.
// It has this service's synonym maps, clock and prices and the aliases of that index, but no store
// and no hooks, so nothing done to it is kept or billed.
func (s *Service) Scratch(trial *index.Index) *Service {
	scratch := newService(Options{Clock: s.options.Clock, Shards: s.options.Shards, Model: s.Model()})
	own := scratch.indexResource(trial)
	put := []*Resource{own}
	for _, r := range s.Catalog().sorted(func(r *Resource) bool {
		return r.Kind.Collection == SynonymMaps || r.Kind.Collection == Aliases && aliasTarget(r.Definition) == own.Name
	}) {
		put = append(put, &Resource{Kind: r.Kind, Name: r.Name, Definition: r.Definition})
	}
	scratch.catalog.Store(scratch.Catalog().with(edit{put: put}))
	return scratch
}
