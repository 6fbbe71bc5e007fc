package vector

import "slices"

// A shortlist keeps the nearest of the candidates offered. Once full, it is a heap with the farthest on top.
type shortlist struct {
	items []candidate
	size  int
	limit candidate // nothing past it can be among the nearest
}

func (l *shortlist) reset(size int) { l.items, l.size, l.limit = l.items[:0], size, noLimit }

func (l *shortlist) offer(c candidate) {
	if c < l.limit {
		l.keep(c)
	}
}

func (l *shortlist) offerAll(found []candidate) {
	for _, c := range found {
		l.offer(c)
	}
}

func (l *shortlist) keep(c candidate) {
	if len(l.items) == l.size {
		l.sink(0, c)
	} else if l.items = append(l.items, c); len(l.items) < l.size {
		return
	} else {
		for i := l.size/2 - 1; i >= 0; i-- {
			l.sink(i, l.items[i])
		}
	}
	l.limit = l.items[0]
}

// sink puts c in place of item i, or as far below as the heap's order wants.
func (l *shortlist) sink(i int, c candidate) {
	heap := l.items
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		child += oneIf(heap[min(child+1, len(heap)-1)] > heap[child])
		if heap[child] < c {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = c
}

// sorted returns the items, nearest first. Nothing may be offered afterwards.
func (l *shortlist) sorted() []candidate {
	slices.Sort(l.items)
	return l.items
}
