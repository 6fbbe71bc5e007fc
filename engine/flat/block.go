package flat

import "unsafe"

// firstBlock is the bytes that a Block starts with, which is enough for a short query.
const firstBlock = 400

// Block hands out small slices from a few large ones. The zero value is ready for use.
type Block[T any] struct{ items []T }

// Take returns n zero items.
func (b *Block[T]) Take(n int) []T {
	used := len(b.items)
	if used+n > cap(b.items) {
		var item T
		b.items, used = make([]T, 0, max(n, 2*cap(b.items), firstBlock/int(unsafe.Sizeof(item)))), 0
	}
	b.items = b.items[:used+n]
	return b.items[used : used+n : used+n]
}

// Reset lets Take reuse the memory, so nothing that it returned may still be in use.
func (b *Block[T]) Reset() {
	clear(b.items)
	b.items = b.items[:0]
}
