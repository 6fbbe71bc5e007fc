package host

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/wasm/internal/shrink"
)

const engineFolder = "github.com/cuspsearch/cusp/engine/"

// coldPackages are in no inner loop, so they are compiled without inlining, which makes them smaller.
var coldPackages = []string{
	"encoding/json/v2", "fmt", "log", "net/netip", "os", "reflect", "regexp/...",
	"github.com/blevesearch/...",
	engineFolder + "advisor/...", engineFolder + "analysis/javaregex", engineFolder + "analysis/phonetic", engineFolder + "api",
	engineFolder + "cost/calibrate", engineFolder + "cost/estimate", engineFolder + "dataset", engineFolder + "odata", engineFolder + "scenario", engineFolder + "schema",
	engineFolder + "indexer", engineFolder + "indexer/crack", engineFolder + "indexer/plan",
	engineFolder + "indexer/skill", engineFolder + "indexer/tree",
	engineFolder + "alert", engineFolder + "egress", engineFolder + "tier",
	engineFolder + "store", engineFolder + "synonym",
	engineFolder + "knowledge", engineFolder + "semantic/...", engineFolder + "model",
}

// hotPrefixes begin the names of the functions that queries and indexing spend their time in.
var hotPrefixes = []string{
	"runtime.malloc", "runtime.(*mspan)", "runtime.(*mcache)", "runtime.growslice", "runtime.makeslice", "runtime.newobject", "runtime.map",
	"runtime.concat", "runtime.slicebytetostring", "runtime.scan", "internal/runtime/maps.(*Map)", "internal/stringslite.",
	"internal/strconv.", "strings.", "bytes.", "slices.", "sync.", "unicode/utf8.", "main.", "github.com/cuspsearch/cusp/wasm/abi.",
	engineFolder + "analysis.", engineFolder + "automaton.", engineFolder + "document.", engineFolder + "facet.", engineFolder + "flat.",
	engineFolder + "index.", engineFolder + "param.", engineFolder + "query.", engineFolder + "rest.", engineFolder + "search.",
	engineFolder + "vector.",
}

func isHot(function string) bool {
	return slices.ContainsFunc(hotPrefixes, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

// collectorPackages hold all the code that can run while the collector marks: the runtime, and what its timers call.
var collectorPackages = []string{"runtime/...", "internal/...", "sync/...", "time"}

// compilerFlags leaves write barriers out of the other packages. They serve only code that runs beside the
// collector, and build has it stop the world. The last pattern that matches a package decides all its flags.
func compilerFlags() []string {
	flags := []string{"-gcflags=all=-wb=false"}
	for _, pattern := range coldPackages {
		flags = append(flags, "-gcflags="+pattern+"=-wb=false -l")
	}
	for _, pattern := range collectorPackages {
		flags = append(flags, "-gcflags="+pattern+"=")
	}
	return append(flags, "-gcflags=internal/bisect=-l", "-gcflags=internal/poll=-l")
}

// Build compiles cusp.wasm with the go command, from the version of Cusp that the current
// directory's module uses. Go's build cache makes later calls quick.
func Build(ctx context.Context) ([]byte, error) {
	module, err := build(ctx, "github.com/cuspsearch/cusp/wasm")
	return stamp(module), err
}

func build(ctx context.Context, pkg string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "cusp-wasm-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	file := filepath.Join(folder, "cusp.wasm")

	// With one thread and no preemption, the concurrent collector can stall in a cycle while the
	// heap grows to 4 GiB. A //go:debug line may not set gcstoptheworld, so the linker does.
	const link = "-s -w -X runtime.godebugDefault=gcstoptheworld=1"
	args := []string{"build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-ldflags", link, "-o", file}
	args = append(args, compilerFlags()...)
	cmd := exec.CommandContext(ctx, "go", append(args, pkg)...)
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOEXPERIMENT=simd")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("building %s: %w\n%s", pkg, err, output)
	}
	wasm, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return shrink.Module(wasm, isHot)
}
