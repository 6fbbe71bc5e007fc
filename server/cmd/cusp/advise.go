package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/natefinch/atomic"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/advisor"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/server/report"
)

// trafficFlags is part of each command that replays a workload on trial indexes.
type trafficFlags struct {
	QueriesPerDay float64 `placeholder:"N" help:"Shared among the workload's queries that have no rate or time. Without a workload, the default is 1000."`
	Shape         string  `placeholder:"SHAPE" help:"When requests with a rate arrive: steady, office, bursts or nightly. Default: steady."`
	modelFlags
}

func (f trafficFlags) input(ctx context.Context, files inputFlags, recording recordingFlags) (service *engine.Service, in advisor.Input, err error) {
	service, in.Input, err = files.start(ctx, f.modelFlags, recording)
	in.QueriesPerDay, in.Shape = f.QueriesPerDay, cost.Shape(f.Shape)
	return service, in, err
}

type adviseCommand struct {
	inputFlags
	Recording   recordingFlags `embed:""`
	RecallFloor float64        `default:"0.95" help:"Least recall@10 to recommend."`
	Rules       []string       `placeholder:"NAME" help:"Rules or families to try (schema, vectors, queries, traffic), or quick. Default: all."`
	Confirm     []string       `placeholder:"NAME" help:"Rules or families that may enter the plan although they need confirmation."`
	Dimensions  int            `placeholder:"N" help:"Dimensions for lower-dimensions to try. Default: the fewest that keep the recall."`
	trafficFlags
	formatFlags
	HTML      bool   `xor:"format" help:"Print one HTML page, with charts."`
	WritePlan string `type:"path" placeholder:"FILE" help:"Write the plan's index definition to this new file."`
}

func (*adviseCommand) Help() string {
	return `Examples:

    cusp advise --index index.json --docs sample.json --doc-count 200000 --workload queries.jsonl
    cusp advise --docs sample.jsonl --recall-floor 0.9 --html > advice.html
    cusp advise --index index.json --docs sample.json --confirm stored-false --write-plan cheaper.json
    cusp advise --server http://127.0.0.1:2877 --doc-count 200000`
}

func (c *adviseCommand) Run(ctx context.Context) error {
	switch {
	case c.Index == "" && c.Docs == "" && c.Recording.Server == "":
		return errors.New("give --index FILE, --docs FILE or both, or --server URL")
	case !(c.RecallFloor > 0 && c.RecallFloor <= 1):
		return errors.New("--recall-floor must be above 0 and at most 1")
	case c.WritePlan != "" && exists(c.WritePlan):
		return fmt.Errorf("%s exists: give --write-plan another file", c.WritePlan)
	}
	service, in, err := c.input(ctx, c.inputFlags, c.Recording)
	if err != nil {
		return err
	}
	bar := newProgress(ctx)
	in.Rules, in.Plan, in.Confirm, in.RecallFloor, in.Dimensions, in.Report = c.Rules, true, c.Confirm, c.RecallFloor, c.Dimensions, bar.report
	advice, err := advisor.Advise(ctx, service.Service, in)
	bar.clear()
	if err == nil && c.WritePlan != "" {
		err = writePlan(c.WritePlan, advice.Plan)
	}
	switch {
	case err != nil:
	case c.JSON:
		err = printJSON(advice)
	case c.HTML:
		err = report.WriteHTML(ctx, os.Stdout, advice)
	default:
		writeAdvice(page{os.Stdout, c.Markdown}, advice)
	}
	return err
}

func writePlan(path string, plan *advisor.Plan) error {
	if plan == nil || plan.Index.Kind() != '{' {
		return errors.New("the plan has no definition to write")
	}
	text, err := indentedJSON(plan.Index)
	if err != nil {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(text))
}
