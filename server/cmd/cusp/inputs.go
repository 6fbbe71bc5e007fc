package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/dataset"
)

// inputFlags is part of each command that works on a user's index, documents and workload.
type inputFlags struct {
	Index string `type:"path" placeholder:"FILE" help:"Index definition. Without it, one is inferred from --docs."`
	dataFlags
}

// dataFlags is what goes with an index definition.
type dataFlags struct {
	Docs     string `type:"path" placeholder:"FILE" help:"Documents, or a sample of them: JSON, JSON Lines or CSV."`
	DocCount *int   `placeholder:"N" help:"Documents in the real index. Default: those in --docs."`
	Workload string `type:"path" placeholder:"FILE" help:"Requests: JSON Lines, .http, HAR or an Azure Monitor log."`
	Sample   int    `default:"10000" placeholder:"N" help:"Index at most this many of --docs, drawn evenly; 0 takes all. Default: 10000."`
	spellingFlags
}

// spellingFlags settle what a file of documents leaves ambiguous.
type spellingFlags struct {
	Dates   string `placeholder:"dmy|mdy" help:"Order of dates such as 01/02/2024."`
	Decimal string `placeholder:"point|comma" help:"Decimal mark of numbers such as 1,234."`
}

// start returns a scratch service, and what the flags give it to work on.
func (f inputFlags) start(ctx context.Context, prices modelFlags, recording recordingFlags) (service *engine.Service, in estimate.Input, err error) {
	model, err := prices.model()
	if err != nil {
		return nil, in, err
	}
	if service, err = engine.New(ctx, engine.Options{}); err != nil {
		return nil, in, err
	}
	in, err = recording.read(ctx, service, f)
	in.Model = model
	return service, in, err
}

// read loads the files. The sample is nil if there is neither an index nor documents. What reading
// assumed or left out is in the notes, and rejected rows are listed on standard error.
func (f inputFlags) read(ctx context.Context, service *engine.Service) (in estimate.Input, err error) {
	if f.DocCount != nil {
		if in.DocCount = *f.DocCount; in.DocCount < 1 {
			return in, errors.New("--doc-count must be 1 or more")
		}
	}
	if f.Sample < 0 {
		return in, errors.New("--sample cannot be negative")
	}
	bar := newProgress(ctx)
	defer bar.clear()
	options := dataset.Options{Sample: f.Sample, Dates: f.Dates, Decimal: f.Decimal, Progress: bar.report}
	err = readFile(f.Index, func(file io.Reader) (err error) {
		if options.Index, err = dataset.ReadIndex(file); err == nil {
			in.Sample = service.NewIndex(options.Index)
		}
		return err
	})
	if err != nil {
		return in, err
	}
	err = readFile(f.Workload, func(file io.Reader) error {
		options.Name, options.Size = f.Workload, fileSize(f.Workload)
		workload, err := dataset.ReadWorkload(file, options)
		if err == nil {
			in.Workload, in.Notes = workload.Requests, workload.Notes
		}
		return err
	})
	if err != nil {
		return in, err
	}
	err = readFile(f.Docs, func(file io.Reader) error {
		options.Name, options.Size = f.Docs, fileSize(f.Docs)
		docs, err := dataset.ReadDocuments(file, options)
		if err != nil {
			return err
		}
		in.Sample = service.NewIndex(docs.Index)
		if err := docs.Fill(in.Sample); err != nil {
			return err
		}
		bar.clear()
		return f.account(docs, &in)
	})
	return in, err
}

// account reports on the rows of a file of documents, and counts them all where only a sample was indexed.
func (f inputFlags) account(docs *dataset.Documents, in *estimate.Input) error {
	const shown = 10
	listRejected(f.Docs, docs.Rejected[:min(len(docs.Rejected), shown)])
	if docs.Loaded == 0 && docs.Total > 0 {
		return errors.New("none of its documents could be indexed")
	}
	in.Notes = append(in.Notes, docs.Notes...)
	if docs.RejectedCount > 0 {
		in.Notes = append(in.Notes, fmt.Sprintf("Rows of the documents that could not be indexed are left out: %d.", docs.RejectedCount))
	}
	if in.DocCount == 0 && f.Sample > 0 && docs.Total > f.Sample {
		in.DocCount = int(int64(docs.Total) * int64(docs.Loaded) / int64(f.Sample))
	}
	return nil
}

func listRejected(file string, rows []dataset.Rejection) {
	for _, r := range rows {
		warn(fmt.Sprintf("%s, row %d: %s", file, r.Row, r.Message))
	}
}

// fileSize is for progress bars, so it is zero if unknown.
func fileSize(path string) int {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return int(info.Size())
}

// readFile names the file in any error. It does nothing for an empty path.
func readFile(path string, read func(io.Reader) error) error {
	if path == "" {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := read(file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
