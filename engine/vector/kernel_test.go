package vector

import (
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"
)

func TestKernelsMatchTheirPlainTwinsBitForBit(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, blocks := range []int{1, 2, 3, 13, 48, 128, 192, 511} {
		size := blocks * blockBytes
		var floats, bytes [5]unsafe.Pointer
		for i := range floats {
			codes := make([]int8, size)
			for j := range codes {
				codes[j] = []int8{127, -127, int8(r.IntN(255) - 127)}[r.IntN(3)]
			}
			floats[i], bytes[i] = unsafe.Pointer(&gaussian(r, size/4)[0]), unsafe.Pointer(&codes[0])
		}
		agree(t, "dots", dots, plainDot, floats, size)
		agree(t, "squaredDistances", squaredDistances, plainSquaredDistance, floats, size)
		agree(t, "byteDots", byteDots, plainByteDot, bytes, size)
		for i, code := range []int8{127, 127, -127, 1, -1} { // the largest sums, and the largest low bytes
			bytes[i] = unsafe.Pointer(&slices.Repeat([]int8{code}, size)[0])
		}
		agree(t, "byteDots", byteDots, plainByteDot, bytes, size)
	}
}

func agree[T comparable](t *testing.T, name string, kernel func(q, a, b, c, d unsafe.Pointer, size int) (T, T, T, T),
	plain func(q, row unsafe.Pointer, size int) T, rows [5]unsafe.Pointer, size int,
) {
	t.Helper()
	var got, want [4]T
	got[0], got[1], got[2], got[3] = kernel(rows[0], rows[1], rows[2], rows[3], rows[4], size)
	want[0], want[1], want[2], want[3] = each(plain, rows[0], rows[1], rows[2], rows[3], rows[4], size)
	if got != want {
		t.Errorf("%s over %d bytes = %v, want %v", name, size, got, want)
	}
}
