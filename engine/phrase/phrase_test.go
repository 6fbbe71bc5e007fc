package phrase

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/query"
)

// frequency counts a phrase in a text. In the phrase, ? is a gap and a|b is a slot with two terms.
func frequency(text, phrase []string, slop int) float32 {
	p := &query.Phrase{Slop: slop}
	var positions [][]int32
	for offset, word := range phrase {
		if word == "?" {
			continue
		}
		slot := query.Slot{Offset: int32(offset), Texts: strings.Split(word, "|")}
		var found []int32
		for i, token := range text {
			if slices.Contains(slot.Texts, token) {
				found = append(found, int32(i))
			}
		}
		p.Slots, positions = append(p.Slots, slot), append(positions, found)
	}
	m := New(p, func(int) {})
	m.Frequency(positions) // a second use must not depend on the first
	return m.Frequency(positions)
}

func TestFrequency(t *testing.T) {
	for _, c := range []struct {
		text, phrase string
		slop         int
		want         float32
	}{
		{"a b x a b", "a b", 0, 2},
		{"a a a", "a a", 0, 2},
		{"a x b", "a ? b", 0, 1},
		{"a x b", "a b", 0, 0},
		{"a x b", "a b", 1, 0.5},
		{"b a", "a b", 1, 0},
		{"b a", "a b", 2, 1.0 / 3},
		{"a b x x x x a x b", "a b", 1, 1.5},
		{"a", "a a", 5, 0},
		{"a x a", "a a", 1, 0.5},
		{"a", "a|b a|c", 3, 0},
		{"a x c", "a|b a|c", 3, 0.5},
	} {
		if got := frequency(strings.Fields(c.text), strings.Fields(c.phrase), c.slop); got != c.want {
			t.Errorf("%q~%d in %q = %v, want %v", c.phrase, c.slop, c.text, got, c.want)
		}
	}
}

// fits tries every way to give the rest of the phrase a token each.
func fits(text, phrase []string, slop int, used []int) bool {
	if len(used) == len(phrase) {
		low, high := used[0], used[0]
		for offset, position := range used {
			low, high = min(low, position-offset), max(high, position-offset)
		}
		return high-low <= slop
	}
	for i, token := range text {
		if token == phrase[len(used)] && !slices.Contains(used, i) && fits(text, phrase, slop, append(used, i)) {
			return true
		}
	}
	return false
}

func TestAgainstExhaustiveSearch(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	words := func(n int) []string {
		list := make([]string, n)
		for i := range list {
			list[i] = string(rune('a' + r.IntN(4)))
		}
		return list
	}
	for range 5000 {
		text, phrase, slop := words(r.IntN(14)), words(2+r.IntN(3)), r.IntN(4)
		var exact float32
		for i := range len(text) - len(phrase) + 1 {
			if slices.Equal(text[i:i+len(phrase)], phrase) {
				exact++
			}
		}
		got := frequency(text, phrase, slop)
		if slop == 0 && got != exact || (got > 0) != fits(text, phrase, slop, nil) {
			t.Fatalf("%v~%d in %v = %v; it occurs %v times exactly", phrase, slop, text, got, exact)
		}
	}
}
