package reloop

import "slices"

// bareCall is the most instructions that it takes to push a return address, call, and reload the stack pointer.
const bareCall = 14

// parse reads a body of this shape, in which the outer block and the loop are each optional:
//
//	prefix block loop block…block (local.get counter) br_table end segment end … end segment end unreachable end (i32.const 1)
func parse(body []byte, endings map[int]ending) (*function, bool) {
	code, ok := decode(body)
	first := slices.IndexFunc(code, func(in instruction) bool { return in.op >= opBlock && in.op <= opIf })
	if !ok || first < 0 {
		return nil, false
	}
	p := parser{body: body, code: code, at: first, endings: endings, function: &function{prefix: body[:code[first].start]}}
	for p.accept(opBlock, noResult) || p.accept(opLoop, noResult) {
		p.hasLoop = p.hasLoop || code[p.at-1].op == opLoop
		p.open++
	}
	if !p.accept(opLocalGet, counter) || !p.accept(opBrTable, 0) {
		return nil, false
	}
	d := decoder{body: body, at: code[p.at-1].start + 1}
	p.table = d.numbers(d.number() + 1)
	count := p.table[len(p.table)-1] + 1
	p.outer = p.open - count
	p.hasUnwind = p.outer == 2 || p.outer == 1 && !p.hasLoop
	if p.outer < 0 || p.outer > 2 || p.hasLoop && (p.outer == 0 || code[first+p.outer-1].op != opLoop) ||
		p.table[0] != 0 || !slices.IsSorted(p.table) || len(slices.Compact(slices.Clone(p.table))) != count || !p.accept(opEnd, 0) {
		return nil, false
	}
	p.count = count
	for range count {
		if p.open--; !p.segment() {
			return nil, false
		}
	}
	ok = p.finish()
	p.segments = append(p.segments, p.panics...)
	return p.function, ok
}

type parser struct {
	*function
	body []byte
	code []instruction
	at   int

	endings map[int]ending // by function

	open               int // blocks around the current segment
	outer              int // those of them that surround all segments
	hasLoop, hasUnwind bool

	count        int // of the function's own segments
	guardedCalls int
	panics       []*segment // which follow those
	callees      []int      // of panics
}

func (p *parser) accept(op byte, operand int) bool {
	if p.at == len(p.code) || !p.code[p.at].is(op, operand) {
		return false
	}
	p.at++
	return true
}

// segment reads up to and including the end that closes a segment.
func (p *parser) segment() bool {
	s := &segment{falls: true}
	p.segments = append(p.segments, s)
	start := p.at
	from := start // the first instruction not yet in a piece
	cut := func(to int, next piece) {
		next.code = p.body[p.code[from].start:p.code[to].start]
		s.pieces, from = append(s.pieces, next), p.at
	}
	for depth := 0; p.at < len(p.code); {
		here, in := p.at, p.code[p.at]
		p.at++
		leaves := (in.op == opBr || in.op == opBrIf) && in.operand >= depth
		if depth == 0 && (in.op == opBr || in.op == opReturn || in.op == opUnreachable) {
			s.falls = false
		}
		switch {
		case depth == 0 && p.isPanic(here):
			p.at = here + len(guardedCall)
			cut(here, piece{branch: opBrIf, target: p.sharedPanic(here + 1)})
		case depth == 0 && p.endingAt(here) != returns:
			p.at, s.falls, s.panics = here+len(plainCall), false, true
			if p.endingAt(here) == outOfBounds {
				cut(here, piece{branch: opBr, target: p.sharedPanic(here)})
			} else {
				cut(here, piece{})
				s.pieces = append(s.pieces, p.lastCall(here))
			}
		case in.op >= opBlock && in.op <= opIf:
			depth++
		case in.op == opEnd && depth == 0:
			cut(here, piece{})
			return true
		case in.op == opEnd:
			depth--
		case in.op == opBrTable:
			return false
		case leaves && p.hasUnwind && in.is(opBrIf, depth+p.open-1):
			if depth == 0 { // a call inside a block either panics or starts the function again
				s.calls, s.bare = true, here-start <= bareCall
			}
			cut(here, piece{branch: in.op, depth: depth, target: unwind})
		case leaves:
			if !p.isJump(from, here, depth) {
				return false
			}
			target := p.table[min(p.code[here-2].operand, len(p.table)-1)]
			if here-3 >= from && p.code[here-3].is(opIf, noResult) && p.accept(opEnd, 0) {
				depth--
				cut(here-3, piece{branch: opBrIf, depth: depth, target: target})
			} else {
				cut(here-2, piece{branch: opBr, depth: depth, target: target})
			}
		}
	}
	return false
}

// isJump reports whether the branch at here ends (i32.const n) (local.set counter) (br loop).
func (p *parser) isJump(from, here, depth int) bool {
	return p.hasLoop && here-2 >= from && p.code[here].is(opBr, depth+p.open-p.outer) &&
		p.code[here-2].op == opI32Const && p.code[here-1].is(opLocalSet, counter)
}

// finish reads what follows the last segment, which never runs off its end.
func (p *parser) finish() bool {
	last := p.segments[len(p.segments)-1]
	if p.hasLoop {
		if !p.accept(opUnreachable, 0) || !p.accept(opEnd, 0) {
			return false
		}
		if last.falls {
			last.pieces, last.falls = append(last.pieces, piece{code: []byte{opUnreachable}}), false
		}
	}
	if p.hasUnwind && (!p.accept(opI32Const, 1) || !p.accept(opEnd, 0)) {
		return false
	}
	return !last.falls && p.at == len(p.code)
}
