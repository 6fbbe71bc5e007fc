package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cuspsearch/cusp/wasm/host"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"cusp": main})
}

// TestScripts runs testdata/*.txtar. It builds its own cusp.wasm, so that it needs no `make build`.
func TestScripts(t *testing.T) {
	wasm, err := host.Build(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	file := filepath.Join(t.TempDir(), "cusp.wasm")
	if err := os.WriteFile(file, wasm, 0o644); err != nil {
		t.Fatal(err)
	}
	cache, _ := os.UserCacheDir() // without one, each script compiles the module again
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "CUSP_WASM="+file, "XDG_CACHE_HOME="+cache, "XDG_DATA_HOME="+filepath.Join(env.WorkDir, "user"))
			env.Values[servers{}] = &servers{}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"serve": serve, "unserve": unserve, "http": call, "points": points, "everyroute": everyRoute},
	})
}

// servers holds the one `cusp serve` that a script is running.
type servers struct {
	running *exec.Cmd
}

// serve FLAGS... starts cusp serve on a free port, prints its greeting, and sets $URL, $KEY and $QUERY_KEY from it.
func serve(ts *testscript.TestScript, _ bool, args []string) {
	cmd := exec.Command("cusp", append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...)
	cmd.Dir, cmd.Stderr = ts.MkAbs("."), os.Stderr
	for _, name := range []string{"CUSP_WASM", "XDG_CACHE_HOME", "XDG_DATA_HOME"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	output, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	ts.Value(servers{}).(*servers).running = cmd
	ts.Defer(func() { _ = cmd.Process.Kill() })
	for lines := bufio.NewScanner(output); lines.Scan(); {
		line := lines.Text()
		fmt.Fprintln(ts.Stdout(), line)
		if _, url, ok := strings.Cut(line, "running at "); ok {
			ts.Setenv("URL", url)
		} else if _, key, ok := strings.Cut(line, "API key: "); ok {
			ts.Setenv("KEY", key)
		} else if _, key, ok := strings.Cut(line, "Query key: "); ok {
			ts.Setenv("QUERY_KEY", key)
		} else if strings.Contains(line, "Ctrl+C") {
			return
		}
	}
	ts.Fatalf("cusp serve did not start")
}

// unserve interrupts the server, which must then exit cleanly.
func unserve(ts *testscript.TestScript, _ bool, _ []string) {
	cmd := ts.Value(servers{}).(*servers).running
	ts.Check(cmd.Process.Signal(os.Interrupt))
	ts.Check(cmd.Wait())
}

// http METHOD PATH [FILE] sends a request to $URL with $KEY, and prints the status and the body.
func call(ts *testscript.TestScript, _ bool, args []string) {
	var body io.Reader
	if len(args) > 2 {
		body = strings.NewReader(ts.ReadFile(args[2]))
	}
	req, err := http.NewRequest(args[0], ts.Getenv("URL")+args[1]+"?api-version=2026-04-01", body)
	ts.Check(err)
	req.Header.Set("api-key", ts.Getenv("KEY"))
	response, err := http.DefaultClient.Do(req)
	ts.Check(err)
	defer response.Body.Close()
	fmt.Fprintln(ts.Stdout(), response.Status)
	_, err = io.Copy(ts.Stdout(), response.Body)
	ts.Check(err)
}
