package rows

import (
	"cmp"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/cuspsearch/cusp/server/outbound"
	"github.com/cuspsearch/cusp/server/source/internal/settings"
)

// SQLServer returns a connector for Azure SQL and SQL Server.
func SQLServer(dialer outbound.Dialer) Connector { return Connector{sqlServer{dialer}} }

type sqlServer struct{ dialer outbound.Dialer }

// hostDialer is an mssql.HostDialer, which makes the driver leave the resolving of names to it.
type hostDialer struct {
	outbound.Dialer
	host string
}

func (d hostDialer) HostName() string { return d.host }

func (q sqlServer) connect(connectionString string, timeout time.Duration) (driver.Connector, error) {
	config, err := sqlServerConfig(connectionString)
	if err != nil {
		return nil, err
	}
	// The driver's ConnTimeout is a deadline on every read, which ends a login that hangs.
	config.ConnTimeout = timeout
	connector := mssql.NewConnectorConfig(config)
	connector.Dialer = hostDialer{q.dialer, config.Host}
	return connector, nil
}

func sqlServerConfig(connectionString string) (msdsn.Config, error) {
	s, err := settings.Parse(connectionString)
	if err != nil {
		return msdsn.Config{}, err
	}
	host, port, _ := strings.Cut(strings.TrimPrefix(strings.ToLower(s.Take("Server", "Data Source", "Address", "Addr")), "tcp:"), ",")
	l, loginErr := takeLogin(s, strings.TrimSpace(host), cmp.Or(strings.TrimSpace(port), "1433"))
	trust, trustErr := s.Flag("TrustServerCertificate")
	integrated, integratedErr := s.Flag("Integrated Security", "Trusted_Connection")
	method := strings.ToLower(strings.ReplaceAll(s.Take("Authentication"), " ", ""))
	encrypt := strings.ToLower(cmp.Or(s.Take("Encrypt"), "true"))
	options := url.Values{
		msdsn.Protocol: {"tcp"}, msdsn.Encrypt: {encrypt}, msdsn.TrustServerCertificate: {strconv.FormatBool(trust)}, msdsn.EpaEnabled: {"false"},
		msdsn.Database: {l.database}, msdsn.AppName: {l.application}, msdsn.WorkstationID: {"cusp"},
	}
	if name := s.Take("HostNameInCertificate"); name != "" {
		options.Set(msdsn.HostNameInCertificate, name)
	}
	if strings.EqualFold(s.Take("ApplicationIntent"), "ReadOnly") {
		options.Set(msdsn.ApplicationIntent, "ReadOnly")
	}
	unknown := s.Finish("Certificate", "ServerCertificate", "AttachDbFilename", "Failover Partner", "Column Encryption Setting",
		"fedauth", "authenticator", "krb5-configfile", "krb5-keytabfile", "krb5-credcachefile", "Change Password", "pipe", "protocol", "log")
	if integrated || method != "" && method != "sqlpassword" {
		return msdsn.Config{}, errors.New("managed identity, Microsoft Entra ID and Integrated Security are not supported: give a User ID and Password")
	}
	if err := cmp.Or(unknown, loginErr, trustErr, integratedErr); err != nil {
		return msdsn.Config{}, err
	}
	if !slices.Contains([]string{"true", "yes", "mandatory", "strict", "false", "no", "optional"}, encrypt) {
		return msdsn.Config{}, errors.New("the connection string's Encrypt must be true, false or strict")
	}
	if l.password == "" { // on Windows, the driver could sign in as the server's own user
		return msdsn.Config{}, errors.New("the connection string needs a Password")
	}
	config, err := msdsn.Parse(l.url("sqlserver", options))
	config.Password, config.DialTimeout = l.password, l.timeout
	return config, err
}

func (sqlServer) quote(identifier string) string {
	return "[" + strings.ReplaceAll(identifier, "]", "]]") + "]"
}

