package host

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strings"

	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/wasm/abi"
)

// stamp writes a hash of a module into it, by which it knows its own images.
func stamp(module []byte) []byte {
	hash := sha256.Sum256(module)
	return bytes.ReplaceAll(module, []byte(abi.Unstamped), hex.AppendEncode(nil, hash[:len(abi.Unstamped)/2]))
}

// imageDraft is the image that an instance is writing.
type imageDraft struct {
	parts   *io.PipeWriter
	outcome chan error
}

func (d *imageDraft) begin(ctx context.Context, images store.Images, index string) {
	r, w := io.Pipe()
	outcome := make(chan error, 1)
	d.parts, d.outcome = w, outcome
	go func() {
		defer context.AfterFunc(ctx, func() { w.CloseWithError(errClosed) })()
		err := images.Write(index, func(file io.Writer) error { return copyInParts(file, r) })
		r.CloseWithError(err)
		outcome <- err
	}()
}

func (d *imageDraft) end(reason []byte) error {
	if len(reason) > 0 {
		d.parts.CloseWithError(errors.New(string(reason)))
	} else {
		d.parts.CloseWithError(nil)
	}
	return <-d.outcome
}

type partWriter func(part []byte) error

func (send partWriter) Write(part []byte) (int, error) { return len(part), send(part) }

func addImageServices(services map[string]hostService, images store.Images) {
	var draft imageDraft
	for name, serve := range map[string]func(ctx context.Context, input []byte) error{
		abi.ImageBegin: func(ctx context.Context, index []byte) error {
			draft.begin(ctx, images, string(index))
			return nil
		},
		abi.ImageAppend: func(_ context.Context, part []byte) error {
			_, err := draft.parts.Write(part)
			return err
		},
		abi.ImageEnd: func(_ context.Context, reason []byte) error { return draft.end(reason) },
		abi.ImageRemove: func(_ context.Context, index []byte) error {
			images.Remove(string(index))
			return nil
		},
	} {
		services[name] = func(ctx context.Context, input []byte, _ func([]byte) error) ([]byte, error) {
			return nil, serve(ctx, input)
		}
	}
	services[abi.ImageList] = func(context.Context, []byte, func([]byte) error) ([]byte, error) {
		return []byte(strings.Join(images.List(), "\n")), nil
	}
	services[abi.ImageRead] = func(_ context.Context, index []byte, send func([]byte) error) ([]byte, error) {
		return nil, images.Read(string(index), func(file io.Reader) error { return copyInParts(partWriter(send), file) })
	}
}

func copyInParts(w io.Writer, r io.Reader) error {
	// Without their other methods, neither can choose a smaller buffer.
	_, err := io.CopyBuffer(struct{ io.Writer }{w}, struct{ io.Reader }{r}, make([]byte, partSize))
	return err
}
