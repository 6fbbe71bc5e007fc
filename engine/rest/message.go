// Package rest carries requests to the engine and answers back, with no sockets involved.
package rest

// ComputeUnitsHeader holds a request's cost in CU-hours.
const ComputeUnitsHeader = "x-ms-azs-compute-units-consumed"

// ApproximateHeader names the stand-ins that an answer rests on, separated by commas.
const ApproximateHeader = "x-cusp-approximate"

// ArrayMember is the only member of an object that stands for one of Request.Arrays: {"@cusp.array":0}.
const ArrayMember = "@cusp.array"

// Header maps lower-case names to values.
type Header map[string]string

// Request is one call to the engine. The engine keeps no reference to Body or Arrays after it answers.
type Request struct {
	Method string
	Path   string // percent-encoded, with its query string
	Header Header
	Body   []byte

	// Arrays holds number arrays that Body refers to through ArrayMember. The request means
	// exactly what it would with the numbers written out, and is spared parsing them.
	Arrays [][]float64

	// Progress, if set, is told how a long request is going. It may block, which is how a
	// single-threaded host lets other requests and a cancellation in.
	Progress func(Progress)

	// Room, if set, spares a query most of its allocations. The response then lasts only until the Room's next request.
	Room *Room
}

// Progress says how far a long request has come.
type Progress struct {
	Stage string `json:"stage"`
	Done  int    `json:"done"`
	Total int    `json:"total"`
}

// Response is the engine's answer.
type Response struct {
	Status int
	Header Header
	Body   []byte
}