// catalog names a column's base type, except for CLR types such as geography, which share one.
func (sqlServer) catalog() string {
	return `SELECT OBJECT_SCHEMA_NAME(c.object_id), OBJECT_NAME(c.object_id), c.name,
	COALESCE(TYPE_NAME(CASE c.system_type_id WHEN 240 THEN c.user_type_id ELSE c.system_type_id END), ''),
	CONVERT(bit, CASE WHEN EXISTS (SELECT 1 FROM sys.indexes i
		JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
		WHERE i.object_id = c.object_id AND i.is_primary_key = 1 AND k.key_ordinal = 1 AND k.column_id = c.column_id) THEN 1 ELSE 0 END)
FROM sys.columns c WHERE c.object_id = OBJECT_ID(@p1) ORDER BY c.column_id`
}

// value follows https://learn.microsoft.com/azure/search/search-how-to-index-sql-database#mapping-data-types.
func (q sqlServer) value(c column) (expression string, isJSON bool) {
	switch c.kind {
	case "decimal", "numeric", "money", "smallmoney":
		return q.position(c), false
	case "uniqueidentifier":
		return "LOWER(" + q.position(c) + ")", false
	case "time", "xml", "sql_variant":
		return "CONVERT(nvarchar(max), " + c.quoted + ")", false
	case "geometry", "hierarchyid":
		return c.quoted + ".ToString()", false
	case "geography": // any other shape comes as text, which a point field refuses
		return fmt.Sprintf(`CASE WHEN %[1]s.STSrid = 4326 AND %[1]s.Long IS NOT NULL `+
			`THEN '{"type":"Point","coordinates":[' + CONVERT(varchar(30), %[1]s.Long, 3) + ',' + CONVERT(varchar(30), %[1]s.Lat, 3) + ']}' `+
			`ELSE '"' + %[1]s.ToString() + '"' END`, c.quoted), true
	}
	return c.quoted, false
}

// conversion returns the type that a position is read back as, and the style of CONVERT that loses
// nothing on the way. Comparing in the column's own type matters: a datetime counts in thirds of 10 ms.
func conversion(c column) (kind string, style int) {
	switch c.kind {
	case "tinyint", "smallint", "int", "bigint", "uniqueidentifier":
		return c.kind, 0
	case "decimal", "numeric": // the text converts to the column's own precision
		return "varchar(50)", 0
	case "money", "smallmoney":
		return c.kind, 2
	case "real", "float":
		return c.kind, 3
	case "date", "smalldatetime", "datetime", "datetime2", "datetimeoffset":
		return c.kind, 126
	case "char", "varchar":
		return "varchar(8000)", 0
	case "nchar", "nvarchar":
		return "nvarchar(4000)", 0
	case "timestamp": // the catalog's name for rowversion
		return "binary(8)", 1
	case "binary", "varbinary":
		return "varbinary(900)", 1
	}
	return "", 0
}

func (sqlServer) sortable(c column) bool {
	kind, _ := conversion(c)
	return kind != ""
}

func (sqlServer) position(c column) string {
	kind, style := conversion(c)
	if c.kind == "timestamp" {
		c.quoted = "CONVERT(" + kind + ", " + c.quoted + ")"
	}
	return fmt.Sprintf("CONVERT(nvarchar(4000), %s, %d)", c.quoted, style)
}

func (sqlServer) parameter(c column, number int) string {
	kind, style := conversion(c)
	return fmt.Sprintf("CONVERT(%s, @p%d, %d)", kind, number, style)
}

func (sqlServer) settled(mark column) string {
	if mark.kind != "timestamp" {
		return ""
	}
	return mark.quoted + " < MIN_ACTIVE_ROWVERSION()"
}

func (sqlServer) first(n int, list, from, order string) string {
	return fmt.Sprintf("SELECT TOP (%d) WITH TIES %s FROM %s ORDER BY %s", n, list, from, order)
}
