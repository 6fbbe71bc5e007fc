// Command cusp is Azure AI Search on your own machine, with the meter running.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/cuspsearch/cusp/engine/transfer"
)

// commands has a field for each command, whose type is in a file of its own. That type's Run
// method may take a context.Context, which ends at an interrupt.
type commands struct {
	Serve      serveCommand      `cmd:"" help:"Serve Azure AI Search's REST API and the playground on this machine."`
	Cert       certCommand       `cmd:"" help:"Print the certificate that clients of cusp serve must trust for HTTPS."`
	Advise     adviseCommand     `cmd:"" help:"Find changes that lower the bill, each proven on your own data."`
	Estimate   estimateCommand   `cmd:"" help:"Estimate the size of an index and its monthly bill on Serverless."`
	Traffic    trafficCommand    `cmd:"" help:"Show, save or clear the traffic that a running server has recorded."`
	Plan       planCommand       `cmd:"" help:"Simulate indexers against the daily runtime quota, and propose schedules."`
	Diff       diffCommand       `cmd:"" help:"Compare the bill and recall of two index definitions, for a pull request."`
	Recall     recallCommand     `cmd:"" help:"Measure a vector field's recall and latency across m and efSearch."`
	Pull       pullCommand       `cmd:"" help:"Copy an index and its documents from a service to a folder."`
	Push       pushCommand       `cmd:"" help:"Copy an index and its documents to a service."`
	Completion completionCommand `cmd:"" help:"Print the script that completes commands in bash, zsh or fish."`
	Calibrate  calibrateCommand  `cmd:"" help:"Fit the cost model to readings of your own Serverless service."`
	Selftest   selftestCommand   `cmd:"" help:"Run Cusp's scenarios, or your own, against cusp.wasm."`
	Version    versionCommand    `cmd:"" help:"Print the version."`

	VersionFlag kong.VersionFlag `name:"version" hidden:""`
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt ends the program at once
	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	parser := newParser(ctx)
	if answerShell(parser) {
		return
	}
	command, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	if err = command.Run(); ctx.Err() != nil && err != nil && !errors.Is(err, errUncleanStop) {
		err = exitError{"interrupted", 130}
	} else if err != nil {
		err = plainError{err}
	}
	parser.FatalIfErrorf(err)
}

func newParser(ctx context.Context) *kong.Kong {
	return kong.Must(&commands{},
		kong.Name("cusp"),
		kong.Description("Azure AI Search on your own machine, with the meter running."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"version": versionLine(), "defaultAddress": defaultAddress, "defaultAPIVersion": transfer.DefaultAPIVersion},
		kong.BindTo(ctx, (*context.Context)(nil)),
	)
}

// plainError keeps a terminal from acting on what an error quotes of a file or a service.
type plainError struct{ error }

func (e plainError) Unwrap() error { return e.error }

func (e plainError) Error() string {
	lines := strings.Split(e.error.Error(), "\n")
	for i, line := range lines {
		lines[i] = page{}.text(line)
	}
	return strings.Join(lines, "\n")
}

// exitError ends the program with a status of its own.
type exitError struct {
	message string
	status  int
}

func (e exitError) Error() string { return e.message }

// ExitCode is how kong asks for the status.
func (e exitError) ExitCode() int { return e.status }
