package server

import (
	"context"
	"encoding/json/v2"
	"fmt"
	"log"
	"sync"
	"time"

	"github.com/cuspsearch/cusp/engine/rest"
)

const (
	indexerWorkers = 4 // runs that take a step at the same time
	idlePause      = time.Second
	saveIndexers   = "/cusp/tick?save=true"
)

// Wait sleeps, or fails once the context ends. It is the engine's Wait.
func Wait(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// RunIndexers starts the runs that are due and carries them on, until ctx ends or stop is called.
// Stop abandons the batches in flight, which the next start reads again, and saves the runtime used.
func RunIndexers(ctx context.Context, engine Engine) (stop func() error) {
	ticking, cancel := context.WithCancel(ctx)
	var workers sync.WaitGroup
	for i := range indexerWorkers {
		workers.Go(func() {
			// Spread over the pause, the workers notice a new run sooner than any one would.
			pause, reported := idlePause*time.Duration(i)/indexerWorkers, ""
			for Wait(ticking, pause) == nil && ticking.Err() == nil {
				busy, err := tick(ticking, engine, "/cusp/tick")
				if pause = idlePause; busy {
					pause = 0
				}
				if err == nil {
					reported = ""
				} else if ticking.Err() == nil && err.Error() != reported {
					reported = err.Error()
					log.Print(reported)
				}
			}
		})
	}
	return func() error {
		cancel()
		workers.Wait()
		_, err := tick(context.WithoutCancel(ctx), engine, saveIndexers)
		return err
	}
}

func tick(ctx context.Context, engine Engine, path string) (busy bool, err error) {
	response := engine.Do(ctx, rest.Request{Method: "POST", Path: path})
	var answer struct {
		Busy bool `json:"busy"`
	}
	if response.Status != 200 || json.Unmarshal(response.Body, &answer) != nil {
		return false, fmt.Errorf("running indexers: %s", response.Body)
	}
	return answer.Busy, nil
}
