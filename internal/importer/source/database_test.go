package source_test

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/importer/source"
	"zfeed/internal/testenv"
)

func query(t *testing.T, address, statement string) ([]string, error) {
	t.Helper()
	reader, err := source.Database(t.Context(), address, statement, time.UTC)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return drain(reader)
}

func seed(t *testing.T, driver, address, statements string) {
	t.Helper()
	db, err := sql.Open(driver, address)
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statements)
	require.NoError(t, err)
}

// assertReadOnly tries to change the table clip, which must then still hold want.
func assertReadOnly(t *testing.T, address string, want ...string) {
	t.Helper()
	for _, statement := range []string{"DELETE FROM clip", "DROP TABLE clip", "COMMIT; DELETE FROM clip"} {
		_, err := query(t, address, statement)
		require.Error(t, err, statement)
	}
	rows, err := query(t, address, "SELECT * FROM clip")
	require.NoError(t, err)
	assert.Equal(t, want, rows)
}

func TestMariaDBIsReadExactlyAndNeverChanged(t *testing.T) {
	server := testenv.StartMariaDB(t)
	_, err := server.DB.ExecContext(t.Context(), `
		SET time_zone = '+08:00', sql_mode = '';
		CREATE TABLE clip (id BIGINT UNSIGNED, title TEXT CHARACTER SET utf8mb4, price DECIMAL(8,2), lat FLOAT, open BIT(1),
			wall DATETIME(3), instant TIMESTAMP NULL, never DATETIME, missing INT);
		INSERT INTO clip VALUES (18446744073709551615, '车🚗', 19.90, 31.2, 1, '2026-01-31 09:30:00.5', '2026-01-31 09:30:00', 0, NULL)`)
	require.NoError(t, err)
	assertReadOnly(t, server.URL, "1: 18446744073709551615|车🚗|19.90|31.2|1|2026-01-31 09:30:00.500|2026-01-31 01:30:00Z||")

	_, err = query(t, strings.Replace(server.URL, "@", "hunter2@", 1), "SELECT 1")
	require.ErrorContains(t, err, "Access denied")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestPostgreSQLIsReadExactlyAndNeverChanged(t *testing.T) {
	address := testenv.PostgresURL(t)
	seed(t, "pgx", address, `
		CREATE TABLE clip (id uuid, price numeric(8,2), lat real, open boolean, wall timestamp, instant timestamptz, tags text[], more jsonb, missing int);
		INSERT INTO clip VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 19.90, 31.2, true, '2026-01-31 09:30:00.5', '2026-01-31 09:30:00+08',
			ARRAY['a,b', '车'], '["c"]', NULL)`)
	assertReadOnly(t, address, `1: a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|19.90|31.2|true|2026-01-31 09:30:00.5|2026-01-31T01:30:00Z|["a,b","车"]|["c"]|`)
}

func TestSQLiteIsReadExactlyAndNeverChanged(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old #1.db")
	seed(t, "sqlite", path, `
		CREATE TABLE clip (id INTEGER, size REAL, at DATETIME, missing TEXT);
		INSERT INTO clip VALUES (9007199254740993, 1e21, '2026-01-31 09:30:00+08:00', NULL)`)
	assertReadOnly(t, "sqlite:"+path, "1: 9007199254740993|1000000000000000000000|2026-01-31T01:30:00Z|")

	_, err := query(t, "sqlite:"+path+".typo", "SELECT 1")
	require.Error(t, err)
	assert.NoFileExists(t, path+".typo")
}

func TestAMalformedAddressIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{
		"mysql://root:hunter2%zz@source.invalid/db", "mysql://root:12/hunter2@source.invalid/db", "root:hunter2@tcp(source.invalid)/db",
		"postgres://root:12?hunter2@source.invalid/db", "postgres://root:hunter2@source.invalid/db?sslmode=maybe", "oracle://root:hunter2@source.invalid",
	} {
		_, err := query(t, address, "SELECT 1")
		require.ErrorContains(t, err, "--from must look like", address)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
