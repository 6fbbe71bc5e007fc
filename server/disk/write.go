package disk

import (
	"context"
	"errors"
	"fmt"
	"sync"

	bolt "go.etcd.io/bbolt"

	"github.com/cuspsearch/cusp/engine/store"
)

var errInDoubt = errors.New("the disk failed while a change was being made final; restart Cusp")

// writers lets the calls that arrive during one sync share the next. Unlike bbolt's Batch, it delays none.
type writers struct {
	mu      sync.Mutex
	waiting []*batch

	turn    sync.Mutex // guards the rest, and each batch's outcome
	digest  digest
	inDoubt bool
}

type batch struct {
	changes []store.Change
	done    bool
	err     error
}

// Apply implements store.Store. It returns once the changes are synced to the disk.
func (s *Store) Apply(_ context.Context, changes []store.Change) error {
	w, own := &s.writers, &batch{changes: changes}
	w.mu.Lock()
	w.waiting = append(w.waiting, own)
	w.mu.Unlock()

	w.turn.Lock()
	defer w.turn.Unlock()
	if !own.done {
		w.mu.Lock()
		group := w.waiting
		w.waiting = nil
		w.mu.Unlock()
		s.commitGroup(group)
	}
	if own.err != nil {
		return fmt.Errorf("cannot write to %s: %w", FileName, own.err)
	}
	return nil
}

func (s *Store) commitGroup(group []*batch) {
	err := s.commit(group)
	if err != nil && s.images.evict() { // they may have taken the room that the data needs
		err = s.commit(group)
	}
	for _, b := range group {
		if b.done, b.err = true, err; err != nil && len(group) > 1 {
			b.err = s.commit([]*batch{b}) // so that none fails for another's sake
		}
	}
}

func (s *Store) commit(group []*batch) error {
	w := &s.writers
	if w.inDoubt {
		return errInDoubt
	}
	next := digest{sum: w.digest.sum}
	err := guard(func() error {
		return s.db.Update(func(tx *bolt.Tx) error {
			next.tx = uint64(tx.ID())
			for _, b := range group {
				for _, change := range b.changes {
					if err := apply(tx, change, &next); err != nil {
						return err
					}
				}
			}
			return tx.Bucket([]byte(ownBucket)).Put([]byte(digestKey), next.record())
		})
	})
	if err == nil {
		w.digest = next
	} else if next.tx != 0 && s.lastTx() == next.tx {
		w.inDoubt = true // the file has a change that the engine will be told was not made
	}
	return err
}

func apply(tx *bolt.Tx, change store.Change, d *digest) (err error) {
	name, key := []byte(dataPrefix+change.Bucket), []byte(change.Key)
	bucket := tx.Bucket(name)
	switch {
	case bucket == nil && change.Action != store.Put:
		return nil
	case bucket == nil:
		if bucket, err = tx.CreateBucket(name); err != nil {
			return err
		}
	case change.Action == store.Drop:
		entries := bucket.Cursor()
		for key, value := entries.First(); key != nil; key, value = entries.Next() {
			d.sum -= weigh(name, key, value)
		}
		return tx.DeleteBucket(name)
	}
	if old := bucket.Get(key); old != nil {
		d.sum -= weigh(name, key, old)
	}
	if change.Action == store.Delete {
		return bucket.Delete(key)
	}
	d.sum += weigh(name, key, change.Value)
	bucket.FillPercent = 0.9 // documents are appended, so pages need little room to spare
	if change.Value == nil {
		return bucket.Put(key, []byte{}) // which Get tells from none
	}
	return bucket.Put(key, change.Value)
}
