package api

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Access says who may call a route, for a host that checks keys.
type Access struct {
	QueryKey  bool `json:"queryKey"`  // a query key is enough
	BodyLimit int  `json:"bodyLimit"` // the largest body that is worth reading, in bytes
}

// Access returns the rules for a method and path. An unknown route needs the admin key.
func (s *Service) Access(method, path string) Access {
	match, err := s.router.Match(method, path)
	if err != nil {
		return Access{BodyLimit: rest.MaxBody}
	}
	return Access{QueryKey: match.Route.Query, BodyLimit: match.Route.BodyLimit()}
}

// Routes returns every route, so that a host can test its guards against each.
func (s *Service) Routes() []*rest.Route { return s.router.Routes() }

// AllowsOrigin reports whether a request from a foreign origin may pass: it is for a query route,
// or is the preflight of one, and the index's corsOptions name the origin. A preflight carries no
// key, and Do answers it. The request's body is not needed.
func (s *Service) AllowsOrigin(req rest.Request) bool { return s.corsFor(req) != nil }

// accessRoute gives Access and AllowsOrigin to a host that reaches the engine only through requests.
func (s *Service) accessRoute() rest.Route {
	return rest.Route{Method: "POST", Pattern: "/cusp/access", Name: "Cusp.Access", Handle: func(c *rest.Call) (rest.Response, error) {
		var asked struct {
			Method string      `json:"method"`
			Path   string      `json:"path"`
			Header rest.Header `json:"header"`
		}
		if err := c.Decode(&asked); err != nil {
			return rest.Response{}, err
		}
		return rest.Marshal(200, struct {
			Access
			Origin bool `json:"origin"`
		}{s.Access(asked.Method, asked.Path), s.AllowsOrigin(rest.Request{Method: asked.Method, Path: asked.Path, Header: asked.Header})})
	}}
}

const requestMethodHeader = "access-control-request-method"

func isPreflight(req rest.Request) bool {
	return req.Method == "OPTIONS" && req.Header[requestMethodHeader] != ""
}

// corsFor returns the options that open the request to its origin, or nil if none do.
func (s *Service) corsFor(req rest.Request) *schema.CORS {
	method, origin := req.Method, req.Header["origin"]
	if isPreflight(req) {
		method = req.Header[requestMethodHeader]
	}
	match, err := s.router.Match(method, req.Path)
	if err != nil || !match.Route.Query || origin == "" {
		return nil
	}
	def, err := s.findIndex(match.Param("index"))
	if err != nil || def.CORS == nil {
		return nil
	}
	if !slices.ContainsFunc(def.CORS.AllowedOrigins, func(allowed string) bool { return allowed == "*" || sameOrigin(allowed, origin) }) {
		return nil
	}
	return def.CORS
}

// sameOrigin compares an origin as a person writes it with one as a browser sends it.
func sameOrigin(written, sent string) bool {
	written = strings.TrimSuffix(strings.ToLower(written), "/")
	defaultPort := ":80"
	if strings.HasPrefix(written, "https:") {
		defaultPort = ":443"
	}
	return strings.EqualFold(strings.TrimSuffix(written, defaultPort), strings.TrimSuffix(sent, defaultPort))
}

// allowOrigin adds the CORS headers if the request is open to its origin, and returns the options that say so.
func (s *Service) allowOrigin(c *rest.Call) *schema.CORS {
	options := s.corsFor(c.Request)
	if options != nil {
		c.SetHeader("access-control-allow-origin", c.Request.Header["origin"])
		c.SetHeader("access-control-expose-headers", rest.ComputeUnitsHeader+", "+rest.MeterHeader+", "+rest.ApproximateHeader)
		c.SetHeader("vary", "Origin")
	}
	return options
}

func (s *Service) preflight(c *rest.Call) (rest.Response, error) {
	options := s.allowOrigin(c)
	if options == nil {
		return rest.Response{}, fault.New(403, "Forbidden",
			"The origin '%s' may not call this route. Only query routes can be opened, by the index's corsOptions.", c.Request.Header["origin"])
	}
	c.SetHeader("access-control-allow-methods", c.Request.Header[requestMethodHeader])
	c.SetHeader("access-control-max-age", strconv.Itoa(options.MaxAgeSeconds))
	if headers := c.Request.Header["access-control-request-headers"]; headers != "" {
		c.SetHeader("access-control-allow-headers", headers)
	}
	return rest.Empty(200), nil
}
