package server_test

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/server"
)

type countingStore struct {
	store.Memory
	writes atomic.Int64
}

func (s *countingStore) Apply(ctx context.Context, changes []store.Change) error {
	s.writes.Add(1)
	return s.Memory.Apply(ctx, changes)
}

func TestTheLedgerIsStoredWithinASecondAndBeforeItIsShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		storage := new(countingStore)
		open := func() *engine.Service {
			service, err := engine.New(t.Context(), engine.Options{Store: storage})
			if err != nil {
				t.Fatal(err)
			}
			return service
		}
		service := open()
		get := func(path string) { service.Do(t.Context(), rest.Request{Method: "GET", Path: path}) }
		expectStored := func(want int) {
			t.Helper()
			if got := open().Books.Statement(1).Minutes[0].Requests; got != want {
				t.Errorf("the store has %d requests, want %d", got, want)
			}
		}
		const billed = "/indexes?api-version=2026-04-01"
		stop := server.KeepLedger(t.Context(), service)

		get(billed)
		get(billed)
		time.Sleep(1100 * time.Millisecond)
		expectStored(2)

		before := storage.writes.Load()
		time.Sleep(10 * time.Second)
		if n := storage.writes.Load() - before; n != 0 {
			t.Errorf("an idle service wrote %d times", n)
		}

		get(billed)
		get("/cusp/ledger")
		expectStored(3)

		get(billed)
		if err := stop(); err != nil {
			t.Error(err)
		}
		expectStored(4)
	})
}
