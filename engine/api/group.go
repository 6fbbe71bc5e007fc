package api

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

// A small batch spends most of its time waiting for the disk. So whoever gets an index's lock also
// carries out the small batches that wait for it, and stores them together. Batches that have no key
// in common do not affect each other, so each can be rehearsed before any is applied.

const (
	smallBatch     = 64 << 10 // bytes of a request's body
	largestGroup   = 64
	largestStoring = 4 << 20 // bytes of documents, past which a group takes no more
)

var (
	errRehearsal = errors.New("only a rehearsal")
	errUnapplied = errors.New("the batch was stored, but a bug in Cusp keeps it from showing until a restart")
)

// groupWrite is a small batch that waits for the lock of its index.
type groupWrite struct {
	ctx     context.Context
	name    string
	batch   Batch
	actions []document.Action
	places  []store.Place

	answered bool // if not, the batch must be written alone
	outcomes []index.Outcome
	err      error
	release  func() // hands the three above to their owner
}

func (w *groupWrite) answer(outcomes []index.Outcome, err error) {
	w.answered, w.outcomes, w.err = true, outcomes, err
}

type writeQueue struct {
	mu      sync.Mutex
	waiting []*groupWrite
}

func (q *writeQueue) add(w *groupWrite) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = append(q.waiting, w)
}

// take removes w, and up to so many others. It returns none if w has been taken already.
func (q *writeQueue) take(w *groupWrite, others int) []*groupWrite {
	q.mu.Lock()
	defer q.mu.Unlock()
	at := slices.Index(q.waiting, w)
	if at < 0 {
		return nil
	}
	q.waiting = slices.Delete(q.waiting, at, at+1)
	others = min(others, len(q.waiting))
	group := append([]*groupWrite{w}, q.waiting[:others]...)
	q.waiting = slices.Delete(q.waiting, 0, others)
	return group
}

// writeSmall is Write for a batch that may share a sync with others.
func (s *Service) writeSmall(ctx context.Context, name string, b Batch) ([]index.Outcome, error) {
	def, err := s.findIndex(name)
	if err != nil || s.options.Store == nil {
		return s.Write(ctx, name, b)
	}
	released, release := context.WithCancel(context.Background())
	defer release()
	waiting, stop := context.WithCancel(ctx)
	defer stop()
	w, c := &groupWrite{ctx: ctx, name: name, batch: b, release: func() { release(); stop() }}, def.contents
	c.queue.add(w)
	_ = s.names.hold(waiting, func() error { // it fails if the caller has left, or another has done the work
		s.writeGroup(c, c.queue.take(w, largestGroup-1))
		return nil
	}, Key{Indexes, def.Name})
	if c.queue.take(w, 0) != nil {
		return nil, rest.Canceled(ctx)
	}
	if <-released.Done(); w.answered {
		return w.outcomes, w.err
	}
	return s.Write(ctx, name, b)
}

func (s *Service) writeGroup(c *contents, group []*groupWrite) {
	for _, w := range group {
		defer w.release()
	}
	var def indexDefinition
	var members []*groupWrite
	var storing []store.Change
	keys, size := map[string]bool{}, 0
	for _, w := range group {
		found, err := s.findIndex(w.name)
		if err != nil || found.contents != c || size > largestStoring {
			continue
		}
		if def = found; len(group) == 1 || len(c.places) > index.MaxDocuments-largestGroup*document.MaxActions {
			w.answer(s.write(w.ctx, def, w.batch))
			continue
		}
		changes, ok := s.rehearse(def, w, keys)
		if !ok {
			continue
		}
		for _, change := range changes {
			size += len(change.Value)
		}
		members, storing = append(members, w), append(storing, changes...)
	}
	var err error
	if len(storing) > 0 {
		err = s.save(members[0].ctx, storing)
	}
	for _, w := range members {
		w.answer(nil, cmp.Or(err, errUnapplied)) // so that after a panic, none is stored a second time
	}
	if err != nil {
		return
	}
	for _, w := range members {
		// It is stored, so the host must not be asked again whether there is memory for it.
		w.answer(c.apply(context.Background(), w.actions, Batch{Work: w.batch.Work}, func(changes []index.Change) error {
			c.record(changes, w.places)
			return nil
		}))
	}
}

// rehearse returns what a batch would store, unless it fails or has one of the keys, to which it then adds its own.
func (s *Service) rehearse(def indexDefinition, w *groupWrite, keys map[string]bool) (storing []store.Change, ok bool) {
	var err error
	if w.actions, err = w.batch.Parse(def.Index); err != nil || slices.ContainsFunc(w.actions, func(a document.Action) bool { return keys[a.Key] }) {
		return nil, false
	}
	if err = s.admitWrite(def, w.actions, w.batch.Work); err != nil {
		w.answer(nil, err)
		return nil, false
	}
	_, err = def.contents.apply(w.ctx, w.actions, Batch{}, func(changes []index.Change) error {
		storing, w.places = def.prepare(changes)
		return errRehearsal
	})
	if err != nil && !errors.Is(err, errRehearsal) || w.ctx.Err() != nil {
		return nil, false
	}
	for _, action := range w.actions {
		keys[action.Key] = true
	}
	return storing, true
}
