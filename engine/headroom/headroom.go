// Package headroom holds the rules by which every host refuses work before its memory runs out.
// How to measure the memory is the host's part.
package headroom

import (
	"encoding/json/v2"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// The bytes that a request is taken to allocate for each byte that it was sent. A file is
// loaded in batches, and checked again after each.
const (
	batchExpansion = 8
	fileExpansion  = 3
)

// Growth returns what a request is taken to allocate, given the size of its body.
func Growth(size int64) int64 {
	return max(batchExpansion*min(size, rest.MaxBody), fileExpansion*size)
}

// Heap is a host's memory.
type Heap interface {
	// Fits reports whether the heap can grow by that much and stay within limit.
	Fits(growth, limit int64) bool
}

// CanRun reports whether a request may start. Past the quota, what cannot add data still may, up to the limit.
func CanRun(service *api.Service, req rest.Request, heap Heap, quota, limit int64) bool {
	size := int64(len(req.Body))
	for _, array := range req.Arrays {
		size += 2 * int64(len(array)) // as text, a number would be counted many times over
	}
	growth := Growth(size)
	return heap.Fits(growth, quota) || (AddsNothing(service, req) || onlyDeletes(req.Body)) && heap.Fits(growth, limit)
}

// AddsNothing reports whether a request leaves the service no larger, whatever its body says.
func AddsNothing(service *api.Service, req rest.Request) bool {
	switch path, query, _ := strings.Cut(req.Path, "?"); path {
	case "/cusp/access", "/cusp/alerts/deliver", "/cusp/cache/save", "/cusp/ledger/save", "/cusp/snapshot":
		return req.Method != "PUT"
	case "/cusp/tick":
		return query == "save=true"
	}
	return req.Method == "GET" || req.Method == "DELETE" || service.Access(req.Method, req.Path).QueryKey
}

func onlyDeletes(body []byte) bool {
	type action struct {
		Kind string `json:"@search.action"`
	}
	var batch struct {
		Actions []action `json:"value"`
	}
	return rest.CheckDepth(body) == nil && json.Unmarshal(body, &batch) == nil && len(batch.Actions) > 0 &&
		!slices.ContainsFunc(batch.Actions, func(a action) bool { return a.Kind != "delete" })
}

// Refusal is the error for a request that there is no room for. who has too little memory, and remedy is how to get more.
func Refusal(who, remedy string) error {
	return fault.New(507, "MemoryQuotaExceeded",
		"%s has too little memory left for this request. Delete documents or indexes, send or ask for less at a time, or %s.", who, remedy)
}
