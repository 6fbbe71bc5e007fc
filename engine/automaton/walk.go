package automaton

import "unicode/utf8"

// Terms is a dictionary of UTF-8 terms, sorted by bytes. A term must stay valid while others are read.
type Terms interface {
	Len() int
	Term(i int) []byte
	Heads() []uint64 // flat.Head of each term
}

// Walk calls yield for each matching term in order, with its edit distance (0 unless the pattern is fuzzy).
func (p *Pattern) Walk(terms Terms, yield func(i, edits int)) {
	count := terms.Len()
	switch {
	case p.isPrefix():
		first := seek(terms, 0, count, []byte(p.literal))
		for i, end := first, seek(terms, first, count, append([]byte(p.literal), pastAll)); i < end; i++ {
			yield(i, 0)
		}
	case p.near != nil:
		p.walkNear(terms, yield)
	case p.start() != dead:
		p.walkRange(terms, 0, count, yield)
	}
}

// walkRange is Walk for the terms in [low, high). Neighbors share the states of their common prefix. When a
// term leaves the automaton, the walk jumps to the next string that could stay in it.
func (p *Pattern) walkRange(terms Terms, low, high int, yield func(i, edits int)) {
	states := make([]state, 32) // states[n] follows the first n bytes of path, where n ends a code point
	states[0] = p.start()
	var path []byte
	target := make([]byte, 0, 32)
	for i := low; i < high; {
		term := terms.Term(i)
		if len(term) >= len(states) {
			states = append(states, make([]state, len(term))...)
		}
		at := sharedPrefix(path, term)
		s, r := states[at], rune(0)
		for at < len(term) {
			size := 1
			if r = rune(term[at]); r >= utf8.RuneSelf {
				r, size = utf8.DecodeRune(term[at:])
			}
			next := p.step(s, r)
			if next == dead {
				break
			}
			at += size
			s, states[at] = next, next
		}
		path = term[:at]
		if at < len(term) {
			target = appendBound(append(target[:0], path...), p.after(s, r))
			i = seek(terms, i+1, high, target)
			continue
		}
		if edits := p.edits(s); edits >= 0 {
			yield(i, edits)
		}
		i++
	}
}

// pastAll sorts after every byte of UTF-8.
const pastAll = 0xFF

// appendBound appends the least text that starts with r or a later code point; for -1, one past them all.
func appendBound(dst []byte, r rune) []byte {
	const afterSurrogates = 0xE000
	switch {
	case r < 0:
		return append(dst, pastAll)
	case !utf8.ValidRune(r):
		r = afterSurrogates
	}
	return utf8.AppendRune(dst, r)
}

// sharedPrefix returns the length of the whole code points that both texts start with.
func sharedPrefix(a, b []byte) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(b) && !utf8.RuneStart(b[n]) {
		n--
	}
	return n
}

// seek returns the first term in [low, high) that is not before target, or high. It gallops, as most jumps are short.
func seek(terms Terms, low, high int, target []byte) int {
	for stride := 1; low+stride <= high; stride *= 4 {
		probe := low + stride - 1
		if !before(terms.Term(probe), target) {
			high = probe
			break
		}
		low = probe + 1
	}
	for low < high {
		if middle := int(uint(low+high) >> 1); before(terms.Term(middle), target) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// before is bytes.Compare(a, b) < 0 in a form that inlines; these texts differ within a few bytes.
func before(a, b []byte) bool {
	for i, c := range b {
		if i >= len(a) {
			return true
		}
		if a[i] != c {
			return a[i] < c
		}
	}
	return false
}
