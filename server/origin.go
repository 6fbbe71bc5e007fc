package server

import (
	"net/http"
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
)

// foreignOrigin reports whether a page of another origin, even another local port, sent the request.
func foreignOrigin(r *http.Request) bool {
	origins := r.Header.Values("Origin")
	return len(origins) > 1 || len(origins) == 1 && !strings.EqualFold(origins[0], scheme(r)+"://"+r.Host)
}

func scheme(r *http.Request) string {
	if r.TLS != nil {
		return "https"
	}
	return "http"
}

func originRefusal() error {
	return fault.New(http.StatusForbidden, "",
		"Requests from another origin are refused. An index's corsOptions can open its query routes to one.")
}
