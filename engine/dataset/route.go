package dataset

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/store"
)

// MaxFile is the largest file that the route takes, in bytes.
const MaxFile = 1000 << 20

// Route returns POST /cusp/files, which says what a file is and loads it.
func Route(service *api.Service) rest.Route {
	return rest.Route{
		Method: "POST", Pattern: "/cusp/files", Name: "Cusp.Files", Raw: true, MaxBody: MaxFile,
		Parameters: []string{"name", "index", "replace", "inspect", "sample", "dates", "decimal"},
		Handle:     func(c *rest.Call) (rest.Response, error) { return (&upload{Call: c, service: service}).handle() },
	}
}

// An upload is one call of the route.
type upload struct {
	*rest.Call
	service          *api.Service
	file             *file
	inspect, replace bool
	answer           answer
}

type answer struct {
	Kind          Kind             `json:"kind"`
	Index         string           `json:"index"`
	Total         int              `json:"total"`
	Loaded        int              `json:"loaded"`
	RejectedCount int              `json:"rejectedCount"`
	Rejected      []Rejection      `json:"rejected"`
	Notes         []string         `json:"notes"`
	Inferred      bool             `json:"inferred,omitzero"`
	Definition    jsontext.Value   `json:"definition,omitzero"`
	Preview       []jsontext.Value `json:"preview,omitzero"`
	Requests      []Request        `json:"requests,omitzero"`
}

func (u *upload) handle() (rest.Response, error) {
	if err := u.open(); err != nil {
		return rest.Response{}, err
	}
	u.answer.Kind = u.file.kind
	act := map[Kind]func() error{KindIndex: u.definition, KindDocuments: u.documents, KindWorkload: u.workload}[u.file.kind]
	if err := act(); err != nil {
		return rest.Response{}, err
	}
	return rest.Marshal(200, u.answer)
}

func (u *upload) open() error {
	body := u.Request.Body
	o := Options{
		Name: u.Query("name"), IndexName: u.Query("index"), Dates: u.Query("dates"), Decimal: u.Query("decimal"),
		Progress: u.Report, Size: len(body), ctx: u.Context,
	}
	var errs [4]error
	u.inspect, errs[0] = u.Flag("inspect")
	u.replace, errs[1] = u.Flag("replace")
	o.Sample, errs[2] = u.Count("sample", 0)
	if store.IsSnapshot(body) {
		errs[3] = fault.Invalid("The file is a snapshot of a whole service. Restore it with PUT /cusp/snapshot.")
	}
	err := cmp.Or(errs[:]...)
	if err != nil {
		return err
	}
	if ix, err := u.service.Index(o.IndexName); err == nil {
		o.Index = ix.Definition()
	}
	if u.file, err = open(bytes.NewReader(body), o); err == nil && o.Sample > 0 && u.file.kind != KindDocuments {
		return fault.Invalid("The parameter 'sample' is for documents. %v", u.file.wrongKind(KindDocuments))
	}
	return err
}

func taken(name string) error {
	return fault.New(409, "ResourceNameAlreadyInUse", "There is already an index '%s'. Pass replace=true to replace it, or name another in 'index'.", name)
}

func (u *upload) definition() error {
	def, err := u.file.definition()
	if err != nil {
		return err
	}
	for _, f := range def.Text {
		if f.SynonymMap != "" && u.service.Synonyms(f.SynonymMap) == nil {
			u.file.note("The synonym map '%s' does not exist here yet", f.SynonymMap)
		}
	}
	u.answer.Index, u.answer.Definition, u.answer.Notes = def.Name, def.JSON(""), u.file.sentences("row")
	if u.inspect {
		return nil
	}
	return u.service.ReplaceIndex(u.Context, def.Name, func(old *index.Index) (*index.Index, error) {
		if old != nil && !u.replace {
			return nil, taken(def.Name)
		}
		return u.service.NewIndex(def), nil
	})
}

func (u *upload) workload() error {
	w, err := u.file.workload()
	if err != nil {
		return err
	}
	u.answer.Requests, u.answer.Notes = w.Requests, w.Notes
	for i := range w.Requests {
		u.answer.Total += w.Requests[i].Count()
	}
	return nil
}

func (u *upload) documents() error {
	d, err := u.file.documents()
	if err != nil {
		return err
	}
	inferred := u.file.Index == nil
	if u.inspect {
		u.answer.Preview = d.preview
	} else if err := u.write(d, inferred); err != nil {
		return err
	}
	a := &u.answer
	a.Index, a.Total, a.Loaded, a.Notes = d.Index.Name, d.Total, d.Loaded, d.Notes
	a.Rejected, a.RejectedCount, a.Inferred = d.Rejected, d.RejectedCount, inferred
	if inferred {
		a.Definition = d.Index.JSON("")
	}
	return nil
}

func isEmpty(ix *index.Index) bool {
	r := ix.Read()
	defer r.Close()
	return r.Count() == 0
}

// write stores all of the documents or none. Where nothing need be kept it builds a new index
// aside, which can be canceled to the end; otherwise it writes one batch.
func (u *upload) write(d *Documents, inferred bool) error {
	name := d.Index.Name
	changed := fault.New(409, "", "The index '%s' changed while the file was being read. Send the file again.", name)
	if ix, err := u.service.Index(name); err == nil && !inferred && !u.replace && !isEmpty(ix) {
		outcomes, err := u.service.Write(u.Context, name, api.Batch{
			Progress: d.progress(0),
			Parse: func(def *schema.Index) ([]document.Action, error) {
				if def != d.Index {
					return nil, changed
				}
				return d.Actions, nil
			},
		})
		d.record(0, outcomes)
		return err
	}
	return u.service.ReplaceIndex(u.Context, name, func(old *index.Index) (*index.Index, error) {
		switch {
		case inferred && old != nil && !u.replace:
			return nil, taken(name)
		case !inferred && (old == nil || old.Definition() != d.Index || !u.replace && !isEmpty(old)):
			return nil, changed
		}
		next := u.service.NewIndex(d.Index)
		return next, d.Fill(next)
	})
}
