//go:build wasip1

// Command wasm is cusp.wasm: the engine as a WASI reactor. Package abi describes how to call it,
// and host.Build builds it.
package main

import (
	"bytes"
	"runtime"
	"runtime/metrics"
	"unsafe"

	"github.com/cuspsearch/cusp/wasm/abi"
)

// WebAssembly has one thread and Go never preempts a goroutine there, so this package's state needs no locks.
var (
	input    []byte      // the room that the host last asked for
	output   []byte      // the frame that the host was last given
	outbox   []abi.Frame // frames that the host has yet to take
	runnable = []metrics.Sample{{Name: "/sched/goroutines/runnable:goroutines"}}
)

// keptOutput is the largest output buffer that is worth keeping for the next frame.
const keptOutput = 1 << 20

func main() {}

// Linters do not know that the host calls the exports.
var _, _ = buffer, step

//go:wasmexport cusp_buffer
func buffer(size uint32) unsafe.Pointer {
	if !heap.canReceive(int64(size)) {
		return nil
	}
	if size <= quickSize {
		input = quickInput[:size]
	} else {
		input = make([]byte, size)
	}
	return unsafe.Pointer(unsafe.SliceData(input))
}

//go:wasmexport cusp_step
func step() unsafe.Pointer {
	if input != nil {
		data := input
		input = nil
		if len(data) <= quickSize {
			if quick.answer(data) {
				return unsafe.Pointer(unsafe.SliceData(output))
			}
			data = bytes.Clone(data)
		}
		frame, err := abi.Parse(data)
		if err != nil {
			panic(err)
		}
		receive(frame)
	}
	// Waiting on a channel would be a deadlock whenever every request waits for the host, or for a
	// lock held by one that does. So the export only yields, for as long as anything else can run.
	for len(outbox) == 0 {
		runtime.Gosched()
		if len(outbox) == 0 && read(runnable) == 0 {
			return nil
		}
	}
	output = outbox[0].Append(freeOutput())
	copy(outbox, outbox[1:])
	outbox[len(outbox)-1] = abi.Frame{}
	outbox = outbox[:len(outbox)-1]
	return unsafe.Pointer(unsafe.SliceData(output))
}

// freeOutput returns an empty buffer for the next frame.
func freeOutput() []byte {
	if cap(output) > keptOutput {
		return nil
	}
	return output[:0]
}

func send(frame abi.Frame) { outbox = append(outbox, frame) }

func receive(frame abi.Frame) {
	switch frame.Kind {
	case abi.Start, abi.Request, abi.Scenario:
		begin(frame)
	case abi.Resume:
		if t := tasks[frame.ID]; t != nil {
			t.resume <- struct{}{}
		}
	case abi.Cancel:
		if t := tasks[frame.ID]; t != nil {
			t.cancel(nil)
		}
	case abi.Reply:
		if replies := calls[frame.ID]; replies != nil {
			replies <- frame
		}
	default:
		panic(abi.ErrMalformed)
	}
}

func read(sample []metrics.Sample) int64 {
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}
