// Package abi defines the bytes that cross between cusp.wasm and its host. web/src/abi.ts is
// the same definition for JavaScript.
//
// The module imports only WASI and has two exports:
//
//	cusp_buffer(size) -> address  room for one frame, or 0 if that much memory cannot be spared
//	cusp_step() -> address        takes the frame in that room, if any, and runs until it has a
//	                              frame for the host; 0 means that it can do nothing more for now
//
// A returned frame is valid until the next call. Neither export waits for the host, so any number
// of requests may be in flight. While one is, the host calls cusp_step until it returns 0.
package abi

import (
	"encoding/binary"
	"errors"
	"math"
	"runtime"
	"unsafe"

	"github.com/cuspsearch/cusp/engine/model"
)

// Kind says what a frame is for.
type Kind uint32

// Frames from the host.
const (
	Start    Kind = iota + 1 // Body is Settings as JSON. It comes first, and gets a Response
	Request                  // see FromRequest; Number holds flags
	Scenario                 // Body is a scenario to run on a service of its own; the Response holds the report
	Resume                   // lets request ID go on after a Progress
	Cancel                   // cancels request ID, which still gets a Response
	Reply                    // answers call ID; Number is Last, More or Failed
)

// Frames from the module.
const (
	Response Kind = iota + 16 // see FromResponse
	Progress                  // Body is a rest.Progress as JSON; request ID waits for Resume
	Call                      // asks the host for the service named by Text, with Body as its input
	Pull                      // follows each Reply that is More; Number is More to go on, or Last to stop
)

// The flags of a Request.
const (
	AddVersion = 1 // a path without an api-version gets the newest
	Unwatched  = 2 // no one reads its progress or may cancel it, so it reports only to let others in
)

// The numbers of a Reply.
const (
	Last   = iota // Body is the whole answer, or its last part
	More          // Body is one part of the answer
	Failed        // Text is the reason
)

// Settings configure the module's service. The zero value works.
type Settings struct {
	Shards      int    `json:"shards,omitzero"`
	Tier        string `json:"tier,omitzero"`
	Store       bool   `json:"store,omitzero"`       // the host answers the store's calls
	Volatile    bool   `json:"volatile,omitzero"`    // that store ends with the host's process
	Journal     bool   `json:"journal,omitzero"`     // that store has a journal
	Cache       bool   `json:"cache,omitzero"`       // the host keeps images
	Images      bool   `json:"images,omitzero"`      // snapshots may carry images
	Outbound    bool   `json:"outbound,omitzero"`    // the host makes outbound calls
	Sources     bool   `json:"sources,omitzero"`     // the host lists and opens data sources
	Cracker     bool   `json:"cracker,omitzero"`     // the host reads PDF and DOCX
	Wait        bool   `json:"wait,omitzero"`        // the host sleeps between retries
	MemoryQuota int64  `json:"memoryQuota,omitzero"` // in bytes; zero is DefaultMemoryQuota
	Profile     string `json:"profile,omitzero"`     // the text of a cost profile

	Models model.Override `json:"models,omitzero"` // the host makes calls to it, whatever Outbound says
}

// DefaultMemoryQuota leaves room in WebAssembly's 4 GiB for garbage, and for the copy that compacting an index makes.
const DefaultMemoryQuota = 1536 << 20

// HeaderSize is the size of a frame's header: six little-endian uint32s, which are Kind, ID,
// Number, and the lengths of Text, Body and Arrays. Text and Body follow. Then each array starts at
// the next multiple of 8 bytes, with two uint32s, the width of a number (4 or 8) and their count, and has that many IEEE 754 numbers.
const HeaderSize = 24

// Frame is one message.
type Frame struct {
	Kind   Kind
	ID     uint32 // the host numbers requests, and the module numbers calls
	Number uint32
	Text   string
	Body   []byte
	Arrays [][]float64
}

// ErrMalformed means that the two sides do not speak the same ABI.
var ErrMalformed = errors.New("abi: malformed frame")

var little = binary.LittleEndian

// Size returns the number of bytes that Append adds.
func (f *Frame) Size() int {
	size := HeaderSize + len(f.Text) + len(f.Body)
	for _, array := range f.Arrays {
		size += padding(size) + 8 + 8*len(array)
	}
	return size
}

func padding(size int) int { return -size & 7 }

// Append appends the frame's bytes.
func (f *Frame) Append(dst []byte) []byte {
	start := len(dst)
	dst = append(append(append(dst, make([]byte, HeaderSize)...), f.Text...), f.Body...)
	f.putHeader(dst[start:], len(f.Text))
	for _, array := range f.Arrays {
		dst = append(dst, make([]byte, padding(len(dst)-start))...)
		dst = little.AppendUint32(little.AppendUint32(dst, 8), uint32(len(array)))
		for _, number := range array {
			dst = little.AppendUint64(dst, math.Float64bits(number))
		}
	}
	return dst
}

func (f *Frame) putHeader(header []byte, text int) {
	for i, word := range [...]uint32{uint32(f.Kind), f.ID, f.Number, uint32(text), uint32(len(f.Body)), uint32(len(f.Arrays))} {
		little.PutUint32(header[4*i:], word)
	}
}

// Parse reads the frame at the start of data. Body and Arrays may borrow from data.
func Parse(data []byte) (f Frame, err error) {
	err = f.Read(data)
	return f, err
}

// Read is Parse into a frame that is no longer needed. It keeps the frame's Text if that is the same, and reuses Arrays.
func (f *Frame) Read(data []byte) error {
	if len(data) < HeaderSize {
		return ErrMalformed
	}
	word := func(i int) uint32 { return little.Uint32(data[4*i:]) }
	r := reader{data: data[HeaderSize:]}
	if text := r.take(uint64(word(3))); string(text) != f.Text {
		f.Text = string(text)
	}
	f.Kind, f.ID, f.Number, f.Body, f.Arrays = Kind(word(0)), word(1), word(2), r.take(uint64(word(4))), f.Arrays[:0]
	for arrays := word(5); arrays > 0 && r.err == nil; arrays-- {
		r.take(uint64(padding(len(data) - len(r.data))))
		f.Arrays = append(f.Arrays, r.array())
	}
	return r.err
}

// reader yields zeros after its first error.
type reader struct {
	data []byte
	err  error
}

func (r *reader) take(n uint64) []byte {
	if r.err != nil || n > uint64(len(r.data)) {
		r.err = ErrMalformed
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) word() uint32 {
	if word := r.take(4); word != nil {
		return little.Uint32(word)
	}
	return 0
}

func (r *reader) array() []float64 {
	width, count := r.word(), r.word()
	if width != 4 && width != 8 {
		r.err = ErrMalformed
		return nil
	}
	data := r.take(uint64(width) * uint64(count))
	if first := unsafe.Pointer(unsafe.SliceData(data)); width == 8 && runtime.GOARCH == "wasm" && len(data) > 0 && uintptr(first)%8 == 0 {
		return unsafe.Slice((*float64)(first), count) // WebAssembly is little-endian too
	}
	numbers := make([]float64, len(data)/int(width))
	if width == 4 {
		for i := range numbers {
			numbers[i] = float64(math.Float32frombits(little.Uint32(data[4*i:])))
		}
		return numbers
	}
	for i := range numbers {
		numbers[i] = math.Float64frombits(little.Uint64(data[8*i:]))
	}
	return numbers
}
