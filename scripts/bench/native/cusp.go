//go:build unix

package main

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"slices"

	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/scripts/bench/worker"
)

const (
	batchSize = 1000
	version   = "?api-version=2026-04-01"
	index     = "/indexes/bench"
)

type service interface {
	Do(ctx context.Context, req rest.Request) rest.Response
}

// cusp calls a service as a program would: from structs to JSON, and from JSON back to structs.
type cusp struct {
	service service
	idsOnly bool
}

// array stands for one of a request's Arrays. Its member is rest.ArrayMember.
type array struct {
	Place int `json:"@cusp.array"`
}

func widened(vector []float32) []float64 {
	numbers := make([]float64, len(vector))
	for i, x := range vector {
		numbers[i] = float64(x)
	}
	return numbers
}

func (c cusp) send(method, path string, request any, arrays [][]float64) ([]byte, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return nil, err
	}
	response := c.service.Do(context.Background(), rest.Request{Method: method, Path: path, Body: body, Arrays: arrays})
	if response.Status > 204 {
		return nil, fmt.Errorf("%s %s gave %d: %.500s", method, path, response.Status, response.Body)
	}
	return response.Body, nil
}

func (c cusp) Tune(setup worker.Setup) error {
	_, err := c.send("PUT", index+version, setup.Definition, nil)
	return err
}

func (c cusp) Build(docs []worker.Doc) error {
	type upload struct {
		worker.Doc
		Array *array `json:"vector,omitzero"`
	}
	for batch := range slices.Chunk(docs, batchSize) {
		var arrays [][]float64
		uploads := make([]upload, len(batch))
		for i, doc := range batch {
			if uploads[i].Doc = doc; doc.Vector != nil {
				uploads[i].Array = &array{len(arrays)}
				arrays = append(arrays, widened(doc.Vector))
			}
		}
		if _, err := c.send("POST", index+"/docs/index"+version, map[string]any{"value": uploads}, arrays); err != nil {
			return err
		}
	}
	return nil
}

type vectorQuery struct {
	Kind   string `json:"kind"`
	Fields string `json:"fields"`
	Vector array  `json:"vector"`
	K      int    `json:"k"`
}

type search struct {
	Search        string        `json:"search,omitzero"`
	Top           int           `json:"top,omitzero"`
	Select        string        `json:"select,omitzero"`
	VectorQueries []vectorQuery `json:"vectorQueries,omitzero"`
}

func (c cusp) Search(query worker.Query) ([]worker.Doc, error) {
	request := search{Search: query.Text, Top: worker.Top}
	var arrays [][]float64
	if query.Vector != nil {
		request = search{VectorQueries: []vectorQuery{{Kind: "vector", Fields: "vector", K: worker.Top}}}
		arrays = [][]float64{widened(query.Vector)}
	} else if c.idsOnly {
		request.Select = "id"
	}
	body, err := c.send("POST", index+"/docs/search"+version, &request, arrays)
	if err != nil {
		return nil, err
	}
	results := struct {
		Value []worker.Doc `json:"value"`
	}{make([]worker.Doc, 0, worker.Top)}
	err = json.Unmarshal(body, &results)
	return results.Value, err
}
