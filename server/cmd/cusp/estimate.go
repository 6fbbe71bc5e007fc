package main

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"os"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/meter"
)

type estimateCommand struct {
	inputFlags
	Recording     recordingFlags `embed:""`
	Dimensions    int            `placeholder:"N" help:"For a quick estimate with no files: the dimensions of each document's vector."`
	QueriesPerDay float64        `placeholder:"N" help:"Shared among the workload's queries that have no rate or time. With no queries, the rate of a typical one."`
	Kind          string         `placeholder:"KIND" help:"Of the typical query: keyword, vector or hybrid. Default: hybrid if there is a vector field."`
	Shape         string         `placeholder:"SHAPE" help:"When requests with a rate arrive: steady, office, bursts or nightly. Default: steady."`
	modelFlags
	formatFlags
}

func (*estimateCommand) Help() string {
	return `Examples:

    cusp estimate --index index.json --docs sample.json --doc-count 200000 --workload queries.jsonl
    cusp estimate --doc-count 50000 --dimensions 1536 --queries-per-day 2000 --shape office
    cusp estimate --server http://127.0.0.1:2877 --doc-count 200000`
}

func (c *estimateCommand) Run(ctx context.Context) error {
	service, in, err := c.start(ctx, c.modelFlags, c.Recording)
	if err != nil {
		return err
	}
	if err := c.quick(service, &in); err != nil {
		return err
	}
	in.QueriesPerDay, in.Kind, in.Shape = c.QueriesPerDay, meter.Operation(c.Kind), cost.Shape(c.Shape)
	report, err := estimate.Run(ctx, service.Service, in)
	if err != nil {
		return err
	}
	if !c.JSON {
		writeEstimate(page{os.Stdout, c.Markdown}, report)
		return nil
	}
	return printJSON(report)
}

func printJSON(report any) error {
	text, err := indentedJSON(report)
	if err == nil {
		_, err = os.Stdout.Write(text)
	}
	return err
}

func indentedJSON(value any) ([]byte, error) {
	text, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return append(text, '\n'), err
}

// quick supplies the index of an estimate that has no files.
func (c *estimateCommand) quick(service *engine.Service, in *estimate.Input) error {
	switch {
	case in.Sample != nil && c.Dimensions != 0:
		return errors.New("--dimensions is for an estimate without --index, --docs and --server; change the index's own dimensions instead")
	case in.Sample != nil:
		return nil
	case in.DocCount == 0:
		return errors.New("give --index FILE or --docs FILE, or --server URL, or --doc-count N for a quick estimate")
	}
	def, err := estimate.QuickIndex(c.Dimensions)
	if err == nil {
		in.Sample = service.NewIndex(def)
	}
	return err
}
