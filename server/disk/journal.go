package disk

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strconv"
	"sync"
)

const (
	journalFolder = "cusp.journal"
	frameHeader   = 8 // a record's length and checksum
)

// journal is a store.Journal in numbered files, of which each Mark begins another. It never syncs.
type journal struct {
	dir string

	mu     sync.Mutex
	number uint64   // of the file that takes the next record
	file   *os.File // nil until there is one
	frame  []byte
}

// numbers lists the files, oldest first.
func (j *journal) numbers() (numbers []uint64) {
	files, _ := os.ReadDir(j.dir) // no folder, no records
	for _, file := range files {
		if number, err := strconv.ParseUint(file.Name(), 16, 63); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (j *journal) path(number uint64) string {
	return filepath.Join(j.dir, fmt.Sprintf("%016x", number))
}

func (j *journal) open() {
	for _, number := range j.numbers() {
		j.number = number + 1
	}
}

// Append implements store.Journal.
func (j *journal) Append(record []byte) (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file == nil {
		if err := os.MkdirAll(j.dir, 0o700); err != nil {
			return err
		}
		if j.file, err = os.OpenFile(j.path(j.number), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			return err
		}
	}
	j.frame = binary.LittleEndian.AppendUint32(j.frame[:0], uint32(len(record)))
	j.frame = append(binary.LittleEndian.AppendUint32(j.frame, crc32.ChecksumIEEE(record)), record...)
	_, err = j.file.Write(j.frame)
	return err
}

// Replay implements store.Journal. A file ends at its first record that is not whole.
func (j *journal) Replay(visit func(record []byte)) {
	for _, number := range j.numbers() {
		rest, _ := os.ReadFile(j.path(number)) // what cannot be read is lost, as in a power cut
		for len(rest) > frameHeader {
			size, sum := binary.LittleEndian.Uint32(rest), binary.LittleEndian.Uint32(rest[4:])
			if rest = rest[frameHeader:]; size == 0 || uint64(size) > uint64(len(rest)) || crc32.ChecksumIEEE(rest[:size]) != sum {
				break
			}
			visit(rest[:size])
			rest = rest[size:]
		}
	}
}

// Mark implements store.Journal.
func (j *journal) Mark() (discard func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file != nil {
		_ = j.file.Close() // nothing is buffered
		j.file = nil
		j.number++
	}
	next := j.number
	return func() {
		for _, number := range j.numbers() {
			if number < next {
				_ = os.Remove(j.path(number)) // the next call tries again
			}
		}
	}
}
