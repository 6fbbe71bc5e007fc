package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/cuspsearch/cusp/engine/advisor"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/server/report"
)

// limitBroken is the exit status of a comparison that was made, and failed a check.
const limitBroken = 2

type diffCommand struct {
	Old string `arg:"" type:"path" help:"The index definition as it is."`
	New string `arg:"" type:"path" help:"The proposed one."`
	dataFlags
	Budget      *float64 `placeholder:"USD" help:"Fail if the new monthly bill is higher."`
	MaxIncrease *float64 `placeholder:"USD" help:"Fail if the monthly bill rises by more."`
	RecallFloor *float64 `placeholder:"R" help:"Fail if recall@10 is lower, or cannot be measured."`
	AllowBreaks bool     `help:"Do not fail for requests of the workload that the new definition breaks."`
	trafficFlags
	formatFlags
}

func (*diffCommand) Help() string {
	return `The exit status is 2 if a check fails.

Examples:

    cusp diff old.json new.json --docs sample.jsonl --doc-count 200000 --budget 150
    cusp diff old.json new.json --docs sample.jsonl --workload queries.jsonl --recall-floor 0.95 --markdown`
}

func (c *diffCommand) Run(ctx context.Context) error {
	in := advisor.DiffInput{Budget: c.Budget, MaxIncrease: c.MaxIncrease, Floor: c.RecallFloor, AllowBreaks: c.AllowBreaks}
	err := readFile(c.New, func(file io.Reader) (err error) {
		in.New, err = dataset.ReadIndex(file)
		return err
	})
	if err != nil {
		return err
	}
	service, old, err := c.input(ctx, inputFlags{c.Old, c.dataFlags}, recordingFlags{})
	if err != nil {
		return err
	}
	in.Input = old
	bar := newProgress(ctx)
	in.Report, in.Reread = bar.report, func() (estimate.Input, error) {
		return inputFlags{c.New, c.dataFlags}.read(ctx, service)
	}
	d, err := advisor.Diff(ctx, service.Service, in)
	bar.clear()
	switch {
	case err != nil:
	case c.JSON:
		err = printJSON(d)
	default:
		writeDifference(page{os.Stdout, c.Markdown}, in.New.Name, d)
	}
	if err != nil || d.Passed {
		return err
	}
	var failed []string
	for _, check := range d.Checks {
		if !check.Passed {
			failed = append(failed, check.Message)
		}
	}
	return exitError{strings.Join(failed, "\n"), limitBroken}
}

func writeDifference(p page, name string, d *advisor.Difference) {
	if change := report.Change(d.MonthlyDifferenceUSD, estimate.Dollars); change == "none" {
		p.title(name + ": the monthly bill stays the same")
	} else {
		p.title(fmt.Sprintf("%s: %s a month", name, change))
	}
	rows := [][]string{{"", "Old", "New", "Change"}}
	add := func(name string, before, after float64, spell func(float64) string) {
		rows = append(rows, []string{name, spell(before), spell(after), report.Change(after-before, spell)})
	}
	add("A month", d.Before.MonthlyUSD.Expected, d.After.MonthlyUSD.Expected, estimate.Dollars)
	add("Storage", float64(d.Before.StorageBytes), float64(d.After.StorageBytes), estimate.Bytes)
	add("Vector memory", float64(d.Before.VectorIndexBytes), float64(d.After.VectorIndexBytes), estimate.Bytes)
	add("1,000 requests", d.Before.USDPerThousand, d.After.USDPerThousand, estimate.Dollars)
	if d.RecallAt10 != nil {
		add("Recall@10", *d.RecallBefore, *d.RecallAt10, func(r float64) string { return report.Recall(&r) })
	}
	p.table(rows)
	checks := [][]string{{"Check", "Result", "Why"}}
	for _, check := range d.Checks {
		checks = append(checks, []string{check.Name, map[bool]string{true: "passed", false: "FAILED"}[check.Passed], check.Message})
	}
	p.table(checks)
	p.list(append([]string{d.Saving}, report.Consequences(d.Effect)...))
	p.title("Assumptions")
	p.list(d.Assumptions)
}
