package host

import (
	"testing"

	"github.com/tetratelabs/wazero/api"
)

func TestBuiltRuntime(t *testing.T) {
	wasm, err := build(t.Context(), "./testdata/probe")
	if err != nil {
		t.Fatal(err)
	}
	m, err := Compile(t.Context(), wasm)
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	in, err := newInstance(m, fixedClock, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer in.close()

	// Dropping the traceback tables and sharing nil checks must leave what growing a stack, recover and tracebacks need.
	if recovered, err := in.module.ExportedFunction("unwind").Call(t.Context()); err != nil || recovered[0] != 1 {
		t.Errorf("unwind gave %v, %v", recovered, err)
	}

	if right, err := in.module.ExportedFunction("bounds").Call(t.Context()); err != nil || right[0] != 4 {
		t.Errorf("bounds gave %v, %v", right, err)
	}
	if wrong, err := in.module.ExportedFunction("inlined").Call(t.Context()); err != nil || wrong[0] != 0 {
		t.Errorf("inlined gave %v, %v", wrong, err)
	}
	if whole, err := in.module.ExportedFunction("shuffle").Call(t.Context(), 30_000); err != nil || whole[0] != 30_000 {
		t.Errorf("shuffle gave %v, %v", whole, err)
	}

	// Without the linker flag that build sets, a collection runs beside the program, and on a large
	// heap it can stall there until memory runs out.
	const nodes, nodeSize = 1_000_000, 16
	results, err := in.module.ExportedFunction("grow").Call(t.Context(), nodes)
	if err != nil {
		t.Fatal(err, in.stderr.String())
	}
	if cycles := api.DecodeI32(results[0]); cycles < 2 {
		t.Errorf("got %d, want several collections that each stopped the world", cycles)
	}
	if size := in.module.Memory().Size(); size > 3*nodes*nodeSize {
		t.Errorf("%d MB of nodes took %d MB", nodes*nodeSize>>20, size>>20)
	}

	const megabytes = 300
	before, sizes := in.module.Memory().Size(), map[uint32]bool{}
	for range megabytes {
		if _, err := in.module.ExportedFunction("take").Call(t.Context()); err != nil {
			t.Fatal(err)
		}
		sizes[in.module.Memory().Size()] = true
	}
	if grown := (in.module.Memory().Size() - before) >> 20; len(sizes) > megabytes/3 || grown > megabytes*11/10 {
		t.Errorf("for %d MB, the memory grew by %d MB in %d steps", megabytes, grown, len(sizes))
	}
}
