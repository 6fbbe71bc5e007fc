package traffic

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"strings"

	"github.com/cuspsearch/cusp/engine/store"
)

// The store's bucket holds pages, in the order of their keys.
const (
	bucket   = "traffic"
	format   = 1
	maxPages = 2000 // past them, the recording is written again as one

	// pieceSize is the most of a page that one value holds. The disk store needs a run of free space for each
	// value, so large ones that are rewritten would make its file grow without end.
	pieceSize = 1900
)

// A page is what was new at one save.
type page struct {
	Format   int        `json:"format"`
	Saved    int64      `json:"saved"`
	Closed   bool       `json:"closed,omitzero"` // the server then stopped, and lost nothing
	History  history    `json:"history"`
	Entries  []*entry   `json:"entries"`
	Arrivals [][3]int64 `json:"arrivals"` // the entry's position, the time and the count
}

// journal says how much of the recording the store has.
type journal struct {
	pages, entries, arrivals int
	edits                    int    // the recording's, as stored
	open                     bool   // the last page does not say that the server stopped
	problem                  string // why the last save failed
}

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

var errNewer = errors.New("a newer Cusp recorded the traffic in this data folder: use that version, or give --no-record")

// restore reads the stored recording. A damaged one must not lock the indexes away, so it gives way to a new one.
func (r *Recorder) restore(ctx context.Context) error {
	if r.Store == nil {
		return nil
	}
	var last page
	pages := 0
	err := scanPages(ctx, r.Store, func(record []byte) error {
		last, pages = page{}, pages+1
		if err := json.Unmarshal(record, &last, lenient); last.Format > format {
			return errNewer
		} else if err != nil {
			return err
		}
		return r.recording.read(&last)
	})
	switch c := r.recording; {
	case errors.Is(err, errNewer) || ctx.Err() != nil:
		return err
	case err != nil:
		r.recording = newRecording(r.Limits)
		r.recording.Replaced = true
	case pages > 0:
		r.journal = journal{pages: pages, entries: len(c.entries), arrivals: len(c.arrivals)}
		if c.Paused += max(0, r.Clock().UnixMilli()-last.Saved); !last.Closed {
			c.Crashes++
		}
	}
	return nil
}

// scanPages puts each stored page together from its pieces, whose keys are PAGE/OFFSET.
func scanPages(ctx context.Context, s store.Store, visit func(record []byte) error) error {
	var record []byte
	err := store.ScanSealed(ctx, s, bucket, func(key string, piece []byte) (err error) {
		if strings.HasSuffix(key, "/00000000") && record != nil {
			err, record = visit(record), nil
		}
		record = append(record, piece...)
		return err
	})
	if err != nil || record == nil {
		return err
	}
	return visit(record)
}

func (r *recording) read(p *page) error {
	r.history = p.History
	for _, e := range p.Entries {
		if e == nil {
			return errors.New("an entry is null")
		}
		r.keep(e)
	}
	for _, a := range p.Arrivals {
		if a[0] < 0 || a[0] >= int64(len(r.entries)) || a[2] < 1 {
			return errors.New("an arrival is out of range")
		}
		r.arrive(arrival{r.entries[a[0]], a[1], a[2]})
	}
	return nil
}

// Save stores the requests so far.
func (r *Recorder) Save(ctx context.Context) error { return r.save(ctx, false) }

func (r *Recorder) save(ctx context.Context, closing bool) (err error) {
	r.saving.Lock()
	defer r.saving.Unlock()
	var changes []store.Change
	r.update(ctx, func() { changes, err = r.unsaved(closing) })
	if err == nil && len(changes) > 0 {
		err = r.Store.Apply(context.WithoutCancel(ctx), changes)
	}
	if err == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.journal = journal{problem: "The recording could not be stored, so a restart would lose the latest of it: " + err.Error()}
	return fmt.Errorf("storing the recorded traffic: %w", err)
}

// unsaved returns the changes that bring the store up to date, and counts them as made.
func (r *Recorder) unsaved(closing bool) (changes []store.Change, err error) {
	c, from := r.recording, r.journal
	if from.edits != c.edits || from.pages >= maxPages {
		from = journal{}
	}
	// The first page after a start says that the server runs, so that a crash can be told from a stop.
	current := from.pages > 0 && from.arrivals == len(c.arrivals) && from.open != closing
	if r.Store == nil || r.Off || current {
		return nil, nil
	}
	if from.pages == 0 {
		changes = append(changes, store.Change{Action: store.Drop, Bucket: bucket})
	}
	p := page{Format: format, Saved: r.Clock().UnixMilli(), Closed: closing, History: c.history, Entries: c.entries[from.entries:]}
	for _, a := range c.arrivals[from.arrivals:] {
		p.Arrivals = append(p.Arrivals, [3]int64{int64(a.entry.position), a.at, a.count})
	}
	record, err := json.Marshal(p, lenient)
	r.journal = journal{pages: from.pages + 1, entries: len(c.entries), arrivals: len(c.arrivals), edits: c.edits, open: !closing}
	for at := 0; at < len(record); at += pieceSize {
		end := min(at+pieceSize, len(record))
		changes = append(changes, store.PutSealed(bucket, fmt.Sprintf("%08d/%08d", from.pages, at), record[at:end:end]))
	}
	return changes, err
}
