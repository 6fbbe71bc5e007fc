package server

import (
	"context"
	"log"
	"net/http"
	"sync"
	"time"

	"github.com/cuspsearch/cusp/engine/rest"
)

const imagePause = 500 * time.Millisecond

// KeepImages has an engine with a cache write the images that are due, until ctx ends or stop is
// called. Stop writes the rest. A failure is only logged, since it loses nothing.
func KeepImages(ctx context.Context, engine Engine) (stop func()) {
	save := func(ctx context.Context, query string) {
		response := engine.Do(ctx, rest.Request{Method: http.MethodPost, Path: "/cusp/cache/save" + query})
		if response.Status != http.StatusNoContent && ctx.Err() == nil {
			log.Printf("saving the cache: %s", response.Body)
		}
	}
	ticking, cancel := context.WithCancel(ctx)
	var saving sync.WaitGroup
	saving.Go(func() {
		for Wait(ticking, imagePause) == nil {
			save(ticking, "")
		}
	})
	return func() {
		cancel()
		saving.Wait()
		save(context.WithoutCancel(ctx), "?all=true")
	}
}
