package rows

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/server/source/internal/settings"
)

// login is what every database needs to be told.
type login struct {
	host, port               string
	database, user, password string
	application              string
	timeout                  time.Duration // for connecting
}

// takeLogin takes the settings that the databases share, and checks them.
func takeLogin(s *settings.Settings, host, port string) (login, error) {
	l := login{
		host: strings.Trim(host, "[]"), port: port,
		database: s.Take("Database", "Initial Catalog", "dbname"), user: s.Take("User ID", "User", "Username", "uid"), password: s.Take("Password", "pwd"),
		application: cmp.Or(s.Take("Application Name", "App"), "cusp"),
	}
	// These tune the client library of the app that the string was copied from.
	s.Take("Persist Security Info", "MultipleActiveResultSets", "Pooling", "Min Pool Size", "Max Pool Size", "MultiSubnetFailover")
	seconds, timeoutErr := strconv.ParseUint(cmp.Or(s.Take("Connection Timeout", "Connect Timeout", "Timeout"), "30"), 10, 16)
	l.timeout = cmp.Or(time.Duration(seconds)*time.Second, defaultTimeout)
	_, portErr := strconv.ParseUint(port, 10, 16)
	switch {
	case !isHost(l.host) || portErr != nil:
		return l, errors.New("the connection string needs one server, by name or address and TCP port, with semicolons between its settings; sockets, pipes and named instances are not supported")
	case strings.HasSuffix(strings.ToLower(strings.TrimSuffix(l.host, ".")), ".invalid"): // RFC 6761 asks that these are not looked up
		return l, errors.New("the connection string's server is a placeholder: no name that ends in .invalid exists")
	case l.user == "":
		return l, errors.New("the connection string needs a User ID")
	case timeoutErr != nil:
		return l, errors.New("the connection string's timeout must be a number of seconds")
	case strings.ContainsRune(l.database+l.user+l.password+l.application, 0):
		return l, errors.New("the connection string holds a null character")
	}
	return l, nil
}

func isHost(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.Zone() == ""
	}
	return host != "" && strings.Trim(strings.ToLower(host), "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

// url is a driver's connection string that holds only what we put in it. It leaves out the password,
// which the drivers' errors could quote.
func (l login) url(scheme string, options url.Values) string {
	query := strings.ReplaceAll(options.Encode(), "+", "%20")
	return (&url.URL{Scheme: scheme, User: url.User(l.user), Host: net.JoinHostPort(l.host, l.port), RawQuery: query}).String()
}
