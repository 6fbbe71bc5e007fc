//go:build endurance

package endurance

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"
)

var (
	kills     = flag.Int("kills", 8, "how often to kill the server")
	wasmEvery = flag.Int("wasm-every", 0, "start with --engine wasm once in so many times; 0 is never")
)

// A witness loads a server in one way, and remembers what the server has promised it.
type witness interface {
	// work sends some requests. After errUnanswered, either outcome of the last one is allowed.
	work(s *server) error
	// check compares a restarted server with the promises, and settles what was left open.
	check(s *server) error
}

func TestKillsLoseNothingAcknowledged(t *testing.T) {
	random := newRandom(0)
	indexing := newIndexerWitness(t)
	data := t.TempDir()
	args := []string{"--data", data, "--source-root", indexing.folder, "--tier", "s3hd"}
	s := start(t, args...)
	documents := newDocumentWitness(t, s)
	indexing.create(t, s)
	witnesses := append(documents.writers(), documents, newDefinitionWitness(), indexing, new(ledgerWitness))
	s.stop(t)

	moments := map[string]int{}
	var shutDown time.Duration
	withImage := 0
	for starts, killed := 1, 0; killed < *kills || indexing.safe.Seconds == 0; starts++ { // with no runtime used, the quota has nothing to lose
		args := args
		if *wasmEvery > 0 && starts%*wasmEvery == 0 {
			args = slices.Concat(args, []string{"--engine", "wasm"})
		}
		indexing.addFiles(t)
		if _, err := os.Stat(filepath.Join(data, "cusp.cache", "index-docs.image")); err == nil {
			withImage++
		}
		began := time.Now()
		s = start(t, args...)
		startUp := time.Since(began)
		checkAll(t, s, witnesses, killed)

		wait := load(t, s, witnesses)
		time.Sleep(upTo(random, 600*time.Millisecond))
		// Turns, and not chance, pick the kind of moment, so that a short run has each kind too.
		switch starts % 6 {
		case 1: // a clean stop, which leaves images of the indexes for later starts to catch up from
			began = time.Now()
			s.stop(t)
			shutDown = time.Since(began)
		case 0, 3:
			_ = s.process.Signal(syscall.SIGTERM)
			time.Sleep(upTo(random, shutDown))
		}
		s.kill()
		wait()
		switch {
		case s.exitErr == nil:
			moments["none, after a clean stop"]++
		case !s.wasKilled():
			t.Fatalf("the server ended by itself: %v\n%s", s.exitErr, &s.stderr)
		case starts%3 == 0:
			moments["in shutdown"]++
			killed++
		default:
			moments["under load"]++
			killed++
		}
		if starts%4 == 0 && killed < *kills {
			killInStartUp(t, upTo(random, startUp), args)
			moments["in start-up"]++
			killed++
			indexing.restarts++
		}
	}

	s = start(t, args...)
	checkAll(t, s, witnesses, *kills)
	indexing.finish(t, s)
	s.stop(t)
	if withImage == 0 {
		t.Error("no start had an image of the index to read")
	}
	t.Logf("kills: %v; %d starts with an image; %d actions acknowledged; %s", moments, withImage, documents.acknowledged.Load(), indexing)
}

// The first start creates the folder, which no later kill can interrupt.
func TestAKillInTheFirstStartLeavesAFolderThatOpens(t *testing.T) {
	random := newRandom(0)
	startUp := 50 * time.Millisecond
	for range max(2, *kills/4) {
		args := []string{"--data", filepath.Join(t.TempDir(), "data")}
		killInStartUp(t, upTo(random, startUp), args)
		began := time.Now()
		s := start(t, args...)
		startUp = time.Since(began)
		s.must(t, "PUT", "/indexes/docs", definition(0, 0), nil)
		s.kill()
	}
}

func upTo(random *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(random.Float64() * float64(limit))
}

func killInStartUp(t *testing.T, after time.Duration, args []string) {
	t.Helper()
	s := launch(t, args...)
	time.Sleep(after)
	if s.kill(); !s.wasKilled() {
		t.Fatalf("the server ended by itself: %v\n%s", s.exitErr, &s.stderr)
	}
}

func (s *server) wasKilled() bool { return s.exitErr != nil && s.exitErr.Error() == "signal: killed" }

// load keeps the witnesses at work until the server stops answering.
func load(t *testing.T, s *server, witnesses []witness) (wait func()) {
	var working sync.WaitGroup
	for _, w := range witnesses {
		working.Go(func() {
			var err error
			for err == nil {
				err = w.work(s)
			}
			if !errors.Is(err, errUnanswered) {
				t.Error(err)
			}
		})
	}
	return working.Wait
}

func checkAll(t *testing.T, s *server, witnesses []witness, killed int) {
	t.Helper()
	for _, w := range witnesses {
		if err := w.check(s); err != nil {
			t.Errorf("after %d kills: %v", killed, err)
		}
	}
	if t.Failed() {
		t.FailNow()
	}
}

// ledgerWitness holds that the ledger keeps what it has shown.
type ledgerWitness struct{ shown int }

func (w *ledgerWitness) work(s *server) error {
	time.Sleep(50 * time.Millisecond)
	return w.check(s)
}

func (w *ledgerWitness) check(s *server) error {
	var ledger struct {
		Minutes []struct {
			Requests int `json:"requests"`
		} `json:"minutes"`
		Problem string `json:"problem"`
	}
	if err := s.call("GET", "/cusp/ledger?minutes=1440", nil, &ledger); err != nil {
		return err
	}
	requests := 0
	for _, minute := range ledger.Minutes {
		requests += minute.Requests
	}
	if requests < w.shown || ledger.Problem != "" {
		return fmt.Errorf("the ledger showed %v requests, and now has %v. %s", w.shown, requests, ledger.Problem)
	}
	w.shown = requests
	return nil
}
