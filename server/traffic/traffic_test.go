package traffic

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine/advisor"
	"github.com/cuspsearch/cusp/engine/cost"
	"github.com/cuspsearch/cusp/engine/cost/estimate"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
)

var tight = Limits{Entries: 160, Bytes: 64 << 10, Arrivals: 1200}

// daily returns the requests of an estimate's day, and the CU-hours of their headers.
func daily(report estimate.Report) (requests, units float64) {
	for _, o := range report.Operations {
		requests += o.PerDay
	}
	usd := report.Month.Drivers[slices.IndexFunc(report.Month.Drivers, func(d cost.Driver) bool { return d.Cause == cost.CauseRequests })].USD
	return requests, usd.Expected / report.Prices.CUHour / (cost.HoursPerMonth / 24.0)
}

func TestEstimateAgreesWithTheHeaders(t *testing.T) {
	var whole estimate.Report
	for i, c := range []struct {
		limits Limits
		error  float64
	}{{DefaultLimits, 0.005}, {tight, 0.02}} {
		r := newRig(t, Options{Limits: c.limits})
		r.use(3000)
		s := r.summary()
		if s.Requests != 3000 || r.sent.Requests != 3000 {
			t.Fatalf("%d requests were recorded, and %d charged", s.Requests, r.sent.Requests)
		}
		near(t, "the summary's CU", s.ComputeUnits, r.sent.ComputeUnits, 1e-9)

		replayed := read[estimate.Report](r, "POST /cusp/indexes/shop/estimate", r.withWorkload(""))
		if i == 0 {
			whole = replayed
		}
		for name, report := range map[string]estimate.Report{"replayed": replayed, "bill": read[estimate.Report](r, "GET "+Path+"/bill?index=shop", "")} {
			requests, units := daily(report)
			t.Logf("%v %s: %v CU-hours, and the headers %v", c.limits, name, units, r.sent.ComputeUnits)
			near(t, name+" requests", requests, 3000, 1e-9)
			near(t, name+" CU", units, r.sent.ComputeUnits, 0.002)
			near(t, name+" active share", report.Month.ActiveShare, whole.Month.ActiveShare, 0.005)
			near(t, name+" month", report.MonthlyUSD.Expected, whole.MonthlyUSD.Expected, c.error)
			if got := hasNote(report.Assumptions, "The recording was full"); got != (i > 0) {
				t.Errorf("%s: %q", name, report.Assumptions)
			}
		}

		advice := read[advisor.Report](r, "POST /cusp/indexes/shop/advise", r.withWorkload(`"rules":["unused-filterable"],`))
		near(t, "the advisor's requests", advice.Current.RequestsPerDay, 3000, 1e-9)
		near(t, "the advisor's month", advice.Current.MonthlyUSD.Expected, whole.MonthlyUSD.Expected, c.error)
		if got := advice.Suggestions[0]; !strings.Contains(got.Field, "never") || strings.Contains(got.Field, "rare") || got.Unproven {
			t.Errorf("one request filters on 'rare' and none on 'never', but the advice is about %q: %s", got.Field, got.Note)
		}
	}
}

func TestARateReplacesTheTimes(t *testing.T) {
	r := newRig(t, Options{Limits: tight})
	r.use(500)
	report := read[estimate.Report](r, "POST /cusp/indexes/shop/estimate", r.withWorkload(`"queriesPerDay":90000,`))
	near(t, "the rate", report.Month.QueriesPerDay, 90000, 1e-9)
}

func TestOnlyTrueRepeatsAreRepeats(t *testing.T) {
	r := newRig(t, Options{Limits: tight})
	suggested := func() (rules []string) {
		body := r.withWorkload(`"rules":["repeated-queries","unchanged-documents"],`)
		for _, s := range read[advisor.Report](r, "POST /cusp/indexes/shop/advise", body).Suggestions {
			rules = append(rules, s.Rule)
		}
		slices.Sort(rules)
		return rules
	}
	for i := range 400 {
		r.call(200, "POST /indexes/shop/docs/search", fmt.Sprintf(`{"search":"q%d"}`, i))
		r.call(200, "POST /indexes/shop/docs/index", batch(1000+i, 1))
	}
	if got := suggested(); got != nil {
		t.Errorf("nothing was repeated, but got %v", got)
	}
	r.call(204, "DELETE "+Path, "")
	for range 2 {
		r.call(200, "POST /indexes/shop/docs/search", `{"search":"lamp"}`)
		r.call(200, "POST /indexes/shop/docs/index", batch(1, 1))
	}
	if got := suggested(); len(got) != 2 {
		t.Errorf("both were repeated, but got %v", got)
	}
}

