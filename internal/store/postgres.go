package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
	"golang.org/x/sync/semaphore"
)

// Every statement of a server walks an index. Left to its statistics, the
// planner scans tables that were small when last analyzed, and replans each call.
// For the same reason statements prefer a scalar subquery to a join: lists range from one entry
// to millions, and a join planned for the average one may read a whole list.
const indexPlans = `SET plan_cache_mode = force_generic_plan; SET jit = off; SET enable_seqscan = off;
	SET enable_bitmapscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_sort = off;`

// connectionLifetime lets connections follow an address that has moved while its old server still answers.
const connectionLifetime = 30 * time.Minute

func (s *Store) connectPostgres(ctx context.Context, url string) error {
	// pgxpool's parser is used for its pool_max_conns parameter.
	parsed, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx's message quotes the URL, and cannot always find the password in a malformed one.
		return errors.New("--database-url: expected postgres://user:password@host:port/database, with special characters percent-encoded")
	}
	s.dialect = &postgresDialect
	reading := parsed.ConnConfig
	reading.ConnectTimeout = cmp.Or(reading.ConnectTimeout, 5*time.Second)
	// A standby would answer with old data, and a connection to one would outlive the failover that led to it.
	reading.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsPrimary
	// Poolers refuse search_path as a startup parameter.
	searchPath := reading.RuntimeParams["search_path"]
	delete(reading.RuntimeParams, "search_path")
	writing := reading.Copy()
	writing.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite

	schema, err := s.setUpPostgres(ctx, reading, searchPath)
	if err != nil {
		return fmt.Errorf("open the database: %w", s.withCure(err))
	}
	settings := `SET search_path = ` + pgx.Identifier{schema}.Sanitize() + `;` + indexPlans
	s.readers = s.postgresPool(reading, max(2, int(parsed.MaxConns)), settings)
	s.bulkyReads = semaphore.NewWeighted(max(1, int64(parsed.MaxConns)/4))
	s.logReaders = s.postgresPool(reading, 2, settings)
	// A server that freezes in a transaction must not keep the log's lock from the others.
	s.writer = s.postgresPool(writing, 1, settings+`SET idle_in_transaction_session_timeout = '10s'`, stdlib.OptionResetSession(s.leaveIfRefused))
	return nil
}

func (s *Store) postgresPool(config *pgx.ConnConfig, size int, settings string, options ...stdlib.OptionOpenDB) *sql.DB {
	// pgx tests a connection that has been idle for a second, but PostgreSQL can restart in less.
	suspect := stdlib.OptionShouldPing(func(_ context.Context, conn stdlib.ShouldPingParams) bool {
		return conn.IdleDuration > min(time.Second, time.Since(time.UnixMicro(s.health.failedAt.Load())))
	})
	configure := stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, settings)
		return err
	})
	db := stdlib.OpenDB(*config, append(options, suspect, configure)...)
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	db.SetConnMaxLifetime(connectionLifetime)
	return db
}

// leaveIfRefused drops the writer's connection while writes are refused, since the address may now lead to a server that takes them.
func (s *Store) leaveIfRefused(context.Context, *pgx.Conn) error {
	if s.health.refusesWrites.Load() {
		return driver.ErrBadConn
	}
	return nil
}

var postgresDialect = dialect{
	name:  "postgres",
	goose: goose.DialectPostgres,
	exclusively: func(_ context.Context, migrate func(...goose.ProviderOption) error) error {
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
		if err != nil {
			return err
		}
		return migrate(goose.WithSessionLocker(locker))
	},
	begin: func(ctx context.Context, db *sql.DB) (*sql.Tx, error) {
		return db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelReadCommitted})
	},
	forUpdate: " FOR UPDATE",
	bytewise:  ` COLLATE "C"`,
	snapshot: func(ctx context.Context, db *sql.DB) (*sql.Tx, error) {
		return db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	},
	textSet: func(parameter, alias string) string {
		return "unnest(" + parameter + "::text[]) " + alias + "(value)"
	},
	inTextSet:  func(parameter string) string { return "= ANY(" + parameter + "::text[])" },
	textSetArg: func(texts []string) any { return texts },
	rowSource: func(types []string) string {
		arrays, columns := make([]string, len(types)), make([]string, len(types))
		for i, columnType := range types {
			arrays[i], columns[i] = fmt.Sprintf("$%d::%s[]", i+1, columnType), fmt.Sprint("column", i+1)
		}
		return "SELECT * FROM unnest(" + strings.Join(arrays, ", ") + ") given(" + strings.Join(columns, ", ") + ")"
	},
	execRows: func(ctx context.Context, tx *sql.Tx, statement string, rows [][]any) error {
		columns := make([]any, len(rows[0]))
		for c := range columns {
			column := make([]any, len(rows))
			for r, row := range rows {
				column[r] = row[c]
			}
			columns[c] = column
		}
		_, err := tx.ExecContext(ctx, statement, columns...)
		return err
	},
	diagnose: diagnosePostgres,
}
