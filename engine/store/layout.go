package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// The buckets of a service. Other features keep their state in buckets of their own.
const (
	serviceBucket   = "service"
	resourcesBucket = "resources"
	formatKey       = "format"
	lastETagKey     = "etag"
)

// DocumentsBucket names the bucket that holds an index's documents.
func DocumentsBucket(index string) string { return "documents/" + index }

// PutSealed returns the change that stores a record with a checksum, for ScanSealed to verify.
// It appends to record.
func PutSealed(bucket, key string, record []byte) Change {
	return Change{Bucket: bucket, Key: key, Value: binary.LittleEndian.AppendUint32(record, checksum(key, record))}
}

func checksum(key string, record []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE([]byte(key)), crc32.IEEETable, record)
}

// ScanSealed scans a bucket that PutSealed filled, and fails on an entry that has changed since.
func ScanSealed(ctx context.Context, s Store, bucket string, visit func(key string, record []byte) error) error {
	return s.Scan(ctx, bucket, func(key string, value []byte) error {
		record, err := unseal(bucket, key, value)
		if err != nil {
			return err
		}
		return visit(key, record)
	})
}

func unseal(bucket, key string, value []byte) (record []byte, err error) {
	end := len(value) - crc32.Size
	if end < 0 || binary.LittleEndian.Uint32(value[end:]) != checksum(key, value[:end]) {
		return nil, fmt.Errorf("the stored data is damaged: the entry %q of %q fails its checksum", key, bucket)
	}
	return value[:end], nil
}

// PutHead returns the changes that record the format and the last ETag issued.
func PutHead(lastETag uint64) []Change {
	return []Change{
		PutSealed(serviceBucket, formatKey, binary.AppendUvarint(nil, Format)),
		PutSealed(serviceBucket, lastETagKey, binary.AppendUvarint(nil, lastETag)),
	}
}

// LoadHead returns the last ETag issued, and refuses a store in a newer format.
func LoadHead(ctx context.Context, s Store) (lastETag uint64, err error) {
	var format uint64
	err = ScanSealed(ctx, s, serviceBucket, func(key string, record []byte) (err error) {
		switch key {
		case formatKey:
			format, err = decodeNumber(record)
		case lastETagKey:
			lastETag, err = decodeNumber(record)
		}
		return err
	})
	if format > Format {
		return 0, fmt.Errorf("the stored data has format %d, and this Cusp reads up to %d: use a newer Cusp", format, Format)
	}
	return lastETag, err
}

// PutResource returns the change that stores a definition.
func PutResource(r Resource) Change {
	return PutSealed(resourcesBucket, r.Collection+"/"+r.Name, r.appendTo(nil))
}

// DeleteResource returns the change that removes a definition.
func DeleteResource(collection, name string) Change {
	return Change{Action: Delete, Bucket: resourcesBucket, Key: collection + "/" + name}
}

// LoadResources returns every stored definition.
func LoadResources(ctx context.Context, s Store) ([]Resource, error) {
	var all []Resource
	err := ScanSealed(ctx, s, resourcesBucket, func(_ string, record []byte) error {
		r, err := decodeResource(bytes.Clone(record))
		all = append(all, r)
		return err
	})
	return all, err
}

// positionKey sorts as the number does, so that a scan returns documents in upload order.
func positionKey(position uint64) string {
	return string(binary.BigEndian.AppendUint64(nil, position))
}

// PutDocument returns the change that stores a document at a position in its index's upload order.
func PutDocument(index string, position uint64, d Document) Change {
	size := len(d.JSON) + binary.MaxVarintLen32 + crc32.Size
	for _, vector := range d.Vectors {
		size += binary.MaxVarintLen32 + 4*len(vector)
	}
	return PutSealed(DocumentsBucket(index), positionKey(position), d.appendTo(make([]byte, 0, size)))
}

// DeleteDocument returns the change that removes the document at a position.
func DeleteDocument(index string, position uint64) Change {
	return Change{Action: Delete, Bucket: DocumentsBucket(index), Key: positionKey(position)}
}

// Place says where a document is stored, and tells it from another that was stored there.
type Place struct {
	Position  uint64 // from 1
	size, sum uint32
}

// PlaceOf returns the place that a change from PutDocument fills.
func PlaceOf(put Change) Place {
	return Place{
		Position: binary.BigEndian.Uint64([]byte(put.Key)),
		size:     uint32(len(put.Value)),
		sum:      binary.LittleEndian.Uint32(put.Value[len(put.Value)-crc32.Size:]),
	}
}

// ScanDocuments visits an index's documents from a position on, in upload order. Their JSON is only valid during the visit.
func ScanDocuments(ctx context.Context, s Store, index string, from uint64, visit func(Place, Document) error) error {
	return scanPlaces(ctx, s, index, from, func(place Place, record []byte) error {
		d, err := decodeDocument(record)
		if err != nil {
			return err
		}
		return visit(place, d)
	})
}

// Places verifies an index's documents without decoding them, and returns their places in upload order.
func Places(ctx context.Context, s Store, index string) (places []Place, err error) {
	err = scanPlaces(ctx, s, index, 0, func(place Place, _ []byte) error {
		places = append(places, place)
		return nil
	})
	return places, err
}

func scanPlaces(ctx context.Context, s Store, index string, from uint64, visit func(place Place, record []byte) error) error {
	bucket, first := DocumentsBucket(index), positionKey(from)
	return s.Scan(ctx, bucket, func(key string, value []byte) error {
		if len(key) != len(first) {
			return errMalformed
		}
		if key < first {
			return nil
		}
		record, err := unseal(bucket, key, value)
		if err != nil {
			return err
		}
		return visit(PlaceOf(Change{Key: key, Value: value}), record)
	})
}
