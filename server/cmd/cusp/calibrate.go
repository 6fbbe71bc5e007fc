package main

import (
	"bytes"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/cost/calibrate"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/dataset"
	"github.com/cuspsearch/cusp/engine/egress"
)

type calibrateCommand struct {
	inputFlags
	Out   string `type:"path" default:"cusp-profile.json" placeholder:"FILE" help:"Where to write the profile. Default: cusp-profile.json."`
	Force bool   `help:"Overwrite --out and --readings if they exist."`

	// A replay costs money, so no variable in the environment can start one.
	Endpoint    string `placeholder:"URL" help:"Replay the workload against this Serverless service to get the readings."`
	Key         string `env:"AZURE_SEARCH_API_KEY" placeholder:"KEY" help:"Its key; a query key does for queries. Prefer the variable: other users can see a command line."`
	Token       string `env:"AZURE_SEARCH_TOKEN" placeholder:"TOKEN" help:"Microsoft Entra token, in place of a key."`
	Repeats     int    `default:"3" placeholder:"N" help:"Times to send each read. Default: 3."`
	MaxRequests int    `default:"1000" placeholder:"N" help:"Most requests to send. Default: 1000."`
	Writes      bool   `help:"Also send the workload's batches of documents, once each. They change the real index."`
	Readings    string `type:"path" placeholder:"FILE" help:"Save the replay's readings, as a workload to calibrate from again."`
	DryRun      bool   `help:"Say what would be sent, and stop."`
	modelFlags
	formatFlags
}

func (*calibrateCommand) Help() string {
	return `Examples:

    cusp calibrate --index index.json --docs docs.jsonl --workload portal.har
    cusp calibrate --index index.json --docs docs.jsonl --workload queries.jsonl --endpoint https://NAME.search.windows.net
    cusp estimate --profile cusp-profile.json --index index.json --docs docs.jsonl`
}

func (c *calibrateCommand) Run(ctx context.Context) error {
	if err := c.check(); err != nil {
		return err
	}
	service, in, err := c.start(ctx, c.modelFlags, recordingFlags{})
	if err != nil {
		return err
	}
	bar := newProgress(ctx)
	defer bar.clear()
	in.Progress = func(done, total int) error { return bar.report("calibrating", done, total) }
	if c.Endpoint != "" {
		if in.Workload, err = c.replay(ctx, service, in, bar); err != nil || c.DryRun {
			return err
		}
	}
	report, err := calibrate.Run(ctx, service.Service, in)
	if err != nil {
		return err
	}
	bar.clear()
	profile, err := json.Marshal(report.Profile, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	if err := os.WriteFile(c.Out, append(profile, '\n'), 0o644); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(report)
	}
	c.write(page{os.Stdout, c.Markdown}, report)
	return nil
}

// check finds what it can before any request is paid for.
func (c *calibrateCommand) check() error {
	switch {
	case c.Workload == "" || c.Index == "" && c.Docs == "":
		return errors.New("give --workload FILE, and --index FILE or --docs FILE to count its work on")
	case c.Endpoint == "" && (c.Writes || c.DryRun || c.Readings != ""):
		return errors.New("--writes, --readings and --dry-run are for a replay: give --endpoint")
	case c.Out == c.Readings:
		return errors.New("--out and --readings must be different files")
	}
	for _, path := range []string{c.Out, c.Readings} {
		if _, err := os.Stat(path); err == nil && !c.Force && !c.DryRun {
			return fmt.Errorf("%s exists: name another file, or give --force", path)
		}
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return err
		}
	}
	return nil
}

func (c *calibrateCommand) replay(ctx context.Context, service *engine.Service, in estimate.Input, bar *progress) ([]dataset.Request, error) {
	client, err := serviceFlags{Endpoint: c.Endpoint, Key: c.Key, Token: c.Token}.client(bar)
	if err != nil && !c.DryRun {
		return nil, err
	}
	plan, err := calibrate.NewPlan(ctx, service.Service, in, calibrate.ReplayOptions{Repeats: c.Repeats, MaxRequests: c.MaxRequests, Writes: c.Writes})
	if err != nil {
		return nil, err
	}
	bar.clear()
	warn(plan.Notes...)
	warn(fmt.Sprintf("The replay sends %d requests to %s, of which %d write. Their Compute Units should cost %s, apart from active time and the ranker.",
		len(plan.Requests), egress.Origin(c.Endpoint), plan.Writes, estimate.Dollars(plan.USD)))
	if c.DryRun {
		return nil, nil
	}
	read, err := plan.Replay(ctx, *client, func(done, total int) error { return bar.report("replaying", done, total) })
	if c.Readings == "" || len(read) == 0 {
		return read, err
	}
	var lines bytes.Buffer
	encoder := jsontext.NewEncoder(&lines)
	for _, r := range read {
		err = errors.Join(err, json.MarshalEncode(encoder, r))
	}
	return read, errors.Join(err, os.WriteFile(c.Readings, lines.Bytes(), 0o600))
}

func (c *calibrateCommand) write(p page, r *calibrate.Report) {
	p.title("Calibration")
	p.list(append(r.Summary, "The profile is in "+c.Out+". Use it with --profile."))
	rows := [][]string{{"Coefficient", "Before", "After", "Known"}}
	for _, k := range r.Coefficients {
		known := map[bool]string{true: "to 5%", false: "only in sum with others"}[k.Settled]
		rows = append(rows, []string{k.Name, strconv.FormatFloat(k.Before, 'g', 4, 64), strconv.FormatFloat(k.After, 'g', 4, 64), known})
	}
	p.table(rows)
	p.title("Notes")
	p.list(r.Notes)
}
