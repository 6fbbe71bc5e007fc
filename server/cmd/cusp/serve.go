package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/server"
	"github.com/cuspsearch/cusp/server/disk"
	"github.com/cuspsearch/cusp/server/memory"
	"github.com/cuspsearch/cusp/server/selftest"
	"github.com/cuspsearch/cusp/server/site"
	"github.com/cuspsearch/cusp/server/source"
	"github.com/cuspsearch/cusp/server/source/crack"
	"github.com/cuspsearch/cusp/server/traffic"
	"github.com/cuspsearch/cusp/wasm/abi"
	"github.com/cuspsearch/cusp/wasm/host"
)

type serveCommand struct {
	accessFlags
	Data   string `xor:"storage" type:"path" placeholder:"DIR" help:"Folder that holds the data. Default: cusp in your user's data folder."`
	Memory bool   `xor:"storage" help:"Keep the data in memory only."`
	Engine string `enum:"native,wasm" default:"native" help:"Where the engine runs: native, or wasm for cusp.wasm in wazero."`
	Tier   string `enum:"dev,serverless,s3hd" default:"dev" help:"Whose limits apply: dev, serverless or s3hd. dev meters like Serverless but has no caps."`
	Open   string `type:"existingfile" placeholder:"FILE" help:"Workspace from the playground, or snapshot, to load at start. It overwrites nothing."`
	Record bool   `default:"true" negatable:"" help:"Record the traffic, for cusp estimate and cusp advise. Default: on."`
	memoryFlags
	modelFlags
	overrideFlags
	smtpFlags
	sourceFlags
	wasmFlags
}

func (*serveCommand) Help() string {
	return `Examples:

    cusp serve --memory
    cusp serve --data ./search-data --addr 127.0.0.1:8080 --key my-key
    cusp serve --addr 0.0.0.0:2877 --expose --allow-host search`
}

// errUncleanStop keeps a failure to store the last state from being reported as a mere interruption.
var errUncleanStop = errors.New("the server has stopped, but not cleanly")

func (c *serveCommand) Run(ctx context.Context) (err error) {
	served := false
	defer func() {
		if served && err != nil {
			err = fmt.Errorf("%w: %w", errUncleanStop, err)
		}
	}()
	profile, err := c.profile()
	if err != nil {
		return err
	}
	models, err := c.override()
	if err != nil {
		return err
	}
	sender, err := c.sender()
	if err != nil {
		return err
	}
	limit, err := c.memoryLimit()
	if err != nil {
		return err
	}
	// Listening comes first, so that a bad address leaves no data folder behind.
	reach, listener, err := c.listen()
	if err != nil {
		return err
	}
	defer listener.Close()

	var storage store.Store
	var images store.Images
	if !c.Memory {
		folder, openErr := c.openData()
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, folder.Close()) }()
		storage, images = folder, folder.Images()
	}

	compile := sync.OnceValues(func() (*host.Module, error) { return c.compile(ctx) })
	handler := &server.Handler{Hosts: reach.Hosts, Memory: limit, Selftest: selftest.Handler(compile)}
	if handler.Site, err = site.Embedded(); err != nil {
		return err
	}
	if err := c.guard(handler, c.Data); err != nil {
		return err
	}
	sources := source.New(sender, c.SourceRoot)
	if c.Engine == "wasm" {
		module, err := compile()
		if err != nil {
			return err
		}
		service, err := module.Start(ctx, host.Options{
			Store: storage, Images: images, Tier: c.Tier, Profile: profile, Outbound: sender, Models: models,
			Sources: sources, Cracker: crack.Cracker{}, Wait: server.Wait, MemoryQuota: min(limit.Quota(), abi.DefaultMemoryQuota),
		})
		if err != nil {
			return err
		}
		defer service.Close()
		handler.Engine = service
	} else {
		defer limit.Pace()()
		service, err := engine.New(ctx, engine.Options{
			Store: storage, Images: images, Tier: c.Tier, Profile: profile, Outbound: sender, Models: models,
			Sources: sources, Cracker: crack.Cracker{}, Wait: server.Wait,
		})
		if err != nil {
			return err
		}
		handler.Engine = memory.Guarded{Service: service, Limit: limit}
	}
	if images != nil {
		defer server.KeepImages(ctx, handler.Engine)()
	}

	if err := openWorkspace(ctx, handler.Engine, c.Open); err != nil {
		return err
	}
	recorder, err := traffic.Open(ctx, handler.Engine, traffic.Options{Store: storage, Off: !c.Record})
	if err != nil {
		return err
	}
	handler.Engine = recorder
	stopRecording := recorder.Run(ctx)
	defer func() { err = errors.Join(err, stopRecording()) }()
	defer watchAlerts(ctx, handler.Engine)()
	stopLedger := server.KeepLedger(ctx, handler.Engine)
	stopIndexers := server.RunIndexers(ctx, handler.Engine)
	fmt.Printf("%s  Data:    %s\n  Engine:  %s, tier %s\nOpen the first URL for the playground. Press Ctrl+C to stop.\n",
		c.greeting(handler, reach, listener.Addr(), c.Data), cmp.Or(c.Data, "in memory only"), c.Engine, c.Tier)
	listener = server.WithTLS(listener, handler.Certificate.Config())
	served = true
	return errors.Join(server.Serve(ctx, listener, handler), stopIndexers(), stopLedger())
}

func (c *serveCommand) openData() (_ *disk.Store, err error) {
	if c.Data, err = dataFolder(c.Data); err != nil {
		return nil, err
	}
	if err := c.keepOut(c.Data); err != nil {
		return nil, err
	}
	return disk.Open(c.Data)
}

// dataFolder returns the folder that --data gave, or else the default one.
func dataFolder(given string) (string, error) {
	if given != "" {
		return given, nil
	}
	base, err := userDataFolder()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the data (%w): give --data or --memory", err)
	}
	return filepath.Join(base, "cusp"), nil
}

func userDataFolder() (string, error) {
	if folder := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(folder) {
		return folder, nil
	}
	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share"), err
}
