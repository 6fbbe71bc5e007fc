//go:build wasip1

package main

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"github.com/cuspsearch/cusp/wasm/abi"
)

var buildStamp = abi.Unstamped

// build returns the hash that host.Build gave this module, or "" if it was made some other way.
func build() string {
	if buildStamp[0] == abi.Unstamped[0] {
		return ""
	}
	return buildStamp
}

// hostImages is the host's store.Images. The host tells its own builds apart, and this tells the module's.
type hostImages struct{}

func (hostImages) Read(index string, read func(io.Reader) error) error {
	r, w := io.Pipe()
	defer r.Close()
	go func() {
		w.CloseWithError(call(abi.ImageRead, []byte(index), func(part []byte) error {
			if !heap.Fits(0, hardLimit) {
				return errQuota
			}
			_, err := w.Write(part)
			return err
		}))
	}()
	writer := make([]byte, len(buildStamp))
	if _, err := io.ReadFull(r, writer); err != nil || string(writer) != buildStamp {
		return cmp.Or(err, errors.New("another build wrote the image"))
	}
	return read(r)
}

type imageParts struct{}

func (imageParts) Write(part []byte) (int, error) {
	if err := call(abi.ImageAppend, part, ignore); err != nil {
		return 0, err
	}
	return len(part), nil
}

func (hostImages) Write(index string, write func(io.Writer) error) error {
	err := call(abi.ImageBegin, []byte(index), ignore)
	if err != nil {
		return err
	}
	if _, err = (imageParts{}).Write([]byte(buildStamp)); err == nil {
		err = write(imageParts{})
	}
	var reason []byte
	if err != nil {
		reason = []byte(err.Error())
	}
	return cmp.Or(err, call(abi.ImageEnd, reason, ignore))
}

func (hostImages) Remove(index string) { _ = call(abi.ImageRemove, []byte(index), ignore) } // it cannot fail

func (hostImages) List() (indexes []string) {
	_ = call(abi.ImageList, nil, func(names []byte) error { // nor can this
		indexes = strings.Fields(string(names))
		return nil
	})
	return indexes
}
