package api

import (
	"context"
	"strconv"
	"time"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
)

func (s *Service) documentRoutes() []rest.Route {
	const docs = "/indexes/{index}/docs/"
	return []rest.Route{
		{Method: "POST", Pattern: docs + "index|search.index", Name: "Indexing.Index", Operation: meter.Write, Arrays: true, Handle: s.indexBatch},
		{Method: "GET", Pattern: docs + "$count", Name: "Indexes.DocCount", Operation: meter.Count, Query: true, Handle: s.count},
		{Method: "GET", Pattern: docs + "{key}", Name: "Query.Lookup", Operation: meter.Lookup, Query: true, Parameters: []string{"$select"}, Handle: s.lookup},
	}
}

// Batch is a write to an index.
type Batch struct {
	// Parse returns the actions. The definition that it gets stays in force until they are done.
	Parse    func(*schema.Index) ([]document.Action, error)
	Progress func(done, total int) // may be nil
	Work     *meter.Work           // may be nil
}

// Write carries out a batch on the index with that name or alias, and returns an outcome for each
// action. The changes are in the store before any is visible; after an error there are none.
func (s *Service) Write(ctx context.Context, name string, b Batch) (outcomes []index.Outcome, err error) {
	// An alias that moves while the batch waits its turn sends it to the new index.
	for moved := true; moved && err == nil; {
		locked := s.Catalog().indexName(name)
		err = s.names.hold(ctx, func() error {
			def, err := s.findIndex(name)
			if moved = err == nil && def.Name != locked; moved || err != nil {
				return err
			}
			outcomes, err = s.write(ctx, def, b)
			return err
		}, Key{Indexes, locked})
	}
	return outcomes, err
}

func (s *Service) write(ctx context.Context, def indexDefinition, b Batch) ([]index.Outcome, error) {
	actions, err := b.Parse(def.Index)
	if err != nil {
		return nil, err
	}
	if err := s.admitWrite(def, actions, b.Work); err != nil {
		return nil, err
	}
	return def.contents.apply(ctx, actions, b, func(changes []index.Change) error {
		if err := rest.Canceled(ctx); err != nil || s.options.Store == nil {
			return err
		}
		storing, places := def.prepare(changes)
		err := s.save(ctx, storing)
		if err == nil {
			def.contents.record(changes, places)
		}
		return err
	})
}

func (s *Service) admitWrite(def indexDefinition, actions []document.Action, work *meter.Work) error {
	if work != nil {
		work.Index = def.Name
	}
	if admit := s.options.Hooks.AdmitWrite; admit != nil {
		return admit(def.contents.index, actions)
	}
	return nil
}

// apply changes the index unless commit fails, and notes how far that puts it ahead of its image.
func (c *contents) apply(ctx context.Context, actions []document.Action, b Batch, commit func([]index.Change) error) ([]index.Outcome, error) {
	var committed time.Time
	outcomes, err := c.index.Write(index.Batch{Context: ctx, Actions: actions, Progress: b.Progress, Bounded: true, Commit: func(changes []index.Change) error {
		err := commit(changes)
		if err == nil && len(c.places) > 0 {
			committed = time.Now()
		}
		return err
	}}, b.Work)
	if !committed.IsZero() {
		c.image.fellBehind(time.Since(committed))
	}
	return outcomes, err
}

func (s *Service) indexBatch(c *rest.Call) (rest.Response, error) {
	if _, err := s.Target(c); err != nil {
		return rest.Response{}, err
	}
	var actions []document.Action
	write := s.Write
	if len(c.Request.Body) <= smallBatch && len(c.Request.Arrays) == 0 {
		write = s.writeSmall
	}
	outcomes, err := write(c.Context, c.Param("index"), Batch{
		Parse: func(def *schema.Index) (_ []document.Action, err error) {
			actions, err = document.ParseBatch(def, c.Request.Body, c.Request.Arrays)
			return actions, err
		},
		// By now the batch is stored, so it is too late to cancel.
		Progress: func(done, total int) { _ = c.Report("indexing", done, total) },
		Work:     c.Work,
	})
	if err != nil {
		return rest.Response{}, err
	}
	status := 200
	body := openObject(make([]byte, 0, 256+80*len(actions)), c, indexMetadata(c)+"Collection("+typeName(c, "IndexResult")+")")
	body = append(body, `"value":[`...)
	for i, outcome := range outcomes {
		if i > 0 {
			body = append(body, ',')
		}
		body = rest.AppendString(append(body, `{"key":`...), actions[i].Key)
		if outcome.Err == nil {
			body = append(body, `,"status":true,"errorMessage":null`...)
		} else {
			status = 207
			body = rest.AppendString(append(body, `,"status":false,"errorMessage":`...), outcome.Err.Message)
		}
		body = append(strconv.AppendInt(append(body, `,"statusCode":`...), int64(outcome.Status), 10), '}')
	}
	return rest.JSON(status, append(body, "]}"...)), nil
}

// indexMetadata starts the @odata.context of an answer about the documents of the call's Target.
func indexMetadata(c *rest.Call) string { return "indexes('" + c.Work.Index + "')/$metadata#" }

// read opens the call's Target for reading.
func (s *Service) read(c *rest.Call) (*index.Reader, error) {
	ix, err := s.Target(c)
	if err != nil {
		return nil, err
	}
	r := ix.Read()
	c.Work.Documents = r.Count()
	return r, nil
}

func (s *Service) count(c *rest.Call) (rest.Response, error) {
	r, err := s.read(c)
	if err != nil {
		return rest.Response{}, err
	}
	defer r.Close()
	return rest.JSON(200, strconv.AppendInt(nil, int64(r.Count()), 10)), nil
}

func (s *Service) lookup(c *rest.Call) (rest.Response, error) {
	r, err := s.read(c)
	if err != nil {
		return rest.Response{}, err
	}
	defer r.Close()
	selection, err := document.Select(r.Definition(), c.Query("$select"))
	if err != nil {
		return rest.Response{}, err
	}
	doc, found := r.Find(c.Param("key"))
	if !found {
		return rest.Response{}, fault.New(404, "", "No document with the key '%s' was found in the index '%s'.", c.Param("key"), c.Work.Index)
	}
	body := openObject(make([]byte, 0, 1024), c, indexMetadata(c)+"docs(*)/$entity")
	start := len(body)
	body = r.AppendFields(body, doc, selection)
	c.Work.Hits, c.Work.FieldsReturned, c.Work.BytesReturned = 1, selection.Len(), len(body)-start
	if body[len(body)-1] == ',' { // no field is retrievable
		body = body[:len(body)-1]
	}
	return rest.JSON(200, append(body, '}')), nil
}
