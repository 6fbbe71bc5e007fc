package reloop

import "strings"

// Code that reads an argument, at an offset from the stack pointer, or stores a result there.
func argument(load, offset byte) string { return "\x20\x01" + string([]byte{load, 0, offset}) }

func result(value string, store, offset byte) string {
	return "\x20\x01" + value + string([]byte{store, 0, offset})
}

// Loads and stores.
const (
	load32, load64, loadF32, loadF64, load8      = 0x28, 0x29, 0x2a, 0x2b, 0x2d
	store32, store64, storeF32, storeF64, store8 = 0x36, 0x37, 0x38, 0x39, 0x3a
)

// inlineCode returns the code that takes the place of a call, or "". Go makes instructions of these functions on other
// machines, but calls them here. There is one thread, so an atomic operation is a plain one.
func inlineCode(name string) string {
	address := argument(load32, 0) // the low half of a pointer
	at := func(load byte) string { return address + string([]byte{load, 0, 0}) }
	floats := func(load, size byte, op string, store byte, offset byte) string {
		return result(argument(load, 0)+argument(load, size)+op, store, offset)
	}
	switch strings.TrimPrefix(strings.TrimPrefix(name, "internal/runtime/"), "sync/") {
	case "runtime.memmove":
		return address + argument(load32, 8) + argument(load32, 16) + "\xfc\x0a\x00\x00" // memory.copy
	case "runtime.memclrNoHeapPointers":
		return address + "\x41\x00" + argument(load32, 8) + "\xfc\x0b\x00" // memory.fill
	case "runtime.growMemory":
		return growInSteps()
	case "runtime.publicationBarrier":
		return "\x01"
	case "runtime.fmin32":
		return floats(loadF32, 4, "\x96", storeF32, 8)
	case "runtime.fmax32":
		return floats(loadF32, 4, "\x97", storeF32, 8)
	case "runtime.fmin64":
		return floats(loadF64, 8, "\xa4", storeF64, 16)
	case "runtime.fmax64":
		return floats(loadF64, 8, "\xa5", storeF64, 16)
	case "atomic.Load8":
		return result(at(load8), store8, 8)
	case "atomic.Load", "atomic.LoadAcq", "atomic.LoadInt32", "atomic.LoadUint32":
		return result(at(load32), store32, 8)
	case "atomic.Loadp", "atomic.Load64", "atomic.Loaduintptr", "atomic.LoadAcquintptr", "atomic.Loadint64",
		"atomic.LoadPointer", "atomic.LoadInt64", "atomic.LoadUint64", "atomic.LoadUintptr":
		return result(at(load64), store64, 8)
	case "atomic.Xadd", "atomic.AddInt32", "atomic.AddUint32":
		return address + at(load32) + argument(load32, 8) + "\x6a\x36\x00\x00" + result(at(load32), store32, 16)
	}
	return ""
}

// growInSteps gives the runtime its pages from a reserve, which it tops up by a sixteenth of the memory beyond 32 MiB.
// The runtime asks for 512 KB at a time, and in Node each growth can make JavaScript collect its whole heap.
func growInSteps() string {
	const (
		from, upTo = 512, 48 << 10 // pages of 64 KiB; near the 4 GiB that there are, no reserve is taken
		cell       = "\x41\x08"    // the address of the reserve's size. Go uses none below 4096
		get, set   = cell + "\x28\x00\x00", "\x36\x00\x00"
		extra      = "\x20\x00" // the counter is free at a call
	)
	number := func(n int) string { return string(appendConstant(nil, n)) }
	return cell + get + argument(load32, 0) + "\x6b" + set + result(number(0), store32, 8) + // reserve -= pages; result = 0
		get + number(0) + "\x48\x04\x40" + // if reserve < 0 {
		"\x3f\x00" + number(from) + "\x6b\x22\x00" + number(4) + "\x76" + // extra = (memory.size - from) >> 4,
		number(0) + extra + number(upTo-from) + "\x49\x1b\x21\x00" + // or 0 if the size is out of that range
		result(extra+get+"\x6b\x40\x00", store32, 8) + // result = memory.grow(extra - reserve)
		cell + extra + set + "\x0b" // reserve = extra }
}

// inline replaces the calls of those functions that have an entry in codes.
func inline(body []byte, codes map[int]string) []byte {
	code, ok := decode(body)
	if !ok {
		return body
	}
	out, from := make([]byte, 0, len(body)), 0
	for i, in := range code {
		if !in.is(opLocalGet, stackPointer) || !matches(code[i:], plainCall) {
			continue
		}
		if replacement := codes[code[i+plainCallee].operand]; replacement != "" {
			out, from = append(append(out, body[from:in.start]...), replacement...), code[i+plainBranch].end
		}
	}
	return append(out, body[from:]...)
}
