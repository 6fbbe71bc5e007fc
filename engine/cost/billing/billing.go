// Package billing keeps a service's ledger and its cost model, stores them and answers their routes.
package billing

import (
	"bytes"
	"context"
	"encoding/json/v2"
	"fmt"
	"sync"
	"time"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

// Where the books are stored.
const (
	stateBucket   = "billing"
	ledgerKey     = "ledger"
	profileKey    = "profile"
	minutesBucket = "billing/minutes"
)

// Books bills a service's requests. It is safe for concurrent use.
//
// The ledger is stored after the first request of each minute, before its route shows it, and by
// Save. Storing it for every request would make each query wait for the disk, so in between the
// requests go to the store's journal, if it has one.
type Books struct {
	service *api.Service
	store   store.Store   // may be nil
	journal store.Journal // may be nil
	base    *cost.Model   // with the host's profile, under any that a request puts

	mu        sync.Mutex
	ledger    cost.Ledger
	pending   []store.Change // closed minutes that are not stored yet
	unsaved   bool           // usage was entered since the last Save
	journaled uint64         // the number of the journal's last entry
	problem   string         // with storing or restoring, for the statement

	saving sync.Mutex // orders the writes to the store, so that requests need not wait for them; taken before mu
}

// Open starts billing a service, from where its store left off. Until it returns, the service must
// get no request; after that, its hooks must call Admit and Observe. The host's profile may be empty.
func (b *Books) Open(ctx context.Context, service *api.Service, s store.Store, profile []byte) (err error) {
	b.service, b.store, b.base = service, s, service.Model()
	b.journal, _ = s.(store.Journal)
	if len(profile) > 0 {
		if b.base, err = b.base.With(profile); err != nil {
			return err
		}
		service.SetModel(b.base)
	}
	if s != nil {
		if err := b.restore(ctx, profile); err != nil {
			return fmt.Errorf("reading the ledger: %w", err)
		}
	}
	service.Handle(b.routes()...)
	return nil
}

func (b *Books) restore(ctx context.Context, hostProfile []byte) error {
	var ledgerRecord []byte
	err := store.ScanSealed(ctx, b.store, stateBucket, func(key string, record []byte) error {
		if key == ledgerKey {
			stored := storedLedger{Ledger: &b.ledger}
			err := json.Unmarshal(record, &stored)
			ledgerRecord, b.journaled = bytes.Clone(record), stored.Journaled
			return err
		}
		// What the host names at start wins over what a request put earlier.
		model, err := b.base.With(record)
		if err == nil && len(hostProfile) > 0 {
			model, err = model.With(hostProfile)
		}
		if err != nil {
			// It may rest on a region of a host's profile that is gone, which must not lock the data away.
			b.problem = "The stored cost profile is not in use. " + err.Error()
		} else {
			b.service.SetModel(model)
		}
		return nil
	})
	if err != nil {
		return err
	}
	err = store.ScanSealed(ctx, b.store, minutesBucket, func(_ string, record []byte) error {
		var minute cost.Minute
		err := json.Unmarshal(record, &minute)
		b.ledger.Closed = append(b.ledger.Closed, minute)
		return err
	})
	if err == nil && b.journal != nil {
		b.replay(ledgerRecord)
	}
	return err
}

// Admit closes the minutes that are over before a request can change or delete an index, so that
// they are billed at the sizes which held then.
func (b *Books) Admit(c *rest.Call) {
	if c.Route.Query {
		return
	}
	now := b.service.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.advance(now)
}

// Observe enters a finished request.
func (b *Books) Observe(e api.Event) {
	if e.Work.Operation != "" && b.enter(entry{Time: e.Time.Add(e.Duration), Work: e.Work, Searches: e.Work.Searches, Charge: e.Charge}) {
		_ = b.Save(context.Background()) // the request stands; the statement reports the failure
	}
}

// Clear empties the ledger of a service in memory, whose clock is about to be set.
func (b *Books) Clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.ledger, b.unsaved = cost.Ledger{}, true
}

// RecordUnits adds to a meter that is billed apart from Compute Units, such as cost.AgenticRetrieval.
func (b *Books) RecordUnits(meter string, units float64) {
	b.enter(entry{Time: b.service.Now(), Meter: meter, Units: units})
}

// advance reads the indexes' sizes only when a minute is over, never for each request.
func (b *Books) advance(now time.Time) {
	if !b.ledger.Due(now) {
		return
	}
	b.measure()
	closed, dropped := b.ledger.Advance(b.service.Model(), now)
	if b.store == nil {
		return
	}
	for _, minute := range closed {
		record, _ := json.Marshal(minute, json.Deterministic(true)) // finite numbers and valid names
		b.pending = append(b.pending, store.PutSealed(minutesBucket, minuteKey(minute), record))
	}
	for _, minute := range dropped {
		b.pending = append(b.pending, store.Change{Action: store.Delete, Bucket: minutesBucket, Key: minuteKey(minute)})
	}
}

func minuteKey(m cost.Minute) string { return m.Start.Format(time.RFC3339) }

func (b *Books) measure() {
	sizes := map[string]cost.Footprint{}
	for _, ix := range b.service.Indexes() {
		r := ix.Read()
		def, census := r.Definition(), r.Census()
		r.Close()
		sizes[def.Name] = b.service.Model().Size(def, census).Footprint()
	}
	b.ledger.Measure(sizes)
}

// Save stores the ledger, unless there is no new usage. A host calls it now and then, and before it stops.
func (b *Books) Save(ctx context.Context) error {
	if b.store == nil {
		return nil
	}
	b.saving.Lock()
	defer b.saving.Unlock()
	b.mu.Lock()
	if !b.unsaved && len(b.pending) == 0 {
		b.mu.Unlock()
		return nil
	}
	state, err := json.Marshal(storedLedger{&b.ledger, b.journaled}, json.Deterministic(true))
	minutes := b.pending
	b.pending, b.unsaved = nil, false
	discard := func() {}
	if b.journal != nil {
		discard = b.journal.Mark()
	}
	b.mu.Unlock()
	if err == nil {
		err = b.store.Apply(context.WithoutCancel(ctx), append(minutes, store.PutSealed(stateBucket, ledgerKey, state)))
	}
	if err == nil {
		discard()
	} else {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.pending = append(minutes[max(0, len(minutes)-2*cost.KeptMinutes):], b.pending...)
		b.unsaved = true
		b.problem = "The ledger could not be stored at " + b.ledger.Open.Start.Format(time.RFC3339) + ": " + err.Error()
	}
	return err
}

// Statement is the answer of GET /cusp/ledger.
type Statement struct {
	Now    time.Time   `json:"now"`
	Region string      `json:"region"`
	Prices cost.Region `json:"prices"`
	cost.Statement
	Problem string `json:"problem,omitzero"`
}

// Statement returns the ledger up to now, with the detail of so many minutes, the open one included.
func (b *Books) Statement(minutes int) Statement {
	now, model := b.service.Now().UTC(), b.service.Model()
	since := time.Unix((now.Unix()/60+1-int64(minutes))*60, 0)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.advance(now)
	b.measure()
	return Statement{now, model.Region, model.Prices(), b.ledger.Statement(model, since), b.problem}
}
