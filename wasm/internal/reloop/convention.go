package reloop

import "bytes"

// In Go's calling convention, the stack pointer lives in a global, and each function keeps a copy in a local.
// The caller pushes a return address and passes a resume counter of 0. The result is 1 if the stack is being
// unwound, to switch goroutines, and otherwise 0.
//
// In ours, that local is a second parameter, and the result is the stack pointer plus that 0 or 1. The caller
// passes the return address in place of the counter, and the callee pushes it. The stack's bytes are the same,
// so the runtime sees no difference. Only the few functions outside the convention still use the global.

const (
	stackGlobal  = 0
	ordinaryType = "\x60\x02\x7f\x7f\x01\x7f" // (i32, i32) → i32

	// Sequences of opcodes.
	loadStack   = "\x23\x21"                                   // (global.get SP) (local.set SP)
	storeStack  = "\x22\x24"                                   // (local.tee SP) (global.set SP)
	pushAddress = "\x20\x41\x6b" + storeStack + "\x20\x42\x37" // SP -= 8; *SP = address
	popBytes    = "\x20\x41\x6a" + storeStack                  // SP += n
	tableSlot   = "\x42\x88\xa7\x21"                           // counter = the slot of the function at an address
	tableCall   = "\x41\x20\x11"                               // (i32.const 0) (local.get counter) call_indirect
	stackCheck  = "\x4d\x04" + pushAddress                     // if SP <= the limit, call morestack
	returnZero  = "\x41\x0f"
	unwindIf    = "\x04\x41\x0f\x0b" // if (i32.const 1) return end

	pushedAddress = 6 // its place in pushAddress

	// entry starts each function. A counter has 16 bits, and an address has more.
	entry = "\x20\x00\x41\x10\x76\x07\x04\x40" + // if counter>>16 != 0, as is usual {
		"\x20\x01\x41\x08\x6b\x22\x01\x20\x00\xad\x37\x03\x00" + // SP -= 8; *SP = counter
		"\x41\x00\x21\x00\x0b" // counter = 0 }
)

// isOrdinary reports whether a function follows Go's convention: its first local is an i32, loaded from the global.
func isOrdinary(body []byte) bool {
	d := decoder{body: body}
	d.numbers(2 * d.number())
	return !d.failed && bytes.HasPrefix(body[1:], []byte{1, 0x7f}) &&
		bytes.HasPrefix(body[d.at:], []byte{opGlobalGet, stackGlobal, opLocalSet, stackPointer})
}

// passStackPointer converts an ordinary function.
func (p *Program) passStackPointer(body []byte, code []instruction) []byte {
	out := append(make([]byte, 0, len(body)), body[0]-1) // without the first local
	out = append(append(out, body[3:code[0].start]...), entry...)
	for code = code[len(loadStack):]; len(code) > 0; {
		var taken int
		out, taken = p.convert(out, body, code)
		code = code[taken:]
	}
	return out
}

// convert appends what replaces the first few instructions of code, and returns how many those are.
func (p *Program) convert(out, body []byte, code []instruction) ([]byte, int) {
	in, rest, address := code[0], code, 0
	if startsOnStack(code, pushAddress) && code[1].operand == 8 {
		rest, address = code[len(pushAddress):], code[pushedAddress].operand
	}
	switch {
	case matches(rest, "\x41\x10"+loadStack) && rest[0].operand == 0 && p.ordinary[rest[1].operand]:
		out = append(appendConstant(out, address), opLocalGet, stackPointer)
		out, rest = afterCall(appendOp(out, opCall, rest[1].operand), rest[2+len(loadStack):])
		return out, len(code) - len(rest)
	case matches(rest, tableSlot+tableCall+loadStack):
		out = appendConstant(append(out, body[rest[0].start:rest[len(tableSlot)].start]...), address)
		out = p.appendTableCall(append(out, opLocalGet, stackPointer, opLocalGet, counter))
		out, rest = afterCall(out, rest[len(tableSlot+tableCall+loadStack):])
		return out, len(code) - len(rest)
	case in.op == opCall: // of a function that may use the global, which the code that follows reads back
		return appendOp(append(out, opLocalGet, stackPointer, opGlobalSet, stackGlobal), opCall, in.operand), 1
	case startsOnStack(code, popBytes):
		size := 0
		for rest = code; startsOnStack(rest, popBytes); rest = rest[len(popBytes):] {
			size += rest[1].operand
		}
		out = append(appendConstant(append(out, opLocalGet, stackPointer), size), opI32Add)
		if matches(rest, returnZero) && rest[0].operand == 0 {
			return append(out, opReturn), len(code) - len(rest) + len(returnZero)
		}
		return append(out, opLocalSet, stackPointer), len(code) - len(rest)
	case matches(code, storeStack) && code[1].operand == stackGlobal:
		return append(out, opLocalSet, stackPointer), len(storeStack)
	case matches(code, stackCheck):
		return append(out, in.op, markRare), 1
	case in.op == opUnreachable && len(code) == 2:
		return append(out, opUnreachable, opEnd), 2
	case in.op == opReturn || len(code) == 1:
		return append(out, opLocalGet, stackPointer, opI32Or, in.op), 1
	}
	return append(out, body[in.start:in.end]...), 1
}

// startsOnStack reports whether code starts with those opcodes, which set the stack pointer from itself and a constant.
func startsOnStack(code []instruction, ops string) bool {
	return code[0].is(opLocalGet, stackPointer) && matches(code, ops) && code[4].operand == stackGlobal
}

// afterCall takes a call's result apart. The stack pointer keeps a 1 that is added to it, as the function then returns at once.
func afterCall(out []byte, rest []instruction) ([]byte, []instruction) {
	if rest[0].op == opReturn {
		return append(out, opReturn), rest[1:]
	}
	out = append(out, opLocalTee, stackPointer, opI32Const, 1, opI32And)
	if matches(rest, unwindIf) && rest[1].operand == 1 {
		return append(out, markRare, opIf, noResult, opLocalGet, stackPointer, opReturn, opEnd), rest[len(unwindIf):]
	}
	return out, rest
}

func (p *Program) appendTableCall(dst []byte) []byte {
	return append(appendOp(dst, opCallTable, p.typeOf(ordinaryType)), 0)
}

// bridge converts a function outside the convention, such as an export: it calls ordinary ones through a helper.
func (p *Program) bridge(body []byte, code []instruction) []byte {
	out := bytes.Clone(body[:code[0].start])
	for _, in := range code {
		switch {
		case in.op == opCall && p.ordinary[in.operand]:
			out = appendConstant(out, FirstSlot+in.operand-p.Imports)
		case in.op != opCallTable:
			out = append(out, body[in.start:in.end]...)
			continue
		}
		out = appendOp(out, opCall, p.Imports+len(p.Functions)) // bridgeHelper, which will come last
	}
	return out
}

// bridgeHelper takes a counter and a slot of the table, and makes the call as Go's convention would.
func (p *Program) bridgeHelper() []byte {
	const slot, result = 1, 1
	call := p.appendTableCall([]byte{0, opLocalGet, counter, opGlobalGet, stackGlobal, opLocalGet, slot})
	call = append(appendConstant(append(call, opLocalTee, result), ^1), opI32And, opGlobalSet, stackGlobal)
	return append(call, opLocalGet, result, opI32Const, 1, opI32And, opEnd)
}
