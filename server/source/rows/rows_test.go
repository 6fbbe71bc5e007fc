package rows

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/cuspsearch/cusp/engine/indexer/source"
	"github.com/cuspsearch/cusp/server/outbound"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestSplitName(t *testing.T) {
	for name, want := range map[string][]string{
		"Hotels": {"Hotels"}, "dbo.Hotels": {"dbo", "Hotels"}, "[dbo].[a.b]]c]": {"dbo", "a.b]c"}, `"My ""x""".y`: {`My "x"`, "y"},
		"x; DROP TABLE y": {"x; DROP TABLE y"}, "": nil, "a.": nil, "[a": nil, "[a]b": nil, "a\x00": nil,
	} {
		if got, _ := splitName(name); !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", name, got, want)
		}
	}
}

func FuzzSplitName(f *testing.F) {
	f.Add(`a]".[b`)
	f.Fuzz(func(t *testing.T, name string) {
		parts, ok := splitName(name)
		for _, part := range parts {
			again, _ := splitName(sqlServer{}.quote(part) + "." + postgres{}.quote(part))
			if !ok || !slices.Equal(again, []string{part, part}) {
				t.Fatalf("%q came back as %q", part, again)
			}
		}
	})
}

// No SQL Server runs in the tests, so its statements are checked as text.
func TestSQLServerStatements(t *testing.T) {
	open := func(mark string, columns ...column) *table {
		return must(newTable(sqlServer{}, "dbo", "a]b", columns, mark))
	}
	id := column{name: "Id", kind: "int", isKey: true}
	versioned := open("[ver]", id, column{name: "Ver", kind: "timestamp"})
	dated := open("At", column{name: "At", kind: "datetime"})
	for _, c := range [][2]string{
		{versioned.following(2, false, 50), "SELECT TOP (50) WITH TIES t.[Id], t.[Ver], CONVERT(nvarchar(4000), CONVERT(binary(8), t.[Ver]), 1), CONVERT(nvarchar(4000), t.[Id], 0) " +
			"FROM [dbo].[a]]b] t WHERE t.[Ver] >= CONVERT(binary(8), @p1, 1) AND (t.[Ver] > CONVERT(binary(8), @p1, 1) OR t.[Id] > CONVERT(int, @p2, 0)) " +
			"AND t.[Ver] < MIN_ACTIVE_ROWVERSION() ORDER BY t.[Ver], t.[Id]"},
		{dated.following(1, false, 9), "SELECT TOP (9) WITH TIES t.[At], CONVERT(nvarchar(4000), t.[At], 126) FROM [dbo].[a]]b] t WHERE t.[At] > CONVERT(datetime, @p1, 126) ORDER BY t.[At]"},
		{dated.unsorted(), "SELECT t.[At], CONVERT(nvarchar(4000), t.[At], 126) FROM [dbo].[a]]b] t WHERE t.[At] IS NULL"},
		{open("", column{name: "P", kind: "money"}, column{name: "G", kind: "uniqueidentifier"}, id).list(),
			"CONVERT(nvarchar(4000), t.[P], 2), LOWER(CONVERT(nvarchar(4000), t.[G], 0)), t.[Id], CONVERT(nvarchar(4000), t.[Id], 0)"},
	} {
		if c[0] != c[1] {
			t.Errorf("got  %s\nwant %s", c[0], c[1])
		}
	}
}

func TestSQLServerConnectionString(t *testing.T) {
	c := must(sqlServerConfig(`Server=tcp:acme.database.windows.net,1434;Initial Catalog=my db;Persist Security Info=False;User ID=a@b;Password="p;&certificate=x";` +
		`MultipleActiveResultSets=False;Trusted_Connection=False;Connection Timeout=30;`))
	if c.Host != "acme.database.windows.net" || c.Port != 1434 || c.Database != "my db" || c.User != "a@b" || c.Password != "p;&certificate=x" ||
		c.Encryption != msdsn.EncryptionRequired || c.TLSConfig.InsecureSkipVerify || !slices.Equal(c.Protocols, []string{"tcp"}) {
		t.Errorf("got %+v", c)
	}
}

