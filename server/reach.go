package server

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/server/outbound"
)

// Reach is where a server listens, and by which names it may be called.
type Reach struct {
	Address string   // IP:PORT
	Hosts   []string // besides localhost and loopback addresses, in lower case
	Exposed bool     // other machines can connect
}

// hostName has underscores because the names of containers do.
var hostName = regexp.MustCompile(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)

// NewReach checks an address and host names, without opening anything. An address with no host
// means 127.0.0.1, and one that is not on loopback needs expose.
func NewReach(address string, expose bool, hosts []string) (Reach, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return Reach{}, fmt.Errorf("the address %q is not HOST:PORT, such as 127.0.0.1:8080", address)
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	r := Reach{Address: net.JoinHostPort(host, port), Exposed: !outbound.IsLoopback(host)}
	switch ip, err := netip.ParseAddr(host); {
	case r.Exposed && !expose:
		return Reach{}, fmt.Errorf("the address %q is not on loopback: add --expose if other machines or containers should connect", address)
	case err != nil:
		return Reach{}, fmt.Errorf("the address %q must have an IP address, such as 0.0.0.0: give names to --allow-host", address)
	case !r.Exposed && expose:
		return Reach{}, fmt.Errorf("--expose needs an --addr that is not on loopback, such as 0.0.0.0:%s", port)
	case r.Exposed && !ip.IsUnspecified():
		hosts = append([]string{host}, hosts...)
	}
	for _, written := range hosts {
		name := canonicalHost(strings.Trim(written, " []"))
		if net.ParseIP(name) == nil && !hostName.MatchString(name) {
			return Reach{}, fmt.Errorf("--allow-host takes a name or an IP address, with no scheme, port or wildcard, not %q", written)
		}
		if !slices.Contains(r.Hosts, name) {
			r.Hosts = append(r.Hosts, name)
		}
	}
	return r, nil
}

// Listen opens the address.
func (r Reach) Listen() (net.Listener, error) {
	if strings.HasPrefix(r.Address, "0.0.0.0:") {
		return net.Listen("tcp4", r.Address) // "tcp" would open IPv6 too
	}
	return net.Listen("tcp", r.Address)
}

// Dialable returns the HOST:PORT by which this machine reaches a listener.
func Dialable(listening net.Addr) string {
	at, err := netip.ParseAddrPort(listening.String())
	if err != nil || !at.Addr().IsUnspecified() {
		return listening.String()
	}
	return fmt.Sprint("127.0.0.1:", at.Port())
}

func canonicalHost(host string) string {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.WithZone("").String()
	}
	return strings.ToLower(host)
}

// checkHost stops DNS rebinding, in which another site's name is made to resolve to this machine.
func checkHost(r *http.Request, allowed []string) error {
	host := (&url.URL{Host: r.Host}).Hostname()
	if !outbound.IsLoopback(host) && !slices.Contains(allowed, canonicalHost(host)) {
		return fault.New(http.StatusForbidden, "", "The Host header must be localhost, a loopback address or a name given to --allow-host.")
	}
	return nil
}
