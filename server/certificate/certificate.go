// Package certificate makes and keeps the certificate with which the server answers HTTPS.
//
// It is a self-signed leaf and no authority, so a client that trusts it trusts only the names in it.
package certificate

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/natefinch/atomic"
)

const (
	// PublicFile is the certificate in a data folder, for clients to trust.
	PublicFile = "certificate.pem"

	// privateFile has the key and the certificate together, so that no crash can leave half a pair.
	privateFile = "certificate-key.pem"

	// Apple's systems refuse a server's certificate that lasts over 825 days, whoever trusts it.
	lifetime = 820 * 24 * time.Hour
	renewal  = 30 * 24 * time.Hour // before its end

	backdating = 24 * time.Hour // for a client whose clock is behind, as in a virtual machine
)

// Options says where a certificate is kept and what it is for.
type Options struct {
	Folder  string           // empty keeps it in memory only
	Hosts   []string         // names and addresses besides localhost, 127.0.0.1 and ::1
	Now     func() time.Time // nil is the system's clock
	Renewed func(why string) // if set, it is told when a certificate that clients may trust is replaced
}

// Keeper holds the current certificate. It is safe for concurrent use.
type Keeper struct {
	options Options
	given   bool // by the user, so it is never replaced

	mu   sync.Mutex
	pair *tls.Certificate
}

// Open returns the folder's certificate, or a new one if that is missing, lacks a host or is near its end.
func Open(o Options) (*Keeper, error) {
	if o.Now == nil {
		o.Now = time.Now
	}
	o.Hosts = append([]string{"localhost", "127.0.0.1", "::1"}, o.Hosts...)
	k := &Keeper{options: o}
	if o.Folder != "" {
		name := filepath.Join(o.Folder, privateFile)
		pair, err := tls.LoadX509KeyPair(name, name)
		if err == nil {
			k.pair, err = &pair, os.Chmod(name, 0o600) // a copy may have come with a wider mode
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("cannot use %s (%w): delete it to get a new certificate", name, err)
		}
	}
	if err := k.renew(); err != nil {
		return nil, err
	}
	return k, k.publish()
}

// Load returns the user's own certificate and key, from PEM files.
func Load(certificateFile, keyFile string) (*Keeper, error) {
	pair, err := tls.LoadX509KeyPair(certificateFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s and %s as a certificate and its key: %w", certificateFile, keyFile, err)
	}
	return &Keeper{given: true, pair: &pair}, nil
}

// Config returns the settings of a server. It speaks HTTP/1.1 alone, so the limits on a request
// are the same with and without TLS.
func (k *Keeper) Config() *tls.Config {
	return &tls.Config{
		NextProtos:     []string{"http/1.1"},
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return k.current(), nil },
	}
}

// PEM returns the certificate without its key.
func (k *Keeper) PEM() []byte { return encode(k.current().Certificate) }

func (k *Keeper) current() *tls.Certificate {
	k.mu.Lock()
	defer k.mu.Unlock()
	// If the disk is full, the old one still has weeks to run, and the next connection tries again.
	if old := k.pair; !k.given && k.renew() == nil && k.pair != old {
		_ = k.publish()
	}
	return k.pair
}

// renew replaces the certificate if it has to be.
func (k *Keeper) renew() error {
	why := ""
	if k.pair != nil {
		if why = k.flaw(); why == "" {
			return nil
		}
	}
	both, err := issue(k.options.Hosts, k.options.Now())
	if err != nil {
		return err
	}
	pair, err := tls.X509KeyPair(both, both)
	if err != nil {
		return err
	}
	if err := k.save(privateFile, both); err != nil {
		return err
	}
	k.pair = &pair
	if why != "" && k.options.Renewed != nil {
		k.options.Renewed(why)
	}
	return nil
}

// flaw says why the certificate will not do, or returns "".
func (k *Keeper) flaw() string {
	leaf, now := k.pair.Leaf, k.options.Now()
	switch missing := slices.IndexFunc(k.options.Hosts, func(host string) bool { return leaf.VerifyHostname(host) != nil }); {
	case missing >= 0:
		return "it did not name " + k.options.Hosts[missing]
	case now.Before(leaf.NotBefore):
		return "it was not valid until " + leaf.NotBefore.Format(time.DateOnly)
	case now.Add(renewal).After(leaf.NotAfter):
		return "it was valid until " + leaf.NotAfter.Format(time.DateOnly)
	}
	return ""
}

// publish makes the public file match the private one.
func (k *Keeper) publish() error {
	if k.options.Folder == "" {
		return nil
	}
	name, want := filepath.Join(k.options.Folder, PublicFile), encode(k.pair.Certificate)
	if have, _ := os.ReadFile(name); bytes.Equal(have, want) {
		return nil
	}
	if err := k.save(PublicFile, want); err != nil {
		return err
	}
	return os.Chmod(name, 0o644) // so that a container of another user can mount it
}

// save replaces a file whole. A new one can be read by its owner only.
func (k *Keeper) save(file string, content []byte) error {
	if k.options.Folder == "" {
		return nil
	}
	if err := atomic.WriteFile(filepath.Join(k.options.Folder, file), bytes.NewReader(content)); err != nil {
		return fmt.Errorf("saving the certificate in %s: %w", k.options.Folder, err)
	}
	return nil
}

// issue returns a new certificate followed by its key, as PEM.
func issue(hosts []string, now time.Time) ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		// OpenSSL looks a trusted certificate up by subject, so two servers must not share one.
		Subject:               pkix.Name{CommonName: "localhost", Organization: []string{"Cusp " + rand.Text()[:8]}},
		NotBefore:             now.Add(-backdating),
		NotAfter:              now.Add(lifetime),
		KeyUsage:              x509.KeyUsageDigitalSignature,
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		BasicConstraintsValid: true,
	}
	for _, host := range hosts {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	leaf, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	return append(encode([][]byte{leaf}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), err
}

func encode(chain [][]byte) []byte {
	var text []byte
	for _, der := range chain {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
	}
	return text
}
