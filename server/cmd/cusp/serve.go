package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/server"
	"github.com/cuspsearch/cusp/server/disk"
	"github.com/cuspsearch/cusp/server/selftest"
	"github.com/cuspsearch/cusp/server/site"
	"github.com/cuspsearch/cusp/server/source"
	"github.com/cuspsearch/cusp/server/source/crack"
	"github.com/cuspsearch/cusp/wasm/host"
)

// defaultAddress has the port that spells CUSP on a telephone.
const defaultAddress = "127.0.0.1:2877"

type serveCommand struct {
	Addr   string `placeholder:"HOST:PORT" help:"Loopback address to listen on; port 0 picks a free one. Default: ${defaultAddress}, or a free port if that is taken."`
	Key    string `env:"CUSP_KEY" placeholder:"KEY" help:"Key that requests must carry. Default: a generated one, shown at start."`
	Data   string `xor:"storage" type:"path" placeholder:"DIR" help:"Folder that holds the data. Default: cusp in your user's data folder."`
	Memory bool   `xor:"storage" help:"Keep the data in memory only."`
	Engine string `enum:"native,wasm" default:"native" help:"Where the engine runs: native, or wasm for cusp.wasm in wazero."`
	Tier   string `enum:"dev,serverless,s3hd" default:"dev" help:"Whose limits apply: dev, serverless or s3hd. dev meters like Serverless but has no caps."`
	Open   string `type:"existingfile" placeholder:"FILE" help:"Workspace from the playground, or snapshot, to load at start. It overwrites nothing."`
	modelFlags
	overrideFlags
	smtpFlags
	sourceFlags
	wasmFlags
}

func (*serveCommand) Help() string {
	return `Examples:

    cusp serve --memory
    cusp serve --data ./search-data --addr 127.0.0.1:8080 --key my-key`
}

func (c *serveCommand) Run(ctx context.Context) (err error) {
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
	// Listening comes first, so that a bad address leaves no data folder behind.
	listener, err := c.listen()
	if err != nil {
		return err
	}
	defer listener.Close()

	var storage store.Store
	if !c.Memory {
		folder, openErr := c.openData()
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, folder.Close()) }()
		storage = folder
	}

	compile := sync.OnceValues(func() (*host.Module, error) { return c.compile(ctx) })
	handler := &server.Handler{Selftest: selftest.Handler(compile)}
	if handler.Site, err = site.Embedded(); err != nil {
		return err
	}
	if handler.Key, err = c.key(); err != nil {
		return err
	}
	sources := source.New(sender, c.SourceRoot)
	if c.Engine == "wasm" {
		module, err := compile()
		if err != nil {
			return err
		}
		service, err := module.Start(ctx, host.Options{
			Store: storage, Tier: c.Tier, Profile: profile, Outbound: sender, Models: models,
			Sources: sources, Cracker: crack.Cracker{}, Wait: server.Wait,
		})
		if err != nil {
			return err
		}
		defer service.Close()
		handler.Engine = service
	} else if handler.Engine, err = engine.New(ctx, engine.Options{
		Store: storage, Tier: c.Tier, Profile: profile, Outbound: sender, Models: models,
		Sources: sources, Cracker: crack.Cracker{}, Wait: server.Wait,
	}); err != nil {
		return err
	}

	if err := openWorkspace(ctx, handler.Engine, c.Open); err != nil {
		return err
	}
	defer watchAlerts(ctx, handler.Engine)()
	stopLedger := server.KeepLedger(ctx, handler.Engine)
	stopIndexers := server.RunIndexers(ctx, handler.Engine)
	c.announce(listener.Addr(), handler.Key)
	return errors.Join(server.Serve(ctx, listener, handler), stopIndexers(), stopLedger())
}

func (c *serveCommand) listen() (net.Listener, error) {
	listener, err := server.Listen(cmp.Or(c.Addr, defaultAddress))
	if err != nil && c.Addr == "" {
		fmt.Fprintln(os.Stderr, "The usual port is taken, so Cusp uses a free one.")
		return server.Listen("127.0.0.1:0")
	}
	return listener, err
}

func (c *serveCommand) openData() (*disk.Store, error) {
	if c.Data == "" {
		base, err := userDataFolder()
		if err != nil {
			return nil, fmt.Errorf("there is no folder for the data (%w): give --data or --memory", err)
		}
		c.Data = filepath.Join(base, "cusp")
	}
	if err := c.keepOut(c.Data); err != nil {
		return nil, err
	}
	return disk.Open(c.Data)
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

func (c *serveCommand) key() (string, error) {
	switch {
	case c.Key != "":
		return c.Key, nil
	case c.Memory:
		return server.NewKey(), nil
	}
	return server.StoredKey(c.Data)
}

func (c *serveCommand) announce(address net.Addr, key string) {
	if c.Key != "" {
		key = "the one you gave" // it may be a secret, and this output may be a log
	}
	fmt.Printf("Cusp is running at http://%s\n  API key: %s\n  Data:    %s\n  Engine:  %s, tier %s\nOpen the URL for the playground. Press Ctrl+C to stop.\n",
		address, key, cmp.Or(c.Data, "in memory only"), c.Engine, c.Tier)
}
