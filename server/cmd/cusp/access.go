package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/cuspsearch/cusp/server"
	"github.com/cuspsearch/cusp/server/certificate"
)

// defaultAddress has the port that spells CUSP on a telephone.
const defaultAddress = "127.0.0.1:2877"

// accessFlags say who can reach the server, and how.
type accessFlags struct {
	Addr      string   `env:"CUSP_ADDR" placeholder:"HOST:PORT" help:"Address to listen on, for HTTP and HTTPS; port 0 picks a free one. Default: ${defaultAddress}, or a free port if that is taken."`
	Expose    bool     `env:"CUSP_EXPOSE" help:"Allow an --addr that is not on loopback, such as 0.0.0.0:2877 in a container. A key is still required."`
	AllowHost []string `env:"CUSP_ALLOW_HOST" placeholder:"NAME" help:"Names or addresses, besides localhost, by which clients call the server. They go in its certificate."`
	Key       string   `env:"CUSP_KEY" placeholder:"KEY" help:"Admin key. Default: a generated one, shown at start."`
	QueryKey  string   `env:"CUSP_QUERY_KEY" placeholder:"KEY" help:"Key that can only query documents. Default: a generated one, shown at start."`
	TLSCert   string   `name:"tls-cert" env:"CUSP_TLS_CERT" and:"tls" placeholder:"FILE" help:"Your own certificate for HTTPS, as PEM. Default: a generated one; see cusp cert."`
	TLSKey    string   `name:"tls-key" env:"CUSP_TLS_KEY" and:"tls" placeholder:"FILE" help:"Private key of --tls-cert."`
}

func (f *accessFlags) listen() (server.Reach, net.Listener, error) {
	reach, err := server.NewReach(cmp.Or(f.Addr, defaultAddress), f.Expose, f.AllowHost)
	if err != nil {
		return reach, nil, err
	}
	listener, err := reach.Listen()
	if err != nil && f.Addr == "" {
		warn("The usual port is taken, so Cusp uses a free one.")
		reach.Address = "127.0.0.1:0"
		listener, err = reach.Listen()
	}
	return reach, listener, err
}

// guard gives the handler its keys and certificate. Those that no flag gives are kept in the
// folder, or are new if there is none.
func (f *accessFlags) guard(h *server.Handler, folder string) (err error) {
	if h.Key, err = chooseKey(f.Key, folder, "admin-key"); err != nil {
		return err
	}
	if h.QueryKey, err = chooseKey(f.QueryKey, folder, "query-key"); err != nil {
		return err
	}
	if h.Key == h.QueryKey {
		return errors.New("the query key is the same as the admin key: give another --query-key")
	}
	if f.TLSCert != "" || f.TLSKey != "" {
		h.Certificate, err = certificate.Load(f.TLSCert, f.TLSKey)
		return err
	}
	h.Certificate, err = certificate.Open(certificate.Options{Folder: folder, Hosts: h.Hosts, Renewed: func(why string) {
		warn("Cusp replaced its certificate, because " + why + ". Clients of HTTPS must trust the new one.")
	}})
	return err
}

func chooseKey(given, folder, file string) (string, error) {
	switch key := strings.TrimSpace(given); { // a header cannot begin or end with a space
	case key != "":
		return key, nil
	case folder == "":
		return server.NewKey(), nil
	}
	return server.StoredKey(filepath.Join(folder, file))
}

// greeting returns the lines that tell a user how to connect.
func (f *accessFlags) greeting(h *server.Handler, reach server.Reach, listening net.Addr, folder string) string {
	shown := func(given, key string) string {
		if strings.TrimSpace(given) != "" {
			return "the one you gave" // it may be a secret, and this output may be a log
		}
		return key
	}
	address := server.Dialable(listening)
	trust := fmt.Sprintf("trust %s, which cusp cert prints", filepath.Join(folder, certificate.PublicFile))
	if f.TLSCert != "" {
		trust = "with the certificate you gave"
	} else if folder == "" {
		trust = fmt.Sprintf("trust http://%s%s, which is new at each start", address, server.CertificatePath)
	}
	lines := fmt.Sprintf("Cusp is running at http://%s\n  HTTPS:   https://%[1]s (%s)\n  API key: %s\n  Query key: %s\n",
		address, trust, shown(f.Key, h.Key), shown(f.QueryKey, h.QueryKey))
	if reach.Exposed {
		lines += fmt.Sprintf("  Exposed: on %s, to whoever calls it %s\n", listening, strings.Join(append([]string{"localhost"}, reach.Hosts...), " or "))
	}
	return lines
}

type certCommand struct {
	Data string `type:"path" placeholder:"DIR" help:"The server's data folder. Default: cusp in your user's data folder."`
}

func (*certCommand) Help() string {
	return `A server with --memory keeps none: fetch ` + server.CertificatePath + ` from it.

Examples:

    cusp cert > cusp.pem
    cusp cert --data ./search-data > cusp.pem`
}

func (c *certCommand) Run() error {
	folder, err := dataFolder(c.Data)
	if err != nil {
		return err
	}
	text, err := os.ReadFile(filepath.Join(folder, certificate.PublicFile))
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no certificate: cusp serve makes one when it first starts there. With --memory, fetch %s from the server", folder, server.CertificatePath)
	} else if err != nil {
		return err
	}
	_, err = os.Stdout.Write(text)
	return err
}
