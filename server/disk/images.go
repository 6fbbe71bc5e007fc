package disk

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

const (
	cacheFolder = "cusp.cache"
	imagePrefix = "index-" // Windows has no file named con or nul
	imageSuffix = ".image"
	draftName   = "draft"
)

var errForeign = errors.New("another build wrote the image")

// Images is a store.Images in a folder. An image starts with a hash of the program that wrote it.
// It is not synced, since one that a power cut spoils fails its checksums.
type Images struct {
	dir   string
	build func() ([]byte, error)

	writing sync.Mutex // held for a whole Write
	mu      sync.Mutex
	draft   *os.File
}

// thisBuild hashes the running program. Nothing less covers the analyzers, their libraries and the compiler.
var thisBuild = sync.OnceValues(func() ([]byte, error) {
	path, err := os.Executable()
	if runtime.GOOS == "linux" {
		path, err = "/proc/self/exe", nil // still this program after an upgrade has replaced its file
	}
	if err != nil {
		return nil, err
	}
	program, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer program.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, program)
	return hash.Sum(nil), err
})

func newImages(dir string) *Images { return &Images{dir: dir, build: thisBuild} }

// open is called once the folder is this process's alone. Without the folder, Write fails and says why.
func (m *Images) open() {
	if runtime.GOOS != "linux" {
		go func() { _, _ = m.build() }() // before an upgrade can replace the file
	}
	_ = os.Mkdir(m.dir, 0o700)
	_ = os.Chmod(m.dir, 0o700) // images hold documents, and a copy may have come with a wider mode
	_ = os.Remove(filepath.Join(m.dir, draftName))
}

func (m *Images) exists() bool {
	_, err := os.Stat(m.dir)
	return err == nil
}

func (m *Images) discard() { _ = os.RemoveAll(m.dir) } // what stays is checked before any use

func (m *Images) path(index string) string {
	return filepath.Join(m.dir, imagePrefix+url.QueryEscape(index)+imageSuffix)
}

// Read implements store.Images.
func (m *Images) Read(index string, read func(io.Reader) error) error {
	file, err := os.Open(m.path(index))
	if err != nil {
		return err
	}
	defer file.Close()
	build, err := m.build()
	if err != nil {
		return err
	}
	writer := make([]byte, len(build))
	if _, err := io.ReadFull(file, writer); err != nil || !bytes.Equal(writer, build) {
		return errForeign
	}
	return read(file)
}

// Write implements store.Images.
func (m *Images) Write(index string, write func(io.Writer) error) error {
	m.writing.Lock()
	defer m.writing.Unlock()
	build, err := m.build()
	if err != nil {
		return err
	}
	draft, err := m.begin()
	if err != nil {
		return err
	}
	if _, err = draft.Write(build); err == nil {
		err = write(draft)
	}
	if closeErr := draft.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		m.Remove(index) // renaming over a file makes ext4 write the new one out first
		err = os.Rename(draft.Name(), m.path(index))
	}
	m.abandon()
	return err
}

func (m *Images) begin() (draft *os.File, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := os.MkdirAll(m.dir, 0o700); err != nil { // deleting it is always allowed
		return nil, err
	}
	m.draft, err = os.OpenFile(filepath.Join(m.dir, draftName), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	return m.draft, err
}

// abandon removes the draft, if there is one, and makes further writes to it fail.
func (m *Images) abandon() (was bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.draft == nil {
		return false
	}
	_ = m.draft.Close() // it may be closed, or renamed, already
	_ = os.Remove(m.draft.Name())
	m.draft = nil
	return true
}

// evict frees all the room that images take, and reports whether there were any.
func (m *Images) evict() (freed bool) {
	freed = m.abandon()
	for _, index := range m.List() {
		m.Remove(index)
		freed = true
	}
	return freed
}

// Remove implements store.Images. What it cannot remove is tried again at the next start.
func (m *Images) Remove(index string) { _ = os.Remove(m.path(index)) }

// List implements store.Images.
func (m *Images) List() (indexes []string) {
	files, _ := os.ReadDir(m.dir) // no folder, no images
	for _, file := range files {
		name, prefixed := strings.CutPrefix(file.Name(), imagePrefix)
		name, suffixed := strings.CutSuffix(name, imageSuffix)
		if index, err := url.QueryUnescape(name); prefixed && suffixed && err == nil {
			indexes = append(indexes, index)
		}
	}
	return indexes
}
