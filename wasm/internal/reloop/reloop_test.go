package reloop

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"
)

// randomFunction returns a body in Go's shape, of type (counter, seed) → i32, and the counters at which it
// may resume. It stirs the number of each segment that it passes into the seed, branches on the seed's
// bits, and returns it after 40 segments.
func randomFunction(r *rand.Rand) (body []byte, resumes []uint64) {
	const seed, steps, localTee, add, mul, and, greater = 1, 2, 0x22, 0x6a, 0x6c, 0x71, 0x4b
	n := 2 + r.IntN(12)
	body = append([]byte{1, 1, 0x7f, opBlock, noResult, opLoop, noResult}, bytes.Repeat([]byte{opBlock, noResult}, n)...)
	body = append(body, opLocalGet, counter, opBrTable, byte(2*n-1))
	for i := range 2 * n { // two counters for each segment
		body = append(body, byte(i/2))
	}
	resumes = []uint64{0}
	for i := range n {
		toLoop := byte(n - 1 - i)
		jump := func(inside byte) []byte {
			return []byte{opI32Const, byte(2 * (1 + r.IntN(n-1))), opLocalSet, counter, opBr, toLoop + inside}
		}
		body = append(body, opEnd, opLocalGet, seed, opI32Const, 37, mul, opI32Const, byte(i), add, opLocalSet, seed,
			opLocalGet, steps, opI32Const, 1, add, localTee, steps, opI32Const, 40, greater, opIf, noResult, opLocalGet, seed, opReturn, opEnd)
		if r.IntN(2) == 0 {
			body = slices.Concat(body, []byte{opLocalGet, seed, opI32Const, 4 << r.IntN(4), and, opIf, noResult}, jump(1), []byte{opEnd})
		}
		switch choice := r.IntN(4); {
		case choice == 0 || i == n-1:
			body = append(body, jump(0)...)
		case choice == 1: // the end of a call that does not unwind, after which the counter holds rubbish
			body = append(body, opI32Const, 3, opLocalSet, counter, opI32Const, 0, opBrIf, toLoop+1)
			resumes = append(resumes, uint64(2*i+2), uint64(2*i+3))
		}
	}
	return append(body, opEnd, opUnreachable, opEnd, opI32Const, 1, opEnd), resumes
}

func moduleOf(before, after []byte) []byte {
	sized := func(content []byte) []byte {
		return append(binary.AppendUvarint(nil, uint64(len(content))), content...)
	}
	const head = "\x00asm\x01\x00\x00\x00" + "\x01\x07\x01\x60\x02\x7f\x7f\x01\x7f" + "\x03\x03\x02\x00\x00" + "\x07\x09\x02\x01a\x00\x00\x01b\x00\x01" + "\x0a"
	return append([]byte(head), sized(slices.Concat([]byte{2}, sized(before), sized(after)))...)
}

func TestRewrittenFunctionsTakeTheSamePath(t *testing.T) {
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer func() { _ = runtime.Close(t.Context()) }()
	r, rewritten := rand.New(rand.NewPCG(1, 1)), 0
	const functions = 1000
	for range functions {
		before, resumes := randomFunction(r)
		after, _ := Function{Body: tidy(straighten(before, nil))}.Finish(nil)
		if !bytes.Equal(before, after) {
			rewritten++
		}
		module, err := runtime.Instantiate(t.Context(), moduleOf(before, after))
		if err != nil {
			t.Fatalf("%x became %x: %v", before, after, err)
		}
		for _, resume := range resumes {
			seed := uint64(r.Uint32())
			want, wantErr := module.ExportedFunction("a").Call(t.Context(), resume, seed)
			got, err := module.ExportedFunction("b").Call(t.Context(), resume, seed)
			if wantErr != nil || err != nil || got[0] != want[0] {
				t.Fatalf("%x became %x, and from %d gives %v, %v; want %v, %v", before, after, resume, got, err, want, wantErr)
			}
		}
	}
	if rewritten < functions {
		t.Errorf("only %d of %d functions were rewritten", rewritten, functions)
	}
}

func TestFold(t *testing.T) {
	address := func(n string) string { return "\x20\x01\xad\x42" + n + "\x7c\xa7" }
	const load, store, local = "\x29\x03", "\x37\x03", "\x20\x02"
	for body, want := range map[string]string{
		address("\x08") + local + store + "\x04":                           "\x20\x01" + local + store + "\x0c",
		address("\x08") + address("\x10") + load + "\x00" + store + "\x00": "\x20\x01\x20\x01" + load + "\x10" + store + "\x08",
		address("\x78") + local + store + "\x00":                           "", // negative
		address("\x08") + local + "\x6a" + load + "\x00":                   "", // the address is added to first
	} {
		if got := string(fold([]byte("\x00" + body))[1:]); got != cmp.Or(want, body) {
			t.Errorf("%x became %x", body, got)
		}
	}
}

// Each body compares or converts its two parameters, as 64-bit numbers, in a way that tidy shortens.
func TestTidyKeepsResults(t *testing.T) {
	const a, b, extend = "\x20\x00\xac", "\x20\x01\xac", "\xad"
	bodies := []string{
		a + "\x50" + extend + "\x50\x45", a + b + "\x53" + extend + "\xa7", a + "\x1a\x42\xff\x7e\xa7",
		"\x20\x01\x21\x00\x20\x00\x20\x01\x21\x01",
	}
	for op := byte(0x51); op <= 0x5a; op++ {
		bodies = append(bodies, a+b+string([]byte{op, opI32Eqz}))
	}
	runtime := wazero.NewRuntimeWithConfig(t.Context(), wazero.NewRuntimeConfigInterpreter())
	defer func() { _ = runtime.Close(t.Context()) }()
	for _, body := range bodies {
		before := []byte("\x00\x01\x01" + body + "\x0b")
		after := tidy(before)
		module, err := runtime.Instantiate(t.Context(), moduleOf(before, after))
		if err != nil || len(after) >= len(before) {
			t.Fatalf("%x became %x: %v", before, after, err)
		}
		for i := range uint32(9) {
			x, y := uint64(i/3-1), uint64(i%3-1) // -1, 0 and 1
			want, _ := module.ExportedFunction("a").Call(t.Context(), x, y)
			if got, _ := module.ExportedFunction("b").Call(t.Context(), x, y); uint32(got[0]) != uint32(want[0]) {
				t.Errorf("%x became %x, and of %d and %d gives %d, not %d", before, after, x, y, got, want)
			}
		}
	}
}

func TestHintsPointAtTheirBranches(t *testing.T) {
	body := []byte{0, opCall, 0, markRare, opBrIf, 0, markUsual, opIf, noResult, opEnd, opEnd}
	out, hints := Function{Body: body, Hot: true}.Finish([]int{200}) // a number that takes a byte more
	if want := []byte{0, opCall, 200, 1, opBrIf, 0, opIf, noResult, opEnd, opEnd}; !bytes.Equal(out, want) || !bytes.Equal(hints, []byte{2, 4, 1, 0, 6, 1, 1}) {
		t.Errorf("got %x with hints %x", out, hints)
	}
}

func FuzzFunction(f *testing.F) {
	body, _ := randomFunction(rand.New(rand.NewPCG(2, 2)))
	f.Add(body)
	f.Fuzz(func(t *testing.T, body []byte) {
		if out := straighten(body, nil); len(body) > 0 && len(out) == 0 {
			t.Error("the body was lost")
		}
	})
}
