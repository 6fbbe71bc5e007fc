package rest

import "context"

// A short request can need far more memory than its body suggests: a page of large hits, a merge into
// large documents, or text that n-grams multiply. Such work counts what it holds, and asks the host as that grows.

type spareKey struct{}

// WithSpare returns a context whose requests call spare as they grow, and end with its error unless the
// host has so many more bytes. It may be called while an index is locked, so it must not wait for another request.
func WithSpare(ctx context.Context, spare func(bytes int64) error) context.Context {
	return context.WithValue(ctx, spareKey{}, spare)
}

// unasked is what a request may gain between two questions, or an eighth of what it holds if that is more.
const unasked = 1 << 20

// Holding counts the memory of one request. The zero value works.
type Holding struct{ bytes, asked int64 }

// Add counts memory that the request has taken or is about to, and fails if the host has no room to go on. ctx may be nil.
func (h *Holding) Add(ctx context.Context, bytes int) error {
	if h.bytes += int64(bytes); h.bytes-h.asked < max(unasked, h.asked/8) || ctx == nil {
		return nil
	}
	h.asked = h.bytes
	if spare, ok := ctx.Value(spareKey{}).(func(int64) error); ok {
		return spare(h.bytes * 5 / 2) // a buffer grows by moving, and is copied again to be sent or stored
	}
	return nil
}
