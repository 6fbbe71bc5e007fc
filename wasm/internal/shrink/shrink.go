// Package shrink makes a module from Go's linker smaller and faster. It repacks the module's
// data, and has package reloop rewrite its code.
package shrink

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"slices"
)

const (
	preambleSize = 8

	customSection   = 0
	typeSection     = 1
	importSection   = 2
	functionSection = 3
	memorySection   = 5
	exportSection   = 7
	elementSection  = 9
	codeSection     = 10
	dataSection     = 11

	// A segment is: memory 0, i32.const, an address, end, a length, and that many bytes.
	opConst = 0x41
	opEnd   = 0x0b

	// minGap is the shortest run of zeros that is left out. The linker leaves out any run of a few
	// bytes, and the addresses of the 90,000 segments that result compress worse than the zeros do.
	minGap = 4096
)

var errFormat = errors.New("shrink: the module is not laid out as Go's linker does it")

// Module returns wasm with its code rewritten and sorted, with its data in few segments, and without the
// tables that only tracebacks need. The functions that isHot names get hints for the host's optimizer, which take room.
func Module(wasm []byte, isHot func(function string) bool) ([]byte, error) {
	m, err := parseModule(wasm)
	if err != nil {
		return nil, err
	}
	memory, err := loadSegments(m.content(dataSection))
	if err != nil {
		return nil, err
	}
	t, err := findTables(memory)
	if err != nil {
		return nil, err
	}
	program, err := m.program(t, isHot)
	if err != nil {
		return nil, err
	}
	buckets, err := widenBuckets(program.Functions, t)
	if err != nil {
		return nil, err
	}
	if memory, err = freeHoles(program.Functions, memory, t.dropTraceback(), buckets); err != nil {
		return nil, err
	}
	if err := cmp.Or(m.trimMemory(), m.rewriteCode(program)); err != nil {
		return nil, err
	}
	m.replace(dataSection, segmentsOf(memory))
	return m.bytes(), nil
}

// module is a list of sections.
type module struct {
	preamble []byte
	sections []section
}

type section struct {
	id      int
	content []byte
}

func parseModule(wasm []byte) (*module, error) {
	r := reader{data: wasm}
	m := &module{preamble: r.take(preambleSize)}
	for len(r.data) > 0 && !r.failed {
		m.sections = append(m.sections, section{r.number(), r.take(r.number())})
	}
	if r.failed {
		return nil, errFormat
	}
	return m, nil
}

func (m *module) content(id int) []byte {
	for _, s := range m.sections {
		if s.id == id {
			return s.content
		}
	}
	return nil
}

func (m *module) replace(id int, content []byte) {
	for i, s := range m.sections {
		if s.id == id {
			m.sections[i].content = content
		}
	}
}

func (m *module) bytes() []byte {
	out := slices.Clone(m.preamble)
	for _, s := range m.sections {
		out = appendSized(append(out, byte(s.id)), s.content)
	}
	return out
}

func appendNumber(dst []byte, n int) []byte { return binary.AppendUvarint(dst, uint64(n)) }

func appendSized(dst, content []byte) []byte {
	return append(appendNumber(dst, len(content)), content...)
}

// loadSegments returns the memory that a data section describes.
func loadSegments(section []byte) ([]byte, error) {
	var memory []byte
	r := reader{data: section}
	for count := r.number(); count > 0; count-- {
		mode, op, address, end := r.number(), r.number(), r.number(), r.number()
		content := r.take(r.number())
		if r.failed || mode != 0 || op != opConst || end != opEnd {
			return nil, errFormat
		}
		memory = append(memory, make([]byte, max(0, address+len(content)-len(memory)))...)
		copy(memory[address:], content)
	}
	return memory, nil
}

// segmentsOf is the reverse of loadSegments.
func segmentsOf(memory []byte) []byte {
	var segments []byte
	count, gap := 0, make([]byte, minGap)
	for rest := bytes.TrimLeft(memory, "\x00"); len(rest) > 0; rest = bytes.TrimLeft(rest, "\x00") {
		address := len(memory) - len(rest)
		var content []byte
		content, rest, _ = bytes.Cut(rest, gap)
		// The address is signed, and five bytes keep its top bit clear of the sign.
		segments = append(segments, 0, opConst, byte(address)|0x80, byte(address>>7)|0x80, byte(address>>14)|0x80,
			byte(address>>21)|0x80, byte(address>>28), opEnd)
		segments = appendSized(segments, content)
		count++
	}
	return append(appendNumber(nil, count), segments...)
}

// reader yields zeros once it has failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) number() int {
	value, size := binary.Uvarint(r.data)
	r.failed = r.failed || size <= 0 || value >= 1<<31
	if r.take(size); r.failed {
		return 0
	}
	return int(value)
}

func (r *reader) take(n int) []byte {
	if r.failed = r.failed || n > len(r.data); r.failed {
		return nil
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}
