package flat

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// word favours short strings over a tiny alphabet, so that prefixes, zero bytes and repeats are common.
func word(r *rand.Rand) []byte {
	b := make([]byte, r.IntN(20), 20*r.IntN(2)+20)
	for i := range b {
		b[i] = "\x00a\xff"[r.IntN(3)]
	}
	if r.IntN(2) == 0 {
		return slices.Clip(b)
	}
	return b
}

func TestDictionaryAndSortedAgreeWithAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var d Dictionary
	var sorted Sorted
	want := map[string]uint32{}
	for round := range 40 {
		for range round * 10 {
			b := word(r)
			id, known := want[string(b)]
			if got, ok := d.Find(b); ok != known || ok && got != id {
				t.Fatalf("Find(%q) = %d, %v; want %d, %v", b, got, ok, id, known)
			}
			if !known {
				id = uint32(len(want))
				want[string(b)] = id
			}
			if got := d.Intern(b); got != id || !bytes.Equal(d.Bytes(id), b) {
				t.Fatalf("Intern(%q) = %d, which reads back as %q; want %d", b, got, d.Bytes(got), id)
			}
			if text, n := d.Short(id); n < 8 != (len(b) < 8) || n < 8 && !bytes.Equal(binary.LittleEndian.AppendUint64(nil, text)[:n], b) {
				t.Fatalf("Short gives %x, %d for %q", text, n, b)
			}
		}
		sorted.Update(&d)
		words, prefix := slices.Sorted(maps.Keys(want)), word(r)
		prefix = prefix[:min(len(prefix), 3)]
		from, to := sorted.WithPrefix(prefix)
		for i, w := range words {
			if string(sorted.Term(i)) != w || strings.HasPrefix(w, string(prefix)) != (from <= i && i < to) {
				t.Fatalf("place %d holds %q, want %q; prefix %q spans %d to %d", i, sorted.Term(i), w, prefix, from, to)
			}
		}
	}
}

func TestArenaKeepsStringsOfEverySize(t *testing.T) {
	var a Arena
	var spans []Span
	sizes := []int{0, 1, firstChunk, 5, 3 * fullChunk, 7, fullChunk / 8, fullChunk/8 + 1, 0, fullChunk}
	for i, size := range sizes {
		spans = append(spans, a.Add(bytes.Repeat([]byte{byte(i)}, size)))
	}
	for i, span := range spans {
		if !bytes.Equal(a.Bytes(span), bytes.Repeat([]byte{byte(i)}, sizes[i])) {
			t.Errorf("string %d changed", i)
		}
	}
}

func TestInvertStaysWithinTheSize(t *testing.T) {
	for _, n := range []int{1, 63, 64, 65, 130} {
		set := NewBitset(n)
		set.Add(0)
		set.Invert(n)
		if members := set.AppendTo(nil); len(members) != n-1 || set.Has(0) || n > 1 && int(members[n-2]) != n-1 {
			t.Errorf("size %d: members %v", n, members)
		}
	}
}

func TestBlockHandsOutZeroedSlicesThatDoNotOverlap(t *testing.T) {
	var b Block[int]
	random := rand.New(rand.NewPCG(5, 5))
	for range 20 {
		taken := make([][]int, 50)
		for i := range taken {
			n := random.IntN(80)
			if taken[i] = b.Take(n); !slices.Equal(taken[i], make([]int, n)) || cap(taken[i]) != n {
				t.Fatalf("Take(%d) gave %v, with room for %d", n, taken[i], cap(taken[i]))
			}
			copy(taken[i], slices.Repeat([]int{i + 1}, n))
		}
		for i, items := range taken {
			if slices.ContainsFunc(items, func(item int) bool { return item != i+1 }) {
				t.Fatalf("slice %d was written over: %v", i, items)
			}
		}
		b.Reset()
	}
}
