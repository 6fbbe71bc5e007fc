//go:build wasip1

package main

import (
	"context"
	"errors"

	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/wasm/abi"
)

var (
	calls    = map[uint32]chan abi.Frame{}
	lastCall uint32
)

// beginCall asks the host for a service. The caller deletes the ID from calls when it is done.
func beginCall(name string, input []byte) (id uint32, replies chan abi.Frame) {
	lastCall++
	id, replies = lastCall, make(chan abi.Frame, 1)
	calls[id] = replies
	send(abi.Frame{Kind: abi.Call, ID: id, Text: name, Body: input})
	return id, replies
}

// call asks the host for a service and passes each part of the answer to take. It waits for the
// host even if the request is canceled: a write that the host made must not be taken for failed.
func call(name string, input []byte, take func(part []byte) error) error {
	id, replies := beginCall(name, input)
	defer delete(calls, id)
	for {
		reply := <-replies
		if reply.Number == abi.Failed {
			return errors.New(reply.Text)
		}
		err := take(reply.Body)
		if reply.Number == abi.Last {
			return err
		}
		if err != nil {
			send(abi.Frame{Kind: abi.Pull, ID: id, Number: abi.Last})
			return err
		}
		send(abi.Frame{Kind: abi.Pull, ID: id, Number: abi.More})
	}
}

func ignore([]byte) error { return nil }

// ask asks the host for a service that answers in one part. It stops waiting when the request is canceled.
func ask(ctx context.Context, name string, input []byte) ([]byte, error) {
	id, replies := beginCall(name, input)
	defer delete(calls, id)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case reply := <-replies:
		if reply.Number == abi.Failed {
			return nil, errors.New(reply.Text)
		}
		return reply.Body, nil
	}
}

// hostStore is the host's store.Store.
type hostStore struct{}

func (hostStore) Apply(_ context.Context, changes []store.Change) error {
	size := 0
	for _, change := range changes {
		size += 16 + len(change.Bucket) + len(change.Key) + len(change.Value)
	}
	list := make([]byte, 0, size)
	for _, change := range changes {
		list = abi.AppendChange(list, change)
	}
	return call(abi.StoreApply, list, ignore)
}

func (hostStore) Scan(_ context.Context, bucket string, visit func(key string, value []byte) error) error {
	return call(abi.StoreScan, []byte(bucket), func(part []byte) error {
		// Stored data may pass the quota a little, and must still open so that some can be deleted.
		if !heap.Fits(0, hardLimit) {
			return errors.New("the stored data is too large for WebAssembly's memory: use the native engine")
		}
		entries, err := abi.ParseChanges(part)
		for i := 0; err == nil && i < len(entries); i++ {
			err = visit(entries[i].Key, entries[i].Value)
		}
		return err
	})
}
