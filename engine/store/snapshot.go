package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"

	"github.com/cuspsearch/cusp/engine/fault"
)

// SnapshotType is the content type of a snapshot.
const SnapshotType = "application/vnd.cusp.snapshot"

// snapshotMagic starts every snapshot. As in PNG, its first byte and its line ends show when a
// transfer has treated the file as text.
const snapshotMagic = "\x89CUSP\r\n\x1a\n"

// The types of frame. One with a lower-case type holds nothing that a service needs, so a
// reader that does not know it passes over it.
const (
	resourceFrame = 'R'
	documentFrame = 'D' // belongs to the resource before it
	endFrame      = 'E' // holds the last ETag issued
	imageFrame    = 'i' // of the index before it, after the name of the build that wrote it
	pageFrame     = 'p' // the playground's own state, as JSON
)

const (
	headerSize      = len(snapshotMagic) + 4
	frameHeaderSize = 1 + 4
)

// IsSnapshot reports whether a file starts as a snapshot does.
func IsSnapshot(file []byte) bool { return bytes.HasPrefix(file, []byte(snapshotMagic)) }

// SnapshotWriter builds a snapshot.
type SnapshotWriter struct {
	file   []byte
	summed int    // bytes of file that sum covers
	sum    uint32 // runs through the whole file, so a lost or moved frame shows too
}

// NewSnapshotWriter starts a snapshot.
func NewSnapshotWriter() *SnapshotWriter {
	file := binary.LittleEndian.AppendUint32([]byte(snapshotMagic), Format)
	return &SnapshotWriter{file: file, summed: len(file), sum: crc32.ChecksumIEEE(file)}
}

// Resource adds a definition.
func (w *SnapshotWriter) Resource(r Resource) { w.frame(resourceFrame, r.appendTo) }

// Document adds the next document of the index that was added last.
func (w *SnapshotWriter) Document(d Document) { w.frame(documentFrame, d.appendTo) }

// Image adds an image of the index that was added last, for the build with that name. If write fails, it adds nothing.
func (w *SnapshotWriter) Image(build string, write func(io.Writer) error) (err error) {
	before := *w
	w.frame(imageFrame, func(dst []byte) []byte {
		record := bytes.NewBuffer(appendField(dst, build))
		err = write(record)
		return record.Bytes()
	})
	if err != nil {
		*w = before
	}
	return err
}

// Page adds the playground's state, which makes the snapshot a workspace.
func (w *SnapshotWriter) Page(state []byte) {
	w.frame(pageFrame, func(dst []byte) []byte { return append(dst, state...) })
}

// Len returns the bytes written so far.
func (w *SnapshotWriter) Len() int { return len(w.file) }

// Finish returns the snapshot.
func (w *SnapshotWriter) Finish(lastETag uint64) []byte {
	w.frame(endFrame, func(dst []byte) []byte { return binary.AppendUvarint(dst, lastETag) })
	return w.file
}

func (w *SnapshotWriter) frame(kind byte, appendRecord func([]byte) []byte) {
	w.file = appendRecord(append(w.file, kind, 0, 0, 0, 0))
	frame := w.file[w.summed:]
	binary.LittleEndian.PutUint32(frame[1:], uint32(len(frame)-frameHeaderSize))
	w.sum = crc32.Update(w.sum, crc32.IEEETable, frame)
	w.file = binary.LittleEndian.AppendUint32(w.file, w.sum)
	w.summed = len(w.file)
}

// Snapshot is a snapshot whose checksums have been verified. It borrows the file's bytes.
type Snapshot struct {
	Entries  []Entry
	LastETag uint64
	Page     []byte // nil unless it is a workspace
}

// Entry is a resource of a snapshot, with its documents if it is an index.
type Entry struct {
	Resource
	documents [][]byte
	image     []byte
}

// Image returns the index's image, or nil unless the build with that name wrote one.
func (e *Entry) Image(build string) []byte {
	if c := (cursor{rest: e.image}); string(c.field()) == build {
		return c.rest
	}
	return nil
}

// Len returns the number of documents.
func (e *Entry) Len() int { return len(e.documents) }

// Document decodes the document at a position in upload order.
func (e *Entry) Document(position int) (Document, error) {
	return decodeDocument(e.documents[position])
}

// ReadSnapshot verifies a whole file. The error is a 400 that says whether the file is something
// else, is damaged or comes from a newer Cusp.
func ReadSnapshot(file []byte) (*Snapshot, error) {
	if !IsSnapshot(file) || len(file) < headerSize {
		return nil, fault.New(400, "InvalidSnapshot", "The file is not a Cusp snapshot, or was altered by a transfer as text.")
	}
	switch format := binary.LittleEndian.Uint32(file[len(snapshotMagic):]); {
	case format == 0:
		return nil, damaged(len(snapshotMagic), "it has no format version")
	case format > Format:
		return nil, fault.New(400, "NewerSnapshot", "The snapshot has format %d, and this Cusp reads up to %d. Use a newer Cusp.", format, Format)
	}
	snapshot := &Snapshot{}
	sum := crc32.ChecksumIEEE(file[:headerSize])
	for at := headerSize; ; {
		rest := file[at:]
		room := int64(len(rest) - frameHeaderSize - crc32.Size)
		if room < 0 || int64(binary.LittleEndian.Uint32(rest[1:])) > room {
			return nil, damaged(at, "it is cut short")
		}
		end := frameHeaderSize + int(binary.LittleEndian.Uint32(rest[1:]))
		if sum = crc32.Update(sum, crc32.IEEETable, rest[:end]); sum != binary.LittleEndian.Uint32(rest[end:]) {
			return nil, damaged(at, "a checksum does not match")
		}
		if err := snapshot.take(rest[0], rest[frameHeaderSize:end]); err != nil {
			return nil, damaged(at, err.Error())
		}
		at += end + crc32.Size
		if rest[0] == endFrame {
			if at < len(file) {
				return nil, damaged(at, "something follows its end")
			}
			return snapshot, nil
		}
	}
}

func (s *Snapshot) take(kind byte, record []byte) (err error) {
	switch {
	case kind == resourceFrame:
		var r Resource
		r, err = decodeResource(record)
		s.Entries = append(s.Entries, Entry{Resource: r})
	case kind == documentFrame && len(s.Entries) > 0:
		last := &s.Entries[len(s.Entries)-1]
		last.documents = append(last.documents, record)
	case kind == imageFrame && len(s.Entries) > 0:
		s.Entries[len(s.Entries)-1].image = record
	case kind == pageFrame:
		s.Page = record
	case kind == endFrame:
		s.LastETag, err = decodeNumber(record)
	case kind < 'a' || kind > 'z':
		err = errMalformed
	}
	return err
}

func damaged(offset int, reason string) error {
	return fault.New(400, "InvalidSnapshot", "The snapshot is damaged at byte %d: %s.", offset, reason)
}
