//go:build linux || darwin

package disk

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
)

// inOwnProcess reports whether the test has a process to itself, and otherwise runs it in one.
// A limit on files would also stop those that `go test` has this process write.
func inOwnProcess(t *testing.T) bool {
	t.Helper()
	const marker = "CUSP_TEST_OWN_PROCESS"
	if os.Getenv(marker) != "" {
		return true
	}
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), marker+"=1")
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
	return false
}

// whileFull runs a function while no file of this process may grow past a size.
func whileFull(t *testing.T, size uint64, run func()) {
	t.Helper()
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: before.Max}))
	defer func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before)) }()
	run()
}

func TestFullDiskAtTheFirstStart(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	for _, size := range []uint64{0, 5000, 16384, 20000} {
		dir := t.TempDir()
		whileFull(t, size, func() {
			if _, err := Open(dir); err == nil || errors.Is(err, ErrDamaged) || !strings.Contains(err.Error(), "file too large") {
				t.Errorf("with room for %d bytes: got %v", size, err)
			}
		})
		open(t, dir)
	}
}

func TestFullDiskChangesNothingAndPasses(t *testing.T) {
	if !inOwnProcess(t) {
		return
	}
	dir := t.TempDir()
	s := open(t, dir)
	service, err := engine.New(t.Context(), engine.Options{Store: s})
	must(t, err)
	do := func(method, path, body string) rest.Response {
		return service.Do(t.Context(), rest.Request{Method: method, Path: path + "?api-version=2024-07-01", Body: []byte(body)})
	}
	stored := 0
	upload := func() rest.Response {
		response := do("POST", "/indexes/books/docs/index", fmt.Sprintf(`{"value":[{"id":"%d","text":"%s"}]}`, stored, strings.Repeat("word ", 9000)))
		if response.Status == 200 {
			stored++
		}
		return response
	}
	expectCount := func() {
		t.Helper()
		if got := string(do("GET", "/indexes/books/docs/$count", "").Body); got != fmt.Sprint(stored) {
			t.Errorf("there are %s documents, want %d", got, stored)
		}
	}
	do("POST", "/indexes", `{"name":"books","fields":[{"name":"id","type":"Edm.String","key":true},
		{"name":"text","type":"Edm.String","filterable":false,"sortable":false,"facetable":false}]}`)
	must(t, s.Images().Write("books", writeText("image", nil)))
	whileFull(t, 600<<10, func() {
		err := s.Images().Write("other", func(w io.Writer) error {
			response := upload()
			for response.Status == 200 {
				response = upload()
			}
			if stored == 0 || response.Status != 503 || !strings.Contains(string(response.Body), "file too large") {
				t.Errorf("after %d documents: %d %s", stored, response.Status, response.Body)
			}
			return writeText("image", nil)(w)
		})
		if left := s.Images().List(); err == nil || len(left) > 0 {
			t.Errorf("images kept their room: %v (%v)", left, err)
		}
		expectCount()
	})
	if response := upload(); response.Status != 200 {
		t.Errorf("with room again: %d %s", response.Status, response.Body)
	}
	must(t, s.Close())
	service, err = engine.New(t.Context(), engine.Options{Store: open(t, dir)})
	must(t, err)
	expectCount()
}
