package reloop

import (
	"encoding/binary"
	"slices"
)

// A label names a block or loop that branches can target.
type label struct {
	kind labelKind
	item item
}

type labelKind uint8

const (
	enter  labelKind = iota // the start of a segment, or the ordinary way into a loop
	resume                  // the way into a loop that keeps the counter
	repeat                  // the top of a loop

)

type emitter struct {
	*function
	out    []byte
	depth  int
	levels map[label]int         // how many blocks were open when each was opened
	next   map[*segment]*segment // in the order of emission
}

func (f *function) emit(top *loop) []byte {
	e := emitter{function: f, out: slices.Clone(f.prefix), levels: map[label]int{}, next: map[*segment]*segment{}}
	order := top.appendSegments(nil)
	for i, s := range order[1:] {
		e.next[order[i]] = s
	}
	for i, s := range f.segments {
		if s.entered > 0 && s.falls && e.next[s] != f.segments[i+1] {
			s.pieces = append(s.pieces, piece{branch: opBr, target: i + 1})
		}
	}
	for _, s := range order {
		for _, p := range s.pieces {
			if p.branch != 0 && p.target != unwind {
				f.segments[p.target].targeted = true
			}
		}
	}
	e.items(top)
	return append(e.out, opUnreachable, opEnd)
}

func (l *loop) appendSegments(all []*segment) []*segment {
	for _, it := range l.items {
		if it.loop != nil {
			all = it.loop.appendSegments(all)
		} else {
			all = append(all, it.segment)
		}
	}
	return all
}

func (e *emitter) open(op byte, l label) {
	e.out = append(e.out, op, noResult)
	e.levels[l] = e.depth
	e.depth++
}

func (e *emitter) close() {
	e.out = append(e.out, opEnd)
	e.depth--
}

// appendDistance appends the operand of a branch to l from inside so many further blocks.
func (e *emitter) appendDistance(l label, inside int) {
	e.out = binary.AppendUvarint(e.out, uint64(e.depth+inside-1-e.levels[l]))
}

// appendConstant appends an i32.const of the low 32 bits of number, in signed LEB128.
func appendConstant(dst []byte, number int) []byte {
	n := int32(number)
	for dst = append(dst, opI32Const); n >= 0x40 || n < -0x40; n >>= 7 {
		dst = append(dst, byte(n)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}

func (e *emitter) setCounter(n int) {
	e.out = append(appendConstant(e.out, n), opLocalSet, counter)
}

// labels returns the blocks that end just before an item, the innermost first.
func (it item) labels() []label {
	switch {
	case it.loop != nil && it.loop.resumes:
		return []label{{enter, it}, {resume, it}}
	case it.loop != nil || it.segment.resumes || it.segment == it.segment.loop.header && it.segment.loop.resumes:
		return []label{{enter, it}}
	case it.segment.targeted && it.segment != it.segment.loop.header:
		return []label{{enter, it}}
	}
	return nil
}

// items opens a block for each item that needs one, and closes it just before that item.
func (e *emitter) items(l *loop) {
	for _, it := range slices.Backward(l.items) {
		for _, target := range slices.Backward(it.labels()) {
			e.open(opBlock, target)
		}
	}
	if l.resumes {
		e.dispatch(l)
	}
	for _, it := range l.items {
		for _, target := range it.labels() {
			if target.kind == resume {
				e.setCounter(0)
			}
			e.close()
		}
		if it.loop == nil {
			e.segment(it.segment)
			continue
		}
		e.open(opLoop, label{repeat, it})
		e.items(it.loop)
		e.close()
	}
}

// dispatch goes on with l's first segment if the counter is zero, and otherwise with the item
// that holds the point of resumption.
func (e *emitter) dispatch(l *loop) {
	start := l.header
	if start == nil {
		start = e.segments[0]
	}
	usual := label{enter, l.itemOf(start)}
	targets, low, high := make([]label, len(e.table)), len(e.table), 0
	for i, number := range e.table {
		s := e.segments[number]
		switch it := l.itemOf(s); {
		case !s.resumes || it == item{}:
			targets[i] = usual // never taken
			continue
		case it.loop != nil:
			targets[i] = label{resume, it}
		default:
			targets[i] = label{enter, it}
		}
		low, high = min(low, i), i
	}
	e.out = append(e.out, opLocalGet, counter, opI32Eqz, markUsual, opBrIf)
	e.appendDistance(usual, 0)
	e.out = append(e.out, opLocalGet, counter)
	if low > 0 {
		e.out = append(appendConstant(e.out, low), opI32Sub)
	}
	e.out = binary.AppendUvarint(append(e.out, opBrTable), uint64(high-low))
	for _, target := range targets[low : high+1] {
		e.appendDistance(target, 0)
	}
}

// itemOf returns the item of l that is s or holds it, and the zero item if there is none.
func (l *loop) itemOf(s *segment) item {
	if s.loop == l {
		return item{segment: s}
	}
	for inner := s.loop; inner != nil; inner = inner.parent {
		if inner.parent == l {
			return item{loop: inner}
		}
	}
	return item{}
}

func (e *emitter) segment(s *segment) {
	for i, p := range s.pieces {
		if e.out = append(e.out, p.code...); p.branch == 0 {
			continue
		}
		if p.target == unwind { // longer than a branch, but the same bytes each time, which gzip rewards
			e.out = append(e.out, opIf, noResult, opI32Const, 1, opReturn, opEnd)
			continue
		}
		target := labelFor(s, e.segments[p.target])
		if target.kind == resume {
			e.setCounter(slices.Index(e.table, p.target))
		} else if target.kind == repeat && target.item.loop.resumes {
			e.setCounter(0)
		}
		if p.branch == opBrIf && e.segments[p.target].panics {
			e.out = append(e.out, markRare)
		} else if next := e.after(s, i); p.branch == opBrIf && next != nil && next.panics {
			e.out = append(e.out, markUsual)
		}
		e.out = append(e.out, p.branch)
		e.appendDistance(target, p.depth)
	}
}

// after returns the segment that follows a piece with no code between, if one does.
func (e *emitter) after(s *segment, piece int) *segment {
	for _, p := range s.pieces[piece+1:] {
		if len(p.code) > 0 || p.branch == opBrIf {
			return nil
		} else if p.branch == opBr {
			return e.segments[p.target]
		}
	}
	return e.next[s]
}

func labelFor(from, to *segment) label {
	var entered *loop // the outermost that holds to but not from
	for l := to.loop; l.itemOf(from) == (item{}); l = l.parent {
		entered = l
	}
	switch {
	case entered != nil && entered.header == to:
		return label{enter, item{loop: entered}}
	case entered != nil:
		return label{resume, item{loop: entered}}
	case to.loop.header == to:
		return label{repeat, item{loop: to.loop}}
	default:
		return label{enter, item{segment: to}}
	}
}
