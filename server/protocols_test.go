package server_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/server"
	"github.com/cuspsearch/cusp/server/certificate"
)

// listening is a server on loopback that speaks both protocols, with a client that trusts it.
type listening struct {
	address string
	client  *http.Client
	stop    context.CancelFunc
	served  chan error
}

func listen(t *testing.T, handler http.Handler) *listening {
	t.Helper()
	keeper, err := certificate.Open(certificate.Options{})
	if err != nil {
		t.Fatal(err)
	}
	listener, err := server.Reach{Address: "127.0.0.1:0"}.Listen()
	if err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(keeper.PEM())
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}
	ctx, stop := context.WithCancel(t.Context())
	l := &listening{listener.Addr().String(), &http.Client{Transport: transport}, stop, make(chan error, 1)}
	go func() { l.served <- server.Serve(ctx, server.WithTLS(listener, keeper.Config()), handler) }()
	return l
}

func (l *listening) get(url string, headers ...string) (status int, body string, err error) {
	r, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return 0, "", err
	}
	addHeaders(r, headers)
	response, err := l.client.Do(r)
	if err != nil {
		return 0, "", err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return response.StatusCode, string(content), err
}

func TestBothProtocolsAreGuardedAlike(t *testing.T) {
	l := listen(t, newHandler(t))
	// A client that connects and says nothing holds up nobody, and is let go at the end.
	silent, err := net.Dial("tcp", l.address)
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	const keyed = "api-key: " + key
	for own, other := range map[string]string{"http://": "https://", "https://": "http://"} {
		base := own + l.address
		for _, c := range []struct {
			path    string
			headers []string
			status  int
			want    string
		}{
			{"/indexes" + version, []string{keyed}, 200, `"@odata.context":"` + base},
			{"/indexes" + version, []string{keyed, "Origin: " + base}, 200, ""},
			{"/indexes" + version, nil, 401, ""},
			{"/metrics", nil, 401, ""},
			{"/indexes" + version, []string{keyed, "Origin: " + other + l.address}, 403, "another origin"},
			{"/cusp/snapshot", []string{keyed, "Origin: https://other.example"}, 403, "another origin"},
			{"/metrics", []string{keyed, "Origin: https://other.example"}, 403, "another origin"},
			{"/indexes" + version, []string{keyed, "Host: other.example", "X-Forwarded-Host: localhost"}, 403, "Host header"},
			{"/", []string{"Host: other.example", "Origin: " + own + "other.example"}, 403, "Host header"},
		} {
			status, body, err := l.get(base+c.path, c.headers...)
			if status != c.status || !strings.Contains(body, c.want) || strings.Contains(body, key) {
				t.Errorf("%s%s %q: got %d %s, %v", base, c.path, c.headers, status, body, err)
			}
		}
	}
	l.stop()
	if err := <-l.served; err != nil {
		t.Error(err)
	}
	if _, err := silent.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("the silent client got %v", err)
	}
}

func TestShutdownLetsRequestsFinish(t *testing.T) {
	for _, scheme := range []string{"http://", "https://"} {
		began, release := make(chan bool), make(chan bool)
		l := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/slow" {
				began <- true
				<-release
				w.WriteHeader(http.StatusAccepted)
			}
		}))
		go func() {
			<-began
			l.stop()
			// The shutdown has begun once the server takes no more requests.
			for err := error(nil); err == nil; {
				_, _, err = l.get(scheme + l.address)
			}
			close(release)
		}()
		if status, _, err := l.get(scheme + l.address + "/slow"); status != http.StatusAccepted {
			t.Fatalf("%s: got %d, %v", scheme, status, err)
		}
		if err := <-l.served; err != nil {
			t.Errorf("%s: Serve returned %v", scheme, err)
		}
	}
}
