package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/natefinch/atomic"

	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/server/traffic"
)

type trafficCommand struct {
	serverFlags
	Save  string `xor:"action" type:"path" placeholder:"FILE" help:"Write the recording to this new file, as a workload."`
	Clear bool   `xor:"action" help:"Empty the recording."`
	formatFlags
}

func (*trafficCommand) Help() string {
	return `Without --server, it asks http://` + defaultAddress + `.

Examples:

    export CUSP_KEY=...
    cusp traffic
    cusp traffic --save traffic.jsonl
    cusp traffic --server http://127.0.0.1:8080 --clear`
}

func (c *trafficCommand) Run(ctx context.Context) error {
	c.Server = cmp.Or(c.Server, "http://"+defaultAddress)
	if c.Save != "" && exists(c.Save) {
		return fmt.Errorf("%s exists: give --save another file", c.Save)
	}
	s, err := c.summary(ctx)
	if err != nil {
		return err
	}
	title := "Recorded traffic"
	switch {
	case c.Save != "" && s.Requests == 0:
		return errNoTraffic
	case c.Save != "":
		title, err = "Saved to "+c.Save, c.save(ctx)
	case c.Clear:
		title = "Cleared"
		_, err = c.ask(ctx, "DELETE", traffic.Path)
	}
	switch {
	case err != nil:
	case c.JSON:
		err = printJSON(s)
	default:
		writeTraffic(page{os.Stdout, c.Markdown}, title, s)
	}
	return err
}

func (c *trafficCommand) save(ctx context.Context) error {
	file, err := c.ask(ctx, "GET", traffic.Path)
	if err != nil {
		return err
	}
	return atomic.WriteFile(c.Save, bytes.NewReader(file)) // only its owner can read a new file
}

func writeTraffic(p page, title string, s traffic.Summary) {
	p.title(title)
	if s.Requests == 0 {
		p.list(append([]string{"No requests."}, s.Notes...))
		return
	}
	rows := [][]string{{"Index", "Operation", "Requests", "CU-hours"}}
	add := func(index, operation string, t traffic.Total) {
		rows = append(rows, []string{index, operation, estimate.Number(float64(t.Requests)), fmt.Sprintf("%.6f", t.ComputeUnits)})
	}
	for _, o := range s.Operations {
		add(o.Index, o.Operation, o.Total)
	}
	add("All", "", s.Total)
	p.table(rows)
	p.list(append([]string{fmt.Sprintf("From %s to %s UTC.", s.From.Format(time.DateTime), s.To.Format(time.DateTime))}, s.Notes...))
}
