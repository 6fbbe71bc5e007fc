package disk

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"strings"
)

// A digest sums up which entries the file has. Each value has a checksum of its own, but none of
// those shows that an entry, or a whole bucket, has gone missing.
type digest struct {
	tx  uint64 // the transaction after which it holds
	sum uint64
}

// weigh returns an entry's part of the sum. The end of a value is where the engine keeps its checksum.
func weigh(bucket, key, value []byte) uint64 {
	if !strings.HasPrefix(string(bucket), dataPrefix) {
		return 0
	}
	sum := crc32.Update(crc32.ChecksumIEEE(bucket), crc32.IEEETable, key)
	return uint64(sum)<<32 | uint64(crc32.Update(sum, crc32.IEEETable, value[max(0, len(value)-crc32.Size):]))
}

func (d digest) record() []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, d.tx), d.sum)
}

// verify compares what was found with what the last writer recorded. One that keeps no digest
// leaves none, or that of an earlier transaction.
func (d digest) verify(recorded []byte) error {
	if found := d.record(); len(recorded) == len(found) && binary.LittleEndian.Uint64(recorded) == d.tx && string(recorded) != string(found) {
		return fmt.Errorf("%w (entries are missing or altered)", ErrDamaged)
	}
	return nil
}
