package storetest

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"slices"
	"sync"
)

// Images is a store.Images in memory. The zero value is empty and ready.
type Images struct {
	mu    sync.Mutex
	files map[string][]byte

	// During, if set, is called at each write to an image, and may fail it.
	During func() error
}

// Bytes returns an index's image, or nil.
func (m *Images) Bytes(index string) []byte {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.files[index]
}

// Set replaces an index's image.
func (m *Images) Set(index string, image []byte) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files == nil {
		m.files = map[string][]byte{}
	}
	m.files[index] = image
}

// Read implements store.Images.
func (m *Images) Read(index string, read func(io.Reader) error) error {
	image := m.Bytes(index)
	if image == nil {
		return fs.ErrNotExist
	}
	return read(bytes.NewReader(image))
}

type draft struct {
	image  []byte
	during func() error
}

func (d *draft) Write(b []byte) (int, error) {
	if d.during != nil {
		if err := d.during(); err != nil {
			return 0, err
		}
	}
	d.image = append(d.image, b...)
	return len(b), nil
}

// Write implements store.Images.
func (m *Images) Write(index string, write func(io.Writer) error) error {
	d := draft{during: m.During}
	if err := write(&d); err != nil {
		return err
	}
	m.Set(index, d.image)
	return nil
}

// Remove implements store.Images.
func (m *Images) Remove(index string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.files, index)
}

// List implements store.Images.
func (m *Images) List() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Sorted(maps.Keys(m.files))
}
