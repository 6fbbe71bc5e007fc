//go:build unix

// Command native is the benchmark's contender for Cusp in Go, in wazero and over HTTP, and for coder/hnsw.
// Its arguments are the folder of the documents and the path of cusp.wasm.
package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"strconv"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/recall"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/vector"
	"github.com/cuspsearch/cusp/scripts/bench/worker"
	"github.com/cuspsearch/cusp/server/reference"
	"github.com/cuspsearch/cusp/wasm/host"
)

func main() {
	worker.Main(func(setup worker.Setup) (worker.Engine, error) {
		if setup.Library == "coder" {
			config := vector.Config{Metric: vector.Cosine, M: setup.Graph.M, EfConstruction: setup.Graph.EfConstruction}
			graph, err := reference.Coder.New(config)
			return &coder{graph, worker.Top}, err
		}
		service, err := open(context.Background(), setup)
		if err != nil {
			return nil, err
		}
		c := cusp{service, setup.IDsOnly}
		return c, c.Tune(setup)
	})
}

func open(ctx context.Context, setup worker.Setup) (service, error) {
	switch setup.Host {
	case "http":
		client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64, DisableCompression: true}}
		return remote{client, setup.Server.URL, setup.Server.Key}, nil
	case "wazero":
		wasm, err := os.ReadFile(os.Args[2])
		if err != nil {
			return nil, err
		}
		module, err := host.Compile(ctx, wasm)
		if err != nil {
			return nil, err
		}
		return module.Start(ctx, host.Options{})
	}
	return engine.New(ctx, engine.Options{})
}

// remote is a server. It takes no Arrays, so it serves only text.
type remote struct {
	client   *http.Client
	url, key string
}

func (r remote) Do(ctx context.Context, req rest.Request) rest.Response {
	response, err := r.send(ctx, req)
	if err != nil {
		return rest.Response{Status: http.StatusBadGateway, Body: []byte(err.Error())}
	}
	return response
}

func (r remote) send(ctx context.Context, req rest.Request) (rest.Response, error) {
	request, err := http.NewRequestWithContext(ctx, req.Method, r.url+req.Path, bytes.NewReader(req.Body))
	if err != nil {
		return rest.Response{}, err
	}
	request.Header.Set("api-key", r.key)
	request.Header.Set("Content-Type", "application/json")
	response, err := r.client.Do(request)
	if err != nil {
		return rest.Response{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return rest.Response{Status: response.StatusCode, Body: body}, err
}

type coder struct {
	graph    recall.Graph
	efSearch int
}

func (c *coder) Build(docs []worker.Doc) error {
	for _, doc := range docs {
		c.graph.Add(doc.Vector)
	}
	return nil
}

func (c *coder) Tune(setup worker.Setup) error {
	c.efSearch = setup.EfSearch
	return nil
}

func (c *coder) Search(query worker.Query) (hits []worker.Doc, _ error) {
	for _, slot := range c.graph.Search(query.Vector, worker.Top, c.efSearch) {
		hits = append(hits, worker.Doc{ID: strconv.Itoa(int(slot))})
	}
	return hits, nil
}
