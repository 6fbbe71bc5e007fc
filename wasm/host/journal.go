package host

import (
	"context"

	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/wasm/abi"
)

func addJournalServices(services map[string]hostService, journal store.Journal) {
	var discard func() // the ledger saves once at a time, so there is one mark
	services[abi.JournalAppend] = func(_ context.Context, record []byte, _ func([]byte) error) ([]byte, error) {
		return nil, journal.Append(record)
	}
	services[abi.JournalReplay] = func(_ context.Context, _ []byte, send func([]byte) error) (_ []byte, err error) {
		journal.Replay(func(record []byte) {
			if err == nil {
				err = send(record)
			}
		})
		return nil, err
	}
	services[abi.JournalMark] = func(context.Context, []byte, func([]byte) error) ([]byte, error) {
		discard = journal.Mark()
		return nil, nil
	}
	services[abi.JournalDiscard] = func(context.Context, []byte, func([]byte) error) ([]byte, error) {
		discard()
		return nil, nil
	}
}
