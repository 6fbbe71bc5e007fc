package billing_test

import (
	"encoding/json/v2"
	"math"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/cost/billing"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store/storetest"
)

// host is a service with one small index, a store and a clock that the test moves.
type host struct {
	*engine.Service
	t     *testing.T
	now   time.Time
	store *storetest.Flaky
}

func newHost(t *testing.T) *host {
	h := &host{t: t, now: time.Date(2026, 11, 2, 12, 0, 0, 0, time.UTC), store: new(storetest.Flaky)}
	h.start("")
	h.do(201, "PUT", "/indexes/notes", `{"name":"notes","fields":[{"name":"id","type":"Edm.String","key":true}]}`)
	h.do(200, "POST", "/indexes/notes/docs/index", `{"value":[{"id":"1"}]}`)
	return h
}

func (h *host) start(profile string) {
	var err error
	h.Service, err = engine.New(h.t.Context(), engine.Options{Clock: func() time.Time { return h.now }, Store: h.store, Profile: []byte(profile)})
	if err != nil {
		h.t.Fatal(err)
	}
}

func (h *host) do(status int, method, path, body string) rest.Response {
	h.t.Helper()
	if !strings.HasPrefix(path, "/cusp/") {
		path += "?api-version=2026-04-01"
	}
	response := h.Do(h.t.Context(), rest.Request{Method: method, Path: path, Body: []byte(body)})
	if response.Status != status {
		h.t.Errorf("%s %s: %d %s", method, path, response.Status, response.Body)
	}
	return response
}

func (h *host) statement() (s billing.Statement) {
	h.t.Helper()
	if err := json.Unmarshal(h.do(200, "GET", "/cusp/ledger?minutes=100000", "").Body, &s); err != nil {
		h.t.Fatal(err)
	}
	return s
}

func TestTheLedgerSumsTheHeaders(t *testing.T) {
	h := newHost(t)
	h.now = h.now.Add(time.Hour)
	var clients sync.WaitGroup
	for range 4 {
		clients.Go(func() {
			for range 100 {
				h.do(200, "GET", "/indexes/notes/docs/1", "")
			}
		})
	}
	clients.Wait()
	header, _ := strconv.ParseFloat(h.do(200, "GET", "/indexes/notes/docs/1", "").Header[rest.ComputeUnitsHeader], 64)
	h.do(200, "GET", "/cusp/model", "") // free
	h.now = h.now.Add(time.Hour)
	s := h.statement()
	if len(s.Minutes) != 20 {
		t.Fatalf("%d minutes were billed, want two windows of ten", len(s.Minutes))
	}
	busy := s.Minutes[10]
	if busy.Requests != 401 || busy.Steps.Expected != 401*math.Round(header*cost.StepsPerCUHour) || busy.BilledCU.Expected != 0.5 || busy.Lines[0].Index != "notes" {
		t.Errorf("the busy minute is %+v", busy)
	}
	if got := s.Months[0].CUHours.Expected * 60; math.Abs(got-21*0.25) > 1e-9 {
		t.Errorf("%v CU-minutes, want 5.25", got)
	}
}

func TestADeletedIndexIsBilledForTheDaysItWasKept(t *testing.T) {
	h := newHost(t)
	ix, _ := h.Index("notes")
	bytes := float64(h.Usage(ix).StorageBytes)
	h.now = h.now.AddDate(0, 0, 15)
	h.do(204, "DELETE", "/indexes/notes", "")
	h.now = h.now.AddDate(0, 0, 5)
	if got := h.statement().Months[0].Usage.GBMonths.Expected * (1 << 30); math.Abs(got-bytes/2) > 1e-3 {
		t.Errorf("%v byte-months, want half of %v", got, bytes)
	}
}

func TestTheLedgerSurvivesARestart(t *testing.T) {
	h, twin := newHost(t), newHost(t)
	for _, minutes := range []int{3, 0, 40, 2} {
		for _, each := range []*host{h, twin} {
			each.now = each.now.Add(time.Duration(minutes) * time.Minute)
			each.do(200, "GET", "/indexes/notes/docs/1", "")
		}
		h.do(204, "POST", "/cusp/ledger/save", "")
		h.start("")
	}
	h.now, twin.now = h.now.Add(time.Hour), twin.now.Add(time.Hour)
	if got, want := h.do(200, "GET", "/cusp/ledger?minutes=999", "").Body, twin.do(200, "GET", "/cusp/ledger?minutes=999", "").Body; string(got) != string(want) {
		t.Errorf("after restarts:\n%s\nwithout:\n%s", got, want)
	}
}

func TestAFailingStoreFailsNoQueryAndLosesNoMinute(t *testing.T) {
	h := newHost(t)
	h.store.Full.Store(true)
	h.now = h.now.Add(time.Hour)
	h.do(200, "GET", "/indexes/notes/docs/1", "")
	h.do(503, "PUT", "/cusp/model", `{"region":"centralus"}`)
	if s := h.statement(); !strings.Contains(s.Problem, "no space left") || s.Region != "eastus" {
		t.Errorf("problem %q, region %s", s.Problem, s.Region)
	}
	h.store.Full.Store(false)
	h.do(204, "POST", "/cusp/ledger/save", "")
	h.start("")
	if n := len(h.statement().Minutes); n != 11 {
		t.Errorf("%d minutes, want 11", n)
	}
}

func TestProfiles(t *testing.T) {
	h := newHost(t)
	want := func(header string) {
		t.Helper()
		if got := h.do(200, "GET", "/indexes/notes", "").Header[rest.ComputeUnitsHeader]; got != header {
			t.Errorf("an administrative call costs %s, want %s", got, header)
		}
	}
	h.do(200, "PUT", "/cusp/model", `{"coefficients":{"adminRequest":6}}`)
	want("0.0001")
	if body := h.do(400, "PUT", "/cusp/model", `{"coefficients":{"adminRequest":-1}}`).Body; !strings.Contains(string(body), "coefficients/adminRequest") {
		t.Errorf("the error is %s", body)
	}
	h.start("")
	want("0.0001")
	h.start(`{"coefficients":{"adminRequest":12},"regions":{"moon":{"cuHour":1,"gbMonth":1}}}`)
	want("0.0002")
	h.do(200, "PUT", "/cusp/model", `{"region":"moon"}`)
	h.start("")
	if problem := h.statement().Problem; !strings.Contains(problem, "moon") {
		t.Errorf("the problem is %q", problem)
	}
	h.do(204, "DELETE", "/cusp/model", "")
	want("1.6667E-05")
}
