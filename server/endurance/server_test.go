//go:build endurance

package endurance

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

var (
	program = flag.String("cusp", "../../bin/cusp", "the program to run")
	seed    = flag.Uint64("seed", 1, "the seed of every random choice")
)

const (
	adminKey   = "endurance-admin-key"
	apiVersion = "api-version=2026-05-01-preview"
	patience   = 5 * time.Minute // only a hang takes this long
)

var announcedURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// server is one process of `cusp serve`.
type server struct {
	url     string // set by awaitURL
	process *os.Process
	client  *http.Client
	urls    chan string
	exited  chan struct{}
	exitErr error        // readable once exited is closed
	stderr  bytes.Buffer // likewise
}

// start runs `cusp serve` with the arguments, which must include --data or --memory, and waits until it serves.
func start(t *testing.T, args ...string) *server {
	t.Helper()
	s := launch(t, args...)
	if err := s.awaitURL(); err != nil {
		t.Fatal(err)
	}
	return s
}

// launch is start without the wait. The process is killed when the test ends.
func launch(t *testing.T, args ...string) *server {
	t.Helper()
	s := &server{
		client: &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 32}},
		urls:   make(chan string, 1),
		exited: make(chan struct{}),
	}
	cmd := exec.Command(*program, append([]string{"serve", "--addr", "127.0.0.1:0", "--key", adminKey}, args...)...)
	cmd.Env = append(os.Environ(), "GORACE=halt_on_error=1")
	cmd.Stderr = &s.stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatalf("starting %s, which `make build` writes: %v", *program, err)
	}
	s.process = cmd.Process
	go func() {
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			if url := announcedURL.FindString(lines.Text()); url != "" && len(s.urls) == 0 {
				s.urls <- url
			}
		}
		s.exitErr = cmd.Wait()
		close(s.exited)
	}()
	t.Cleanup(s.kill)
	return s
}

func (s *server) awaitURL() error {
	select {
	case s.url = <-s.urls:
		return nil
	case <-s.exited:
		return fmt.Errorf("the server did not start: %w\n%s", s.exitErr, &s.stderr)
	case <-time.After(patience):
		return fmt.Errorf("the server did not start within %s", patience)
	}
}

// kill sends SIGKILL and waits for the end.
func (s *server) kill() {
	_ = s.process.Kill() // it fails only if the process has ended
	<-s.exited
	s.client.CloseIdleConnections()
}

// stop shuts the server down gracefully, and fails the test unless it exits cleanly.
func (s *server) stop(t *testing.T) {
	t.Helper()
	s.client.CloseIdleConnections()
	_ = s.process.Signal(syscall.SIGTERM) // an earlier end shows in exitErr
	<-s.exited
	if s.exitErr != nil {
		t.Fatalf("the server ended with %v\n%s", s.exitErr, &s.stderr)
	}
}

type answer struct {
	status int
	header http.Header
	body   []byte
}

func (a answer) ok() bool { return a.status >= 200 && a.status < 300 }

// do sends a request, adding the api-version to Azure's routes. A body is nil, bytes, a string, or a value to send as JSON.
func (s *server) do(method, path string, body any) (answer, error) {
	var content []byte
	switch body := body.(type) {
	case nil:
	case []byte:
		content = body
	case string:
		content = []byte(body)
	default:
		var err error
		if content, err = json.Marshal(body, json.Deterministic(true)); err != nil {
			return answer{}, err
		}
	}
	if !strings.HasPrefix(path, "/cusp/") && path != "/metrics" {
		route, query, _ := strings.Cut(path, "?")
		path = strings.TrimSuffix(route+"?"+apiVersion+"&"+query, "&")
	}
	request, err := http.NewRequest(method, s.url+path, bytes.NewReader(content))
	if err != nil {
		return answer{}, err
	}
	request.Header = http.Header{"Api-Key": {adminKey}, "Content-Type": {"application/json"}}
	response, err := s.client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	content, err = io.ReadAll(response.Body)
	return answer{response.StatusCode, response.Header, content}, err
}

// must is do for a request that has to succeed. It decodes the answer into result, unless that is nil.
func (s *server) must(t *testing.T, method, path string, body, result any) answer {
	t.Helper()
	a, err := s.do(method, path, body)
	if err == nil && a.ok() && result != nil {
		err = json.Unmarshal(a.body, result)
	}
	if err != nil || !a.ok() {
		t.Fatalf("%s %s: status %d, error %v: %.600s", method, path, a.status, err, a.body)
	}
	return a
}

// errUnanswered marks a request that got no whole answer, so that it may or may not have taken effect.
var errUnanswered = errors.New("no answer")

// call is must for use outside the test's own goroutine.
func (s *server) call(method, path string, body, result any) error {
	a, err := s.do(method, path, body)
	switch {
	case err != nil:
		return fmt.Errorf("%s %s: %w: %w", method, path, errUnanswered, err)
	case !a.ok():
		return fmt.Errorf("%s %s: status %d: %.600s", method, path, a.status, a.body)
	case result != nil:
		return json.Unmarshal(a.body, result)
	}
	return nil
}

func newRandom(stream int) *rand.Rand { return rand.New(rand.NewPCG(*seed, uint64(stream))) }
