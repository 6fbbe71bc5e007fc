// Package rows reads tables and views through database/sql. Paging, resuming and the making of JSON
// are the same for every database; a dialect supplies the connection and the spelling.
package rows

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"time"

	"github.com/cuspsearch/cusp/engine/indexer/source"
)

const (
	defaultTimeout = 5 * time.Minute // Azure's, for queryTimeout
	maxPageBytes   = 256 << 20
)

// A dialect is what differs between databases.
type dialect interface {
	connect(connectionString string, timeout time.Duration) (driver.Connector, error)
	quote(identifier string) string
	// catalog is a query for the columns of the table whose quoted name is its parameter. Each row has
	// the schema, the table, the column, its type, and whether the primary key starts with it.
	catalog() string
	// value reads a column as a value for JSON, or as JSON text.
	value(c column) (expression string, isJSON bool)
	// sortable reports whether position and parameter keep every value of the column exactly.
	sortable(c column) bool
	position(c column) string              // spells a column's value as text
	parameter(c column, number int) string // reads that text back
	// settled is a condition, or "", for marks that no open transaction can still write below.
	settled(mark column) string
	// first selects n rows in order, and all that tie with the last.
	first(n int, list, from, order string) string
}

// Connector is a source.Connector.
type Connector struct{ dialect dialect }

// Open always fails, as rows come whole in their page.
func (Connector) Open(context.Context, source.Container, string, int64) ([]byte, error) {
	return nil, errors.New("a table holds no files")
}

// List returns the rows that follow a position. Positions are values of the sorting columns, never
// offsets, so rows that come and go between pages cannot hide others.
func (c Connector) List(ctx context.Context, l source.Listing) (source.Page, error) {
	if l.Container.ChangeTracking {
		return source.Page{}, errors.New("SqlIntegratedChangeTrackingPolicy is not supported: use HighWaterMarkChangeDetectionPolicy, with a soft-delete column for deletions")
	}
	if l.Container.Query != "" {
		return source.Page{}, errors.New("container/query is not supported for a table: name a view instead")
	}
	timeout := cmp.Or(time.Duration(l.TimeoutSeconds)*time.Second, defaultTimeout)
	connector, err := c.dialect.connect(l.Container.ConnectionString, timeout)
	if err != nil {
		return source.Page{}, err
	}
	db := sql.OpenDB(connector)
	defer db.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the database gave no answer within %v, the indexer's queryTimeout", timeout))
	defer cancel()
	page, err := c.list(ctx, db, l)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return page, err
}

func (c Connector) list(ctx context.Context, db *sql.DB, l source.Listing) (source.Page, error) {
	t, err := describe(ctx, db, c.dialect, l.Container)
	if err != nil {
		return source.Page{}, err
	}
	start := l.Cursor
	if start == "" && t.marked {
		start = l.After
	}
	var after []any
	if start != "" && (json.Unmarshal([]byte(start), &after) != nil || len(after) == 0) {
		return source.Page{}, errors.New("the saved high-water mark does not belong to this table: reset the indexer")
	}
	r := reader{table: t, db: db}
	if len(after) == 0 {
		if _, err := r.read(ctx, t.unsorted()); err != nil || len(t.order) == 0 {
			return r.page, err
		}
	}
	// If the primary key has gone since the mark was saved, its rows are read again.
	resumed := len(after) > len(t.order)
	after = after[:min(len(after), len(t.order))]
	limit, before := max(l.Limit, 1), len(r.page.Items)
	last, err := r.read(ctx, t.following(len(after), resumed, limit), after...)
	if len(r.page.Items)-before >= limit {
		r.page.Next = last
	}
	return r.page, err
}

// reader gathers one page.
type reader struct {
	table *table
	db    *sql.DB
	page  source.Page
	bytes int
}

// read adds a query's rows to the page, and returns the position of the last.
func (r *reader) read(ctx context.Context, query string, args ...any) (position string, err error) {
	rows, err := r.db.QueryContext(ctx, query, args...)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	t := r.table
	values := make([]any, len(t.columns)+len(t.order))
	targets := make([]any, len(values))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		var item source.Item
		if err := rows.Scan(targets...); err != nil {
			return "", err
		}
		if item.Row, err = t.object(values); err != nil {
			return "", err
		}
		if place := values[len(t.columns):]; len(place) > 0 && place[0] != nil {
			text, err := json.Marshal(place)
			if err != nil {
				return "", err
			}
			position = string(text)
		}
		if t.marked {
			item.Mark = position
		}
		if r.bytes += len(item.Row); r.bytes > maxPageBytes {
			return "", fmt.Errorf("one page of rows is over %d MB: lower the indexer's batchSize, or, as rows that tie are read together, "+
				"give the table a primary key or a high-water mark column with distinct values", maxPageBytes>>20)
		}
		r.page.Items = append(r.page.Items, item)
	}
	return position, rows.Err()
}

// object writes a row as JSON. The drivers give integers, floats, booleans, strings, times and bytes.
func (t *table) object(values []any) (jsontext.Value, error) {
	row := []byte{'{'}
	for i, c := range t.columns {
		v := values[i]
		switch given := v.(type) {
		case time.Time:
			v = given.UTC().Format(time.RFC3339Nano)
		case string:
			if c.isJSON {
				v = jsontext.Value(given)
			}
		}
		text, err := json.Marshal(v, jsontext.AllowInvalidUTF8(true))
		if err != nil {
			return nil, fmt.Errorf("the column %s has a value that JSON cannot hold: %w", c.quoted, err)
		}
		if i > 0 {
			row = append(row, ',')
		}
		if row, err = jsontext.AppendQuote(row, c.name); err != nil {
			return nil, err
		}
		row = append(append(row, ':'), text...)
	}
	return append(row, '}'), nil
}
