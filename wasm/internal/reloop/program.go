package reloop

import (
	"encoding/binary"
	"errors"
	"slices"
)

// Function is an entry of the code section.
type Function struct {
	Name string // as Go's runtime knows it
	Type int
	Body []byte
	Hot  bool // its speed matters more than its size
}

// Program is the code of a module.
type Program struct {
	Imports    int // how many functions the host supplies; their numbers come first
	Functions  []Function
	Signatures []string // the entries of the type section

	ordinary map[int]bool // by function: it follows Go's calling convention
}

// FirstSlot is where Go's linker puts the first function in the table.
const FirstSlot = 0x1000

// Rewrite replaces the functions by equivalent ones, and appends one of its own.
func (p *Program) Rewrite() error {
	p.ordinary = map[int]bool{}
	endings, codes := map[int]ending{}, map[int]string{}
	for i, f := range p.Functions {
		p.ordinary[p.Imports+i] = isOrdinary(f.Body)
		endings[p.Imports+i], codes[p.Imports+i] = endingOf(f.Name), inlineCode(f.Name)
	}
	for i := range p.Functions {
		body := straighten(inline(p.Functions[i].Body, codes), endings)
		code, ok := decode(body)
		if !ok {
			return errors.New("reloop: cannot decode " + p.Functions[i].Name)
		}
		if p.ordinary[p.Imports+i] {
			body = p.passStackPointer(body, code)
			p.Functions[i].Type = p.typeOf(ordinaryType)
		} else {
			body = p.bridge(body, code)
		}
		p.Functions[i].Body = tidy(body)
	}
	p.Functions = append(p.Functions, Function{Name: "bridge", Type: p.typeOf(ordinaryType), Body: p.bridgeHelper()})
	return nil
}

// typeOf returns the number of a signature, which is added if need be.
func (p *Program) typeOf(signature string) int {
	if !slices.Contains(p.Signatures, signature) {
		p.Signatures = append(p.Signatures, signature)
	}
	return slices.Index(p.Signatures, signature)
}

func appendOp(dst []byte, op byte, operand int) []byte {
	return binary.AppendUvarint(append(dst, op), uint64(operand))
}

// Finish returns the body with a call of numbers[n] in place of each call of n, and its entry in the section of
// branch hints: a count, and for each hint the offset of a branch, a length of 1, and whether it is usually taken.
func (f Function) Finish(numbers []int) (out, hints []byte) {
	body := f.Body
	code, _ := decode(body)
	out = make([]byte, 0, len(body))
	from, count := 0, 0
	for _, in := range code {
		switch in.op {
		case opCall:
			out, from = appendOp(append(out, body[from:in.start]...), opCall, numbers[in.operand]), in.end
		case markRare, markUsual:
			out, from = append(out, body[from:in.start]...), in.end
			if f.Hot {
				hints, count = append(binary.AppendUvarint(hints, uint64(len(out))), 1, in.op-markRare), count+1
			}
		}
	}
	return append(out, body[from:]...), append(binary.AppendUvarint(nil, uint64(count)), hints...)
}

// FirstAddress returns the first 64-bit constant in a body, and the instruction that gives it.
func FirstAddress(body []byte) (address int, text []byte, ok bool) {
	code, _ := decode(body)
	for _, in := range code {
		if in.op == opI64Const {
			return in.operand, body[in.start:in.end], true
		}
	}
	return 0, nil, false
}
