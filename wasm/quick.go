//go:build wasip1

package main

import (
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/wasm/abi"
)

// quickSize is the largest frame that is read in place. It holds a query with a vector of 3,072 numbers.
const quickSize = 32 << 10

var (
	quick      quickPath
	quickInput [quickSize]byte
)

// quickPath answers a query inside the export, with no switch of goroutines and few allocations. An export must
// not wait, so that takes a service which never calls its host, and no other request in flight that could hold a lock.
type quickPath struct {
	enabled bool
	frame   abi.Frame
	room    rest.Room

	// The last request's text and flags, and what they mean.
	text    string
	flags   uint32
	request rest.Request
	isQuery bool
}

// answer puts the response in output, or reports that the frame needs a task.
func (q *quickPath) answer(data []byte) bool {
	f := &q.frame
	if !q.enabled || len(tasks) > 0 || len(outbox) > 0 || f.Read(data) != nil || f.Kind != abi.Request {
		return false
	}
	if f.Text != q.text || f.Number != q.flags {
		q.text, q.flags, q.request = f.Text, f.Number, requestOf(f)
		q.request.Room, q.isQuery = &q.room, service.Access(q.request.Method, q.request.Path).QueryKey
	}
	if !q.isQuery || !heap.Fits(0, hardLimit) {
		return false
	}
	q.request.Body, q.request.Arrays = f.Body, f.Arrays
	output = abi.AppendResponse(freeOutput(), f.ID, service.Do(background, q.request))
	return true
}
