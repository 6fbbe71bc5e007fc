package reloop

import (
	"encoding/binary"
	"errors"
)

// Function is an entry of the code section.
type Function struct {
	Name string // as Go's runtime knows it
	Type int
	Body []byte
}

// Program is the code of a module.
type Program struct {
	Imports   int // how many functions the host supplies; their numbers come first
	Functions []Function
	TypeOf    func(signature string) int // gives a type's number, adding it to the module if need be

	linked   int          // how many of Functions are the linker's; helpers follow
	ordinary map[int]bool // by function: it follows Go's calling convention
	helpers  map[string]int
}

// FirstSlot is where Go's linker puts the first function in the table.
const FirstSlot = 0x1000

// Rewrite replaces the functions by equivalent ones, and appends some helpers.
func (p *Program) Rewrite() error {
	p.linked, p.ordinary, p.helpers = len(p.Functions), map[int]bool{}, map[string]int{}
	endings := map[int]ending{}
	for i, f := range p.Functions {
		p.ordinary[p.Imports+i] = isOrdinary(f.Body)
		endings[p.Imports+i] = endingOf(f.Name)
	}
	for i := range p.linked {
		body := straighten(p.Functions[i].Body, endings)
		code, ok := decode(body)
		if !ok {
			return errors.New("reloop: cannot decode " + p.Functions[i].Name)
		}
		if p.ordinary[p.Imports+i] {
			body = p.passStackPointer(body, code)
			p.Functions[i].Type = p.TypeOf(ordinaryType)
		} else {
			body = p.bridge(body, code)
		}
		p.Functions[i].Body = body
	}
	return nil
}

// appendHelperCall appends a call of the helper of that name, which is added on its first use.
func (p *Program) appendHelperCall(dst []byte, name, signature string, body func() []byte) []byte {
	number, ok := p.helpers[name]
	if !ok {
		number = p.Imports + len(p.Functions)
		p.helpers[name] = number
		p.Functions = append(p.Functions, Function{Name: name, Type: p.TypeOf(signature), Body: body()})
	}
	return appendOp(dst, opCall, number)
}

func appendOp(dst []byte, op byte, operand int) []byte {
	return binary.AppendUvarint(append(dst, op), uint64(operand))
}

// Renumber returns a body that calls numbers[n] wherever this one calls n.
func Renumber(body []byte, numbers []int) []byte {
	code, _ := decode(body)
	out, from := make([]byte, 0, len(body)), 0
	for _, in := range code {
		if in.op == opCall {
			out, from = appendOp(append(out, body[from:in.start]...), opCall, numbers[in.operand]), in.end
		}
	}
	return append(out, body[from:]...)
}
