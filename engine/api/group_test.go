package api_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

// slowFolder takes a second over each write.
type slowFolder struct {
	folder
	syncs atomic.Int64
}

func (f *slowFolder) Apply(ctx context.Context, changes []store.Change) error {
	f.syncs.Add(1)
	time.Sleep(time.Second)
	return f.folder.Apply(ctx, changes)
}

const writeBooks = "POST /indexes/books/docs/index"

func TestWaitingBatchesShareASyncAndAnswerAsIfAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := new(slowFolder)
		c, twin := open(t, api.Options{Store: f}).stock(), open(t, api.Options{}).stock()
		bodies := []string{
			batch(`{"id":"first"}`), batch(`{"id":"x","title":"sea"}`, `{"id":"x","title":"noir"}`), batch(`{"@search.action":"merge","id":"a","year":7}`),
			batch(`{"@search.action":"merge","id":"none"}`), batch(`{"@search.action":"delete","id":"c"}`, `{"id":"bad key"}`), `{"value":[`,
			batch(`{"@search.action":"merge","id":"x","year":8}`),
		}
		f.syncs.Store(0)
		leaving, leave := context.WithCancel(t.Context())
		var writers sync.WaitGroup
		for _, body := range bodies {
			want := twin.Do(t.Context(), request(writeBooks, body, "x-cusp-meter: detail"))
			writers.Go(func() {
				c.expect(want.Status, writeBooks, body, "x-cusp-meter: detail").hasHeader(rest.MeterHeader, want.Header[rest.MeterHeader]).is(string(want.Body))
			})
			synctest.Wait()
		}
		writers.Go(func() {
			if got := c.Do(leaving, request(writeBooks, batch(`{"id":"left"}`))); got.Status != 499 {
				t.Errorf("a caller that left got %d", got.Status)
			}
		})
		synctest.Wait()
		leave()
		if writers.Wait(); f.syncs.Load() != 3 { // the first, the group, and the one that shares a key
			t.Errorf("there were %d syncs", f.syncs.Load())
		}
		sameAnswers(twin, c)
		sameAnswers(twin, f.open(t))
	})
}

func TestConcurrentWritesLeaveTheStoreAsTheIndex(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := new(slowFolder)
		c := open(t, api.Options{Store: f, Images: &f.images}).stock()
		for round := range uint64(25) {
			var writers sync.WaitGroup
			for writer := range uint64(12) {
				writers.Go(func() {
					random := rand.New(rand.NewPCG(round, writer))
					time.Sleep(time.Duration(random.IntN(3000)) * time.Millisecond)
					f.Full.Store(random.IntN(6) == 0)
					got := c.Do(t.Context(), request(writeBooks, randomBatch(random, 80, "title")))
					if got.Status > 207 && got.Status != 503 {
						t.Errorf("got %d %s", got.Status, got.Body)
					}
				})
			}
			if writers.Wait(); round%4 == 0 {
				c.saveImages()
			}
			if reopened := f.open(t); reopened.everything() != c.everything() {
				t.Fatalf("round %d: the store has %v, the service %v", round, reopened.uploadOrder(), c.uploadOrder())
			}
		}
	})
}
