package rows

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/cuspsearch/cusp/server/outbound"
	"github.com/cuspsearch/cusp/server/source/internal/settings"
)

// PostgreSQL returns a connector for PostgreSQL 13 or later.
func PostgreSQL(dialer outbound.Dialer) Connector { return Connector{postgres{dialer}} }

type postgres struct{ dialer outbound.Dialer }

var sslModes = map[string]string{
	"disable": "disable", "allow": "allow", "prefer": "prefer", "require": "require",
	"verify-ca": "verify-ca", "verifyca": "verify-ca", "verify-full": "verify-full", "verifyfull": "verify-full",
}

func (p postgres) connect(connectionString string, _ time.Duration) (driver.Connector, error) {
	config, err := p.config(connectionString)
	if err != nil {
		return nil, err
	}
	return stdlib.GetConnector(*config), nil
}

func (p postgres) config(connectionString string) (*pgx.ConnConfig, error) {
	s, err := postgresSettings(connectionString)
	if err != nil {
		return nil, err
	}
	l, err := takeLogin(s, s.Take("Host", "Server"), cmp.Or(s.Take("Port"), "5432"))
	usual := "verify-full"
	if ip, _ := netip.ParseAddr(l.host); ip.IsLoopback() || strings.EqualFold(l.host, "localhost") {
		usual = "prefer"
	}
	mode := sslModes[strings.ToLower(cmp.Or(s.Take("SSL Mode"), usual))]
	binding := strings.ToLower(cmp.Or(s.Take("Channel Binding"), "prefer"))
	unknown := s.Finish("passfile", "service", "servicefile", "sslcert", "sslkey", "sslrootcert", "sslpassword", "Root Certificate", "options", "krbsrvname")
	if err = cmp.Or(unknown, err); err != nil {
		return nil, err
	}
	if mode == "" {
		return nil, errors.New("the connection string's sslmode must be disable, allow, prefer, require, verify-ca or verify-full")
	}
	// pgx fills whatever is left out from the environment and the home folder, so nothing is left out.
	config, err := pgx.ParseConfig(l.url("postgres", url.Values{
		"sslmode": {mode}, "channel_binding": {binding}, "sslnegotiation": {"postgres"}, "sslsni": {"1"}, "target_session_attrs": {"any"},
		"passfile": {""}, "sslcert": {""}, "sslkey": {""}, "sslrootcert": {""}, "sslpassword": {""},
	}))
	if err != nil {
		return nil, err
	}
	config.Database, config.Password, config.ConnectTimeout = l.database, l.password, l.timeout
	// A position is text, which must mean the same in every session.
	config.RuntimeParams = map[string]string{"application_name": l.application, "client_encoding": "UTF8", "TimeZone": "UTC", "DateStyle": "ISO"}
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.DialFunc = p.dialer.DialContext
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil } // the dialer resolves
	return config, nil
}

// postgresSettings reads a postgres:// URL, or else settings as .NET spells them.
func postgresSettings(text string) (*settings.Settings, error) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "postgres://") && !strings.HasPrefix(text, "postgresql://") {
		return settings.Parse(text)
	}
	broken := errors.New("the connection string is not a valid URL: percent-encode any punctuation in its password")
	u, err := url.Parse(text)
	if err != nil || u.Fragment != "" || strings.Contains(u.Path, "@") {
		return nil, broken
	}
	options, err := url.ParseQuery(u.RawQuery)
	if err != nil {
		return nil, broken
	}
	s := new(settings.Settings)
	password, _ := u.User.Password()
	s.Add("user", u.User.Username())
	s.Add("password", password)
	s.Add("host", u.Hostname())
	s.Add("port", u.Port())
	s.Add("database", strings.TrimPrefix(u.Path, "/"))
	for _, name := range slices.Sorted(maps.Keys(options)) {
		s.Add(name, options.Get(name))
	}
	return s, nil
}

func (postgres) quote(identifier string) string { return pgx.Identifier{identifier}.Sanitize() }

// catalog tries the name as it is, and then in lower case, as PostgreSQL folds names that were not quoted.
func (postgres) catalog() string {
	return `SELECT n.nspname, r.relname, a.attname, coalesce(base.typname, y.typname),
	EXISTS (SELECT FROM pg_catalog.pg_index i WHERE i.indrelid = r.oid AND i.indisprimary AND i.indkey[0] = a.attnum)
FROM pg_catalog.pg_class r
JOIN pg_catalog.pg_namespace n ON n.oid = r.relnamespace
JOIN pg_catalog.pg_attribute a ON a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
JOIN pg_catalog.pg_type y ON y.oid = a.atttypid
LEFT JOIN pg_catalog.pg_type base ON base.oid = y.typbasetype
WHERE r.oid = coalesce(to_regclass($1::text), to_regclass(lower($1::text))) AND r.relkind IN ('r', 'p', 'v', 'm', 'f')
ORDER BY a.attnum`
}

func (postgres) value(c column) (expression string, isJSON bool) {
	switch c.kind {
	case "bool", "int2", "int4", "int8", "text", "varchar", "bpchar", "date", "timestamp", "timestamptz", "bytea":
		return c.quoted, false
	case "numeric", "money": // as strings, like Azure's decimals, so that no digit is lost
		return c.quoted + "::numeric::text", false
	case "vector", "halfvec": // pgvector's
		return c.quoted + "::text", true
	}
	return "to_jsonb(" + c.quoted + ")::text", true
}

func (postgres) sortable(c column) bool {
	return slices.Contains(strings.Fields("int2 int4 int8 numeric float4 float8 text varchar bpchar citext uuid date timestamp timestamptz bytea xid8"), c.kind)
}

func (postgres) position(c column) string { return c.quoted + "::text" }

// parameter needs no cast: the server gives it the type of the column that it is compared with.
func (postgres) parameter(_ column, number int) string { return fmt.Sprintf("$%d", number) }

func (postgres) settled(mark column) string {
	if mark.kind != "xid8" {
		return ""
	}
	return mark.quoted + " < pg_snapshot_xmin(pg_current_snapshot())"
}

func (postgres) first(n int, list, from, order string) string {
	return fmt.Sprintf("SELECT %s FROM %s ORDER BY %s FETCH FIRST %d ROWS WITH TIES", list, from, order, n)
}
