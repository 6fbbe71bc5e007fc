package document

import "bytes"

// Tokens reads JSON for other packages, as a batch is read. It does not notice repeated names.
// After a fault it is at the end of its text.
type Tokens struct{ s scanner }

// Start begins a text.
func (t *Tokens) Start(text []byte) { t.s.text = text }

// Offset returns how many bytes have been read.
func (t *Tokens) Offset() int { return t.s.at }

// Broken reports whether what has been read is not JSON.
func (t *Tokens) Broken() bool { return t.s.err != nil }

// Peek returns the first byte of the next value, or 0 at the end.
func (t *Tokens) Peek() byte { return t.s.peek() }

// More steps into or along the array or object that ends with closer, and reports whether another
// element follows. first says that Peek has just returned the opening bracket.
func (t *Tokens) More(first bool, closer byte) bool { return t.s.more(first, closer) }

// Name reads a member's name and its colon. The result lasts until the next string is read.
func (t *Tokens) Name() []byte { return t.s.name() }

// Next reads a string and returns its text, or reads a number, a word or an opening bracket and returns it as written.
func (t *Tokens) Next() []byte {
	switch t.s.peek() {
	case '"':
		_, text := t.s.quoted()
		return text
	case '{', '[':
		t.s.at++
		return t.s.text[t.s.at-1 : t.s.at]
	}
	return t.s.skip()
}

// Vector reads an array of numbers, or {"@cusp.array": n} for arrays[n]. Either way a number is rounded
// to float64 and then to float32, so both give the same bits. If the value is neither, problem says why.
func (t *Tokens) Vector(arrays [][]float64) (values []float32, problem string) {
	s, length := &t.s, 0
	if s.peek() == '[' {
		list, _, _ := bytes.Cut(s.text[s.at:], []byte{']'})
		length = 1 + bytes.Count(list, []byte{','})
	}
	start := s.at
	if values, problem = s.vector(arrays, length); problem != "" && s.err == nil {
		s.at = start
		s.skip()
	}
	return values, problem
}
