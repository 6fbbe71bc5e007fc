package traffic

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/enginetest"
	"github.com/cuspsearch/cusp/engine/rest"
)

// rig is a recorded service, and a client that adds up the headers it gets.
type rig struct {
	*Recorder
	t       testing.TB
	service enginetest.Service
	clock   *enginetest.Clock
	sent    Total
}

func newRig(t testing.TB, o Options) *rig {
	r := &rig{t: t, clock: new(enginetest.Clock)}
	r.service = enginetest.New(t, engine.Options{Clock: r.clock.Now})
	r.service.Expect(201, "POST /indexes", shop("shop"))
	for from := 0; from < 300; from += 100 {
		r.service.Expect(200, "POST /indexes/shop/docs/index", batch(from, 100))
	}
	o.Clock = r.clock.Now
	r.open(o)
	return r
}

func (r *rig) open(o Options) {
	var err error
	if r.Recorder, err = Open(r.t.Context(), r.service, o); err != nil {
		r.t.Fatal(err)
	}
}

func shop(name string) string {
	return `{"name":"` + name + `","fields":[{"name":"id","type":"Edm.String","key":true},{"name":"text","type":"Edm.String"},
		{"name":"price","type":"Edm.Int32"},{"name":"rare","type":"Edm.Int32"},{"name":"never","type":"Edm.Int32"}]}`
}

func batch(from, count int) string {
	docs := make([]string, count)
	for i := range docs {
		n := from + i
		docs[i] = fmt.Sprintf(`{"id":"%d","text":"lamp w%d x%d%s","price":%d,"rare":%d,"never":%d}`, n, n%7, n%50, strings.Repeat(" filler", 40), n, n, n)
	}
	return `{"value":[` + strings.Join(docs, ",") + `]}`
}

func (r *rig) call(status int, line, body string) rest.Response {
	r.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	path += map[bool]string{false: "?", true: "&"}[strings.Contains(path, "?")] + "api-version=2026-04-01"
	response := r.Do(r.t.Context(), rest.Request{Method: method, Path: path, Body: []byte(body)})
	if response.Status != status {
		r.t.Fatalf("%s: got %d %.400s, want %d", line, response.Status, response.Body, status)
	}
	if units, _ := strconv.ParseFloat(response.Header[rest.ComputeUnitsHeader], 64); units > 0 {
		r.sent.Requests, r.sent.ComputeUnits = r.sent.Requests+1, r.sent.ComputeUnits+units
	}
	return response
}

func read[T any](r *rig, line, body string) (into T) {
	r.t.Helper()
	if err := json.Unmarshal(r.call(200, line, body).Body, &into); err != nil {
		r.t.Fatal(err)
	}
	return into
}

func (r *rig) summary() Summary { return read[Summary](r, "GET "+Path+"/summary", "") }

func (r *rig) file() string { return string(r.call(200, "GET "+Path, "").Body) }

// withWorkload returns the body of an estimate of the recording, with further members.
func (r *rig) withWorkload(members string) string {
	return string(rest.AppendString([]byte(`{`+members+`"workload":`), r.file())) + "}"
}

// use sends an application's requests, cheap and dear, in sessions with pauses that let the index sleep.
func (r *rig) use(requests int) {
	random := rand.New(rand.NewPCG(3, 4))
	const search = "POST /indexes/shop/docs/search"
	for i := range requests {
		r.clock.Advance(cmp.Or(map[bool]time.Duration{true: 50 * time.Minute}[i%300 == 299], time.Duration(random.IntN(4000))*time.Millisecond))
		switch n := random.IntN(100); {
		case i == 5:
			r.call(200, search, `{"filter":"rare eq 7","top":1}`)
		case n < 45:
			r.call(200, search, fmt.Sprintf(`{"search":"w%d q%d","top":3}`, n%7, i))
		case n < 60:
			r.call(200, search, fmt.Sprintf(`{"search":"lamp q%d","top":%d,"filter":"price ge %d"}`, i, 1+random.IntN(120), n))
		case n < 70:
			r.call(200, "GET /indexes/shop/docs?search=lamp&$top=10", "")
		case n < 85:
			r.call(200, fmt.Sprintf("GET /indexes('shop')/docs('%d')", i%300), "")
		case n < 92:
			r.call(200, "POST /indexes/shop/docs/index", batch(i%200, 1+random.IntN(20)))
		case n < 95:
			r.call(400, search, `{"filter":"price ge"}`)
		case n < 97:
			r.call(404, "GET /indexers/none/status", "")
		default:
			r.call(200, "GET /indexes/shop", "")
		}
	}
}

func near(t testing.TB, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*want) {
		t.Errorf("%s is %v, want %v within %v", what, got, want, share)
	}
}

func hasNote(notes []string, words string) bool {
	return strings.Contains(strings.Join(notes, "\n"), words)
}
