package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

func (s *Store) connectSQLite(ctx context.Context, path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	if s.file, err = openDatabaseFile(path); err != nil {
		return fmt.Errorf("open the database: %w; %s", err, folderCure)
	}
	if path, err = filepath.EvalSymlinks(path); err == nil { // SQLite keeps its log beside the file itself
		s.folderLock, err = lockFolder(ctx, path, s.health.log)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("open the database: %w", err), s.file.release())
	}
	pool := func(size int, pragmas ...string) *sql.DB {
		query := url.Values{"_txlock": {"immediate"}, "_pragma": append(pragmas, "journal_mode(WAL)", "synchronous(FULL)")}
		db := sql.OpenDB(sqliteConnector(sqliteURI(filepath.ToSlash(path), query)))
		db.SetMaxOpenConns(size)
		db.SetMaxIdleConns(size)
		return db
	}
	s.dialect = &sqliteDialect
	s.readers = pool(2*runtime.GOMAXPROCS(0), "busy_timeout(10000)", "cache_size(-4000)")
	s.logReaders = pool(2, "busy_timeout(10000)", "cache_size(-500)")
	s.writer = pool(1, "busy_timeout(2)", "temp_store(MEMORY)", "wal_autocheckpoint(0)", pragma("cache_size", -usualWork.cacheKiB))
	s.checkpointer = s.startCheckpointer(pool(1, "busy_timeout(100)", "cache_size(-100)"), path)
	return nil
}

func pragma(name string, value int64) string { return fmt.Sprintf("%s(%d)", name, value) }

// setPragma changes a setting of the writer's connection.
func (s *Store) setPragma(ctx context.Context, name string, value int64) error {
	_, err := s.writer.ExecContext(ctx, `PRAGMA `+pragma(name, value))
	return s.translate(ctx, err)
}

// sqliteURI takes an absolute path with forward slashes. Without a slash before it, a drive such as C: would be read as a host.
func sqliteURI(path string, query url.Values) string {
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	uri := url.URL{Scheme: "file", Path: path, RawQuery: query.Encode()}
	return uri.String()
}

var sqliteDialect = dialect{
	name:      "sqlite",
	goose:     goose.DialectSQLite3,
	inProcess: true,
	// A migration is one transaction, so a process that loses the race finds it done on its next try.
	exclusively: func(ctx context.Context, migrate func(...goose.ProviderOption) error) error {
		err := migrate()
		for try := 0; try < 5 && sqliteCode(err) != 0 && ctx.Err() == nil; try++ {
			time.Sleep(50 * time.Millisecond)
			err = migrate()
		}
		return err
	},
	// SQLite's own wait backs off to 100 ms, and would sleep through the gaps that an import leaves.
	begin: func(ctx context.Context, db *sql.DB) (*sql.Tx, error) {
		for {
			tx, err := db.BeginTx(ctx, nil)
			if sqliteCode(err) != sqlite3.SQLITE_BUSY {
				return tx, err
			}
			time.Sleep(time.Millisecond)
		}
	},
	snapshot: func(ctx context.Context, db *sql.DB) (*sql.Tx, error) {
		return db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	},
	textSet:   func(parameter, alias string) string { return "json_each(" + parameter + ") " + alias },
	inTextSet: func(parameter string) string { return "IN (SELECT value FROM json_each(" + parameter + "))" },
	textSetArg: func(texts []string) any {
		array, _ := json.Marshal(texts)
		return string(array)
	},
	// Given a SELECT, even of one row, SQLite would copy each page that the statement changes in case it failed part way.
	rowSource:  func(types []string) string { return "VALUES (?" + strings.Repeat(", ?", len(types)-1) + ")" },
	execRows:   execEach,
	insertRows: insertSQLiteRows,
	diagnose:   diagnoseSQLite,
}

// rowsPerInsert spreads the cost of running a statement. The rows left over go one by one, so that the statements are a fixed set.
const rowsPerInsert = 32

// insertSQLiteRows says OR FAIL, so that SQLite need not be able to undo the statement alone. An error ends the transaction anyway.
func insertSQLiteRows(ctx context.Context, tx *sql.Tx, target string, rows [][]any, onConflict string) error {
	tuple := "(?" + strings.Repeat(", ?", len(rows[0])-1) + ")"
	insert := func(count int, rows [][]any) error {
		if len(rows) == 0 {
			return nil
		}
		return execEach(ctx, tx, `INSERT OR FAIL INTO `+target+` VALUES `+tuple+strings.Repeat(", "+tuple, count-1)+onConflict, rows)
	}
	var joined [][]any
	for ; len(rows) >= rowsPerInsert; rows = rows[rowsPerInsert:] {
		joined = append(joined, slices.Concat(rows[:rowsPerInsert]...))
	}
	if err := insert(rowsPerInsert, joined); err != nil {
		return err
	}
	return insert(1, rows)
}

func execEach(ctx context.Context, tx *sql.Tx, statement string, rows [][]any) error {
	ctx = context.WithoutCancel(ctx) // the driver starts a goroutine for each statement that could be cancelled
	for _, row := range rows {
		if _, err := tx.ExecContext(ctx, statement, row...); err != nil {
			return err
		}
	}
	return nil
}

const folderCure = "give --data a folder, on a local disk, in which this user may write every file"

var sqliteDiagnoses = map[int]diagnosis{
	0:                       refusal("driver", ""),
	sqlite3.SQLITE_BUSY:     outage("locked", "look for another program that holds the database"),
	sqlite3.SQLITE_CANTOPEN: outage("cannot_open", folderCure+", and check the limit on open files"),
	sqlite3.SQLITE_CORRUPT:  corrupt,
	sqlite3.SQLITE_FULL:     diskFull,
	sqlite3.SQLITE_IOERR:    diskError,
	sqlite3.SQLITE_NOTADB:   corrupt,
	sqlite3.SQLITE_READONLY: writeOutage("read_only", folderCure),
}

func diagnoseSQLite(err error) diagnosis {
	code := sqliteCode(err)
	found, isKnown := sqliteDiagnoses[code]
	if isKnown {
		return found
	}
	return refusal(fmt.Sprint("sqlite_", code), "")
}

// sqliteCode returns err's primary result code, or 0.
func sqliteCode(err error) int {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code() & 0xff
	}
	return 0
}
