package server

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"

	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/server/certificate"
	"github.com/cuspsearch/cusp/server/memory"
	"github.com/cuspsearch/cusp/server/site"
)

// Engine answers the API: an engine.Service, or a host.Service that runs cusp.wasm.
type Engine interface {
	Do(ctx context.Context, req rest.Request) rest.Response
}

// CertificatePath is where anyone may fetch the certificate, which every TLS handshake shows anyway.
const CertificatePath = "/certificate.pem"

// Handler serves an engine's API to whoever has a key, and the site to anyone who can connect.
type Handler struct {
	Engine      Engine
	Key         string              // opens every route; an empty key opens none
	QueryKey    string              // opens the routes that only read documents
	Hosts       []string            // as in Reach
	Certificate *certificate.Keeper // if set, it is served at CertificatePath
	Memory      *memory.Limit       // if set, it bounds the requests in flight
	Site        *site.Site
	Selftest    http.Handler // if set, it replaces the site's static selftest page

	lastQuery atomic.Pointer[target] // that a query key was allowed
}

// ServeHTTP routes by hand, because http.ServeMux would redirect the //indexes that SDKs ask for.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if err := checkHost(r, h.Hosts); err != nil {
		write(w, rest.Failure(err))
		return
	}
	public := h.public(r)
	switch {
	case public == nil:
		h.serveAPI(w, r)
	case foreignOrigin(r) && !h.Site.Embeddable(r.URL.Path):
		write(w, rest.Failure(originRefusal()))
	default:
		public.ServeHTTP(w, r)
	}
}

// public returns the handler of a request that needs no key, or nil.
func (h *Handler) public(r *http.Request) http.Handler {
	switch path := r.URL.Path; {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		return nil
	case path == "/healthz":
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	case h.Certificate != nil && path == CertificatePath:
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			write(w, rest.Bytes(http.StatusOK, "application/x-pem-file", h.Certificate.PEM()))
		})
	case h.Selftest != nil && (path == "/selftest" || path == "/selftest.html"):
		return h.Selftest
	case path == "/" || h.Site.Has(path):
		return h.Site
	}
	return nil
}

func write(w http.ResponseWriter, response rest.Response) {
	header := w.Header()
	// An answer holds users' text, which a browser must never run or keep.
	header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
	header.Set("Cache-Control", "no-store")
	for name, value := range response.Header {
		header.Set(name, value)
	}
	if response.Status == http.StatusUnauthorized {
		header.Set("WWW-Authenticate", "Bearer")
	}
	if len(response.Body) > 0 {
		header.Set("Content-Length", strconv.Itoa(len(response.Body)))
	}
	w.WriteHeader(response.Status)
	_, _ = w.Write(response.Body) // it fails only if the client has gone
}
