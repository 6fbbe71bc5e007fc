package flat_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/flat/imagetest"
)

func TestImageCarriesADictionary(t *testing.T) {
	check := imagetest.New(t)
	for _, words := range []int{0, 1, 100, 20000} {
		var d, back flat.Dictionary
		intern := func(d *flat.Dictionary, n int) {
			for i := range n {
				if id := d.Intern([]byte("word " + strconv.Itoa(i))); int(id) != i {
					t.Fatalf("word %d has the ID %d", i, id)
				}
			}
		}
		intern(&d, words)
		check.RoundTrip(d.Image, back.Image)
		check.Same(&d, &back)
		intern(&back, 2*words+1)
	}
}

func TestADamagedImageHandsOutNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	numbers := make([]uint64, 100000)
	for i := range numbers {
		numbers[i] = r.Uint64() | 1
	}
	var image bytes.Buffer
	if err := flat.WriteImage(&image, func(im *flat.Image) { flat.Slice(im, &numbers) }); err != nil {
		t.Fatal(err)
	}
	for i := range 200 {
		damaged := slices.Clone(image.Bytes())
		at := []int{r.IntN(len(damaged)), r.IntN(16), len(damaged) - 1 - r.IntN(16)}[i%3]
		if i%2 == 0 {
			damaged[at] ^= 1 << r.IntN(8)
		} else {
			damaged = damaged[:at]
		}
		var back []uint64
		if flat.ReadImage(bytes.NewReader(damaged), func(im *flat.Image) { flat.Slice(im, &back) }) == nil {
			t.Fatalf("damage at byte %d passes", at)
		}
		for j, n := range back {
			if n != 0 && n != numbers[j] {
				t.Fatalf("damage at byte %d reached the structure", at)
			}
		}
	}
}

func TestWriteImageReportsTheWritersError(t *testing.T) {
	r, w := io.Pipe()
	_ = r.Close()
	if err := flat.WriteImage(w, new(flat.Dictionary).Image); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
