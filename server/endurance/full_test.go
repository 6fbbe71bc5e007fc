//go:build endurance

package endurance

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"
)

var fullMB = flag.Int("full", 20, "the storageSize, in MB, that TestFullIndex loads")

// fullRun is what one index of one size took.
type fullRun struct {
	documents, storageMB, peakMB, folderMB int

	load, query, afterKill, stop, afterStop, firstQueries time.Duration
}

// TestFullIndex loads an index over HTTP, kills the server, restarts it, stops it and restarts it again.
func TestFullIndex(t *testing.T) {
	var report strings.Builder
	table := tabwriter.NewWriter(&report, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "index\tstorageSize\tdocuments\tload\tpeak memory\tfolder\tquery\tstart after a kill\tstop\tstart\tfirst queries\t")
	for _, c := range corpora {
		var tenth fullRun
		for _, size := range []int{*fullMB / 10, *fullMB} {
			t.Run(fmt.Sprintf("%s/%dMB", c.name, size), func(t *testing.T) {
				run := c.run(t, size)
				fmt.Fprintf(table, "%s\t%d MB\t%d\t%.1f s\t%d MB\t%d MB\t%.1f ms\t%.2f s\t%.2f s\t%.2f s\t%.2f s\t\n",
					c.name, run.storageMB, run.documents, run.load.Seconds(), run.peakMB, run.folderMB, 1000*run.query.Seconds(),
					run.afterKill.Seconds(), run.stop.Seconds(), run.afterStop.Seconds(), run.firstQueries.Seconds())
				if size < *fullMB {
					tenth = run
				} else if tenth.peakMB > 0 && run.peakMB > 13*tenth.peakMB {
					t.Errorf("ten times the data took %d MB of memory, against %d MB", run.peakMB, tenth.peakMB)
				}
			})
		}
	}
	if err := table.Flush(); err != nil {
		t.Fatal(err)
	}
	t.Log("\n" + report.String())
}

func timed(action func()) time.Duration {
	began := time.Now()
	action()
	return time.Since(began)
}

func (c corpus) run(t *testing.T, sizeMB int) (run fullRun) {
	dir := t.TempDir()
	s := start(t, "--data", dir)
	s.must(t, "POST", "/indexes", c.definition, nil)
	run.load = timed(func() { c.load(t, s, sizeMB<<20, &run) })
	s.logCPU(t, "load")
	want := c.answers(t, s, 0)
	s.kill()

	expectSameAnswers := func(after string) {
		if got := c.answers(t, s, 0); !slices.Equal(got, want) {
			t.Errorf("after a %s the answers are\n%.400q\nand were\n%.400q", after, got, want)
		}
	}
	run.afterKill = timed(func() { s = start(t, "--data", dir) })
	s.logCPU(t, "start after a kill")
	expectSameAnswers("kill")
	run.stop = timed(func() { s.stop(t) })
	if images, _ := filepath.Glob(filepath.Join(dir, "cusp.cache", "*.image")); len(images) != 1 {
		t.Errorf("after a stop the images are %v", images)
	}
	run.folderMB = folderMB(t, dir)

	run.afterStop = timed(func() { s = start(t, "--data", dir) })
	s.logCPU(t, "start")
	run.firstQueries = timed(func() { expectSameAnswers("stop") })
	s.logCPU(t, "start and the first queries")
	const rounds = 10
	run.query = timed(func() {
		for round := range uint64(rounds) {
			c.answers(t, s, 1+round)
		}
	}) / time.Duration(rounds*len(want))
	s.stop(t)
	return run
}

// load uploads until the index has the size, making each batch while the server takes the one before.
func (c corpus) load(t *testing.T, s *server, size int, run *fullRun) {
	for more := c.batch / 10; ; {
		batches := make(chan []byte, 1)
		go func(first, end int) {
			defer close(batches)
			for ; first < end; first += c.batch {
				select {
				case batches <- c.batchOf(first, min(c.batch, end-first)):
				case <-t.Context().Done():
					return
				}
			}
		}(run.documents, run.documents+more)
		for batch := range batches {
			if a := s.must(t, "POST", "/indexes/full/docs/index", batch, nil); a.status != 200 {
				t.Fatalf("a document was refused: %.600s", a.body)
			}
			run.peakMB = max(run.peakMB, s.ownMemoryMB())
		}
		var stats struct {
			Documents int `json:"documentCount"`
			Bytes     int `json:"storageSize"`
		}
		s.must(t, "GET", "/indexes/full/stats", nil, &stats)
		if run.documents += more; stats.Documents != run.documents {
			t.Fatalf("the index has %d documents, want %d", stats.Documents, run.documents)
		}
		if run.storageMB = stats.Bytes >> 20; stats.Bytes >= size {
			return
		}
		missing := float64(size-stats.Bytes) / float64(stats.Bytes)
		more = int(min(missing+0.002, 4)*float64(run.documents)) + 1
	}
}

func (c corpus) answers(t *testing.T, s *server, round uint64) (answers []string) {
	for _, query := range c.queries(rand.New(rand.NewPCG(round, *seed))) {
		a := s.must(t, "POST", "/indexes/full/docs/search", query, nil)
		answers = append(answers, strings.ReplaceAll(string(a.body), s.url, ""))
	}
	return answers
}

// ownMemoryMB is the server's resident memory without its mapped files, which the system can take back. Only Linux tells.
func (s *server) ownMemoryMB() (size int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Pid))
	_, line, _ := strings.Cut(string(status), "RssAnon:")
	_, _ = fmt.Sscan(line, &size)
	return size >> 10
}

// logCPU shows the processor time that the server has had, which a busy machine distorts less than the clock.
func (s *server) logCPU(t *testing.T, job string) {
	t.Helper()
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.process.Pid))
	if fields := strings.Fields(string(stat)); len(fields) > 14 {
		t.Logf("%s: %s0 ms in Cusp and %s0 ms in the kernel", job, fields[13], fields[14])
	}
}

func folderMB(t *testing.T, dir string) int {
	var size int64
	err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += info.Size()
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return int(size >> 20)
}
