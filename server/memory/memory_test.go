package memory

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
)

const limit = 1 << 30

// withHeap returns a limit whose heap is as large as the test says.
func withHeap() (*Limit, *atomic.Int64) {
	l, heap := New(limit), new(atomic.Int64)
	l.measure = func(string) int64 { return heap.Load() }
	return l, heap
}

func status(err error) int {
	if err == nil {
		return 200
	}
	return rest.Failure(err).Status
}

func TestAFullServiceRefusesOnlyWhatAddsData(t *testing.T) {
	service, err := engine.New(t.Context(), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	l, heap := withHeap()
	expect := func(want int, line, body string, progress func(rest.Progress)) []byte {
		t.Helper()
		method, path, _ := strings.Cut(line, " ")
		if !strings.HasPrefix(path, "/cusp/") {
			path += "?api-version=2024-07-01"
		}
		got := Guarded{service, l}.Do(t.Context(), rest.Request{Method: method, Path: path, Body: []byte(body), Progress: progress})
		if got.Status != want || want == 507 && !strings.Contains(string(got.Body), "--memory-limit") {
			t.Errorf("%s: got %d, want %d: %.300s", line, got.Status, want, got.Body)
		}
		return got.Body
	}
	const index, upload = `{"name":"books","fields":[{"name":"id","type":"Edm.String","key":true}]}`, "POST /indexes/books/docs/index"
	documents := make([]string, 1000)
	for i := range documents {
		documents[i] = fmt.Sprintf(`{"id":"%d"}`, i)
	}
	expect(201, "POST /indexes", index, nil)
	expect(200, upload, `{"value":[`+strings.Join(documents, ",")+`]}`, nil)

	heap.Store(l.Quota() + 1)
	expect(507, upload, `{"value":[{"id":"a"},{"@search.action":"delete","id":"1"}]}`, nil)
	expect(507, "POST /cusp/tick", "", nil)
	expect(200, upload, `{"value":[{"@search.action":"delete","id":"1"}]}`, nil)
	expect(200, "POST /indexes/books/docs/search", `{"search":"2"}`, nil)
	expect(204, "POST /cusp/ledger/save", "", nil)
	expect(200, "POST /cusp/tick?save=true", "", nil)
	expect(200, "POST /cusp/access", `{"method":"GET","path":"/indexes"}`, nil)
	snapshot := string(expect(200, "GET /cusp/snapshot", "", nil))
	expect(507, "GET /cusp/snapshot", "", func(rest.Progress) { heap.Store(limit * 7 / 10) })
	expect(204, "DELETE /indexes/books", "", nil)
	expect(507, "PUT /cusp/snapshot", snapshot, nil)

	heap.Store(0)
	expect(507, "PUT /cusp/snapshot", snapshot, func(rest.Progress) { heap.Store(limit) })
	expect(404, "GET /indexes/books", "", nil)
	heap.Store(0)
	expect(200, "PUT /cusp/snapshot", snapshot, nil)
}

func TestALargeAnswerNeedsRoom(t *testing.T) {
	service, err := engine.New(t.Context(), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	l, heap := withHeap()
	post := func(path, body string) int {
		return Guarded{service, l}.Do(t.Context(), rest.Request{Method: "POST", Path: path + "?api-version=2024-07-01", Body: []byte(body)}).Status
	}
	post("/indexes", `{"name":"books","fields":[{"name":"id","type":"Edm.String","key":true},
		{"name":"text","type":"Edm.String","filterable":false,"sortable":false,"facetable":false}]}`)
	post("/indexes/books/docs/index", `{"value":[{"id":"1","text":"`+strings.Repeat("moss ", 400_000)+`"}]}`)
	for _, c := range []struct {
		heap int64
		body string
		want int
	}{{l.Quota() + 1, `{}`, 200}, {l.forHeap() - 1<<20, `{}`, 507}, {l.forHeap() - 1<<20, `{"select":"id"}`, 200}} {
		if heap.Store(c.heap); post("/indexes/books/docs/search", c.body) != c.want {
			t.Errorf("%s with a heap of %d MB: want %d", c.body, c.heap>>20, c.want)
		}
	}
}

var kept []byte

func TestGarbageDoesNotCount(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	runtime.GC()
	l, room := New(limit), measure(heapLive)+16<<20
	kept = make([]byte, 32<<20)
	if l.Fits(0, room) {
		t.Error("live memory was overlooked")
	}
	if kept = nil; !l.Fits(0, room) {
		t.Error("garbage was counted")
	}
}

type endless struct{ read int }

func (e *endless) Read(b []byte) (int, error) {
	e.read += len(b)
	return len(b), nil
}

func TestBodiesAreReadWholeOrUpToTheLimit(t *testing.T) {
	for _, l := range []*Limit{nil, New(limit)} {
		for _, size := range []int{1, smallBody, smallBody + 1, rest.MaxBody + 1} {
			for _, length := range []int64{int64(size), -1} {
				for _, most := range []int{size - 1, size, 3 * size} {
					if length > int64(most) {
						continue
					}
					s := l.Share()
					body, err := s.Read(t.Context(), io.LimitReader(new(endless), int64(size)), length, most)
					if s.Release(); len(body) != size || err != nil {
						t.Errorf("%d bytes, announced as %d, under a limit of %d: read %d (%v)", size, length, most, len(body), err)
					}
				}
			}
		}
	}
}

func TestABodyThatCannotBeHeldIsRefusedEarly(t *testing.T) {
	l, heap := withHeap()
	heap.Store(limit - 10<<20)
	for length, most := range map[int64]int{1 << 30: 0, -1: 2 * rest.MaxBody} {
		s, body := l.Share(), new(endless)
		_, err := s.Read(t.Context(), body, length, 2000<<20)
		if s.Release(); status(err) != 507 || body.read > most {
			t.Errorf("announced as %d: got %v after %d bytes", length, err, body.read)
		}
	}
}

func TestRequestsInFlightAreBounded(t *testing.T) {
	for name, tc := range map[string]struct {
		size int64
		want int64
	}{"large": {1 << 20, limit / 4 / (8 << 20)}, "small": {100, limit / bytesPerTurn}} {
		synctest.Test(t, func(t *testing.T) {
			l, _ := withHeap()
			enter := func(ctx context.Context, s *Share, size int64) error {
				if _, err := s.Read(ctx, io.LimitReader(new(endless), size), size, rest.MaxBody); err != nil {
					return err
				}
				return s.Turn(ctx)
			}
			var inside atomic.Int64
			var requests sync.WaitGroup
			finish := make(chan struct{})
			crowd := func(n int64) {
				for range n {
					requests.Go(func() {
						s := l.Share()
						defer s.Release()
						if enter(t.Context(), s, tc.size) == nil {
							inside.Add(1)
							<-finish
						}
					})
				}
				synctest.Wait()
			}
			crowd(tc.want)
			if got := status(enter(t.Context(), l.Share(), tc.size)); got != 503 {
				t.Errorf("%s: after waiting in vain, got %d", name, got)
			}
			if crowd(10); inside.Load() != tc.want {
				t.Errorf("%s: %d are at work, want %d", name, inside.Load(), tc.want)
			}
			if name == "large" && enter(t.Context(), l.Share(), 100) != nil {
				t.Error("a query waits behind uploads")
			}
			close(finish)
			if requests.Wait(); inside.Load() != tc.want+10 {
				t.Errorf("%s: %d were served", name, inside.Load())
			}
		})
	}
}
