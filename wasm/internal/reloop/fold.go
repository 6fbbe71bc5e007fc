package reloop

import "encoding/binary"

// frameAddress is how Go addresses a slot of its stack frame: (local.get SP) i64.extend_i32_u
// (i64.const n) i64.add i32.wrap_i64.
const frameAddress = "\x20\xad\x42\x7c\xa7"

const (
	opNop        = 0x01
	stackPointer = 1 // the local that holds it
)

// fold moves the n of each frameAddress into the offset of the load or store that uses it, and drops each nop.
func fold(body []byte) []byte {
	code, ok := decode(body)
	if !ok {
		return body
	}
	out := append(make([]byte, 0, len(body)), body[:code[0].start]...)
	offsets := map[int]int{} // to add, by the place of an instruction
	for i := 0; i < len(code); i++ {
		in := code[i]
		if offset, folded := offsets[i]; folded {
			d := decoder{body: body, at: in.start + 1}
			alignment := d.number()
			out = binary.AppendUvarint(append(out, in.op, byte(alignment)), uint64(d.number()+offset))
			continue
		}
		if in.op != opNop {
			out = append(out, body[in.start:in.end]...)
		}
		if !in.is(opLocalGet, stackPointer) || !matches(code[i:], frameAddress) {
			continue
		}
		n := code[i+2]
		small := n.end-n.start <= 4 && body[n.end-1]&0x40 == 0 // at most 20 bits, and not negative
		if user, found := findUser(code, i+len(frameAddress)); found && small {
			offsets[user] = n.operand
			i += len(frameAddress) - 1
		}
	}
	return out
}

func matches(code []instruction, ops string) bool {
	for i := range len(ops) {
		if i == len(code) || code[i].op != ops[i] {
			return false
		}
	}
	return true
}

// findUser returns the load or store that takes the address on top of the stack before code[from],
// provided that only plain arithmetic comes between.
func findUser(code []instruction, from int) (int, bool) {
	above := 0 // values on top of the address
	for i := from; i < len(code); i++ {
		op := code[i].op
		load, store := op >= 0x28 && op <= 0x35, op >= 0x36 && op <= 0x3e
		unary := op == 0x45 || op == 0x50 || op >= 0x67 && op <= 0x69 || op >= 0x79 && op <= 0x7b ||
			op >= 0x8b && op <= 0x91 || op >= 0x99 && op <= 0x9f || op >= 0xa7 && op <= 0xc4
		switch {
		case load && above == 0, store && above == 1:
			return i, true
		case op == opLocalGet, op == opGlobalGet, op >= opI32Const && op <= 0x44: // constants too
			above++
		case (load || unary) && above > 0:
		case !unary && op >= 0x46 && op <= 0xa6 && above > 1:
			above--
		default:
			return 0, false
		}
	}
	return 0, false
}
