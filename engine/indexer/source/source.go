// Package source defines how a host lets indexers read data. Every call stands alone, and its
// arguments and results are JSON or bytes, so that it can cross the wasm boundary unchanged.
package source

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"time"
)

// Connector reads the containers that data sources name. Its methods may be called from several
// goroutines. Its errors are shown to users, once the engine has removed the connection string's
// values from them.
type Connector interface {
	// List returns one page of a container's items.
	//
	// Files come in any order that is the same on every call, changed or not: the engine compares
	// each Version with the one it last indexed. Rows come in ascending order of their Mark, and
	// only those above Listing.After.
	List(ctx context.Context, l Listing) (Page, error)

	// Open returns a file's content, and fails if that is over limit bytes. The error wraps ErrGone
	// if the file no longer exists.
	Open(ctx context.Context, c Container, name string, limit int64) ([]byte, error)
}

// ErrGone says that a file was removed after it was listed.
var ErrGone = errors.New("the file no longer exists")

// Container is what a data source says about where its data is.
type Container struct {
	Type             string `json:"type"` // in lower case, such as azureblob or azuresql
	ConnectionString string `json:"connectionString"`
	Name             string `json:"name"`           // of the container, table or view
	Query            string `json:"query,omitzero"` // for files, the folder to stay inside

	// MarkColumn is the high-water mark column. Without one, rows have no Mark and every run reads them all.
	MarkColumn string `json:"markColumn,omitzero"`
	// ChangeTracking asks for SQL's integrated change tracking: Mark is the change version, and a
	// deleted row comes as Deleted, with its key columns.
	ChangeTracking bool `json:"changeTracking,omitzero"`
	// ListDeleted asks for soft-deleted blobs too, as Deleted.
	ListDeleted bool `json:"listDeleted,omitzero"`
}

// HoldsRows reports whether the items are rows rather than files.
func (c Container) HoldsRows() bool {
	switch c.Type {
	case "azuresql", "mysql", "postgresql", "azuretable", "cosmosdb", "documentdb":
		return true
	}
	return false
}

// Listing asks for a page.
type Listing struct {
	Container Container `json:"container"`
	After     string    `json:"after,omitzero"`  // the Mark of a row from an earlier run; the same for all pages of a run
	Cursor    string    `json:"cursor,omitzero"` // the Next of the page before
	Limit     int       `json:"limit"`           // a page may hold fewer items, or more to keep equal marks together

	// TimeoutSeconds is how long a database may take over the page. Zero is Azure's five minutes.
	TimeoutSeconds int `json:"timeoutSeconds,omitzero"`
}

// Page is a part of a container's items.
type Page struct {
	Items []Item `json:"items"`
	// Next is empty on the last page. It must not pass over an item because others changed meanwhile.
	Next string `json:"next,omitzero"`
}

// Item is a file or a row.
type Item struct {
	Deleted bool `json:"deleted,omitzero"` // the source itself says so; the engine reads soft-delete columns

	// A file.
	Name        string            `json:"name,omitzero"`    // within the container, with slashes
	Path        string            `json:"path,omitzero"`    // its URL, with no credentials: metadata_storage_path
	Version     string            `json:"version,omitzero"` // changes whenever the content or the metadata does, as an ETag does
	Modified    time.Time         `json:"modified,omitzero"`
	Size        int64             `json:"size,omitzero"`
	ContentType string            `json:"contentType,omitzero"`
	MD5         string            `json:"md5,omitzero"`      // in base64
	Metadata    map[string]string `json:"metadata,omitzero"` // set by its owner

	// A row.
	Row  jsontext.Value `json:"row,omitzero"`  // an object of its columns; times in RFC 3339, bytes in base64
	Mark string         `json:"mark,omitzero"` // the engine only tests marks for equality, and hands one back as After
}

// Cracker gets the text out of formats that the engine does not read, such as PDF and DOCX.
// It may be called from several goroutines.
type Cracker interface {
	// Crack goes by the content; the name, which may be empty, is a hint. The error wraps
	// ErrUnsupported if the format is not one that it reads.
	Crack(ctx context.Context, name string, content []byte, images bool) (Cracked, error)
}

// ErrUnsupported says that a file's format cannot be read.
var ErrUnsupported = errors.New("the content type is not supported")

// Cracked is what a file holds.
type Cracked struct {
	ContentType string            `json:"contentType"`
	Text        string            `json:"text"`
	Metadata    map[string]string `json:"metadata,omitzero"` // under Azure's names, such as metadata_author
	Images      []Image           `json:"images,omitzero"`   // only if asked for
}

// Image is a picture inside a file.
type Image struct {
	Data   []byte `json:"data"` // JPEG or PNG
	Width  int    `json:"width"`
	Height int    `json:"height"`
	Page   int    `json:"page,omitzero"` // from 1
}
