// Package embed copies an index and gives its documents vectors from the host's own model, so that
// an export without vectors can be searched by meaning, and the advisor can measure recall on it.
package embed

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/model"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/semantic"
)

const (
	batchSize = 8
	timeout   = 2 * time.Minute // of a batch
	maxBytes  = 2000            // of a document's text: small models read 512 tokens at most
)

// job is a request, and then its answer.
type job struct {
	Into    string   `json:"into"`
	Field   string   `json:"field"`
	From    []string `json:"from"`
	Replace bool     `json:"replace,omitzero"`

	service *api.Service
	call    *rest.Call
	old     *schema.Index
	text    schema.Semantic
}

// Route returns POST /cusp/indexes/{index}/embed.
func Route(service *api.Service) rest.Route {
	return rest.Route{Method: "POST", Pattern: "/cusp/indexes/{index}/embed", Name: "Cusp.Embed", Handle: func(c *rest.Call) (rest.Response, error) {
		j := &job{service: service, call: c}
		if len(c.Request.Body) > 0 {
			if err := c.Decode(j); err != nil {
				return rest.Response{}, err
			}
		}
		return j.run()
	}}
}

func (j *job) run() (response rest.Response, err error) {
	from, err := j.service.Index(j.call.Param("index"))
	if err != nil {
		return response, err
	}
	// The documents stay valid once the reader is closed, so writers do not wait for the model.
	reader := from.Read()
	j.old = reader.Definition()
	var docs []document.Doc
	for doc := range reader.Live().All() {
		docs = append(docs, reader.Doc(doc))
	}
	reader.Close()
	if err := j.settle(); err != nil {
		return response, err
	}
	probe, err := j.embed([]string{"dimensions"})
	if err != nil {
		return response, err
	}
	def, err := j.definition(len(probe[0]))
	if err != nil {
		return response, err
	}
	embedded := 0
	err = j.service.ReplaceIndex(j.call.Context, j.Into, func(taken *index.Index) (*index.Index, error) {
		if taken != nil && !j.Replace {
			return nil, fault.New(409, "ResourceNameAlreadyInUse", "The index '%s' exists. Name another in 'into', or set 'replace'.", j.Into)
		}
		next := j.service.NewIndex(def)
		for done := 0; done < len(docs); done += batchSize {
			n, err := j.copy(next, docs[done:min(done+batchSize, len(docs))])
			if err = cmp.Or(err, j.call.Report("embedding", min(done+batchSize, len(docs)), len(docs))); err != nil {
				return nil, err
			}
			embedded += n
		}
		return next, nil
	})
	if err != nil {
		return response, err
	}
	j.call.Approximate("embedding-model")
	return rest.Marshal(200, map[string]any{
		"index": j.Into, "field": j.Field, "from": j.From, "dimensions": len(probe[0]), "documents": len(docs), "embedded": embedded,
	})
}

// settle fills in what the request left out.
func (j *job) settle() error {
	j.Into = cmp.Or(j.Into, j.old.Name+"-embedded")
	if j.Into == j.old.Name {
		return fault.Invalid("'into' must name another index, so that the vectors of '%s' are kept.", j.old.Name)
	}
	if i := slices.IndexFunc(j.old.Fields, func(f *schema.Field) bool { return f.Vector != nil }); i >= 0 && j.Field == "" {
		j.Field = j.old.Fields[i].Name
	}
	j.Field = cmp.Or(j.Field, "embedding")
	if f := j.old.Field(j.Field); f != nil && (f.Vector == nil || f.Parent != nil) {
		return fault.Invalid("'%s' is not a top-level vector field. Name one in 'field', or a field to add.", j.Field)
	}
	if len(j.From) == 0 {
		fields := j.old.Text
		if len(j.old.Semantics) > 0 {
			c := cmp.Or(j.old.Semantic(""), j.old.Semantics[0])
			fields = slices.Concat([]*schema.Field{c.Title}, c.Content, c.Keywords)
		}
		for _, f := range fields {
			if f != nil && f.Retrievable && !f.Key {
				j.From = append(j.From, f.Path)
			}
		}
	}
	for _, path := range j.From {
		f := j.old.Field(path)
		if f == nil || f.Type != schema.String || !f.Retrievable {
			return fault.Invalid("'%s' in 'from' is not a retrievable string field of the index.", path)
		}
		j.text.Content = append(j.text.Content, f)
	}
	if len(j.From) == 0 {
		return fault.Invalid("The index has no searchable, retrievable text. Name the fields to embed in 'from'.")
	}
	return nil
}

func (j *job) embed(texts []string) ([][]float32, error) {
	vectors, err := j.service.Models().EmbedByOverride(j.call.Context, model.Endpoint{Timeout: timeout}, model.EmbedRequest{Input: texts})
	switch {
	case errors.Is(err, model.ErrNoModel):
		return nil, fault.Invalid("This host has no embedding model. Start cusp serve with --models, or give createService the option models.")
	case err != nil:
		return nil, cmp.Or(rest.Canceled(j.call.Context), semantic.ModelFault("Could not embed the documents", "embedding", err))
	}
	return vectors, nil
}

// copy writes documents to the new index, and returns how many had text to embed.
func (j *job) copy(to *index.Index, docs []document.Doc) (embedded int, err error) {
	var texts []string
	place := make([]int, len(docs)) // in texts, from 1
	for i, doc := range docs {
		if text := semantic.ReadPassage(&j.text, doc.Row).String(); text != "" {
			texts = append(texts, strings.ToValidUTF8(text[:min(len(text), maxBytes)], ""))
			place[i] = len(texts)
		}
	}
	vectors := [][]float32{nil}
	if len(texts) > 0 {
		more, err := j.embed(texts)
		if err != nil {
			return 0, err
		}
		vectors = append(vectors, more...)
	}
	actions := make([]document.Action, len(docs))
	for i, doc := range docs {
		source, arrays := doc.AppendSource(nil, j.old)
		var members map[string]jsontext.Value
		if err := json.Unmarshal(source, &members); err != nil {
			return 0, err
		}
		delete(members, j.Field)
		if place[i] > 0 {
			members[j.Field] = marshal(vectors[place[i]])
		}
		if actions[i], err = document.Parse(to.Definition(), marshal(members), arrays); err != nil {
			return 0, err
		}
	}
	outcomes, err := to.Write(index.Batch{Context: j.call.Context, Actions: actions}, nil)
	for i, o := range outcomes {
		if o.Err != nil {
			return 0, fault.Invalid("The document '%s' could not be embedded. %v", actions[i].Key, o.Err)
		}
	}
	return len(texts), err
}

func marshal(v any) jsontext.Value {
	response, _ := rest.Marshal(200, v) // plain data cannot fail
	return response.Body
}