func TestNoSecretIsKept(t *testing.T) {
	stored := new(store.Memory)
	r := newRig(t, Options{Store: stored})
	r.call(201, "PUT /datasources/d", `{"name":"d","type":"azureblob","description":"SECRET","container":{"name":"c"},
		"credentials":{"connectionString":"AccountName=a;AccountKey=SECRET"}}`)
	r.call(400, "GET /indexes/shop/docs?search=a&unheard-of=SECRET", "")
	r.call(400, "POST /indexes/shop/docs/search", `{"unheardOf":"SECRET"}`)
	r.call(404, "GET /SECRET", "")
	r.Do(t.Context(), rest.Request{Method: "GET", Path: "/indexes/shop/docs/1?api-version=2026-04-01", Header: rest.Header{"x-a": "SECRET"}, Body: []byte(`"SECRET"`)})
	r.engine = fixedEngine{r.call(200, "GET /indexes/shop/docs/1", "")} // no model is at hand to answer the next
	r.call(200, "POST /indexes/shop/docs/search", `{"vectorQueries":[{"kind":"imageUrl","url":"https://example.com/a.png?sig=SECRET"}]}`)
	r.engine = r.service
	r.must(r.Save(t.Context()))
	all := r.file()
	_ = stored.Scan(t.Context(), bucket, func(_ string, value []byte) error {
		all += string(value)
		return nil
	})
	if strings.Contains(all, "SECRET") || strings.Count(all, "/datasources/d") != 2 || strings.Count(all, "a.png") != 2 {
		t.Errorf("got %s", all)
	}
}

func TestAliasesAndOtherIndexes(t *testing.T) {
	r := newRig(t, Options{})
	r.service.Expect(201, "POST /indexes", shop("other"))
	r.service.Expect(201, "POST /aliases", `{"name":"live","indexes":["shop"]}`)
	r.call(200, "GET /indexes('live')/docs?search=lamp", "")
	r.call(200, "GET /indexes/shop/docs?search=lamp", "")
	r.call(200, "GET /indexes/other/docs/$count", "")
	if s := r.summary(); !slices.Equal(s.Indexes, []string{"shop", "other"}) || s.Operations[0].Requests != 2 {
		t.Errorf("got %+v", s)
	}
	if file := string(r.call(200, "GET "+Path+"?index=shop", "").Body); strings.Contains(file, "live") || strings.Count(file, "\n") != 2 {
		t.Errorf("got %s", file)
	}
}

func TestALargeBatchKeepsItsPrice(t *testing.T) {
	r := newRig(t, Options{Limits: tight})
	r.call(200, "POST /indexes/shop/docs/index", batch(0, 200))
	_, units := daily(read[estimate.Report](r, "POST /cusp/indexes/shop/estimate", r.withWorkload("")))
	if near(t, "the CU", units, r.sent.ComputeUnits, 1e-4); len(r.file()) > 300 {
		t.Errorf("got %s", r.file())
	}
}

func TestARecordingIsNoReadingOfAzure(t *testing.T) {
	r := newRig(t, Options{})
	r.use(100)
	r.service.Refuse(400, "POST /cusp/indexes/shop/calibrate", r.withWorkload(""), "the workload has 0")
}

func TestOwnRoutesAreNotRecorded(t *testing.T) {
	r := newRig(t, Options{})
	for _, path := range []string{Path, Path + "/summary", Path + "/bill?index=shop", "/cusp/log", "/cusp/names", "/cusp/snapshot"} {
		r.call(200, "GET "+path, "")
	}
	if r.sent.Requests != 0 || r.summary().Requests != 0 {
		t.Errorf("charged %d, and recorded %d", r.sent.Requests, r.summary().Requests)
	}
	r.call(400, "GET "+Path+"?top=1", "")
	r.open(Options{Off: true})
	r.call(200, "GET /indexes", "")
	r.call(409, "GET "+Path, "")
}

func TestAYearIsKept(t *testing.T) {
	r := newRig(t, Options{})
	for range 5 {
		r.call(200, "GET /indexes/shop/docs/1", "")
		r.clock.Advance(100 * 24 * time.Hour)
	}
	if s := r.summary(); s.Requests != 4 || !hasNote(s.Notes, "a year") || s.To.Sub(s.From) != 300*24*time.Hour {
		t.Errorf("got %+v", s)
	}
}
