package flat

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"unsafe"
)

// Image moves structures to or from a stream as the bytes they are in memory, so only the build
// that wrote an image can read it. A structure has one method for both directions, which names
// each field once, through Value, Slice, Each or Map.
//
// Those methods handle no errors. A failure unwinds to WriteImage or ReadImage, and no byte is
// handed out before its checksum has passed. Checksums stop accidents, not forgery: never read
// an image that someone else could have made.
type Image struct {
	w     io.Writer
	r     io.Reader
	block []byte // as in the stream: the size of the data, the data, and a checksum of all blocks so far
	at    int    // the next byte of block
	end   int    // of the data in block
	sum   uint32
}

const (
	blockData = 256 << 10 // small enough to stay in the processor's cache between the checksum and the copy
	sizeBytes = 4
)

// ErrBadImage says that an image is damaged, or is not of the structure that reads it.
var ErrBadImage = errors.New("the image is damaged or is of something else")

type imageFailure struct{ error }

// WriteImage writes what carry names.
func WriteImage(w io.Writer, carry func(*Image)) error {
	im := &Image{w: w, at: sizeBytes, end: sizeBytes + blockData}
	return im.run(func() {
		carry(im)
		im.writeBlock()
	})
}

// ReadImage fills what carry names. After an error that is of no use.
func ReadImage(r io.Reader, carry func(*Image)) error {
	im := &Image{r: r}
	return im.run(func() {
		carry(im)
		im.Require(im.at == im.end)
	})
}

func (im *Image) run(body func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure, ok := cause.(imageFailure)
			if !ok {
				panic(cause)
			}
			err = failure.error
		}
	}()
	im.block = make([]byte, sizeBytes+blockData+crc32.Size)
	body()
	return nil
}

// Reading reports whether the structures are being filled.
func (im *Image) Reading() bool { return im.r != nil }

// Require gives up with ErrBadImage unless ok.
func (im *Image) Require(ok bool) {
	if !ok {
		panic(imageFailure{ErrBadImage})
	}
}

func (im *Image) writeBlock() {
	binary.LittleEndian.PutUint32(im.block, uint32(im.at-sizeBytes))
	im.sum = crc32.Update(im.sum, crc32.IEEETable, im.block[:im.at])
	if _, err := im.w.Write(binary.LittleEndian.AppendUint32(im.block[:im.at], im.sum)); err != nil {
		panic(imageFailure{err})
	}
	im.at = sizeBytes
}

func (im *Image) readBlock() {
	im.fill(im.block[:sizeBytes])
	size := binary.LittleEndian.Uint32(im.block)
	im.Require(size > 0 && size <= blockData)
	im.at, im.end = sizeBytes, sizeBytes+int(size)
	im.fill(im.block[sizeBytes : im.end+crc32.Size])
	im.sum = crc32.Update(im.sum, crc32.IEEETable, im.block[:im.end])
	im.Require(im.sum == binary.LittleEndian.Uint32(im.block[im.end:]))
}

func (im *Image) fill(b []byte) {
	if _, err := io.ReadFull(im.r, b); err != nil {
		panic(imageFailure{err})
	}
}

func (im *Image) move(at unsafe.Pointer, size uintptr) {
	for b := unsafe.Slice((*byte)(at), size); len(b) > 0; {
		var n int
		if im.Reading() {
			if im.at == im.end {
				im.readBlock()
			}
			n = copy(b, im.block[im.at:im.end])
		} else {
			if im.at == im.end {
				im.writeBlock()
			}
			n = copy(im.block[im.at:im.end], b)
		}
		im.at, b = im.at+n, b[n:]
	}
}

// Int writes n and returns it, or returns the number that it reads.
func (im *Image) Int(n int) int {
	Value(im, &n)
	return n
}

// Flag is Int for a condition, such as whether an optional part follows.
func (im *Image) Flag(set bool) bool {
	Value(im, &set)
	return set
}

// Text is Int for a string.
func (im *Image) Text(s string) string {
	b := []byte(s)
	Slice(im, &b)
	return string(b)
}

// Value carries a value that holds no pointer.
func Value[T any](im *Image, v *T) { im.move(unsafe.Pointer(v), unsafe.Sizeof(*v)) }

// Slice carries a slice whose items hold no pointer. It comes back without spare capacity, and nil if empty.
func Slice[S ~[]T, T any](im *Image, s *S) {
	if resize(im, s); len(*s) > 0 {
		im.move(unsafe.Pointer(&(*s)[0]), uintptr(len(*s))*unsafe.Sizeof((*s)[0]))
	}
}

// Each carries a slice whose items hold pointers, by a function that carries one item.
func Each[T any](im *Image, s *[]T, carry func(*Image, *T)) {
	resize(im, s)
	for i := range *s {
		carry(im, &(*s)[i])
	}
}

func resize[S ~[]T, T any](im *Image, s *S) {
	if n := im.Int(len(*s)); im.Reading() {
		if *s = nil; n > 0 {
			*s = make(S, n)
		}
	}
}

// Map carries a map whose keys and values hold no pointer. Reading an empty one leaves m as it is.
func Map[K comparable, V any](im *Image, m *map[K]V) {
	var pair struct {
		key   K
		value V
	}
	n := im.Int(len(*m))
	if !im.Reading() {
		for pair.key, pair.value = range *m {
			Value(im, &pair)
		}
	} else if n > 0 {
		*m = make(map[K]V, n)
		for range n {
			Value(im, &pair)
			(*m)[pair.key] = pair.value
		}
	}
}
