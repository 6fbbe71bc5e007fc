package billing

import (
	"encoding/binary"
	"encoding/json/v2"
	"hash/crc32"
	"time"

	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/meter"
)

// entry is a request, or else units of a meter.
type entry struct {
	Time     time.Time    `json:"time"`
	Work     *meter.Work  `json:"work,omitzero"`
	Searches []meter.Work `json:"searches,omitzero"` // those of Work, whose JSON leaves them out
	Charge   cost.Charge  `json:"charge,omitzero"`
	Meter    string       `json:"meter,omitzero"`
	Units    float64      `json:"units,omitzero"`
}

// storedLedger is the ledger's record in the store.
type storedLedger struct {
	*cost.Ledger
	Journaled uint64 `json:"journaled,omitzero"` // the number of the last entry of the journal that it includes
}

const numberSize = 8 // an entry's number comes before its JSON

// enter adds to the ledger and the journal, and reports whether the minute has had one request.
func (b *Books) enter(e entry) (first bool) {
	var record []byte
	if b.journal != nil {
		text, _ := json.Marshal(new(e)) // finite numbers and valid names
		record = append(make([]byte, numberSize, numberSize+len(text)), text...)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.apply(&e)
	if record != nil {
		b.journaled++
		binary.LittleEndian.PutUint64(record, b.journaled)
		_ = b.journal.Append(record) // the next Save stores it, or reports that it cannot
	}
	return b.ledger.Open.Requests == 1
}

func (b *Books) apply(e *entry) {
	b.advance(e.Time)
	if b.unsaved = true; e.Work == nil {
		b.ledger.RecordUnits(e.Meter, e.Units)
	} else {
		b.ledger.Record(b.service.Model(), e.Time, e.Work, e.Charge)
	}
}

// replay enters what the journal has beyond the stored ledger, whose record is given.
func (b *Books) replay(stored []byte) {
	if b.journaled == 0 {
		// A Cusp without a journal wrote it, so only entries that were numbered from this very record follow it.
		b.journaled = uint64(crc32.ChecksumIEEE(stored))<<20 + 1
	}
	b.journal.Replay(func(record []byte) {
		var e entry
		if len(record) < numberSize || binary.LittleEndian.Uint64(record) != b.journaled+1 || json.Unmarshal(record[numberSize:], &e) != nil {
			return
		}
		if e.Work != nil {
			e.Work.Searches = e.Searches
		}
		b.apply(&e)
		b.journaled++
	})
}
