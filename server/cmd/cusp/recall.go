package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/recall"
	"github.com/cuspsearch/cusp/server/reference"
)

type recallCommand struct {
	Index     string `type:"path" placeholder:"FILE" help:"Index definition. Without it, one is inferred from --docs."`
	Docs      string `type:"path" required:"" placeholder:"FILE" help:"Documents with their vectors: JSON, JSON Lines or CSV."`
	Workload  string `type:"path" placeholder:"FILE" help:"Requests whose vectors are the queries. Default: some of the documents."`
	Field     string `placeholder:"NAME" help:"The vector field, if there are several."`
	M         []int  `placeholder:"N" help:"Values of m. Default: 4, 10 and the field's own."`
	EfSearch  []int  `placeholder:"N" help:"Values of efSearch. Default: 100, 1000 and the field's own."`
	K         int    `default:"10" help:"Neighbours to find."`
	Queries   int    `default:"200" help:"The most queries to run at each setting."`
	Sample    int    `default:"20000" help:"Use at most this many of --docs, drawn evenly; 0 takes all."`
	Reference bool   `default:"true" negatable:"" help:"Measure coder/hnsw too."`
	spellingFlags
	formatFlags
}

func (*recallCommand) Help() string {
	return `Examples:

    cusp recall --index index.json --docs documents.jsonl
    cusp recall --docs documents.jsonl --m 4,6,10 --ef-search 100,200,500 --no-reference`
}

func (c *recallCommand) Run(ctx context.Context) error {
	flags := inputFlags{c.Index, dataFlags{Docs: c.Docs, Workload: c.Workload, Sample: c.Sample, spellingFlags: c.spellingFlags}}
	_, files, err := flags.start(ctx, modelFlags{}, recordingFlags{})
	if err != nil {
		return err
	}
	bar := newProgress(ctx)
	in := recall.Input{
		Sample: files.Sample, Field: c.Field, Workload: files.Workload, K: c.K, Queries: c.Queries,
		M: c.M, EfSearch: c.EfSearch, Clock: time.Now, Progress: bar.report,
	}
	if c.Reference {
		in.References = []recall.Library{reference.Coder}
	}
	report, err := recall.Sweep(in)
	bar.clear()
	if err != nil {
		return err
	}
	report.Notes = append(report.Notes, files.Notes...)
	if c.JSON {
		return printJSON(report)
	}
	writeRecall(page{os.Stdout, c.Markdown}, report)
	return nil
}

func writeRecall(p page, r *recall.Report) {
	ms := func(x float64) string { return fmt.Sprintf("%.3f ms", x) }
	rows := [][]string{
		{"Search", "m", "efSearch", fmt.Sprintf("Recall@%d", r.K), "Median", "95th percentile", "Build", "Cusp serves by"},
		{"exact", "-", "-", "1.000", ms(r.Exact.MedianMs), ms(r.Exact.P95Ms), "-", "scan"},
	}
	for _, row := range r.Rows {
		name, served := row.Library, "graph"
		if row.Current {
			name += " (as defined)"
		}
		if row.Scanned {
			served = "scan"
		}
		if row.Reference {
			name, served = name+" (reference)", "-"
		}
		rows = append(rows, []string{
			name, strconv.Itoa(row.M), strconv.Itoa(row.EfSearch), fmt.Sprintf("%.3f", row.Recall),
			ms(row.MedianMs), ms(row.P95Ms), fmt.Sprintf("%.1f s", row.BuildSeconds), served,
		})
	}
	p.title(fmt.Sprintf("Recall of %s: %s vectors of %d dimensions, %d queries, efConstruction %d",
		r.Field, estimate.Number(float64(r.Vectors)), r.Dimensions, r.Queries, r.EfConstruction))
	p.table(rows)
	p.list(r.Notes)
}
