// Package store is all of zfeed's SQL: records, the lists derived from them,
// and the change log. It runs on SQLite and PostgreSQL.
package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"time"

	"github.com/pressly/goose/v3"
	"golang.org/x/sync/semaphore"

	"zfeed/internal/batch"
	"zfeed/internal/feed"
)

//go:embed migrations
var migrations embed.FS

const migrationsTable = "zfeed_migrations"

// Options choose a database: PostgreSQL if URL is set, else the SQLite file at Path.
type Options struct {
	Path string
	URL  string
	// Now defaults to time.Now, and Log to slog.Default().
	Now func() time.Time
	Log *slog.Logger
}

// Store is an open database. It is safe for concurrent use, also by several processes.
type Store struct {
	dialect *dialect
	// The log has connections of its own, so that busy readers cannot make it look unreachable.
	readers, writer, logReaders *sql.DB
	// Only SQLite has these.
	file         *databaseFile
	checkpointer *checkpointer
	folderLock   *folderLock
	// Only PostgreSQL has this. It sends all of a result, even to a caller that stops at the first row. So reads that
	// may prove too large get only a part of the pool, unless their operation has a turn.
	bulkyReads *semaphore.Weighted

	health *health

	id   string
	name string
	// location is SQL that gives where the database is, once its id has been claimed.
	location string

	now      func() time.Time
	writes   *batch.Queue[*write]
	onCommit func(head feed.Mark, commits []*feed.Commit)
}

// Open connects, and creates or migrates the schema.
func Open(ctx context.Context, options Options) (*Store, error) {
	s := &Store{
		health:   newHealth(cmp.Or(options.Log, slog.Default())),
		name:     rand.Text(),
		now:      options.Now,
		onCommit: func(feed.Mark, []*feed.Commit) {},
	}
	if s.now == nil {
		s.now = time.Now
	}
	var err error
	if options.URL != "" {
		err = s.connectPostgres(ctx, options.URL)
	} else {
		err = s.connectSQLite(ctx, options.Path)
	}
	if err != nil {
		return nil, err
	}
	s.writes = batch.StartLingering(maxGroup, groupLinger, s.commitGroup)
	if err = s.migrate(ctx); err == nil {
		err = s.readers.QueryRowContext(ctx, `SELECT database_id FROM state`).Scan(&s.id)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the database: %w", s.withCure(err)), s.Close())
	}
	return s, nil
}

func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations/"+s.dialect.name)
	if err != nil {
		return err
	}
	defer time.AfterFunc(2*time.Second, func() { s.health.log.Info("changing the database's tables to the current format") }).Stop()
	return s.dialect.exclusively(ctx, func(options ...goose.ProviderOption) error {
		provider, err := goose.NewProvider(s.dialect.goose, s.readers, files, append(options, goose.WithTableName(migrationsTable))...)
		if err != nil {
			return err
		}
		if _, err := provider.Up(ctx); err != nil {
			return err
		}
		current, known, err := provider.GetVersions(ctx)
		if err == nil && current > known {
			err = fmt.Errorf("its format is version %d, and this zfeed knows only up to %d: run a newer one", current, known)
		}
		return err
	})
}

// Name tells this Store from all others that have the database open.
func (s *Store) Name() string { return s.name }

// OnCommit sets the function that hears of this Store's transactions before
// their writers do, even of those that changed nothing. Call it before writing.
func (s *Store) OnCommit(listen func(head feed.Mark, commits []*feed.Commit)) { s.onCommit = listen }

// Close waits for the transaction in progress and disconnects. It logs a failure too, so it may be deferred.
func (s *Store) Close() error {
	s.writes.Close()
	err := errors.Join(s.checkpointer.close(), s.logReaders.Close(), s.readers.Close(), s.writer.Close(), s.file.release(), s.folderLock.leave())
	if err != nil {
		s.health.noteFailure(s.dialect.diagnose(err), err)
	}
	return err
}

// querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// eachRow runs a query and calls visit on each row.
func (s *Store) eachRow(ctx context.Context, q querier, query string, args []any, visit func(*sql.Rows) error) error {
	if pool, isBrief := q.(brief); isBrief && s.dialect.inProcess {
		conn, err := pool.Conn(ctx)
		if err != nil {
			return s.translate(ctx, err)
		}
		defer conn.Close()
		ctx, q = context.WithoutCancel(ctx), conn
	}
	if q == querier(s.readers) {
		leave, err := s.checkpointer.admitRead(ctx)
		if err != nil {
			return s.translate(ctx, err)
		}
		defer leave()
	}
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return s.translate(ctx, err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := visit(rows); err != nil {
			return err
		}
	}
	return s.translate(ctx, rows.Err())
}

// brief is a pool, for a statement that is sure to end soon. In SQLite it then runs to its
// end whatever its context, since watching that takes two goroutines and a tenth of the time.
type brief struct{ *sql.DB }

// texts runs a query of one text column.
func (s *Store) texts(ctx context.Context, q querier, query string, args ...any) ([]string, error) {
	var texts []string
	err := s.eachRow(ctx, q, query, args, func(rows *sql.Rows) error {
		texts = append(texts, "")
		return rows.Scan(&texts[len(texts)-1])
	})
	return texts, err
}
