// Package phrase counts the occurrences of a phrase in one field of one document, as Lucene 6 does.
package phrase

import (
	"math"
	"slices"

	"github.com/cuspsearch/cusp/engine/query"
)

// Matcher counts one phrase. It may be reused for many documents, by one goroutine.
type Matcher struct {
	spend   func(steps int)
	slop    int
	cursors []cursor
	groups  [][]*cursor // slots that share a term, and so must not stand on the same token
	stacked bool        // a slot in some group has several terms
	end     int32       // the greatest start among the cursors
}

// cursor walks the positions of one slot.
type cursor struct {
	offset int32
	start  int32 // where the phrase would start if this token were in its place
	rest   []int32
	rivals []*cursor // those of its group that it can collide with, and itself
}

// New returns a matcher for p. It reports its steps to spend, which may panic to end a long match.
func New(p *query.Phrase, spend func(steps int)) *Matcher {
	m := &Matcher{spend: spend, slop: p.Slop, cursors: make([]cursor, len(p.Slots))}
	for i, slot := range p.Slots {
		m.cursors[i].offset = slot.Offset
	}
	if p.Slop > 0 {
		m.groupRepeats(p.Slots)
	}
	return m
}

func (m *Matcher) groupRepeats(slots []query.Slot) {
	leaders := make([]int, len(slots)) // a forest whose roots are the first slots of the groups
	root := func(i int) int {
		for leaders[i] != i {
			i = leaders[i]
		}
		return i
	}
	firstUse := map[string]int{}
	for i, slot := range slots {
		leaders[i] = i
		for _, text := range slot.Texts {
			if first, seen := firstUse[text]; seen {
				a, b := root(first), root(i)
				leaders[max(a, b)] = min(a, b)
			} else {
				firstUse[text] = i
			}
		}
	}
	members := make([][]*cursor, len(slots))
	for i := range slots {
		members[root(i)] = append(members[root(i)], &m.cursors[i])
	}
	for i, slot := range slots {
		if group := members[root(i)]; len(group) > 1 {
			m.cursors[i].rivals = group
			m.stacked = m.stacked || len(slot.Texts) > 1
		}
	}
	m.groups = slices.DeleteFunc(members, func(group []*cursor) bool { return len(group) < 2 })
	if m.stacked {
		return
	}
	// Repeats of one term stay in order, so each can run into the next alone.
	for _, group := range m.groups {
		for i, c := range group {
			c.rivals = group[i:min(i+2, len(group))]
		}
	}
}

// Frequency returns the phrase's term frequency, given each slot's positions in ascending order: the number of
// occurrences or, with slop, the sum of 1 / (1 + distance) over them. It is 0 if there is none.
func (m *Matcher) Frequency(positions [][]int32) float32 {
	m.end = math.MinInt32
	for i := range m.cursors {
		m.cursors[i].rest = positions[i]
		if !m.advance(&m.cursors[i]) {
			return 0
		}
	}
	if m.slop == 0 || len(m.cursors) == 1 {
		return m.exact()
	}
	if !m.spreadRepeats() {
		return 0
	}
	return m.sloppy()
}

func (m *Matcher) advance(c *cursor) bool {
	if len(c.rest) == 0 {
		return false
	}
	c.start, c.rest = c.rest[0]-c.offset, c.rest[1:]
	m.end = max(m.end, c.start)
	return true
}

func (m *Matcher) exact() (count float32) {
	for {
		start := m.end
		for i := range m.cursors {
			c := &m.cursors[i]
			left := len(c.rest)
			for more := true; more && c.start < start; {
				more = m.advance(c)
			}
			if m.spend(1 + left - len(c.rest)); c.start < start {
				return count
			}
		}
		if m.end == start {
			count++
			if !m.advance(&m.cursors[0]) {
				return count
			}
		}
	}
}

// sloppy keeps moving the hindmost cursor. Each time that one overtakes the next, the narrowest window
// seen on the way counts as an occurrence. This misses some overlapping ones, as Lucene does.
func (m *Matcher) sloppy() (frequency float32) {
	for more := true; more; {
		m.spend(len(m.cursors))
		c, next := m.hindmost()
		distance := m.end - c.start
		for {
			if more = m.advance(c) && m.separate(c); !more || c.start > next {
				break
			}
			distance = min(distance, m.end-c.start)
		}
		if int(distance) <= m.slop {
			frequency += 1 / float32(distance+1)
		}
	}
	return frequency
}

// hindmost returns the cursor with the least start, the earliest in the phrase among equals, and the
// least start of the others.
func (m *Matcher) hindmost() (least *cursor, next int32) {
	least, next = &m.cursors[0], math.MaxInt32
	for i := 1; i < len(m.cursors); i++ {
		if c := &m.cursors[i]; c.start < least.start {
			least, next = c, least.start
		} else {
			next = min(next, c.start)
		}
	}
	return least, next
}

// spreadRepeats gives each repeat of a term a token of its own, and reports whether there are enough.
func (m *Matcher) spreadRepeats() bool {
	for _, group := range m.groups {
		for i, c := range group {
			if m.stacked {
				if !m.separate(c) {
					return false
				}
				continue
			}
			m.spend(i)
			for range i {
				if !m.advance(c) {
					return false
				}
			}
		}
	}
	return true
}

// separate resolves a chain of collisions that starts at c: of two cursors on one token, the one that
// is later in the phrase moves on. It reports false when that one runs out.
func (m *Matcher) separate(c *cursor) bool {
	for {
		m.spend(1 + len(c.rivals))
		rival := c.collision()
		if rival == nil {
			return true
		}
		if rival.offset > c.offset {
			c = rival
		}
		if !m.advance(c) {
			return false
		}
	}
}

func (c *cursor) collision() *cursor {
	for _, rival := range c.rivals {
		if rival != c && rival.start+rival.offset == c.start+c.offset {
			return rival
		}
	}
	return nil
}
