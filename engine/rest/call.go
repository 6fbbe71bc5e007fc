package rest

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/meter"
)

// Call is a request on its way through a handler. It belongs to one goroutine.
type Call struct {
	Context context.Context
	Request Request
	Match               // the route, and Param for its path parameters
	Version string      // the api-version
	Began   time.Time   // zero if no one has needed the time
	Work    *meter.Work // what the handler counts here is priced afterwards

	query       []parameter
	approximate []string
	header      Header
	room        *Room

	// Backing for Work and query, so that a call is one allocation.
	work     meter.Work
	fewPairs [4]parameter
}

type parameter struct {
	name, value string
}

// NewCall starts a call. Bind readies it for its handler.
func NewCall(ctx context.Context, req Request) *Call {
	var c *Call
	if req.Room == nil {
		c = new(Call)
	} else {
		c = &req.Room.call
		*c = Call{room: req.Room}
		req.Room = nil // a handler may make another request from a copy of this one
	}
	c.Context, c.Request, c.Work, c.query = ctx, req, &c.work, c.fewPairs[:0]
	return c
}

// binding is what a query's path was found to mean.
type binding struct {
	path, version string
	match         Match
}

// Bind finds the call's route, decodes its query string and checks its body against the limits.
func (c *Call) Bind(router *Router) error {
	req := &c.Request
	recent := &router.recent[len(req.Path)%len(router.recent)]
	if b := recent.Load(); b != nil && b.path == req.Path && req.Method == "POST" {
		c.Match, c.Version, c.Work.Operation = b.match, b.version, b.match.Route.Operation
		return c.prepareBody()
	}
	var err error
	if c.Match, err = router.Match(req.Method, req.Path); err != nil {
		return err
	}
	c.Work.Operation = c.Route.Operation
	preset := c.Version != ""
	if err := c.parseQuery(); err != nil {
		return err
	}
	// An application posts all its queries to a few paths.
	const longPath = 256
	if c.Route.Query && req.Method == "POST" && len(c.query) == 0 && !preset && c.Version != "" && len(req.Path) < longPath {
		recent.Store(&binding{req.Path, c.Version, c.Match})
	}
	return c.prepareBody()
}

func (c *Call) parseQuery() error {
	_, query, _ := strings.Cut(c.Request.Path, "?")
	for pair := range strings.SplitSeq(query, "&") {
		if pair == "" {
			continue
		}
		p, err := decodePair(pair)
		switch {
		case err != nil:
			return err
		case strings.EqualFold(p.name, "api-version"):
			c.Version = p.value
		case c.Route.AnyParameter || slices.ContainsFunc(c.Route.Parameters, p.named):
			c.query = append(c.query, p)
		default:
			return fault.Invalid("The query parameter '%s' is not supported by this operation.", p.name)
		}
	}
	return nil
}

func (p parameter) named(name string) bool { return strings.EqualFold(p.name, name) }

func decodePair(pair string) (parameter, error) {
	rawName, rawValue, _ := strings.Cut(pair, "=")
	name, nameErr := url.QueryUnescape(rawName)
	value, valueErr := url.QueryUnescape(rawValue)
	if nameErr != nil || valueErr != nil {
		return parameter{}, fault.Invalid("The query parameter '%s' has a broken percent escape. Write a percent sign as %%25.", rawName)
	}
	restored := restoreDollar(name)
	if restored != name {
		// A client that encodes the name twice may do the same to the value.
		if again, err := url.PathUnescape(value); err == nil {
			value = again
		}
	}
	return parameter{restored, value}, nil
}

// Query returns the value of a query parameter, or "" if it is absent. Letter case in the name does not matter.
func (c *Call) Query(name string) string {
	for _, p := range c.query {
		if p.named(name) {
			return p.value
		}
	}
	return ""
}

// Values returns all query parameters but api-version.
func (c *Call) Values() url.Values {
	values := make(url.Values, len(c.query))
	for _, p := range c.query {
		values.Add(p.name, p.value)
	}
	return values
}

// Flag reads a query parameter that is true or false. An absent one is false.
func (c *Call) Flag(name string) (bool, error) {
	switch value := c.Query(name); strings.ToLower(value) {
	case "true":
		return true, nil
	case "false", "":
		return false, nil
	default:
		return false, fault.Invalid("The query parameter '%s' must be true or false, not '%s'.", name, value)
	}
}

// Count reads a query parameter that is a whole number of zero or more.
func (c *Call) Count(name string, absent int) (int, error) {
	value := c.Query(name)
	if value == "" {
		return absent, nil
	}
	n, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		return 0, fault.Invalid("The query parameter '%s' must be a whole number of zero or more, not '%s'.", name, value)
	}
	return int(n), nil
}

// Approximate records stand-ins that the answer rests on, for ApproximateHeader.
func (c *Call) Approximate(names ...string) {
	for _, name := range names {
		if i, found := slices.BinarySearch(c.approximate, name); !found {
			c.approximate = slices.Insert(c.approximate, i, name)
		}
	}
}

// SetHeader adds a header to the response, even if the call ends in an error.
func (c *Call) SetHeader(name, value string) {
	if c.header == nil {
		c.header = Header{}
	}
	c.header[name] = value
}

// Finish turns a handler's result into the response, with the headers that the call collected.
func (c *Call) Finish(response Response, err error) Response {
	if err != nil {
		response = Failure(err)
	} else if response.Header == nil {
		response.Header = Header{}
	}
	if c.header != nil {
		maps.Copy(response.Header, c.header)
	}
	if len(c.approximate) > 0 {
		response.Header[ApproximateHeader] = strings.Join(c.approximate, ",")
	}
	return response
}

// Report tells the caller how far the request has come, and returns Canceled if they no longer want it.
// It may block while other requests run, so hold no lock that a reader needs.
func (c *Call) Report(stage string, done, total int) error {
	if c.Request.Progress != nil {
		c.Request.Progress(Progress{Stage: stage, Done: done, Total: total})
	}
	return Canceled(c.Context)
}

// Canceled returns a 499 if ctx has ended, and otherwise nil.
func Canceled(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return fault.New(499, "RequestCanceled", "The request was canceled: %v.", err)
	}
	return nil
}

// BaseURL returns the service's address as the caller sees it, without a trailing slash,
// from the headers host and x-forwarded-proto.
func (c *Call) BaseURL() string {
	scheme, host := "http", c.Request.Header["host"]
	if host == "" {
		host = "localhost"
	}
	if c.Request.Header["x-forwarded-proto"] == "https" {
		scheme = "https"
	}
	return scheme + "://" + host
}
