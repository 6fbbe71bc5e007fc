package flat

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
)

// Sorted lists a Dictionary's strings in byte order. The zero value is empty until Update.
type Sorted struct {
	dictionary *Dictionary
	ids        []uint32
	heads      []uint64
}

// Update takes in the strings that d has gained since the last call, and reports whether there were any.
func (s *Sorted) Update(d *Dictionary) bool {
	known := len(s.ids)
	if known == d.Len() {
		return false
	}
	s.dictionary = d
	fresh := sortedFrom(d, known)
	s.ids = slices.Grow(s.ids, len(fresh))[:d.Len()]
	s.heads = slices.Grow(s.heads, len(fresh))[:d.Len()]
	// Merge from the back, moving whole runs, so that a few new strings cost little more than a copy.
	for i, entry := range slices.Backward(fresh) {
		at := s.search(known, d.Bytes(entry.id))
		copy(s.ids[at+i+1:], s.ids[at:known])
		copy(s.heads[at+i+1:], s.heads[at:known])
		s.ids[at+i], s.heads[at+i] = entry.id, entry.prefix
		known = at
	}
	return true
}

type sortEntry struct {
	prefix uint64
	id     uint32
}

// Head returns the first eight bytes of b, padded with zeros, as a number that sorts as they do.
func Head(b []byte) uint64 {
	var head [8]byte
	copy(head[:], b)
	return binary.BigEndian.Uint64(head[:])
}

func sortedFrom(d *Dictionary, first int) []sortEntry {
	entries := make([]sortEntry, d.Len()-first)
	for i := range entries {
		id := uint32(first + i)
		entries[i] = sortEntry{Head(d.Bytes(id)), id}
	}
	slices.SortFunc(entries, func(a, b sortEntry) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return bytes.Compare(d.Bytes(a.id), d.Bytes(b.id))
	})
	return entries
}

func (s *Sorted) search(n int, b []byte) int {
	low, head := 0, Head(b)
	for low < n {
		middle := (low + n) / 2
		if other := s.heads[middle]; other < head || other == head && bytes.Compare(s.Term(middle), b) < 0 {
			low = middle + 1
		} else {
			n = middle
		}
	}
	return low
}

// Len returns the number of strings.
func (s *Sorted) Len() int { return len(s.ids) }

// ID returns the dictionary ID of the string in place i.
func (s *Sorted) ID(i int) uint32 { return s.ids[i] }

// Term returns the string in place i.
func (s *Sorted) Term(i int) []byte { return s.dictionary.Bytes(s.ids[i]) }

// Heads returns the Head of every string, in order. The caller must not change it.
func (s *Sorted) Heads() []uint64 { return s.heads }

// Search returns the place of the first string that is not less than b.
func (s *Sorted) Search(b []byte) int { return s.search(len(s.ids), b) }

// WithPrefix returns the range of places whose strings start with prefix.
func (s *Sorted) WithPrefix(prefix []byte) (from, to int) {
	from = s.Search(prefix)
	for last, b := range slices.Backward(prefix) {
		if b < 0xff {
			var room [32]byte
			return from, s.Search(append(append(room[:0], prefix[:last]...), b+1))
		}
	}
	return from, len(s.ids)
}
