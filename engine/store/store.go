// Package store defines the storage that a host supplies to the engine, and the formats of what is kept there.
package store

import (
	"context"
	"io"
)

// Store keeps values under keys in named buckets. A bucket exists while it holds a key.
// Its methods may be called from several goroutines.
type Store interface {
	// Apply makes the changes in order, all or none. Once it returns nil, they survive a crash.
	// It keeps no reference to them.
	Apply(ctx context.Context, changes []Change) error

	// Scan calls visit for each entry of a bucket, in the byte order of the keys, and stops at
	// its first error. The value is only valid during that call, and visit must not use the store.
	Scan(ctx context.Context, bucket string, visit func(key string, value []byte) error) error
}

// Action is what a Change does.
type Action uint8

// The actions. Deleting or dropping what does not exist is no error.
const (
	Put    Action = iota // sets the key's value
	Delete               // removes the key
	Drop                 // removes every key of the bucket
)

// Change is one step of a batch. Bucket names and keys are never empty.
type Change struct {
	Action Action
	Bucket string
	Key    string // any bytes
	Value  []byte
}

// Images keeps an image of each index, from which it reopens faster than from its documents. Any may be
// lost or damaged at any time. Its methods may be called from several goroutines.
//
// An image is memory as one build lays it out, and holds the tokens that this build makes. So Read
// must refuse what another build wrote, and whatever did not come from Write.
type Images interface {
	// Read passes an index's image to read, or fails if there is none.
	Read(index string, read func(io.Reader) error) error
	// Write replaces an index's image with what write writes, unless that fails.
	Write(index string, write func(io.Writer) error) error
	// Remove deletes an index's image, if there is one.
	Remove(index string)
	// List names the indexes that have an image.
	List() []string
}

// Journal is what a Store may also offer: a log that is cheap enough to add to in every request,
// because it survives the end of the process but not that of the machine. The ledger is its one
// user, and makes one call at a time.
type Journal interface {
	// Append adds a record, and keeps no reference to it.
	Append(record []byte) error
	// Replay visits the records that are whole, oldest first.
	Replay(visit func(record []byte))
	// Mark returns a function that discards the records appended so far. It may run beside Append.
	Mark() (discard func())
}
