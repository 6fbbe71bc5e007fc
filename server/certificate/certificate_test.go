package certificate

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func open(t *testing.T, o Options) *Keeper {
	t.Helper()
	k, err := Open(o)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

// verify checks a certificate as a client that trusts only the keeper's would.
func verify(k *Keeper, leaf *x509.Certificate, host string) error {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(k.PEM())
	_, err := leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host})
	return err
}

func TestTrustCoversOnlyItsNames(t *testing.T) {
	k := open(t, Options{Hosts: []string{"search", "192.0.2.7"}})
	for host, want := range map[string]bool{
		"localhost": true, "127.0.0.1": true, "::1": true, "search": true, "192.0.2.7": true,
		"other.example": false, "a.localhost": false, "192.0.2.8": false,
	} {
		if err := verify(k, k.pair.Leaf, host); (err == nil) != want {
			t.Errorf("%s: got %v", host, err)
		}
	}
	public, _, _ := ed25519.GenerateKey(nil)
	other := &x509.Certificate{DNSNames: []string{"other.example"}, NotAfter: k.pair.Leaf.NotAfter}
	der, err := x509.CreateCertificate(rand.Reader, other, k.pair.Leaf, public, k.pair.PrivateKey)
	if err == nil {
		other, err = x509.ParseCertificate(der)
	}
	if err != nil {
		t.Fatal(err)
	}
	if verify(k, other, "other.example") == nil {
		t.Error("the key vouches for another site")
	}
}

func TestKeptUntilItWillNotDo(t *testing.T) {
	now, told := time.Now(), ""
	o := Options{Folder: t.TempDir(), Now: func() time.Time { return now }, Renewed: func(why string) { told = why }}
	public, private := filepath.Join(o.Folder, PublicFile), filepath.Join(o.Folder, privateFile)
	k := open(t, o)
	previous := k.PEM()
	expect := func(step, why string) {
		t.Helper()
		got := k.PEM()
		if renewed := !bytes.Equal(got, previous); renewed != (why != "") || !strings.Contains(told, why) {
			t.Errorf("%s: renewed is %v, because %q", step, renewed, told)
		}
		if saved, _ := os.ReadFile(public); !bytes.Equal(saved, got) || bytes.Contains(got, []byte("PRIVATE")) {
			t.Errorf("%s: the public file holds %s", step, saved)
		}
		if info, err := os.Stat(private); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: the key's file is %v, %v", step, info, err)
		}
		previous = got
	}
	expect("new", "")

	_, _ = os.Remove(public), os.Chmod(private, 0o644)
	k = open(t, o)
	expect("copied without its public file", "")

	o.Hosts = []string{"search"}
	k = open(t, o)
	expect("a new host", "did not name search")
	o.Hosts = nil
	k = open(t, o)
	expect("a host fewer", "")

	now = now.Add(lifetime - renewal - time.Hour)
	expect("just over a month from its end", "")
	now = now.Add(2 * time.Hour)
	expect("near its end, while serving", "was valid until")
	now = now.Add(2 * lifetime)
	k = open(t, o)
	expect("past its end, at start", "was valid until")
	now = time.Now()
	expect("made under a wrong clock", "not valid until")
}

func TestDamagedKeyIsNamedAndLeft(t *testing.T) {
	folder := t.TempDir()
	name := filepath.Join(folder, privateFile)
	if err := os.WriteFile(name, []byte("half"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Open(Options{Folder: folder})
	if left, _ := os.ReadFile(name); err == nil || !strings.Contains(err.Error(), name) || string(left) != "half" {
		t.Errorf("got %v, and the file holds %q", err, left)
	}
}
