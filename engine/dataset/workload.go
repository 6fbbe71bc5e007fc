package dataset

import (
	"cmp"
	"encoding/json/jsontext"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// Request is one request of a workload. As JSON it is a line of a workload file.
type Request struct {
	Line   int            `json:"line,omitzero"` // where it starts in the file
	Method string         `json:"method"`
	Path   string         `json:"path"` // with a query string that has an api-version
	Body   jsontext.Value `json:"body,omitzero"`

	Time   time.Time `json:"time,omitzero"`
	PerDay float64   `json:"perDay,omitzero"`
	Shape  string    `json:"shape,omitzero"` // of the traffic; whoever prices it checks the name

	ComputeUnits *float64 `json:"computeUnits,omitzero"` // CU-hours as a real service reported them
	Status       int      `json:"status,omitzero"`       // as a real service answered

	// StandIn says that a log gave the time but not the request, so this is a plain one in its place.
	StandIn bool `json:"standIn,omitzero"`

	*Recorded // nil unless cusp serve recorded it
}

// Workload is the requests of a file, with no keys or other secrets.
type Workload struct {
	Requests []Request // those that repeat one another may share a Body
	Notes    []string  // what was assumed or left out
}

// ReadWorkload reads requests from JSON Lines, a JSON array, a .http or .rest file, a HAR or an
// Azure Monitor log. A bad request is an error that names its line, since a bill without it would be wrong.
func ReadWorkload(r io.Reader, o Options) (*Workload, error) {
	f, err := open(r, o)
	if err != nil {
		return nil, err
	}
	if f.kind == KindIndex {
		return nil, f.wrongKind(KindWorkload)
	}
	if f.header != nil && f.kind != KindWorkload {
		return nil, fault.Invalid("Line 1 is neither JSON, an HTTP request, nor the column names of an Azure Monitor log.")
	}
	return f.workload()
}

// A collector gathers a workload's requests.
type collector struct {
	*file
	parser   parser
	requests []Request
	times    logTimes
	routes   map[target]cleaned
	repeats  repeats
	scratch  []byte
	bytes    int // of the JSON records so far
}

func (f *file) workload() (_ *Workload, err error) {
	c := &collector{file: f, routes: map[target]cleaned{}}
	if f.script {
		err = c.readScript()
	} else if err = f.each(c.record); err == nil {
		err = c.settleTimes()
	}
	if err != nil {
		return nil, err
	}
	w := &Workload{Requests: c.requests, Notes: f.sentences("line")}
	if len(w.Requests) == 0 && (len(w.Notes) > 0 || f.script || f.header != nil) {
		return nil, fault.Invalid("%s", strings.Join(append([]string{"The file holds no request to a search service."}, w.Notes...), " "))
	}
	return w, nil
}

func badLine(line int, format string, args ...any) error {
	err := fault.Invalid(format, args...)
	err.Message = "Line " + strconv.Itoa(line) + " of the workload: " + err.Message
	return err
}

func (c *collector) record(r record) error {
	if r.problem != "" {
		return badLine(r.line, "%s", r.problem)
	} else if c.header != nil {
		return c.logRow(r.line, c.row(r))
	}
	c.bytes += len(r.json)
	place := max(r.line, r.row) // an array on one line, as routes get it, is counted by position
	if again, ok := c.repeats.recall(r.json); ok {
		again.Line = place
		c.keep(again)
		return nil
	}
	switch n, err := c.parser.parse(r.json); {
	case err != nil:
		return badLine(lineOf(err, r.line, r.json), "%v", err)
	case isHAREntry(n):
		return c.harEntry(r.line, n)
	case isLogRow(n):
		return c.logRow(r.line, n)
	default:
		kept := len(c.requests)
		err := c.request(place, n)
		if len(c.requests) > kept {
			c.repeats.remember(r.json, n, c.requests[kept])
		}
		return err
	}
}

func isRequest(n node) bool {
	if !isMethod(strings.ToUpper(n.get("method").text)) {
		return false
	}
	// Documents about web traffic have a method and a path too, but also other properties.
	return isSearchPath(splitURL(n.get("path", "url").text).path) || !slices.ContainsFunc(n.kids, isForeignKey)
}

func isMethod(s string) bool {
	return slices.Contains([]string{"GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS"}, s)
}

func isForeignKey(member node) bool {
	return !slices.ContainsFunc([]string{
		"method", "path", "body", "time", "perDay", "shape", "computeUnits", "status", "standIn", "url",
		"line", "headers", "name", "comment", "times", "counts", "metered", "sampled", "note",
	}, func(key string) bool { return sameName(member.name, key) })
}

// request reads a line of Cusp's own format.
func (c *collector) request(line int, n node) (err error) {
	if n.kind != object {
		return badLine(line, `A request is an object such as {"method": "GET", "path": "/indexes/hotels/docs?search=pool"}.`)
	}
	if at := slices.IndexFunc(n.kids, isForeignKey); at >= 0 {
		return badLine(line, "The key '%.100s' is unknown. The keys are method, path, body, time, perDay, shape, computeUnits and status.", n.kids[at].name)
	}
	r := Request{Line: line, Method: strings.ToUpper(n.get("method").text), StandIn: n.get("standIn").text == "true"}
	target, shape := n.get("path", "url"), n.get("shape")
	switch {
	case !isMethod(r.Method):
		return badLine(line, "The key 'method' must be an HTTP method, such as GET or POST.")
	case target.kind != text || target.text == "":
		return badLine(line, "The key 'path' must be a string, such as /indexes/hotels/docs/search.")
	case shape.kind != null && shape.kind != text:
		return badLine(line, "The key 'shape' must be a string.")
	}
	r.Shape = strings.Clone(shape.text)
	var status, units float64
	for _, number := range []struct {
		key  string
		into *float64
	}{{"perDay", &r.PerDay}, {"status", &status}, {"computeUnits", &units}} {
		var ok bool
		if *number.into, ok = amount(n.get(number.key)); !ok {
			return badLine(line, "The key '%s' must be a number of zero or more.", number.key)
		}
	}
	if r.Status = int(min(status, 999)); n.get("computeUnits").kind != null {
		r.ComputeUnits = &units
	}
	if n.get("perDay").kind != null && r.PerDay == 0 {
		c.noteRow(line, "Requests with a 'perDay' of 0 are left out")
		return nil
	}
	if r.Recorded, err = c.recorded(line, n); err != nil {
		return err
	}
	if when := n.get("time"); when.kind != null {
		if err := c.setTime(&r, "time", when.text); err != nil {
			return err
		}
	}
	return c.add(r, splitURL(target.text), n.get("body"))
}

// amount reads a number of zero or more, in quotes or not. An absent one is zero.
func amount(n node) (float64, bool) {
	if n.kind == null {
		return 0, true
	}
	x, err := strconv.ParseFloat(strings.TrimSpace(n.text), 64)
	return x, err == nil && x >= 0 && !math.IsInf(x, 0)
}

// add keeps a request without its secrets. A body that is a string holds JSON.
func (c *collector) add(r Request, to target, body node) (err error) {
	if body.kind == text && strings.TrimSpace(body.text) == "" {
		body = node{}
	} else if body.kind == text {
		json := []byte(body.text)
		if body, err = c.parser.parse(json); err != nil {
			return badLine(r.Line, "In line %d of the request's body: %v", lineOf(err, 1, json), err)
		}
	}
	route := c.clean(to)
	if r.Path = route.path; body.kind != null {
		c.scratch = withoutSecrets(body, route.isDocuments).appendJSON(c.scratch[:0])
		r.Body = slices.Clone(c.scratch)
	}
	c.keep(r)
	return nil
}

func (c *collector) keep(r Request) {
	if n := len(c.requests); n == cap(c.requests) { // append alone would copy a long log five times over
		more := n
		if c.bytes > 0 && c.Size > c.bytes { // the records so far foretell how many are left
			more = int(min(float64(n)*float64(c.Size-c.bytes)/float64(c.bytes), 15*float64(n)))
		}
		c.requests = slices.Grow(c.requests, max(more, n/4))
	}
	c.requests = append(c.requests, r)
}

// A cleaned target is worked out once, because a long log repeats a few.
type cleaned struct {
	path        string
	isDocuments bool
}

func (c *collector) clean(to target) cleaned {
	const remembered = 1000
	route, ok := c.routes[to]
	if !ok {
		if route = (cleaned{to.clean(), to.isDocuments()}); len(c.routes) < remembered {
			// The copies let go of the record that the target came from.
			c.routes[target{strings.Clone(to.host), strings.Clone(to.path), strings.Clone(to.query)}] = route
		}
	}
	return route
}

func isHAREntry(n node) bool {
	return n.get("startedDateTime").kind == text && n.get("request").get("url").kind == text
}

// harEntry reads one exchange that a browser or a proxy recorded.
func (c *collector) harEntry(line int, entry node) error {
	request, response := entry.get("request"), entry.get("response")
	r := Request{Line: line, Method: strings.ToUpper(request.get("method").text)}
	to := splitURL(request.get("url").text)
	if r.Method == "OPTIONS" || c.skips(line, to) { // a preflight is the browser's, and free
		return nil
	}
	r.Status, _ = strconv.Atoi(response.get("status").text)
	for _, header := range response.get("headers").kids {
		if strings.EqualFold(header.get("name").text, rest.ComputeUnitsHeader) {
			units, ok := amount(header.get("value"))
			if !ok {
				return badLine(line, "The header %s is not a number.", rest.ComputeUnitsHeader)
			}
			r.ComputeUnits = &units
		}
	}
	body := request.get("postData").get("text")
	if r.Method == "POST" && body.text == "" && to.isDocuments() {
		c.noteRow(line, "Requests whose body was not recorded are left out")
		return nil
	}
	if err := c.setTime(&r, "startedDateTime", entry.get("startedDateTime").text); err != nil {
		return err
	}
	return c.add(r, to, body)
}

// skips says whether a request is for something other than a search service, and notes it if so.
func (c *collector) skips(line int, to target) bool {
	if to.isSearch() {
		return false
	}
	c.noteRow(line, "Requests to "+cmp.Or(to.host, "other paths")+" are not for a search service, and are skipped")
	return true
}
