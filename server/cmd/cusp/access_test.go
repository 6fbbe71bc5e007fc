package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/server/traffic"
)

// everyroute CERTIFICATE [HEADER...] calls each route of the engine and the recorder, and /metrics, over HTTPS,
// and prints those that answer with anything but 401 or 403.
func everyRoute(ts *testscript.TestScript, _ bool, args []string) {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ts.ReadFile(args[0])))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	defer client.CloseIdleConnections()
	service, err := engine.New(context.Background(), engine.Options{})
	ts.Check(err)
	recorder, err := traffic.Open(context.Background(), service, traffic.Options{})
	ts.Check(err)
	routes := slices.Concat(service.Routes(), recorder.Routes(), []*rest.Route{{Method: http.MethodGet, Pattern: "/metrics"}})

	var open []string
	for _, route := range routes {
		for _, path := range spellings(route.Pattern) {
			req, err := http.NewRequest(route.Method, strings.Replace(ts.Getenv("URL"), "http", "https", 1)+path+"?api-version=2026-04-01", nil)
			ts.Check(err)
			for _, header := range args[1:] {
				if name, value, _ := strings.Cut(header, ":"); name == "Host" {
					req.Host = value
				} else {
					req.Header.Set(name, value)
				}
			}
			response, err := client.Do(req)
			ts.Check(err)
			_, _ = io.Copy(io.Discard, response.Body) // so that the connection is used again
			ts.Check(response.Body.Close())
			if response.StatusCode != http.StatusUnauthorized && response.StatusCode != http.StatusForbidden {
				open = append(open, route.Method+" "+path+"\n")
			}
		}
	}
	slices.Sort(open)
	fmt.Fprint(ts.Stdout(), strings.Join(open, ""))
}

// spellings returns the paths of a route's pattern, with "teas" for each parameter.
func spellings(pattern string) []string {
	paths := []string{""}
	for segment := range strings.SplitSeq(strings.Trim(pattern, "/"), "/") {
		if strings.HasPrefix(segment, "{") {
			segment = "teas"
		}
		var longer []string
		for _, path := range paths {
			for spelling := range strings.SplitSeq(segment, "|") {
				longer = append(longer, path+"/"+spelling)
			}
		}
		paths = longer
	}
	return paths
}
