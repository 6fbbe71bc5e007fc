package memory

import (
	"bytes"
	"context"
	"errors"
	"io"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/headroom"
	"github.com/cuspsearch/cusp/engine/rest"
)

const (
	smallBody    = 128 << 10 // a request's turn covers this much, so no query waits behind uploads
	bytesPerTurn = 16 << 20  // of the limit
	fewestTurns  = 32
	longestWait  = time.Minute
)

// Share is what one request holds of the memory, until Release.
type Share struct {
	limit  *Limit
	turn   bool
	weight int64
}

// Share returns a share that holds nothing yet.
func (l *Limit) Share() *Share { return &Share{limit: l} }

// Release gives the share back, once the answer has been sent.
func (s *Share) Release() {
	if s.turn {
		s.limit.turns.Release(1)
	}
	if s.weight > 0 {
		s.limit.reserved.Add(-s.weight)
		s.limit.bodies.Release(s.weight)
	}
}

// Turn waits until few enough requests are at work. It comes after Read, so that a slow sender keeps no query waiting.
func (s *Share) Turn(ctx context.Context) error {
	if s.limit == nil || s.weight > 0 {
		return nil
	}
	err := await(ctx, s.limit.turns, 1)
	s.turn = err == nil
	return err
}

func await(ctx context.Context, room *semaphore.Weighted, n int64) error {
	if room.TryAcquire(n) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	if room.Acquire(ctx, n) != nil {
		return fault.New(503, "ServerBusy", "The server has had no memory to spare for a minute, because of other requests. Try again, or send fewer at once.")
	}
	return nil
}

// Read reads a body of at most limit bytes, whose length is negative if unknown. A large one first
// waits until the others in flight leave it room. It returns a byte too many if there are more.
func (s *Share) Read(ctx context.Context, r io.Reader, length int64, limit int) ([]byte, error) {
	var body bytes.Buffer
	fill := func(size int64) error {
		_, err := io.CopyN(&body, r, size+1-int64(body.Len()))
		if err != nil && !errors.Is(err, io.EOF) {
			return fault.Invalid("The request's body could not be read: %v.", err)
		}
		return nil
	}
	size := length
	if length < 0 {
		size = int64(limit)
		if err := fill(min(smallBody, size)); err != nil || body.Len() <= smallBody {
			return body.Bytes(), err
		}
	}
	if l := s.limit; l != nil && size > smallBody {
		if length >= 0 && !l.Fits(size, l.bytes-l.forBodies()) {
			return nil, l.refusal()
		}
		if err := s.reserve(ctx, size); err != nil {
			return nil, err
		}
		// One of unknown length is checked as it doubles.
		for next := int64(rest.MaxBody); length < 0 && next < size; next *= 2 {
			if err := fill(next); err != nil || int64(body.Len()) <= next {
				return body.Bytes(), err
			}
			if !l.Fits(4*next, l.bytes-l.forBodies()) {
				return nil, l.refusal()
			}
		}
	}
	if length >= 0 {
		body.Grow(int(length) + bytes.MinRead)
	}
	err := fill(size)
	return body.Bytes(), err
}

// reserve lets a request that needs more than all bodies' room run alone.
func (s *Share) reserve(ctx context.Context, size int64) error {
	l := s.limit
	weight := min(headroom.Growth(size), l.forBodies())
	if err := await(ctx, l.bodies, weight); err != nil {
		return err
	}
	s.weight = weight
	l.reserved.Add(weight)
	return nil
}
