//go:build wasip1

package main

import "github.com/cuspsearch/cusp/wasm/abi"

// journaledStore is the store of a host that also has a store.Journal.
type journaledStore struct{ hostStore }

func (journaledStore) Append(record []byte) error { return call(abi.JournalAppend, record, ignore) }

func (journaledStore) Replay(visit func(record []byte)) {
	_ = call(abi.JournalReplay, nil, func(record []byte) error { // it cannot fail, nor can the calls of Mark
		if len(record) > 0 { // the last part is empty
			visit(record)
		}
		return nil
	})
}

func (journaledStore) Mark() (discard func()) {
	_ = call(abi.JournalMark, nil, ignore)
	return func() { _ = call(abi.JournalDiscard, nil, ignore) }
}
