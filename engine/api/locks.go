package api

import (
	"context"
	"slices"
	"sync"

	"github.com/cuspsearch/cusp/engine/rest"
)

// locks gives each name, whether or not a resource has it, to one writer at a time.
type locks struct {
	mu    sync.Mutex
	turns map[Key]*turn
}

type turn struct {
	held  chan struct{} // full while someone has the lock; its waiters are served in order
	users int           // holding or waiting
}

// hold runs change with the locks of the keys. It takes them in order, so two callers never wait for each other.
func (l *locks) hold(ctx context.Context, change func() error, keys ...Key) error {
	for _, key := range slices.Compact(slices.SortedFunc(slices.Values(keys), compareKeys)) {
		t := l.join(key)
		defer l.leave(key, t)
		select {
		case t.held <- struct{}{}:
			defer func() { <-t.held }()
		case <-ctx.Done():
			return rest.Canceled(ctx)
		}
	}
	return change()
}

func (l *locks) join(key Key) *turn {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.turns == nil {
		l.turns = map[Key]*turn{}
	}
	if l.turns[key] == nil {
		l.turns[key] = &turn{held: make(chan struct{}, 1)}
	}
	l.turns[key].users++
	return l.turns[key]
}

func (l *locks) leave(key Key, t *turn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if t.users--; t.users == 0 {
		delete(l.turns, key)
	}
}

// wanted reports whether someone waits for a lock that the caller holds.
func (l *locks) wanted(key Key) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.turns[key].users > 1
}
