package server

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/cuspsearch/cusp/engine/fault"
)

// NewKey returns a random key.
func NewKey() string { return rand.Text() }

// StoredKey returns the key that is kept in a file, generating it the first time.
func StoredKey(file string) (string, error) {
	content, err := os.ReadFile(file)
	if key := strings.TrimSpace(string(content)); key != "" {
		return key, nil
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading the key: %w", err)
	}
	key := NewKey()
	if err := atomic.WriteFile(file, strings.NewReader(key+"\n")); err != nil {
		return "", fmt.Errorf("saving %s: %w", file, err)
	}
	return key, os.Chmod(file, 0o600)
}

// identity is what a request's key proves.
type identity int

const (
	nobody identity = iota
	reader          // has the query key
	admin
)

// authenticate accepts a key as api-key or as a bearer token. As in Azure, the URL may carry only the query key.
func (h *Handler) authenticate(r *http.Request) (identity, error) {
	given := r.Header.Get("api-key")
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); given == "" && strings.EqualFold(scheme, "Bearer") {
		given = strings.TrimSpace(token)
	}
	inURL := given == ""
	if inURL {
		_, given = cutKey(r.URL.RequestURI())
	}
	switch isAdmin, isReader := sameKey(given, h.Key), sameKey(given, h.QueryKey); {
	case given == "":
		return nobody, fault.New(http.StatusUnauthorized, "", "The request has no api-key header. Send the key that cusp serve started with.")
	case isReader:
		return reader, nil
	case inURL:
		return nobody, fault.New(http.StatusForbidden, "", "The api-key in a URL must be the query key. Send an admin key as a header.")
	case isAdmin:
		return admin, nil
	}
	return nobody, fault.New(http.StatusForbidden, "", "The given API key doesn't match this service's keys.")
}

// sameKey takes constant time. Comparing hashes hides the key's length too.
func sameKey(given, key string) bool {
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(key))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// cutKey takes api-key out of a URL's query, and leaves the rest as it was written.
func cutKey(target string) (rest, key string) {
	path, query, found := strings.Cut(target, "?")
	if !found {
		return target, ""
	}
	var kept []string
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if name, _ = url.QueryUnescape(name); strings.EqualFold(name, "api-key") {
			key, _ = url.QueryUnescape(value)
		} else {
			kept = append(kept, pair)
		}
	}
	return path + "?" + strings.Join(kept, "&"), key
}
