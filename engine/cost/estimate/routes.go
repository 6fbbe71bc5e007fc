package estimate

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"fmt"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
)

// maxBody leaves room for a sample with vectors, or a long log.
const maxBody = 128 << 20

// Routes returns the routes that estimate.
func Routes(service *api.Service) []rest.Route {
	h := handlers{service}
	return []rest.Route{
		{Method: "GET", Pattern: "/cusp/indexes/{index}/size", Name: "Cusp.Size", Parameters: []string{"docCount"}, Handle: h.size},
		{Method: "POST", Pattern: "/cusp/indexes/{index}/estimate", Name: "Cusp.Estimate", MaxBody: maxBody, Handle: h.loaded},
		{Method: "POST", Pattern: "/cusp/estimate", Name: "Cusp.EstimatePosted", MaxBody: maxBody, Handle: h.posted},
		{Method: "POST", Pattern: "/cusp/estimate/quick", Name: "Cusp.EstimateQuick", Handle: h.quick},
	}
}

type handlers struct{ service *api.Service }

// Options are the members that every estimate's body may have.
type Options struct {
	DocCount      int             `json:"docCount"`
	Workload      jsontext.Value  `json:"workload"`
	QueriesPerDay float64         `json:"queriesPerDay"`
	Kind          meter.Operation `json:"kind"`
	Shape         cost.Shape      `json:"shape"`
	Region        string          `json:"region"`
	Profile       jsontext.Value  `json:"profile"` // laid over the service's model, for this estimate only
}

func decode(c *rest.Call, body any) error {
	if len(c.Request.Body) == 0 {
		return nil
	}
	return cost.Decode("The request", c.Request.Body, body)
}

func given(v jsontext.Value) bool { return len(v) > 0 && v.Kind() != 'n' }

func (h handlers) size(c *rest.Call) (rest.Response, error) {
	ix, err := h.service.Index(c.Param("index"))
	if err != nil {
		return rest.Response{}, err
	}
	documents, err := c.Count("docCount", 0)
	if err != nil {
		return rest.Response{}, err
	}
	r := ix.Read()
	def, census := r.Definition(), r.Census()
	r.Close()
	model := h.service.Model()
	p := cost.Projection{Size: model.Size(def, census)}
	if documents > 0 {
		p = model.Project(def, census, documents)
	}
	return rest.Marshal(200, struct {
		cost.Size
		Active      cost.Active `json:"active"`
		Assumptions []string    `json:"assumptions"`
	}{p.Size, model.Active(p.Size.Footprint()), p.Assumptions})
}

func (h handlers) loaded(c *rest.Call) (rest.Response, error) {
	var body Options
	ix, err := h.service.Index(c.Param("index"))
	if err = cmp.Or(err, decode(c, &body)); err != nil {
		return rest.Response{}, err
	}
	return h.answer(c, ix, body)
}

// Posted are the members of a body that brings its own index.
type Posted struct {
	Index     jsontext.Value   `json:"index"`
	Documents []jsontext.Value `json:"documents"`
}

func (h handlers) posted(c *rest.Call) (rest.Response, error) {
	var body struct {
		Options
		Posted
	}
	if err := decode(c, &body); err != nil {
		return rest.Response{}, err
	}
	ix, err := body.Sample(c, h.service)
	if err != nil {
		return rest.Response{}, err
	}
	return h.answer(c, ix, body.Options)
}

// Sample builds the posted index, outside the service.
func (p Posted) Sample(c *rest.Call, service *api.Service) (*index.Index, error) {
	if !given(p.Index) {
		return nil, fault.Invalid("The key 'index' is missing. It holds the definition of the index.")
	}
	def, err := dataset.ReadIndex(bytes.NewReader(p.Index))
	if err != nil {
		return nil, err
	}
	actions := make([]document.Action, len(p.Documents))
	for i, object := range p.Documents {
		if actions[i], err = document.Parse(def, object, nil); err != nil {
			return nil, badDocument(i, err)
		}
	}
	ix, progress := service.NewIndex(def), func(done, total int) { _ = c.Report("indexing", done, total) }
	outcomes, err := ix.Write(index.Batch{Context: c.Context, Actions: actions, Progress: progress}, nil)
	if err != nil {
		return nil, err
	}
	for i, outcome := range outcomes {
		if outcome.Err != nil {
			return nil, badDocument(i, outcome.Err)
		}
	}
	return ix, nil
}

func badDocument(i int, err error) error {
	return fault.Invalid("The key 'documents/%d' is not valid. %v", i, err)
}

func (h handlers) quick(c *rest.Call) (rest.Response, error) {
	var body struct {
		Options
		Dimensions int `json:"dimensions"`
	}
	if err := decode(c, &body); err != nil {
		return rest.Response{}, err
	}
	def, err := QuickIndex(body.Dimensions)
	if err != nil {
		return rest.Response{}, err
	}
	return h.answer(c, h.service.NewIndex(def), body.Options)
}

// QuickIndex returns the index that a quick estimate assumes: a key, a title, a text and, unless
// dimensions is zero, a vector with Azure's defaults.
func QuickIndex(dimensions int) (*schema.Index, error) {
	const text = `"type":"Edm.String","filterable":false,"sortable":false,"facetable":false`
	vector := "]"
	if dimensions != 0 {
		vector = fmt.Sprintf(`,{"name":"vector","type":"Collection(Edm.Single)","searchable":true,"dimensions":%d,"vectorSearchProfile":"p"}],
			"vectorSearch":{"algorithms":[{"name":"a","kind":"hnsw"}],"profiles":[{"name":"p","algorithm":"a"}]}`, dimensions)
	}
	return schema.Parse([]byte(`{"name":"quick","fields":[{"name":"id","key":true,"searchable":false,`+text+
		`},{"name":"title",`+text+`},{"name":"content",`+text+`}`+vector+`}`), "")
}

// Input returns what the options ask to have estimated.
func (o Options) Input(service *api.Service, sample *index.Index) (in Input, err error) {
	in = Input{Sample: sample, DocCount: o.DocCount, QueriesPerDay: o.QueriesPerDay, Kind: o.Kind, Shape: o.Shape, Model: service.Model()}
	if given(o.Profile) {
		in.Model, err = in.Model.With(o.Profile)
	}
	if err == nil && o.Region != "" {
		in.Model, err = in.Model.InRegion(o.Region)
	}
	if err == nil && given(o.Workload) {
		err = in.readWorkload(o.Workload)
	}
	return in, err
}

func (h handlers) answer(c *rest.Call, sample *index.Index, o Options) (rest.Response, error) {
	in, err := o.Input(h.service, sample)
	if err != nil {
		return rest.Response{}, err
	}
	in.Progress = func(done, total int) error { return c.Report("workload", done, total) }
	report, err := Run(c.Context, h.service, in)
	if err != nil {
		return rest.Response{}, err
	}
	return rest.Marshal(200, report)
}

// readWorkload takes an array of requests, or a string that holds a workload file in any format.
func (in *Input) readWorkload(value jsontext.Value) error {
	file := []byte(value)
	if value.Kind() == '"' {
		file, _ = jsontext.AppendUnquote(nil, value) // it was read as valid JSON
	}
	workload, err := dataset.ReadWorkload(bytes.NewReader(file), dataset.Options{Size: len(file)})
	if err == nil {
		in.Workload, in.Notes = workload.Requests, workload.Notes
	}
	return err
}
