package traffic

import (
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/engine/store/storetest"
)

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func TestRestart(t *testing.T) {
	r := newRig(t, Options{Store: new(store.Memory), Limits: tight})
	for _, requests := range []int{20, 700, 3} {
		stop := r.Run(t.Context())
		r.use(requests)
		r.must(r.Save(t.Context()))
		r.use(2)
		before := r.file()
		r.must(stop())
		if r.open(r.Options); r.file() != before {
			t.Fatalf("after %d requests, a restart changed\n%.2000s\nto\n%.2000s", requests, before, r.file())
		}
	}

	r.clock.Advance(72 * time.Hour)
	r.open(r.Options)
	if notes := r.summary().Notes; hasNote(notes, "stopped") || hasNote(notes, "shutting down") {
		t.Errorf("a pause after the last request skews nothing, but got %q", notes)
	}
	r.use(1)
	r.must(r.Save(t.Context()))
	r.open(r.Options) // as after a crash
	if s := r.summary(); s.Total.Requests != r.sent.Requests || !hasNote(s.Notes, "stopped for 3 days") || !hasNote(s.Notes, "without shutting down") {
		t.Errorf("sent %d, and got %+v", r.sent.Requests, s)
	}

	r.call(204, "DELETE "+Path, "")
	r.must(r.Run(t.Context())())
	if r.open(r.Options); r.file() != "" || len(r.summary().Notes) > 0 {
		t.Errorf("after clearing: %+v", r.summary())
	}
}

// format1 is a page as the first release with recordings wrote it. Never change it.
const format1 = `{"format":1,"saved":1790856000000,"closed":true,"history":{"first":1790855000000,"last":1790855060000},` +
	`"entries":[{"method":"POST","path":"/indexes/shop/docs/search?api-version=2026-04-01","body":{"search":"lamp"},` +
	`"operation":"Query.Search","index":"shop","units":0.00025}],"arrivals":[[0,1790855000000,1],[0,1790855060000,3]]}`

// Large values that are rewritten fragment the data file, which then grows without end.
func TestTheRecordingIsStoredInSmallValues(t *testing.T) {
	s := new(store.Memory)
	r := newRig(t, Options{Store: s})
	r.use(700)
	r.must(r.Save(t.Context()))
	values, largest := 0, 0
	r.must(s.Scan(t.Context(), bucket, func(_ string, value []byte) error {
		values, largest = values+1, max(largest, len(value))
		return nil
	}))
	if values < 2 || largest > 2000 {
		t.Errorf("%d values, of up to %d bytes", values, largest)
	}
}

func TestStoredPages(t *testing.T) {
	holding := func(page string) Options {
		s := new(store.Memory)
		_ = s.Apply(t.Context(), []store.Change{store.PutSealed(bucket, "00000000/00000000", []byte(page))})
		return Options{Store: s}
	}
	r := newRig(t, holding(format1))
	const want = `{"method":"POST","path":"/indexes/shop/docs/search?api-version=2026-04-01","body":{"search":"lamp"},` +
		`"times":[1790855000000,1790855060000],"counts":[1,3],"metered":0.00025}` + "\n"
	if got := r.file(); got != want {
		t.Errorf("got %s", got)
	}
	for _, damaged := range []string{format1[:200], `{"format":1,"arrivals":[[7,1,1]]}`, `{"format":1,"entries":[null]}`} {
		if r.open(holding(damaged)); r.file() != "" || !hasNote(r.summary().Notes, "damaged") {
			t.Errorf("%s gave %+v", damaged, r.summary())
		}
	}
	if _, err := Open(t.Context(), r.service, holding(`{"format":2,"entries":7}`)); !errors.Is(err, errNewer) {
		t.Errorf("got %v", err)
	}
}

func TestAFullDisk(t *testing.T) {
	disk := new(storetest.Flaky)
	r := newRig(t, Options{Store: disk})
	for _, full := range []bool{false, true, false} {
		disk.Full.Store(full)
		r.use(10)
		if err := r.Save(t.Context()); (err != nil) != full || hasNote(r.summary().Notes, "no space left") != full {
			t.Errorf("full: %v, and got %v with %q", full, err, r.summary().Notes)
		}
	}
	if r.open(r.Options); r.summary().Requests != 30 {
		t.Errorf("got %+v", r.summary())
	}
}

func TestClientsAtOnce(t *testing.T) {
	r := newRig(t, Options{Store: new(store.Memory), Limits: tight})
	stop := r.Run(t.Context())
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() {
			for i := range 1000 {
				r.Do(t.Context(), rest.Request{Method: "GET", Path: "/indexes/shop/docs/1?api-version=2026-04-01"})
				if i%250 == 0 {
					r.Do(t.Context(), rest.Request{Method: "GET", Path: Path})
				}
			}
		})
	}
	clients.Wait()
	r.must(stop())
	if r.open(r.Options); r.summary().Requests != 8000 {
		t.Errorf("got %+v", r.summary())
	}
}
