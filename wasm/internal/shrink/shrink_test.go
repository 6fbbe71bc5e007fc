package shrink

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestSegmentsKeepTheMemory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var memory []byte
		for range rapid.IntRange(0, 5).Draw(t, "parts") {
			memory = append(memory, make([]byte, rapid.IntRange(0, 3*minGap).Draw(t, "gap"))...)
			memory = append(memory, rapid.SliceOf(rapid.Byte()).Draw(t, "content")...)
		}
		got, err := loadSegments(segmentsOf(memory))
		if err != nil || !bytes.Equal(bytes.TrimRight(got, "\x00"), bytes.TrimRight(memory, "\x00")) {
			t.Fatalf("the memory changed: %v", err)
		}
	})
}

func TestOtherModulesAreRefused(t *testing.T) {
	const preamble = "\x00asm\x01\x00\x00\x00"
	for name, wasm := range map[string]string{
		"empty":             "",
		"no data":           preamble,
		"cut short":         preamble + "\x0b\x7f",
		"a passive segment": preamble + "\x0b\x04\x01\x01\x01x",
		"not from Go":       preamble + "\x0b\x07\x01\x00\x41\x00\x0b\x01x",
	} {
		if _, err := Module([]byte(wasm), nil); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
