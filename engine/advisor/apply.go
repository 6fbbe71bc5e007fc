package advisor

import (
	"cmp"
	"context"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
)

// rebuild returns a new index that has the documents of old under another definition, in the same
// order. Vectors are cut to their fields' dimensions and renormalized, and fields that the
// definition lacks are left out. An error from progress, which may be nil, ends it.
func rebuild(ctx context.Context, service *api.Service, old *index.Index, definition []byte, edits []Edit, progress func(done, total int) error) (*index.Index, error) {
	const batchSize = 16
	held := old.Hold()
	defer held.Release()
	def, err := old.Definition().Rebuilt(definition)
	if err != nil {
		return nil, err
	}
	c, err := newConverter(old.Definition(), def, edits, false)
	if err != nil {
		return nil, err
	}
	r := old.Read()
	all := r.Live().AppendTo(nil)
	r.Close()
	next := service.NewIndex(def)
	for done := 0; done < len(all) && err == nil; done += batchSize {
		err = copyDocuments(ctx, c, old, next, all[done:min(done+batchSize, len(all))])
		if err == nil && progress != nil {
			err = progress(min(done+batchSize, len(all)), len(all))
		}
	}
	return next, err
}

func copyDocuments(ctx context.Context, c *converter, from, to *index.Index, docs []uint32) (err error) {
	r := from.Read()
	defer r.Close()
	actions := make([]document.Action, len(docs))
	for i, doc := range docs {
		if actions[i], err = c.convert(r.Doc(doc)); err != nil {
			return err
		}
	}
	outcomes, err := to.Write(index.Batch{Context: ctx, Actions: actions}, nil)
	for i, o := range outcomes {
		if o.Err != nil {
			return fault.Invalid("The document '%s' does not fit the new definition. %v", actions[i].Key, o.Err)
		}
	}
	return err
}

// Apply rebuilds an index of the service and puts the result in its place: all of it, or nothing.
func Apply(ctx context.Context, service *api.Service, name string, definition []byte, edits []Edit, progress func(done, total int) error) error {
	return service.ReplaceIndex(ctx, name, func(old *index.Index) (*index.Index, error) {
		if old == nil {
			_, err := service.Index(name)
			return nil, cmp.Or(err, error(fault.New(404, "", "The index '%s' was not found.", name)))
		}
		return rebuild(ctx, service, old, definition, edits, progress)
	})
}
