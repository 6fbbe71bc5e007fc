// This program sends the requests in a file to the engine, and prints the last answer's cost and body.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
)

func main() {
	var job []struct{ Method, Path, Body string }
	text, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = json.Unmarshal(text, &job)
	}
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	service, err := engine.New(ctx, engine.Options{})
	if err != nil {
		log.Fatal(err)
	}
	var response rest.Response
	for _, r := range job {
		response = service.Do(ctx, rest.Request{Method: r.Method, Path: r.Path, Body: []byte(r.Body)})
	}
	fmt.Println(response.Header[rest.ComputeUnitsHeader], string(response.Body))
}
