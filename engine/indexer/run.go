package indexer

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/indexer/source"
	"github.com/cuspsearch/cusp/engine/indexer/tree"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
)

// A run is one execution of an indexer. During a step it belongs to that step, but for cancel.
type run struct {
	*pipeline
	fleet  *Fleet
	cancel func() // of the step in progress, under the fleet's lock

	// As they were at its start.
	epoch, cacheFrom int
	skillFrom        map[string]int
	after            string
	wanted           map[string]bool // the keys and ids to reset; if not nil, nothing else is processed

	progress func(rest.Progress)
	spent    bool // the quota, at the start of this step

	queue     []source.Item // listed and not yet stored
	cursor    string
	listed    bool   // to the end
	pending   *batch // prepared and not yet stored
	processed int
	failed    int
	aborted   bool // by too many failures
}

// newRun is called with the fleet's lock held.
func newRun(f *Fleet, e *entry, p *pipeline) *run {
	changedSkills := e.Skills != p.skills.fingerprint && !slices.Contains(p.skills.asGood, e.Skills)
	if e.Origin != p.origin() || changedSkills && p.reprocess {
		e.startOver()
	}
	if e.Origin = p.origin(); p.reprocess || !p.Cache || e.Skills == "" {
		e.Skills = p.skills.fingerprint
	}
	r := &run{pipeline: p, fleet: f, epoch: e.Epoch, cacheFrom: e.CacheFrom, skillFrom: maps.Clone(e.SkillFrom), after: e.Mark}
	result := e.current()
	if len(e.ResetKeys)+len(e.ResetIDs) > 0 {
		r.after, r.wanted, result.Mode = "", map[string]bool{}, modeResetDocs
		for _, name := range slices.Concat(e.ResetKeys, e.ResetIDs) {
			r.wanted[name] = true
		}
	}
	result.InitialMark, result.FinalMark = e.Mark, e.Mark
	return r
}

// work does one step, and returns how long it takes on a simulated clock. There, a batch is
// prepared at the start of its step, and stored at the end, which is the next call.
func (r *run) work(ctx context.Context) (time.Duration, error) {
	simulated := r.fleet.simulated.Load()
	if r.pending != nil {
		if err := r.commit(ctx); err != nil {
			return 0, err
		}
	}
	if err := r.list(ctx); err != nil || r.done() || r.spent {
		return 0, err
	}
	if err := r.prepare(ctx); err != nil {
		r.discard()
		return 0, err
	}
	if simulated {
		return r.fleet.slowed(r.pending.load.Duration()) + r.pending.waited, nil
	}
	return 0, r.commit(ctx)
}

func (r *run) done() bool { return r.listed && len(r.queue) == 0 }

// succeed is called with the fleet's lock held.
func (r *run) succeed() {
	isDone := func(name string) bool { return r.wanted[name] }
	r.entry.ResetKeys, r.entry.ResetIDs = slices.DeleteFunc(r.entry.ResetKeys, isDone), slices.DeleteFunc(r.entry.ResetIDs, isDone)
}

// discard bills a batch that will not be stored.
func (r *run) discard() {
	if b := r.pending; b != nil && b.load.Files+b.load.Rows > 0 {
		r.fleet.bill(b.load.Work(meter.Work{Index: r.Index}))
	}
	r.pending = nil
}

func (r *run) report(ctx context.Context) error {
	if r.progress != nil {
		r.progress(rest.Progress{Stage: "indexing", Done: r.processed, Total: r.processed + max(1, len(r.queue))})
	}
	return ctx.Err()
}

const pageSize = 1000

// list fills the queue. Files are listed to the end. Rows are listed to past the next batch, which
// shows whether that splits the rows of one mark.
func (r *run) list(ctx context.Context) error {
	rows, limit := r.container.HoldsRows(), pageSize
	if rows {
		limit = r.batchSize() + 1
	}
	for !r.listed && (!rows || len(r.queue) <= r.batchSize()) {
		if err := r.report(ctx); err != nil {
			return err
		}
		page, err := r.connector.List(ctx, source.Listing{Container: r.container, After: r.after, Cursor: r.cursor, Limit: limit, TimeoutSeconds: r.querySeconds})
		if err != nil {
			return fmt.Errorf("the data source '%s' could not be read: %w", r.DataSource, err)
		} else if page.Next != "" && page.Next == r.cursor {
			return errors.New("the data source gave the same page twice")
		}
		r.queue, r.cursor, r.listed = append(r.queue, page.Items...), page.Next, page.Next == ""
		if r.listed && !rows {
			r.queue = r.changed(r.queue)
		}
	}
	return nil
}

// changed returns the files that need work.
func (r *run) changed(files []source.Item) (todo []source.Item) {
	live := map[string]bool{}
	for _, file := range files {
		live[file.Name] = live[file.Name] || !file.Deleted
	}
	taken := map[string]bool{}
	for _, file := range files {
		extension := strings.ToLower(path.Ext(file.Name))
		// A container may list deleted versions of a file, beside each other or a live one.
		if file.Deleted && live[file.Name] || taken[file.Name] || slices.Contains(r.Files.Excluded, extension) ||
			r.Files.Indexed != nil && !slices.Contains(r.Files.Indexed, extension) || flagged(file, "AzureSearch_Skip") {
			continue
		}
		if taken[file.Name] = true; r.needsWork(file) {
			todo = append(todo, file)
		}
	}
	return todo
}

func (r *run) needsWork(file source.Item) bool {
	old := r.entry.items[file.Name]
	switch {
	case r.wanted == nil:
		return old == nil || old.Epoch != r.epoch || old.Version != versionOf(file)
	case r.wanted[file.Name] || r.wanted[file.Path]:
		return true
	}
	return r.isWanted(old)
}

// isWanted reports whether a key to reset is that of one of a record's documents.
func (r *run) isWanted(old *record) bool {
	return old != nil && (slices.ContainsFunc(old.Keys, func(key string) bool { return r.wanted[key] }) ||
		slices.ContainsFunc(old.Chunks, func(c chunk) bool { return r.wanted[c.Key] }))
}

// versionOf is never empty, which in a record means that the file is not done.
func versionOf(file source.Item) string {
	if file.Deleted {
		return "deleted"
	}
	return "v" + file.Version
}

func flagged(file source.Item, name string) bool {
	for key, value := range file.Metadata {
		if strings.EqualFold(key, name) && tree.Text(value).True() {
			return true
		}
	}
	return false
}
