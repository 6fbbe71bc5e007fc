package rest

import (
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/meter"
)

// Handler answers a call. An error becomes a response in Azure's shape.
type Handler func(*Call) (Response, error)

// Route is one method on one path.
type Route struct {
	Method string

	// Pattern is a path such as /indexes/{index}/docs/index|search.index. A segment in braces is a
	// parameter, which also matches in OData's form: /indexes('hotels'). A bar separates the
	// spellings of a fixed segment, and their letter case does not matter.
	Pattern string

	Handle Handler

	// Name is the operation as Azure Monitor logs it, such as Query.Search.
	Name string

	// Operation is what the meter starts from; the handler may refine it. Empty is free of charge.
	Operation meter.Operation

	// Parameters lists the query parameters besides api-version. Others are refused by name,
	// unless AnyParameter leaves that to the handler.
	Parameters   []string
	AnyParameter bool

	Query   bool // only reads documents: a query key may call it, and an index's corsOptions open it
	Arrays  bool // the handler reads Request.Arrays; otherwise they are written into the body first
	Raw     bool // the body is not JSON, so its nesting is not checked
	MaxBody int  // in bytes; zero means MaxBody

	names []string // of the path parameters, in order
}

// BodyLimit returns the largest body that the route takes, in bytes.
func (r *Route) BodyLimit() int {
	if r.MaxBody > 0 {
		return r.MaxBody
	}
	return MaxBody
}

// Router finds the route of a request. Add every route before the first request.
type Router struct {
	root   node
	recent [16]atomic.Pointer[binding] // by the length of the path
}

type node struct {
	spellings []string
	fixed     []*node
	parameter *node
	routes    []*Route
}

const (
	maxSegments   = 10
	maxParameters = 3
)

// Add registers routes. A pattern that repeats another is a programming error, and panics.
func (r *Router) Add(routes ...Route) {
	for _, route := range routes {
		at := &r.root
		for part := range strings.SplitSeq(strings.Trim(route.Pattern, "/"), "/") {
			if name, ok := strings.CutPrefix(part, "{"); ok {
				route.names = append(route.names, strings.TrimSuffix(name, "}"))
				if at.parameter == nil {
					at.parameter = &node{}
				}
				at = at.parameter
			} else {
				at = at.child(strings.Split(part, "|"))
			}
		}
		if len(route.names) > maxParameters || at.route(route.Method) != nil {
			panic("rest: cannot add the route " + route.Method + " " + route.Pattern)
		}
		at.routes = append(at.routes, &route)
	}
}

func (n *node) child(spellings []string) *node {
	for _, child := range n.fixed {
		if slices.Equal(child.spellings, spellings) {
			return child
		}
	}
	child := &node{spellings: spellings}
	n.fixed = append(n.fixed, child)
	return child
}

func (n *node) route(method string) *Route {
	for _, route := range n.routes {
		if route.Method == method {
			return route
		}
	}
	return nil
}

// Match is a route with the values of its path parameters.
type Match struct {
	Route  *Route
	values [maxParameters]string
}

// Param returns the decoded value of a path parameter, or "" if the route has none of that name.
func (m *Match) Param(name string) string {
	if i := slices.Index(m.Route.names, name); i >= 0 {
		return m.values[i]
	}
	return ""
}

// Match finds the route for a method and a path, which may have a query string.
// The error is a 400, a 404 or a 405.
func (r *Router) Match(method, path string) (Match, error) {
	path, _, _ = strings.Cut(path, "?")
	var buffer [maxSegments]segment
	segments, err := split(buffer[:0], path)
	if err != nil {
		return Match{}, err
	}
	s := search{method: method}
	if s.descend(&r.root, segments, 0) {
		return s.match, nil
	}
	if s.otherMethods != nil {
		return Match{}, fault.New(405, "", "The requested resource does not support http method '%s'. It supports %s.",
			method, s.otherMethods.methods())
	}
	return Match{}, notFound(path)
}

func notFound(path string) error {
	return fault.New(404, "", "No HTTP resource was found that matches the request URI '%s'.", path)
}

func (n *node) methods() string {
	methods := make([]string, len(n.routes))
	for i, route := range n.routes {
		methods[i] = route.Method
	}
	return strings.Join(methods, ", ")
}

// search walks the tree. Fixed segments win over parameters, but only with the right method,
// so that GET /indexes/x/docs/index looks up the document whose key is "index".
type search struct {
	method       string
	match        Match
	otherMethods *node // the first node that has the path but not the method
}

func (s *search) descend(n *node, segments []segment, parameters int) bool {
	if len(segments) == 0 {
		s.match.Route = n.route(s.method)
		if s.match.Route == nil && s.otherMethods == nil && len(n.routes) > 0 {
			s.otherMethods = n
		}
		return s.match.Route != nil
	}
	next := segments[0]
	if !next.quoted {
		for _, child := range n.fixed {
			if child.spelled(next.text) && s.descend(child, segments[1:], parameters) {
				return true
			}
		}
	}
	if n.parameter == nil {
		return false
	}
	s.match.values[parameters] = next.text
	return s.descend(n.parameter, segments[1:], parameters+1)
}

func (n *node) spelled(text string) bool {
	for _, spelling := range n.spellings {
		if len(spelling) == len(text) && strings.EqualFold(spelling, text) {
			return true
		}
	}
	return false
}

// segment is a decoded part of a path. name('value') makes two, of which the second is quoted.
type segment struct {
	text   string
	quoted bool
}

func split(segments []segment, path string) ([]segment, error) {
	for rest := path; rest != ""; {
		var raw string
		raw, rest, _ = strings.Cut(rest, "/")
		if raw == "" {
			continue // an endpoint with a trailing slash makes some SDKs ask for //indexes
		}
		if len(segments)+2 > maxSegments {
			return nil, notFound(path)
		}
		text, err := url.PathUnescape(raw)
		if err != nil {
			return nil, fault.Invalid("The request URI is invalid: the segment '%s' has a broken percent escape.", raw)
		}
		name, value, quoted := strings.Cut(text, "('")
		if !quoted {
			segments = append(segments, segment{text: restoreDollar(text)})
			continue
		}
		value, closed := strings.CutSuffix(value, "')")
		if !closed {
			return nil, fault.Invalid("The request URI is invalid: the segment '%s' lacks its closing quote or parenthesis.", text)
		}
		segments = append(segments, segment{text: name}, segment{text: strings.ReplaceAll(value, "''", "'"), quoted: true})
	}
	return segments, nil
}

// restoreDollar finishes decoding an OData name that was encoded twice, as the JavaScript SDK does with $select.
func restoreDollar(decoded string) string {
	if name, ok := strings.CutPrefix(decoded, "%24"); ok {
		return "$" + name
	}
	return decoded
}
