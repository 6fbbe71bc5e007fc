package server

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/cuspsearch/cusp/engine/rest"
)

// ledgerPause bounds the usage that a kill takes from the ledger.
const ledgerPause = time.Second

// KeepLedger has the engine store its new usage every second, until ctx ends or stop is called.
// Stop stores the rest.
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
			_ = save() // the ledger's statement reports a failure, and the next save tries again
		}
	})
	return func() error {
		cancel()
		saving.Wait()
		return save()
	}
}
