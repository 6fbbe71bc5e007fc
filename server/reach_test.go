package server_test

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/server"
)

// No address here is opened.
func TestOnlyLoopbackUnlessExposed(t *testing.T) {
	for _, c := range []struct {
		address string
		expose  bool
		hosts   string
		want    string
	}{
		{":80", false, "", "{127.0.0.1:80 [] false}"},
		{"LocalHost:80", false, "", "{127.0.0.1:80 [] false}"},
		{"[::1]:0", false, "", "{[::1]:0 [] false}"},
		{"127.0.0.1:80", false, "Search.Test search.test [2001:DB8:0::1]", "{127.0.0.1:80 [search.test 2001:db8::1] false}"},
		{"0.0.0.0:80", true, "my_search", "{0.0.0.0:80 [my_search] true}"},
		{"[::]:80", true, "", "{[::]:80 [] true}"},
		{"192.0.2.7:80", true, "", "{192.0.2.7:80 [192.0.2.7] true}"},

		{"0.0.0.0:80", false, "", "not on loopback"},
		{"0.0.0.0:80", false, "search", "not on loopback"},
		{"[::]:80", false, "", "not on loopback"},
		{"192.0.2.7:80", false, "", "not on loopback"},
		{"localhost.other.example:80", false, "", "not on loopback"},
		{"search:80", true, "", "must have an IP address"},
		{":80", true, "", "--expose needs an --addr"},
		{"80", false, "", "not HOST:PORT"},
		{":80", false, "*", "--allow-host takes"},
		{":80", false, "*.example", "--allow-host takes"},
		{":80", false, "search:80", "--allow-host takes"},
		{":80", false, "https://search", "--allow-host takes"},
	} {
		reach, err := server.NewReach(c.address, c.expose, strings.Fields(c.hosts))
		got := fmt.Sprint(reach)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAllowedHostsStillNeedAKey(t *testing.T) {
	h := newHandler(t)
	h.Hosts = []string{"search", "2001:db8::1"}
	for host, want := range map[string]int{
		"SEARCH:2877": 401, "[2001:db8:0::1]": 401, "localhost": 401, "search.other.example": 403, "0.0.0.0:2877": 403, "": 403,
	} {
		if w := send(h, "GET /indexes"+version, nil, "Host: "+host); w.Code != want {
			t.Errorf("%q: got %d, want %d", host, w.Code, want)
		}
	}
}

func TestDialable(t *testing.T) {
	for ip, want := range map[string]string{"0.0.0.0": "127.0.0.1:7", "::": "127.0.0.1:7", "::1": "[::1]:7", "192.0.2.7": "192.0.2.7:7"} {
		if got := server.Dialable(&net.TCPAddr{IP: net.ParseIP(ip), Port: 7}); got != want {
			t.Errorf("%s: got %s, want %s", ip, got, want)
		}
	}
}
