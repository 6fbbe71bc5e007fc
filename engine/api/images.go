package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// An image is worth writing when it would spare the next start enough work. These times are the
// machine's, not the service's clock's, and never show in an answer.
const (
	// imageShare is how many times its own duration lies between two images, which bounds what they take from writers.
	imageShare = 5

	busyWork  = time.Second           // the least that calls for an image while writes go on
	quietWork = 50 * time.Millisecond // and once they have stopped
	quietTime = 2 * time.Second       // the least pause that counts as a stop

	longestWait  = 20 * time.Second // of a write for an image, which is then given up
	failurePause = time.Minute

	unknownWork = time.Hour // stands for building a whole index
)

var errGaveWay = errors.New("it gave way to a write")

// imageState is how far an index is ahead of its image.
type imageState struct {
	mu      sync.Mutex
	behind  time.Duration // about what catching up would take; zero if nothing has changed
	changed time.Time
	took    time.Duration // to write the last one
	failed  time.Time
}

func (st *imageState) fellBehind(work time.Duration) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.behind, st.changed = st.behind+max(work, 1), time.Now()
}

// due says whether to write an image now, and how long that may keep a write waiting.
func (st *imageState) due(now time.Time, closing bool) (due bool, patience time.Duration) {
	st.mu.Lock()
	defer st.mu.Unlock()
	switch pause := imageShare * st.took; {
	case closing:
		return st.behind > 0, longestWait
	case now.Sub(st.failed) < failurePause:
		return false, 0
	case st.behind >= max(busyWork, pause):
		return true, longestWait
	default:
		return st.behind >= max(quietWork, st.took/2) && now.Sub(st.changed) >= max(quietTime, pause), 0
	}
}

func (st *imageState) update(change func()) {
	st.mu.Lock()
	defer st.mu.Unlock()
	change()
}

func (s *Service) cacheRoute() rest.Route {
	return rest.Route{Method: "POST", Pattern: "/cusp/cache/save", Name: "Cusp.SaveCache", Parameters: []string{"all"}, Handle: func(c *rest.Call) (rest.Response, error) {
		all, err := c.Flag("all")
		if err != nil {
			return rest.Response{}, err
		}
		if err := s.SaveImages(c.Context, all); err != nil {
			return rest.Response{}, fault.New(503, "StorageFailed", "Nothing is lost, but the next start may take longer: %v", err)
		}
		return rest.Empty(204), nil
	}}
}

// SaveImages writes the images that are due, or when closing, all that are out of date. A host
// with Images calls it every second or so, and once before it stops. Queries go on meanwhile,
// and writes wait only while their own index is copied. An error loses nothing.
func (s *Service) SaveImages(ctx context.Context, closing bool) (err error) {
	if s.options.Images == nil {
		return nil
	}
	s.imaging.Lock()
	defer s.imaging.Unlock()
	var present []string
	if closing {
		present = s.options.Images.List()
	}
	for _, r := range s.Catalog().List(Indexes) {
		c := r.Definition.(indexDefinition).contents
		if due, patience := c.image.due(time.Now(), closing); due || closing && !slices.Contains(present, r.Name) {
			if failure := s.saveImage(ctx, r.Name, c, patience); failure != nil {
				err = errors.Join(err, fmt.Errorf("the cache of the index %s was not written: %w", r.Name, failure))
			}
		}
	}
	return err
}

func (s *Service) saveImage(ctx context.Context, name string, c *contents, patience time.Duration) error {
	key, st := Key{Indexes, name}, &c.image
	current := func() (indexDefinition, bool) {
		def, err := s.findIndex(name)
		return def, err == nil && def.contents == c
	}
	var covered, took time.Duration
	err := s.options.Images.Write(name, func(w io.Writer) error {
		return s.names.hold(ctx, func() error {
			def, ok := current()
			if !ok {
				return errGaveWay
			}
			st.update(func() { covered = st.behind })
			reader := c.index.Read()
			reader.Census() // caught up now, it need not be at the next start
			reader.Close()

			began := time.Now()
			m := image{def, withoutRetired(slices.Clone(c.places))}
			polite := politeWriter{w, func(int) bool { return time.Since(began) >= patience && s.names.wanted(key) }}
			err := m.write(s, polite)
			took = time.Since(began)
			return err
		}, key)
	})
	switch _, ok := current(); {
	case !ok: // it was deleted or replaced, perhaps while the image was put in place
		s.options.Images.Remove(name)
		err = nil
	case err == nil:
		st.update(func() { st.behind, st.took = st.behind-covered, took })
	case ctx.Err() != nil, patience == 0 && errors.Is(err, errGaveWay):
		err = nil
	default:
		st.update(func() { st.failed = time.Now() })
	}
	return err
}

// politeWriter fails once writing so many more bytes would be in the way.
type politeWriter struct {
	io.Writer
	inTheWay func(next int) bool
}

func (w politeWriter) Write(b []byte) (int, error) {
	if w.inTheWay(len(b)) {
		return 0, errGaveWay
	}
	return w.Writer.Write(b)
}
