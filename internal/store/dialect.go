package store

import (
	"context"
	"database/sql"

	"github.com/pressly/goose/v3"
)

// A dialect is everything that differs between SQLite and PostgreSQL.
type dialect struct {
	name  string
	goose goose.Dialect
	// inProcess is set where a statement waits for no network.
	inProcess bool
	// exclusively runs a migration so that processes starting together do not collide.
	exclusively func(ctx context.Context, migrate func(...goose.ProviderOption) error) error

	// begin starts a write transaction. With forUpdate on its first read, it holds the log's lock.
	begin     func(ctx context.Context, db *sql.DB) (*sql.Tx, error)
	forUpdate string
	// snapshot starts a transaction in which every read sees one moment.
	snapshot func(ctx context.Context, db *sql.DB) (*sql.Tx, error)

	// textSet is a table, with one column named value, of the strings that textSetArg binds to a parameter.
	textSet    func(parameter, alias string) string
	textSetArg func([]string) any
	// inTextSet tests membership of such a parameter, in a way that an index can answer.
	inTextSet func(parameter string) string

	// bytewise makes a value of a textSet sort as keys do.
	bytewise string

	// rowSource is a query of the rows that execRows binds, with columns of these types named column1, column2 and so on.
	rowSource func(types []string) string
	execRows  func(ctx context.Context, tx *sql.Tx, statement string, rows [][]any) error
	// insertRows, if set, is a faster way than execRows to add rows, whose onConflict updates none.
	insertRows func(ctx context.Context, tx *sql.Tx, target string, rows [][]any, onConflict string) error

	diagnose func(error) diagnosis
}

// Column types, as PostgreSQL names them.
const (
	textColumn  = "text"
	intColumn   = "bigint"
	boolColumn  = "boolean"
	floatColumn = "float8"
	bytesColumn = "bytea"
)
