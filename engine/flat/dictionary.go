package flat

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
)

// Dictionary numbers byte strings from 0, in the order they are first seen. The zero value is empty.
type Dictionary struct {
	// slots is a hash table with open addressing, whose length is a power of two. A slot holds an ID
	// plus one, in as many bits as a place takes, under spare bits of the hash. Zero marks an empty one.
	slots []uint32
	cells []cell // by ID
	arena Arena
	seed  uint64 // random, so that no input can be crafted to collide; IDs do not depend on it
}

// A cell is the head of a short string, which most words are, or the Span of a long one.
type cell [8]byte

func (c *cell) word() uint64 { return binary.LittleEndian.Uint64(c[:]) }

// headBytes is the longest string that a head holds whole, beside its length in the top byte.
const headBytes = 7

// long is the top byte of a longer string's head and cell.
const long = 0xff << 56

func head(b []byte) uint64 {
	switch n := len(b); {
	case n > headBytes:
		return binary.LittleEndian.Uint64(b) | long
	case cap(b) > headBytes:
		return binary.LittleEndian.Uint64(b[:8])&(1<<(8*uint(n)&63)-1) | uint64(n)<<56
	default:
		var padded [8]byte
		copy(padded[:], b)
		return binary.LittleEndian.Uint64(padded[:]) | uint64(n)<<56
	}
}

func mix(x uint64) uint64 {
	x *= 0x9e3779b97f4a7c15
	return (x ^ x>>32) * 0xd6e8feb86659fd93
}

// Hash returns a 64-bit hash of b that is the same on every host.
func Hash(b []byte, seed uint64) uint64 { return hash(b, head(b), seed) }

func hash(b []byte, first, seed uint64) uint64 {
	h := mix(first ^ seed)
	if len(b) > headBytes {
		for at := headBytes; at+8 < len(b); at += 8 {
			h = mix(h ^ h>>29 ^ binary.LittleEndian.Uint64(b[at:]))
		}
		h = mix(h ^ h>>29 ^ binary.LittleEndian.Uint64(b[len(b)-8:]) + uint64(len(b)))
	}
	return h
}

// probe returns the slot that holds b or, failing that, the empty one where it belongs.
func (d *Dictionary) probe(b []byte, first, h uint64) *uint32 {
	mask := uint32(len(d.slots) - 1)
	for at := uint32(h>>32) & mask; ; at = (at + 1) & mask {
		s := &d.slots[at]
		if *s == 0 {
			return s
		}
		if (*s^uint32(h))&^mask != 0 {
			continue
		}
		held := d.cells[*s&mask-1].word()
		if first < long && held == first || first&held >= long && bytes.Equal(b, d.arena.Bytes(Span(held&^long))) {
			return s
		}
	}
}

func (d *Dictionary) idIn(slot uint32) uint32 { return slot&uint32(len(d.slots)-1) - 1 }

func (d *Dictionary) slotFor(id int, h uint64) uint32 {
	return uint32(h)&^uint32(len(d.slots)-1) | uint32(id+1)
}

// Find returns the ID of b, if it has one.
func (d *Dictionary) Find(b []byte) (id uint32, ok bool) {
	if len(d.slots) == 0 {
		return 0, false
	}
	first := head(b)
	slot := *d.probe(b, first, hash(b, first, d.seed))
	return d.idIn(slot), slot != 0
}

// Intern returns the ID of b. A new string gets the ID that Len returned before.
func (d *Dictionary) Intern(b []byte) uint32 {
	if 5*len(d.cells) >= 4*len(d.slots) {
		d.grow()
	}
	first := head(b)
	h := hash(b, first, d.seed)
	s := d.probe(b, first, h)
	if *s == 0 {
		if first >= long {
			first = long | uint64(d.arena.Add(b))
		}
		*s = d.slotFor(len(d.cells), h)
		d.cells = append(d.cells, cell{})
		binary.LittleEndian.PutUint64(d.cells[len(d.cells)-1][:], first)
	}
	return d.idIn(*s)
}

func (d *Dictionary) grow() {
	if d.slots == nil {
		d.seed = rand.Uint64()
	}
	d.slots = make([]uint32, max(16, 2*len(d.slots)))
	mask := uint32(len(d.slots) - 1)
	for id := range d.cells {
		h := Hash(d.Bytes(uint32(id)), d.seed)
		at := uint32(h>>32) & mask
		for d.slots[at] != 0 {
			at = (at + 1) & mask
		}
		d.slots[at] = d.slotFor(id, h)
	}
}

// Len returns the number of strings.
func (d *Dictionary) Len() int { return len(d.cells) }

// Bytes returns the string with the given ID. It is read-only and stays valid for good.
func (d *Dictionary) Bytes(id uint32) []byte {
	c := &d.cells[id]
	if n := c[headBytes]; n <= headBytes {
		return c[:n:n]
	}
	return d.Long(id)
}

// Short returns a string of fewer than eight bytes as a little-endian number, which takes no call to copy.
// For any other string the size is eight or more.
func (d *Dictionary) Short(id uint32) (text uint64, size int) {
	text = d.cells[id].word()
	return text, int(text >> 56)
}

// Long is Bytes for a string of eight bytes or more. Unlike Bytes, it inlines.
func (d *Dictionary) Long(id uint32) []byte { return d.arena.Bytes(Span(d.cells[id].word() &^ long)) }
