package abi

import "github.com/cuspsearch/cusp/engine/store"

// The host's services for a store.Store.
const (
	StoreApply = "store.apply" // takes a list of changes
	StoreScan  = "store.scan"  // takes a bucket's name, and answers in parts that each list some of its entries
)

// AppendChange adds a change to a list: its action as a uint32, then its bucket, key and value,
// each after its length.
func AppendChange(dst []byte, c store.Change) []byte {
	dst = little.AppendUint32(dst, uint32(c.Action))
	dst = append(little.AppendUint32(dst, uint32(len(c.Bucket))), c.Bucket...)
	dst = append(little.AppendUint32(dst, uint32(len(c.Key))), c.Key...)
	return append(little.AppendUint32(dst, uint32(len(c.Value))), c.Value...)
}

// ParseChanges reads a list of changes. Their values borrow from data.
func ParseChanges(data []byte) ([]store.Change, error) {
	r := reader{data: data}
	field := func() []byte { return r.take(uint64(r.word())) }
	var changes []store.Change
	for len(r.data) > 0 && r.err == nil {
		changes = append(changes, store.Change{Action: store.Action(r.word()), Bucket: string(field()), Key: string(field()), Value: field()})
	}
	return changes, r.err
}

// The host's services for a store.Journal.
const (
	JournalAppend  = "journal.append"  // takes a record
	JournalReplay  = "journal.replay"  // answers with a part for each record, and an empty last one
	JournalMark    = "journal.mark"    // notes where the journal ends
	JournalDiscard = "journal.discard" // discards the records before the latest mark
)

// The host's services for a store.Images. One image is written at a time.
const (
	ImageRead   = "image.read"   // takes an index's name, and answers with its image in parts
	ImageBegin  = "image.begin"  // takes an index's name
	ImageAppend = "image.append" // takes the next part
	ImageEnd    = "image.end"    // takes nothing to keep the image, or the reason not to
	ImageRemove = "image.remove" // takes an index's name
	ImageList   = "image.list"   // answers with names, one a line
)

// Unstamped is the place in cusp.wasm that host.Build overwrites with a hash of the module, in hexadecimal.
const Unstamped = "(this module has no build stamp)"
