package source

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite" // registers the driver
)

const connectTimeout = 10 * time.Second

// errAddress stands in for parsers' own errors, which quote the address and so its password.
var errAddress = errors.New("--from must look like mysql://user:password@host/database, postgres://user:password@host/database " +
	"or sqlite:path; percent-encode any of @ / ? # % in a password")

// dialect is what differs between source databases.
type dialect struct {
	// preamble makes the session read-only, and its answers predictable.
	preamble []string
	// convert reads a driver's value, given its column's type in the database.
	convert func(value any, columnType string) Cell
}

var (
	mysqlDialect    = dialect{[]string{"SET SESSION TRANSACTION READ ONLY", "SET time_zone = '+00:00'"}, mysqlCell}
	postgresDialect = dialect{[]string{"BEGIN READ ONLY", "SET LOCAL client_encoding = 'UTF8'"}, postgresCell}
	sqliteDialect   = dialect{[]string{"PRAGMA query_only = 1", "PRAGMA busy_timeout = 5000"}, sqliteCell}
)

type databaseReader struct {
	dialect
	db       *sql.DB
	conn     *sql.Conn
	rows     *sql.Rows
	cancel   context.CancelFunc
	columns  []string
	types    []string
	values   []any
	pointers []any
	cells    []Cell
	count    int
}

// Database streams a query's result over a read-only connection. Its errors
// never hold the password. zone is that of SQLite's times that name none.
func Database(ctx context.Context, address, query string, zone *time.Location) (Reader, error) {
	db, dialect, err := connect(address, zone)
	if err != nil {
		return nil, err
	}
	r := &databaseReader{dialect: dialect, db: db}
	ctx, r.cancel = context.WithCancel(ctx)
	if err := r.start(ctx, query); err != nil {
		return nil, errors.Join(fmt.Errorf("query the source database: %w", err), r.Close())
	}
	return r, nil
}

func connect(address string, zone *time.Location) (*sql.DB, dialect, error) {
	scheme, rest, _ := strings.Cut(address, ":")
	if scheme == "sqlite" {
		path := url.URL{Path: strings.TrimPrefix(rest, "//")}
		db, err := sql.Open("sqlite", "file:"+path.EscapedPath()+"?mode=ro&_timezone="+url.QueryEscape(zone.String()))
		return db, sqliteDialect, err
	}
	// An @ past the host means that part of a password would be taken, and shown, as something else.
	parsed, err := url.Parse(address)
	if err != nil || parsed.Opaque != "" || strings.Contains(parsed.EscapedPath()+parsed.RawQuery+parsed.EscapedFragment(), "@") {
		return nil, dialect{}, errAddress
	}
	switch scheme {
	case "mysql", "mariadb":
		db, err := connectMySQL(parsed)
		return db, mysqlDialect, err
	case "postgres", "postgresql":
		db, err := connectPostgres(address)
		return db, postgresDialect, err
	}
	return nil, dialect{}, errAddress
}

func connectMySQL(address *url.URL) (*sql.DB, error) {
	parameters := address.Query()
	network, host := "tcp", address.Host
	if socket := parameters.Get("socket"); socket != "" {
		network, host = "unix", socket
	}
	parameters.Del("socket")
	config, err := mysql.ParseDSN("/?" + parameters.Encode())
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	config.Net, config.Addr, config.DBName = network, host, strings.TrimPrefix(address.Path, "/")
	config.User = address.User.Username()
	config.Passwd, _ = address.User.Password()
	config.Timeout = cmp.Or(config.Timeout, connectTimeout)
	config.ParseTime, config.MultiStatements, config.Logger = false, false, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, fmt.Errorf("--from: %w", err)
	}
	return sql.OpenDB(connector), nil
}

func connectPostgres(address string) (*sql.DB, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, errAddress
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.DefaultQueryExecMode = pgx.QueryExecModeDescribeExec // allows a single statement
	return stdlib.OpenDB(*config), nil
}

func (r *databaseReader) start(ctx context.Context, query string) (err error) {
	if r.conn, err = r.db.Conn(ctx); err != nil {
		return err
	}
	for _, statement := range r.preamble {
		if _, err := r.conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	if r.rows, err = r.conn.QueryContext(ctx, query); err != nil { //nolint:rowserrcheck // Next checks it
		return err
	}
	columns, err := r.rows.ColumnTypes()
	r.values, r.cells = make([]any, len(columns)), make([]Cell, len(columns))
	for i, column := range columns {
		r.columns, r.types = append(r.columns, column.Name()), append(r.types, column.DatabaseTypeName())
		r.pointers = append(r.pointers, &r.values[i])
	}
	return err
}

func (r *databaseReader) Columns() []string { return r.columns }
func (r *databaseReader) HasHeader() bool   { return true }

// Close cancels first, or a driver would read the rest of the result to discard it.
func (r *databaseReader) Close() error {
	r.cancel()
	if r.rows != nil {
		_ = r.rows.Close()
	}
	if r.conn != nil {
		_ = r.conn.Close()
	}
	return r.db.Close()
}

func (r *databaseReader) Next() (Row, error) {
	if !r.rows.Next() {
		return Row{}, cmp.Or(r.rows.Err(), io.EOF)
	}
	if err := r.rows.Scan(r.pointers...); err != nil {
		return Row{}, err
	}
	r.count++
	for i, value := range r.values {
		r.cells[i] = r.convert(value, r.types[i])
	}
	return Row{Line: r.count, Cells: r.cells}, nil
}