func TestPostgreSQLTakesNothingFromTheEnvironment(t *testing.T) {
	passwords := filepath.Join(t.TempDir(), "pgpass")
	if err := os.WriteFile(passwords, []byte("*:*:*:*:hunter2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{
		"PGPASSFILE": passwords, "PGPASSWORD": "hunter2", "PGDATABASE": "hunter2", "PGOPTIONS": "hunter2", "PGSSLMODE": "disable",
		"PGSSLKEY": passwords, "PGSSLCERT": passwords, "PGSSLROOTCERT": passwords,
	} {
		t.Setenv(name, value)
	}
	for _, text := range []string{"postgresql://ann@db.test", "Host=db.test;Username=ann"} {
		c := must(postgres{}.config(text))
		if c.User != "ann" || c.Password != "" || c.Database != "" || c.RuntimeParams["options"] != "" || len(c.Fallbacks) != 0 ||
			c.TLSConfig.InsecureSkipVerify || c.TLSConfig.RootCAs != nil || len(c.TLSConfig.Certificates) != 0 {
			t.Errorf("%s gave %+v", text, c.Config)
		}
	}
}

func TestASilentDatabaseIsLeftAtTheQueryTimeout(t *testing.T) {
	silent := outbound.Dialer{Connect: func(context.Context, string, string) (net.Conn, error) {
		ours, theirs := net.Pipe()
		go func() { _, _ = io.Copy(io.Discard, theirs) }()
		return ours, nil
	}}
	for name, connector := range map[string]Connector{"SQL Server": SQLServer(silent), "PostgreSQL": PostgreSQL(silent)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			table := source.Container{ConnectionString: "Server=127.0.0.1;User ID=ann;Password=p", Name: "t"}
			_, err := connector.List(t.Context(), source.Listing{Container: table, TimeoutSeconds: 1})
			if err == nil || !strings.Contains(err.Error(), "within 1s, the indexer's queryTimeout") {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestRefusalsAndTheGuardedDialer(t *testing.T) {
	dialer := outbound.Dialer{
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr(map[string]string{"db.test": "192.0.2.1", "link.test": "169.254.0.1"}[host])}, nil
		},
		Connect: func(_ context.Context, _, address string) (net.Conn, error) {
			return nil, errors.New("fake dial of " + address)
		},
	}
	ms, pg := SQLServer(dialer), PostgreSQL(dialer)
	const login, url = ";User ID=ann;Password=hunter2", "postgres://ann:hunter2@"
	for _, c := range []struct {
		connector  Connector
		text, want string
	}{
		{ms, "Server=db.test" + login, "fake dial of 192.0.2.1:1433"},
		{ms, "Server=link.test" + login, "link.test is at 169.254.0.1"},
		{ms, "Server=sql.example.invalid" + login, "placeholder"},
		{ms, `Server=db.test\SQLEXPRESS` + login, "named instances"},
		{ms, "Server=db.test;certificate=/a.pem" + login, "Certificate is not supported"},
		{ms, "Server=db.test;krb5-keytabfile=/a" + login, "krb5-keytabfile is not supported"},
		{ms, "Server=db.test;Authentication=Active Directory Default", "Entra ID"},
		{ms, "Server=db.test;Integrated Security=SSPI", "Integrated Security"},
		{ms, "Database=d;ResourceId=/subscriptions/1/servers/s/", "managed identity"},
		{pg, url + "db.test/d", "fake dial of 192.0.2.1:5432"},
		{pg, url + "link.test/d", "link.test is at 169.254.0.1"},
		{pg, url + "db.test/d?passfile=/a", "passfile is not supported"},
		{pg, url + "db.test/d?service=a", "service is not supported"},
		{pg, url + "/d?host=/no/such/folder", "sockets"},
		{pg, "postgres://ann:hunter2%@db.test", "percent-encode"},
		{pg, "host=db.test user=ann password=hunter2", "semicolons"},
	} {
		_, err := c.connector.List(t.Context(), source.Listing{Container: source.Container{ConnectionString: c.text, Name: "t"}})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", c.text, err, c.want)
		}
	}
	if _, err := ms.List(t.Context(), source.Listing{Container: source.Container{ChangeTracking: true}}); err == nil || !strings.Contains(err.Error(), "SqlIntegratedChangeTrackingPolicy") {
		t.Errorf("change tracking: %v", err)
	}
}
