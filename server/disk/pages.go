package disk

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"os"
	"slices"

	"github.com/cuspsearch/cusp/engine/flat"
)

// bbolt trusts its pages. Given damaged ones it may skip entries, loop until memory runs out,
// overwrite live data, or go back a transaction without a word, and Tx.Check reads them the same way.
// So they are read here first, with every bound checked, as version 2 of its format lays them out.

const (
	pageHeaderSize = 16 // the page's number, type, count of elements and count of further pages
	elementSize    = 16
	bucketSize     = 16 // a root page, or zero if the page follows, and a sequence
	headSize       = 56 // before its checksum

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
	bucketFlag   = 0x01

	longFreelist = 0xffff     // as a count, it says that the true one is the first element
	noFreelist   = ^uint64(0) // as bbolt's own tools may leave a file
	deepestTree  = 64
)

var order = binary.NativeEndian

type pageWalk struct {
	file     *os.File
	pageSize uint64
	pages    uint64
	used     flat.Bitset
	buffers  [deepestTree][]byte // by depth
	found    digest
}

// checkPages verifies the file's structure and returns its digest.
func checkPages(file *os.File, pageSize int) (digest, error) {
	w := pageWalk{file: file, pageSize: uint64(pageSize)}
	root, freelist, err := w.heads()
	if err == nil {
		err = w.tree(root, 0, nil, keyRange{})
	}
	if err == nil && freelist != noFreelist {
		err = w.freelist(freelist)
	}
	return w.found, err
}

func (w *pageWalk) damaged(page uint64) error {
	return fmt.Errorf("%w (in the page at byte %d)", ErrDamaged, page*w.pageSize)
}

var errCutShort = fmt.Errorf("%w (it is cut short)", ErrDamaged)

// heads reads the two pages that transactions take turns to end with. Either fits in a sector, so no crash tears one.
func (w *pageWalk) heads() (root, freelist uint64, err error) {
	info, err := w.file.Stat()
	if err != nil {
		return 0, 0, err
	}
	whole := uint64(info.Size()) / w.pageSize
	if whole < 2 {
		return 0, 0, errCutShort
	}
	for page := range uint64(2) {
		var b [pageHeaderSize + headSize + 8]byte
		if _, err := w.file.ReadAt(b[:], int64(page*w.pageSize)); err != nil {
			return 0, 0, err
		}
		head, sum := b[pageHeaderSize:], fnv.New64a()
		if _, _ = sum.Write(head[:headSize]); sum.Sum64() != order.Uint64(head[headSize:]) {
			return 0, 0, w.damaged(page)
		}
		if tx := order.Uint64(head[48:]); tx >= w.found.tx {
			w.found.tx, root, freelist, w.pages = tx, order.Uint64(head[16:]), order.Uint64(head[32:]), order.Uint64(head[40:])
		}
	}
	if w.pages > whole {
		return 0, 0, errCutShort
	}
	w.used = flat.NewBitset(int(w.pages))
	return root, freelist, nil
}

// claim reports whether a page is in the file and has had no other use.
func (w *pageWalk) claim(page uint64) bool {
	if page < 2 || page >= w.pages || w.used.Has(uint32(page)) {
		return false
	}
	w.used.Add(uint32(page))
	return true
}

// read returns a page with those that it runs on into. It is valid until the next read at that depth.
func (w *pageWalk) read(page uint64, depth int) ([]byte, error) {
	if depth >= deepestTree || !w.claim(page) {
		return nil, w.damaged(page)
	}
	b := slices.Grow(w.buffers[depth][:0], int(w.pageSize))[:w.pageSize]
	if _, err := w.file.ReadAt(b, int64(page*w.pageSize)); err != nil {
		return nil, err
	}
	further := uint64(order.Uint32(b[12:]))
	for i := range further {
		if !w.claim(page + 1 + i) {
			return nil, w.damaged(page)
		}
	}
	if order.Uint64(b) != page {
		return nil, w.damaged(page)
	}
	b = slices.Grow(b, int(further*w.pageSize))[:(1+further)*w.pageSize]
	w.buffers[depth] = b
	_, err := w.file.ReadAt(b[w.pageSize:], int64((page+1)*w.pageSize))
	return b, err
}

