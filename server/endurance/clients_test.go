//go:build endurance

package endurance

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	duration = flag.Duration("duration", 3*time.Second, "how long the sixteen clients run")
	warmUp   = flag.Int64("warm-up", 0, "the turns that come before that time; 150,000 fill the recording of traffic, which grows until then")
	keys     = flag.Int("keys", 600, "how many keys they write to")
)

// crowd is what the sixteen clients share. All of them write to the same keys, of which those that
// start with "kept" are never deleted.
type crowd struct {
	*server
	spare   *server // restores the snapshots
	version atomic.Int64
	changes int // of the definition, by the one client that makes them
}

func TestSixteenClientsSeeWholeDocuments(t *testing.T) {
	c := &crowd{server: start(t, "--data", t.TempDir()), spare: start(t, "--memory")}
	c.must(t, "PUT", "/indexes/docs", definition(0, 0), nil)
	c.must(t, "PUT", "/aliases/current", `{"indexes": ["docs"]}`, nil)
	for first := 0; first < *keys; first += 500 {
		c.must(t, "POST", "/indexes/docs/docs/index", c.uploads(first, min(first+500, *keys)), nil)
	}
	search := func(random *rand.Rand) error {
		return query(c.server, random, []string{"docs", "current"}[random.IntN(2)])
	}
	clients := []func(*rand.Rand) error{
		c.write, c.write, c.write, c.write, c.write, search, search, search, search, search,
		c.lookUp, c.count, c.redefine, c.churn, c.snapshot, c.inspect,
	}

	var (
		running sync.WaitGroup
		over    atomic.Bool
		turns   atomic.Int64
	)
	for i, client := range clients {
		running.Go(func() {
			for random, first := newRandom(i), true; first || !over.Load(); first = false {
				if err := client(random); err != nil {
					t.Error(err)
					over.Store(true)
				}
				turns.Add(1)
			}
		})
	}
	for turns.Load() < *warmUp && !over.Load() {
		time.Sleep(time.Second)
	}
	var memory []float64
	for end := time.Now().Add(*duration); time.Now().Before(end) && !over.Load(); time.Sleep(*duration / 100) {
		megabytes, err := c.residentMB()
		if memory = append(memory, megabytes); err != nil {
			t.Error(err)
			break
		}
	}
	over.Store(true)
	running.Wait()
	c.stop(t) // a race has ended the server, and shows here
	c.spare.stop(t)
	t.Logf("%d turns of %d clients, with %d actions on %d keys", turns.Load(), len(clients), c.version.Load(), *keys)
	if *duration >= time.Minute && !t.Failed() { // a shorter run is all warm-up
		checkLevel(t, memory)
	}
}

func checkLevel(t *testing.T, memory []float64) {
	t.Helper()
	var medians []float64
	for i := range 4 {
		quarter := slices.Sorted(slices.Values(memory[i*len(memory)/4 : (i+1)*len(memory)/4]))
		medians = append(medians, quarter[len(quarter)/2])
	}
	t.Logf("resident MB, the median of each quarter of the run: %.0f", medians)
	if medians[3] > 1.2*medians[1] {
		t.Error("memory grew by over a fifth from the second quarter to the last")
	}
}

var residentLine = regexp.MustCompile(`(?m)^process_resident_memory_bytes (\S+)`)

func (s *server) residentMB() (float64, error) {
	a, err := s.do("GET", "/metrics", nil)
	match := residentLine.FindSubmatch(a.body)
	if match == nil {
		return 0, cmp.Or(err, fmt.Errorf("/metrics answers %d, without the resident memory: %.300s", a.status, a.body))
	}
	size, err := strconv.ParseFloat(string(match[1]), 64)
	return size / 1e6, err
}

func keyOf(n int) string { return []string{"kept", "loose"}[n%2] + strconv.Itoa(n) }

func keptKeys() int { return (*keys + 1) / 2 }

func (c *crowd) uploads(from, to int) object {
	var batch []document
	for n := from; n < to; n++ {
		version := int(c.version.Add(1))
		batch = append(batch, document{ID: keyOf(n), Front: front(version), Back: back(version)})
	}
	return object{"value": batch}
}

