package main

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"net/http"
	"os"

	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/server"
)

// openWorkspace adds the resources of a playground workspace or a snapshot to the service, all or
// none. It does nothing without a name.
func openWorkspace(ctx context.Context, engine server.Engine, name string) error {
	if name == "" {
		return nil
	}
	file, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	response := engine.Do(ctx, rest.Request{Method: "PUT", Path: "/cusp/snapshot", Body: file})
	switch response.Status {
	case http.StatusOK:
		return nil
	case http.StatusConflict:
		return fmt.Errorf("%s was not opened, since the data folder already has a resource of the same name: "+
			"leave out --open, or give --memory or another --data", name)
	}
	return fmt.Errorf("%s: %s", name, refusalIn(response))
}

// refusalIn returns the message of an error in Azure's shape, or "" if the answer has none.
func refusalIn(response rest.Response) string {
	var refusal struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = json.Unmarshal(response.Body, &refusal)
	return refusal.Error.Message
}