// keyRange is the keys that a page may hold. A nil bound is open.
type keyRange struct{ from, before []byte }

// element is a key with its value or, in a branch, the page that starts with it.
type element struct {
	key, value []byte
	child      uint64
	flags      uint32
}

func elementOf(b []byte, i int, leaf bool) (e element, ok bool) {
	at := pageHeaderSize + i*elementSize
	if at+elementSize > len(b) {
		return e, false
	}
	word := func(n int) uint64 { return uint64(order.Uint32(b[at+4*n:])) }
	var start, keySize, valueSize uint64
	if leaf {
		e.flags, start, keySize, valueSize = uint32(word(0)), word(1), word(2), word(3)
	} else {
		start, keySize, e.child = word(0), word(1), order.Uint64(b[at+8:])
	}
	if start += uint64(at); keySize == 0 || start+keySize+valueSize > uint64(len(b)) {
		return e, false
	}
	e.key, e.value = b[start:][:keySize], b[start+keySize:][:valueSize]
	return e, true
}

// tree checks a page of a bucket and all below it. The nil bucket is the one that holds the others.
func (w *pageWalk) tree(page uint64, depth int, bucket []byte, keys keyRange) error {
	b, err := w.read(page, depth)
	if err != nil {
		return err
	}
	return w.node(b, page, depth, bucket, keys)
}

func (w *pageWalk) node(b []byte, page uint64, depth int, bucket []byte, keys keyRange) error {
	kind, count := order.Uint16(b[8:]), int(order.Uint16(b[10:]))
	if kind != leafPage && kind != branchPage || count == 0 && (kind == branchPage || keys.from != nil) {
		return w.damaged(page)
	}
	for i := range count {
		e, ok := elementOf(b, i, kind == leafPage)
		before := keys.before
		if ok && i+1 < count {
			var next element
			next, ok = elementOf(b, i+1, kind == leafPage)
			before = next.key
		}
		// bbolt finds a page in its parent by the page's first key.
		misplaced := i == 0 && keys.from != nil && !bytes.Equal(e.key, keys.from) || before != nil && bytes.Compare(e.key, before) >= 0
		var err error
		switch {
		case !ok || misplaced:
			err = w.damaged(page)
		case kind == branchPage:
			err = w.tree(e.child, depth+1, bucket, keyRange{e.key, before})
		case bucket == nil && e.flags == bucketFlag:
			err = w.bucket(e, page, depth+1)
		case bucket != nil && e.flags == 0:
			w.found.sum += weigh(bucket, e.key, e.value)
		default:
			err = w.damaged(page)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *pageWalk) bucket(e element, page uint64, depth int) error {
	switch {
	case len(e.value) == bucketSize:
		return w.tree(order.Uint64(e.value), depth, e.key, keyRange{})
	case len(e.value) < bucketSize+pageHeaderSize || order.Uint64(e.value) != 0:
		return w.damaged(page)
	}
	inline := e.value[bucketSize:]
	if order.Uint64(inline) != 0 || order.Uint16(inline[8:]) != leafPage {
		return w.damaged(page)
	}
	return w.node(inline, page, depth, e.key, keyRange{})
}

// freelist checks that no page which is listed as free is in use, or listed twice.
func (w *pageWalk) freelist(page uint64) error {
	b, err := w.read(page, 0)
	if err != nil {
		return err
	}
	count, listed := uint64(order.Uint16(b[10:])), b[pageHeaderSize:]
	if count == longFreelist {
		count, listed = order.Uint64(listed), listed[8:]
	}
	if order.Uint16(b[8:]) != freelistPage || count > uint64(len(listed)/8) {
		return w.damaged(page)
	}
	for i := range count {
		if !w.claim(order.Uint64(listed[8*i:])) {
			return w.damaged(page)
		}
	}
	return nil
}
