package reloop

import "encoding/binary"

// The opcodes that matter to control flow.
const (
	opUnreachable = 0x00
	opBlock       = 0x02
	opLoop        = 0x03
	opIf          = 0x04
	opEnd         = 0x0b
	opBr          = 0x0c
	opBrIf        = 0x0d
	opBrTable     = 0x0e
	opReturn      = 0x0f
	opCall        = 0x10
	opCallTable   = 0x11
	opLocalGet    = 0x20
	opLocalSet    = 0x21
	opLocalTee    = 0x22
	opGlobalGet   = 0x23
	opGlobalSet   = 0x24
	opI32Const    = 0x41
	opI64Const    = 0x42
	opWrap        = 0xa7
	opI32Eqz      = 0x45
	opI32Add      = 0x6a
	opI32Sub      = 0x6b
	opI32And      = 0x71
	opI32Or       = 0x72

	// These are no opcodes of Go's. Until Finish, one may stand before a branch to say how often it is taken.
	markRare  = 0x06
	markUsual = 0x07

	noResult = 0x40 // the type of a block
	counter  = 0    // the local that holds the resume counter, which Go calls PC_B
)

// instruction is one decoded instruction.
type instruction struct {
	op         byte
	operand    int // the first immediate, where that is a small number
	start, end int // in the body
}

func (in instruction) is(op byte, operand int) bool { return in.op == op && in.operand == operand }

// decode returns the instructions of a function's body.
func decode(body []byte) (code []instruction, ok bool) {
	d := decoder{body: body}
	d.numbers(2 * d.number()) // the locals
	for d.at < len(body) && !d.failed {
		code = append(code, d.instruction())
	}
	return code, !d.failed && len(code) > 0
}

// decoder yields zeros once it has failed.
type decoder struct {
	body   []byte
	at     int
	failed bool
}

func (d *decoder) skip(n int) {
	if d.at += n; d.at > len(d.body) {
		d.at, d.failed = len(d.body), true
	}
}

// number reads LEB128. A negative number comes out wrong, but none that matters here is.
func (d *decoder) number() int {
	start := d.at
	for d.at < len(d.body) && d.body[d.at] >= 0x80 {
		d.at++
	}
	d.skip(1)
	value, _ := binary.Uvarint(d.body[start:d.at])
	return int(uint32(value))
}

func (d *decoder) numbers(n int) (all []int) {
	for ; n > 0 && !d.failed; n-- {
		all = append(all, d.number())
	}
	return all
}

func (d *decoder) instruction() instruction {
	in := instruction{op: d.body[d.at], start: d.at}
	d.at++
	switch op := in.op; {
	case op <= 0x01, op == 0x05, op == markRare, op == markUsual, op == opEnd, op == opReturn, op == 0x1a, op == 0x1b, op >= 0x45 && op <= 0xc4:
	case op >= opBlock && op <= opIf, op == opBr, op == opBrIf, op == opCall, op >= 0x20 && op <= 0x24, op >= 0x3f && op <= 0x42:
		in.operand = d.number()
	case op == opBrTable:
		d.numbers(d.number() + 1)
	case op == opCallTable, op >= 0x28 && op <= 0x3e: // and loads and stores
		d.number()
		d.number()
	case op == 0x43:
		d.skip(4)
	case op == 0x44:
		d.skip(8)
	case op == 0xfc:
		d.skipBulk(d.number())
	case op == 0xfd:
		d.skipVector(d.number())
	default:
		d.failed = true
	}
	in.end = d.at
	return in
}

func (d *decoder) skipBulk(op int) {
	switch {
	case op == 10: // memory.copy
		d.skip(2)
	case op == 11: // memory.fill
		d.skip(1)
	case op > 7: // not a saturating conversion either
		d.failed = true
	}
}

func (d *decoder) skipVector(op int) {
	if op <= 11 || op >= 84 && op <= 93 { // loads and stores
		d.numbers(2)
	}
	switch {
	case op == 12 || op == 13: // a constant or a shuffle
		d.skip(16)
	case op >= 21 && op <= 34 || op >= 84 && op <= 91: // a lane
		d.skip(1)
	}
}
