//go:build endurance

package endurance

import (
	"bytes"
	"context"
	"fmt"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/scenario"
	"github.com/cuspsearch/cusp/engine/store"
)

// readOnly lets a second service start from a store that is still in use.
type readOnly struct{ store.Store }

func (readOnly) Apply(context.Context, []store.Change) error { return nil }

// isBug reports a 500, which is also what a trap gives, or the last guard against a definition that would not reopen.
func isBug(r rest.Response) bool {
	return r.Status == 500 || r.Status == 400 && bytes.Contains(r.Body, []byte("could not read it back"))
}

// checkReopens holds that whatever a service has accepted comes back from its store, and from its snapshot.
func checkReopens(ctx context.Context, service scenario.Service, s store.Store) error {
	again, err := engine.New(ctx, engine.Options{Clock: scenario.Clock, Store: readOnly{s}})
	if err != nil {
		return fmt.Errorf("the store no longer opens: %w", err)
	}
	snapshot := rest.Request{Method: "GET", Path: "/cusp/snapshot?secrets=true"}
	// The order of a document's members can differ until it has been read anew, so both sides are.
	restored, err := engine.New(ctx, engine.Options{Clock: scenario.Clock})
	if err != nil {
		return err
	}
	if answer := restored.Do(ctx, rest.Request{Method: "PUT", Path: "/cusp/snapshot", Body: service.Do(ctx, snapshot).Body}); answer.Status != 200 {
		return fmt.Errorf("its snapshot cannot be restored: %s", answer.Body)
	}
	want, got := restored.Do(ctx, snapshot).Body, again.Do(ctx, snapshot).Body
	if bytes.Equal(got, want) {
		return nil
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	at = max(at-200, 0)
	return fmt.Errorf("reopened, the store holds\n%.400q\nin place of\n%.400q", got[at:], want[at:])
}
