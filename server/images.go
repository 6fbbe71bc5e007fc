package server

import (
	"context"
	"log"
	"sync"
	"time"

	"github.com/cuspsearch/cusp/engine"
)

const imagePause = 500 * time.Millisecond

// KeepImages has a service write the images that are due, until ctx ends or stop is called. Stop
// writes the rest. A failure is only logged, since it loses nothing.
func KeepImages(ctx context.Context, service *engine.Service) (stop func()) {
	save := func(ctx context.Context, closing bool) {
		if err := service.SaveImages(ctx, closing); err != nil {
			log.Print(err)
		}
	}
	ticking, cancel := context.WithCancel(ctx)
	var saving sync.WaitGroup
	saving.Go(func() {
		for Wait(ticking, imagePause) == nil {
			save(ticking, false)
		}
	})
	return func() {
		cancel()
		saving.Wait()
		save(context.WithoutCancel(ctx), true)
	}
}