func (c *crowd) write(random *rand.Rand) error {
	batch := make([]document, 1+random.IntN(100))
	for i := range batch {
		n := random.IntN(*keys)
		batch[i] = randomAction(random, keyOf(n), int(c.version.Add(1)), n%2 == 1)
	}
	return c.call("POST", "/indexes/docs/docs/index", object{"value": batch}, nil)
}

func (c *crowd) lookUp(random *rand.Rand) error {
	var d document
	if err := c.call("GET", "/indexes/docs/docs/"+keyOf(random.IntN(keptKeys())*2), nil, &d); err != nil {
		return err
	}
	var suggested results
	n := random.IntN(topics)
	if err := c.call("POST", "/indexes/docs/docs/suggest", object{"search": topic(n), "suggesterName": "titles", "select": "*"}, &suggested); err != nil {
		return err
	}
	for _, hit := range suggested.Value {
		if !strings.HasPrefix(hit.Title, topic(n)) {
			return fmt.Errorf("%s is suggested for %s", hit.Title, topic(n))
		}
	}
	return d.whole()
}

// count would catch an update that hides the old document before it shows the new one, or after.
func (c *crowd) count(*rand.Rand) error {
	var found results
	err := c.call("POST", "/indexes/docs/docs/search", `{"filter": "id lt 'l'", "count": true, "top": 0}`, &found)
	if err == nil && found.Count != keptKeys() {
		return fmt.Errorf("%d documents are never deleted, but %d are found", keptKeys(), found.Count)
	}
	return err
}

func (c *crowd) redefine(*rand.Rand) error {
	time.Sleep(100 * time.Millisecond)
	c.changes++
	return cmp.Or(
		c.call("PUT", "/indexes/docs", definition(c.changes, min(c.changes/5, 10)), nil),
		c.call("PUT", "/synonymmaps/words", object{"format": "solr", "synonyms": "one, " + word(c.changes)}, nil),
	)
}

// churn takes an index through its whole life, during which the alias leads to it.
func (c *crowd) churn(random *rand.Rand) error {
	time.Sleep(100 * time.Millisecond)
	return cmp.Or(
		c.call("PUT", "/indexes/brief", definition(0, 0), nil),
		c.call("POST", "/indexes/brief/docs/index", c.uploads(0, 50), nil),
		query(c.server, random, "brief"),
		c.call("PUT", "/aliases/current", `{"indexes": ["brief"]}`, nil),
		c.call("PUT", "/aliases/current", `{"indexes": ["docs"]}`, nil),
		c.call("DELETE", "/indexes/brief", nil, nil),
	)
}

func (c *crowd) snapshot(*rand.Rand) error {
	time.Sleep(500 * time.Millisecond)
	a, err := c.do("GET", "/cusp/snapshot", nil)
	if err != nil || !a.ok() {
		return cmp.Or(err, fmt.Errorf("GET /cusp/snapshot: status %d: %.300s", a.status, a.body))
	}
	if err := c.spare.call("PUT", "/cusp/snapshot?replace=true", a.body, nil); err != nil {
		return err
	}
	all, err := c.spare.readAll("docs")
	for n := 0; n < *keys && err == nil; n += 2 {
		if _, ok := all[keyOf(n)]; !ok {
			return fmt.Errorf("a snapshot lacks %s", keyOf(n))
		}
	}
	return err
}

func (c *crowd) inspect(random *rand.Rand) error {
	time.Sleep(20 * time.Millisecond)
	if random.IntN(10) == 0 {
		return c.call("POST", "/cusp/indexes/docs/estimate", `{}`, nil)
	}
	paths := []string{
		"/indexes", "/indexes/docs/stats", "/servicestats", "/indexes/docs/docs/$count",
		"/cusp/ledger", "/cusp/metrics", "/cusp/log", "/cusp/alerts", "/cusp/indexes/docs/size",
	}
	return c.call("GET", paths[random.IntN(len(paths))], nil, nil)
}
