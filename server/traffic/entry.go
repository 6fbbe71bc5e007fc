package traffic

import (
	"context"
	"encoding/json/jsontext"
	"strconv"
	"strings"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
)

// An entry is a request without its secrets. Its exported fields are stored, and only thinning changes them.
type entry struct {
	Method    string         `json:"method"`
	Path      string         `json:"path"`
	Body      jsontext.Value `json:"body,omitzero"`
	Operation string         `json:"operation"`      // as Azure Monitor names it
	Index     string         `json:"index,omitzero"` // or alias, whose documents it reads or writes
	Writes    bool           `json:"writes,omitzero"`
	Units     float64        `json:"units"`            // CU-hours, the mean of the requests that it stands for
	Refused   int            `json:"refused,omitzero"` // the status, if it was an error
	StandIn   bool           `json:"standIn,omitzero"` // what it asked is not kept
	Sampled   bool           `json:"sampled,omitzero"` // it also has the times of other requests

	position int    // in the recording
	count    int64  // of its arrivals
	shape    uint64 // zero until thinning needs it
	merged   *entry // that has taken its arrivals
}

func newEntry(ctx context.Context, router *api.Service, x *exchange) *entry {
	e := &entry{Method: x.method, Operation: "Unknown", StandIn: true}
	e.Units, _ = strconv.ParseFloat(x.units, 64) // the engine wrote it
	path, body := x.path, x.body
	if c, err := router.Prepare(ctx, rest.Request{Method: x.method, Path: x.path}); err == nil {
		e.Operation, e.Writes, e.StandIn = c.Route.Name, c.Route.Operation == meter.Write, x.oversized
		if c.Route.Operation == meter.Admin {
			body, e.StandIn = nil, false // definitions are where secrets are, and their price is flat
		} else {
			e.Index = strings.Clone(c.Param("index"))
		}
	}
	if x.status >= 400 {
		e.Refused, e.StandIn = x.status, true
	}
	if e.StandIn { // nothing has checked what it holds
		path, _, _ = strings.Cut(path, "?")
	}
	if e.StandIn || x.method == "GET" {
		body = nil
	}
	e.Path, e.Body = dataset.WithoutSecrets(path, body)
	e.StandIn = e.StandIn || len(body) > 0 && e.Body == nil
	return e
}

func (e *entry) size() int { return len(e.Path) + len(e.Index) + len(e.Body) }
