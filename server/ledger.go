package server

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/cuspsearch/cusp/engine/rest"
)

// ledgerPause bounds what a power cut takes from the ledger, and a kill from the indexers' quota.
const ledgerPause = time.Second

// KeepLedger has the engine store its new usage, and the runtime of the indexers that are running,
// every second until ctx ends or stop is called. Stop stores the rest of the usage.
func KeepLedger(ctx context.Context, engine Engine) (stop func() error) {
	save := func() error {
		response := engine.Do(context.WithoutCancel(ctx), rest.Request{Method: http.MethodPost, Path: "/cusp/ledger/save"})
		if response.Status != http.StatusNoContent {
			return fmt.Errorf("saving the ledger: %s", response.Body)
		}
		return nil
	}
	ticking, cancel := context.WithCancel(ctx)
	var saving sync.WaitGroup
	saving.Go(func() {
		for Wait(ticking, ledgerPause) == nil {
			_ = save()                                 // the ledger's statement reports a failure, and the next save tries again
			_, _ = tick(ticking, engine, saveIndexers) // a run meets the same failure at its next batch
		}
	})
	return func() error {
		cancel()
		saving.Wait()
		return save()
	}
}
