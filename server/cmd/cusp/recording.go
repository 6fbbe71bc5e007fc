package main

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/engine/egress"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/transfer"
	"github.com/cuspsearch/cusp/server/outbound"
	"github.com/cuspsearch/cusp/server/traffic"
)

// serverFlags name a running cusp serve.
type serverFlags struct {
	Server string `placeholder:"URL" help:"A running cusp serve, whose recorded traffic is read."`
	Key    string `env:"CUSP_KEY" placeholder:"KEY" help:"Its admin key. Prefer the variable: other users can see a command line."`
}

// ask calls one of Cusp's own routes, which are neither charged for nor recorded.
func (f serverFlags) ask(ctx context.Context, method, path string) ([]byte, error) {
	address, key := strings.TrimRight(strings.TrimSpace(f.Server), "/"), strings.TrimSpace(f.Key)
	if key == "" {
		return nil, errors.New("give the admin key that cusp serve showed, as CUSP_KEY or --key")
	}
	if err := (&transfer.Client{Endpoint: address, Key: key}).Check(); err != nil {
		return nil, fmt.Errorf("--server: %w", err)
	}
	answer, err := outbound.New(outbound.Dialer{}).Send(ctx, egress.Request{
		Method: method, URL: address + path, Header: rest.Header{"api-key": key}, Timeout: 30 * time.Minute, MaxBytes: api.MaxSnapshot,
	})
	switch {
	case err != nil:
		return nil, fmt.Errorf("is cusp serve running at %s? %w", egress.Origin(address), err)
	case answer.Status/100 == 2:
		return answer.Body, nil
	case answer.Status == 404 && strings.HasPrefix(path, traffic.Path), refusalIn(answer) == "":
		return nil, fmt.Errorf("%s answered %d, so it is not a cusp serve that records traffic", egress.Origin(address), answer.Status)
	}
	return nil, fmt.Errorf("the server answered %d: %s", answer.Status, refusalIn(answer))
}

func (f serverFlags) summary(ctx context.Context) (s traffic.Summary, err error) {
	body, err := f.ask(ctx, "GET", traffic.Path+"/summary")
	if err == nil && json.Unmarshal(body, &s) != nil {
		err = errors.New("the answer is not that of a cusp serve: check --server")
	}
	return s, err
}

var errNoTraffic = errors.New("the server has recorded no traffic yet: point your app at it, and use the app")

// recordingFlags take a command's inputs from a running cusp serve.
type recordingFlags struct {
	serverFlags
	Name string `placeholder:"INDEX" help:"With --server, the index whose traffic is read. Default: the only one that has any."`
}

// read is files.read with the server's recording as the workload, and its index unless files give one.
func (f recordingFlags) read(ctx context.Context, service *engine.Service, files inputFlags) (in estimate.Input, err error) {
	switch {
	case f.Server == "" && f.Name != "":
		return in, errors.New("--name is for --server")
	case f.Server != "" && files.Workload != "":
		return in, errors.New("give --server or --workload, not both")
	}
	if in, err = files.read(ctx, service); err != nil || f.Server == "" {
		return in, err
	}
	name, err := f.choose(ctx, in)
	if err != nil {
		return in, err
	}
	file, err := f.ask(ctx, "GET", traffic.Path+"?index="+url.QueryEscape(name))
	if err != nil {
		return in, err
	}
	workload, err := dataset.ReadWorkload(bytes.NewReader(file), dataset.Options{})
	if err != nil {
		return in, fmt.Errorf("the server's recording: %w", err)
	}
	in.Workload, in.Notes = workload.Requests, append(in.Notes, workload.Notes...)
	if in.Sample != nil {
		return in, nil
	}
	if err := f.copyIndex(ctx, service, name); err != nil {
		return in, err
	}
	in.Sample, err = service.Index(name)
	return in, err
}

// choose returns the name of the index whose traffic is meant.
func (f recordingFlags) choose(ctx context.Context, in estimate.Input) (string, error) {
	s, err := f.summary(ctx)
	if err != nil {
		return "", err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(s.Operations, func(o traffic.Operation) bool { return o.Index == name })
	}
	switch list := strings.Join(s.Indexes, ", "); {
	case s.Requests == 0:
		return "", errNoTraffic
	case f.Name != "" && has(f.Name):
		return f.Name, nil
	case f.Name != "":
		return "", fmt.Errorf("the recording has no request to an index '%s': cusp traffic lists what it has", f.Name)
	case in.Sample != nil && has(in.Sample.Definition().Name):
		return in.Sample.Definition().Name, nil
	case len(s.Indexes) == 0:
		return "", errors.New("no index that the server has now was queried or written to: cusp traffic lists what was recorded")
	case len(s.Indexes) > 1:
		return "", fmt.Errorf("several indexes have traffic, so choose one with --name: %.500s", list)
	}
	return s.Indexes[0], nil
}

// copyIndex brings the server's index into the service. A snapshot of one index lacks its synonym
// maps, so an index that has any takes a snapshot of everything.
func (f recordingFlags) copyIndex(ctx context.Context, service *engine.Service, name string) error {
	restore := func(query string) error {
		snapshot, err := f.ask(ctx, "GET", "/cusp/snapshot"+query)
		if err == nil {
			_, err = service.Restore(rest.NewCall(ctx, rest.Request{}), snapshot, true)
		}
		return err
	}
	if err := restore("?index=" + url.QueryEscape(name)); err != nil {
		return err
	}
	ix, err := service.Index(name)
	if err == nil && slices.ContainsFunc(ix.Definition().Text, func(f *schema.Field) bool { return f.SynonymMap != "" }) {
		err = restore("")
	}
	return err
}
