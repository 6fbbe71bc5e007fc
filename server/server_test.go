package server_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/server"
	"github.com/cuspsearch/cusp/server/site"
)

const (
	key      = "the-key"
	queryKey = "for-queries"
	version  = "?api-version=2026-04-01"
	page     = "<!doctype html><title>Cusp</title>"
)

type engineFunc func(context.Context, rest.Request) rest.Response

func (f engineFunc) Do(ctx context.Context, req rest.Request) rest.Response { return f(ctx, req) }

func newHandler(t *testing.T) *server.Handler {
	t.Helper()
	var gzipped bytes.Buffer
	w := gzip.NewWriter(&gzipped)
	_, _ = io.WriteString(w, page)
	_ = w.Close()
	file := &fstest.MapFile{Data: gzipped.Bytes()}
	files, err := site.New(fstest.MapFS{"index.html.gz": file, "cusp.wasm.gz": file})
	if err != nil {
		t.Fatal(err)
	}
	service, err := engine.New(t.Context(), engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return &server.Handler{Engine: service, Key: key, QueryKey: queryKey, Site: files}
}

// send makes a request such as "GET /path", with headers such as "Name: value".
func send(h http.Handler, line string, body io.Reader, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, target, body)
	r.Host = "127.0.0.1:2877"
	addHeaders(r, headers)
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func addHeaders(r *http.Request, headers []string) {
	for _, header := range headers {
		if name, value, _ := strings.Cut(header, ": "); name == "Host" {
			r.Host = value
		} else {
			r.Header.Add(name, value)
		}
	}
}

func TestGuards(t *testing.T) {
	h := newHandler(t)
	const (
		keyed   = "api-key: " + key
		list    = "GET /indexes" + version
		search  = "/indexes/open/docs" + version
		allowed = "Origin: https://shop.example"
		foreign = "Origin: https://other.example"
	)
	definition := `{"name":"open","fields":[{"name":"id","type":"Edm.String","key":true}],"corsOptions":{"allowedOrigins":["https://shop.example"]}}`
	if w := send(h, "POST /indexes"+version, strings.NewReader(definition), keyed); w.Code != 201 {
		t.Fatal(w.Body)
	}
	for _, c := range []struct {
		line        string
		headers     []string
		status      int
		allowOrigin string
	}{
		{"GET /healthz", nil, 200, ""},
		{"GET /", nil, 200, ""},
		{list, nil, 401, ""},
		{"GET /cusp/snapshot", nil, 401, ""},
		{"POST /", nil, 401, ""},
		{list + "&api-key=" + key, nil, 403, ""},
		{list, []string{keyed + "x"}, 403, ""},
		{list, []string{keyed}, 200, ""},
		{list, []string{"Authorization: bearer " + key}, 200, ""},
		{list, []string{"Authorization: Bearer wrong"}, 403, ""},
		{list, []string{"Authorization: Basic " + key}, 401, ""},
		{"GET //indexes" + version, []string{keyed}, 200, ""},
		{list, []string{keyed, "Content-Encoding: gzip"}, 200, ""},

		{"GET " + search, []string{"api-key: " + queryKey}, 200, ""},
		{"GET " + search, []string{"api-key: " + queryKey, allowed}, 200, "https://shop.example"},
		{"GET " + search + "&api-key=" + queryKey, nil, 200, ""},
		{"GET " + search + "&api-key=" + key, nil, 403, ""},
		{"GET " + search + "&api-key=", nil, 401, ""},
		{list + "&api-key=" + queryKey, nil, 403, ""},
		{"GET /no/such/route", []string{"api-key: " + queryKey}, 403, ""},
		{"GET /indexes/open/docs/../../../metrics", []string{"api-key: " + queryKey}, 403, ""},
		{"GET /indexes('open')/" + version + "&x=/docs", []string{"api-key: " + queryKey}, 403, ""},

		{list, []string{keyed, "Host: LOCALHOST:9"}, 200, ""},
		{list, []string{keyed, "Host: [::1]:2877"}, 200, ""},
		{list, []string{keyed, "Host: localhost.other.example"}, 403, ""},
		{"GET /", []string{"Host: other.example"}, 403, ""},
		{"GET /healthz", []string{"Host: 127.0.0.1.other.example"}, 403, ""},

		{list, []string{keyed, "Origin: http://127.0.0.1:2877"}, 200, ""},
		{list, []string{keyed, "Origin: http://127.0.0.1:3000"}, 403, ""},
		{list, []string{keyed, "Origin: null"}, 403, ""},
		{"GET /", []string{foreign}, 403, ""},
		{"GET /cusp.wasm", []string{foreign}, 200, "*"},

		{"GET " + search, []string{keyed, allowed}, 200, "https://shop.example"},
		{"GET " + search, []string{allowed}, 401, "https://shop.example"},
		{"GET " + search, []string{keyed, foreign}, 403, ""},
		{"OPTIONS " + search, []string{allowed, "Access-Control-Request-Method: GET"}, 200, "https://shop.example"},
		{"OPTIONS " + search, []string{foreign, "Access-Control-Request-Method: GET"}, 403, ""},
		{"GET /indexes/open" + version, []string{keyed, allowed}, 403, ""},
		{"POST /indexes/open/docs/index" + version, []string{keyed, allowed}, 403, ""},
	} {
		w := send(h, c.line, nil, c.headers...)
		if got := w.Header().Get("Access-Control-Allow-Origin"); w.Code != c.status || got != c.allowOrigin {
			t.Errorf("%s %q: got %d for origin %q, want %d for %q: %s", c.line, c.headers, w.Code, got, c.status, c.allowOrigin, w.Body)
		}
		if strings.Contains(w.Body.String(), key) {
			t.Errorf("%s: the answer holds the key", c.line)
		}
	}
}

func TestEngineNeverSeesTheKey(t *testing.T) {
	h := newHandler(t)
	var got rest.Request
	h.Engine = engineFunc(func(_ context.Context, req rest.Request) rest.Response {
		got = req
		return rest.Empty(204)
	})
	send(h, "GET //indexes('a')/docs('x%2Fy')?API%2Dkey="+key+"&%24select=id", nil, "api-key: "+key, "Authorization: Bearer "+key, "X-Forwarded-Proto: https")
	if got.Path != "//indexes('a')/docs('x%2Fy')?%24select=id" || len(got.Header) != 2 || got.Header["x-forwarded-proto"] != "http" {
		t.Errorf("got %+v", got)
	}
}

func TestEmptyKeysOpenNothing(t *testing.T) {
	h := newHandler(t)
	h.Key, h.QueryKey = "", ""
	for _, header := range []string{"api-key: ", "Authorization: Bearer  "} {
		if w := send(h, "GET /indexes/a/docs"+version, nil, header); w.Code != 401 {
			t.Errorf("%q: got %d", header, w.Code)
		}
	}
}

func TestBodyLimits(t *testing.T) {
	h := newHandler(t)
	large := make([]byte, rest.MaxBody+1)
	for name, c := range map[string]struct {
		line   string
		body   io.Reader
		header string
		status int
	}{
		"declared":           {"POST /indexes" + version, bytes.NewReader(large), "Accept: */*", 413},
		"chunked":            {"POST /indexes" + version, io.MultiReader(bytes.NewReader(large)), "Accept: */*", 413},
		"a snapshot is read": {"PUT /cusp/snapshot", bytes.NewReader(large), "Accept: */*", 400},
		"compressed":         {"POST /indexes" + version, strings.NewReader("x"), "Content-Encoding: gzip", 415},
	} {
		if w := send(h, c.line, c.body, "api-key: "+key, c.header); w.Code != c.status {
			t.Errorf("%s: got %d %s, want %d", name, w.Code, w.Body, c.status)
		}
	}
}

func TestSiteIsCompressedAndCacheable(t *testing.T) {
	h := newHandler(t)
	plain := send(h, "GET /", nil, "Accept-Encoding: gzip;q=0, br")
	if plain.Body.String() != page || !strings.Contains(plain.Header().Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("got %v %q", plain.Header(), plain.Body)
	}
	packed := send(h, "GET /cusp.wasm", nil, "Accept-Encoding: deflate, gzip")
	if got := packed.Header(); got.Get("Content-Encoding") != "gzip" || got.Get("Content-Type") != "application/wasm" || got.Get("ETag") == plain.Header().Get("ETag") {
		t.Errorf("got %v", got)
	}
	if again := send(h, "GET /cusp.wasm", nil, "Accept-Encoding: gzip", "If-None-Match: "+packed.Header().Get("ETag")); again.Code != 304 {
		t.Errorf("got %d, want 304", again.Code)
	}
}

func TestTracingHeaders(t *testing.T) {
	h := newHandler(t)
	first := send(h, "GET /indexes"+version, nil, "api-key: "+key, "x-ms-client-request-id: mine").Header()
	second := send(h, "GET /indexes"+version, nil).Header()
	if id := first.Get("request-id"); len(id) != 36 || len(second.Get("request-id")) != 36 || id == second.Get("request-id") {
		t.Errorf("the request ids are %q and %q", id, second.Get("request-id"))
	}
	if first.Get("client-request-id") != "mine" || first.Get("elapsed-time") == "" || second.Get("client-request-id") != "" {
		t.Errorf("got %v and %v", first, second)
	}
}
