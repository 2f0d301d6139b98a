package store_test

import (
	"context"
	"crypto/rand"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
	"zfeed/internal/store"
	"zfeed/internal/testenv"
)

// plainDatabase returns a database made with these options, and with PostgreSQL's own search path.
func plainDatabase(t *testing.T, with string) store.Options {
	t.Helper()
	t.Parallel()
	neighbour := store.Options{URL: testenv.PostgresURL(t)}
	name := "plain_" + strings.ToLower(rand.Text())
	execute(t, neighbour, `CREATE DATABASE `+name+` `+with)
	return changeURL(t, neighbour, func(address *url.URL) { address.Path = name })
}

func changeURL(t *testing.T, options store.Options, change func(*url.URL)) store.Options {
	t.Helper()
	address, err := url.Parse(options.URL)
	require.NoError(t, err)
	change(address)
	return store.Options{URL: address.String()}
}

func inSchema(options store.Options, schema string) store.Options {
	return store.Options{URL: options.URL + "&search_path=" + schema}
}

func execute(t *testing.T, options store.Options, statement string) {
	t.Helper()
	_, err := connect(t, options).ExecContext(t.Context(), statement)
	require.NoError(t, err)
}

func schemasOf(t *testing.T, options store.Options, table string) (schemas string) {
	t.Helper()
	const query = `SELECT string_agg(schemaname, ' ' ORDER BY schemaname) FROM pg_tables WHERE tablename = $1`
	require.NoError(t, connect(t, options).QueryRowContext(t.Context(), query, table).Scan(&schemas))
	return schemas
}

func refusalOf(t *testing.T, options store.Options) string {
	t.Helper()
	_, err := store.Open(t.Context(), options)
	require.Error(t, err)
	return err.Error()
}

func TestANewDatabaseGetsASchemaOfItsOwnBesideAnotherProgramsTables(t *testing.T) {
	options := plainDatabase(t, "")
	execute(t, options, `CREATE TABLE users (id int)`)
	assert.Regexp(t, `"users" already exists.*leave search_path out`, refusalOf(t, inSchema(options, "public")))

	first := open(t, options)
	require.NoError(t, first.Write(t.Context(), put("mug", 1)))
	assert.Equal(t, "public zfeed", schemasOf(t, options, "users"))
	assert.Equal(t, "zfeed", schemasOf(t, options, "posts"))
	assert.Equal(t, first.ID(), open(t, options).ID())
}

func TestADatabaseInUseOpensWhereItIs(t *testing.T) {
	options := plainDatabase(t, "")
	id := open(t, inSchema(options, "public")).ID()
	assert.Equal(t, id, open(t, options).ID())
	assert.Equal(t, "public", schemasOf(t, options, "posts"))
}

func TestTheURLMayChooseTheSchema(t *testing.T) {
	options := plainDatabase(t, "")
	assert.Contains(t, refusalOf(t, inSchema(options, "staging")), "create the schema")
	execute(t, options, `CREATE SCHEMA staging`)
	assert.NotEqual(t, open(t, options).ID(), open(t, inSchema(options, "staging")).ID())
	assert.Equal(t, "staging zfeed", schemasOf(t, options, "posts"))
}

func TestTheCureForAUserWhoMayNotCreateASchemaWorks(t *testing.T) {
	owner := plainDatabase(t, "")
	user := "user_" + strings.ToLower(rand.Text())
	execute(t, owner, `CREATE ROLE `+user+` LOGIN`)
	options := changeURL(t, owner, func(address *url.URL) { address.User = url.User(user) })
	cure := `CREATE SCHEMA zfeed AUTHORIZATION "` + user + `"`
	require.Contains(t, refusalOf(t, options), cure)
	execute(t, owner, cure)
	require.NoError(t, open(t, options).Write(t.Context(), put("mug", 1)))
}

func TestANewDatabaseThatIsNotUTF8IsRefused(t *testing.T) {
	options := plainDatabase(t, `ENCODING 'LATIN1' LOCALE_PROVIDER libc TEMPLATE template0`)
	assert.Regexp(t, `encoding is LATIN1.*ENCODING 'UTF8'`, refusalOf(t, options))
}

func TestAWrongAddressIsRefusedWithItsCure(t *testing.T) {
	t.Parallel()
	options := store.Options{URL: testenv.PostgresURL(t)}
	closed := testenv.StartProxy(t, options.URL)
	closed.Cut()
	for cure, change := range map[string]func(*url.URL){
		"create the database":         func(address *url.URL) { address.Path = "missing" },
		"check the user and password": func(address *url.URL) { address.User = url.UserPassword("stranger", "hunter2") },
		"PostgreSQL is running":       func(address *url.URL) { address.Host = closed.Addr },
	} {
		refusal := refusalOf(t, changeURL(t, options, change))
		assert.Contains(t, refusal, cure)
		assert.NotContains(t, refusal, "hunter2")
	}
}

func TestPgBouncerWorksBySessionAndIsRefusedByTransaction(t *testing.T) {
	direct := plainDatabase(t, "")
	byTransaction := store.Options{URL: testenv.StartPgBouncer(t, direct.URL, "transaction")}
	assert.Contains(t, refusalOf(t, byTransaction), "pool_mode to session")

	bySession := store.Options{URL: testenv.StartPgBouncer(t, direct.URL, "session")}
	require.NoError(t, open(t, bySession).Write(t.Context(), put("mug", 1)))
	require.NoError(t, open(t, inSchema(bySession, "zfeed")).Write(t.Context(), put("pen", 2)))
	keys, _ := ranking(t, open(t, direct), 0)
	assert.Equal(t, []string{"pen", "mug"}, keys)
}

func TestReadsThatMayBeBulkyLeaveConnectionsForOrdinaryOnes(t *testing.T) {
	t.Parallel()
	s := open(t, store.Options{URL: testenv.PostgresURL(t) + "&pool_max_conns=4"})
	require.NoError(t, s.Write(t.Context(), func(tx *store.Tx) error {
		tx.Put(&feed.Content{Key: "0"})
		return nil
	}))
	read := func(ctx context.Context, contents int, meanwhile func()) error {
		refs := make([]feed.Ref, contents)
		for i := range refs {
			refs[i] = feed.KindContent.Ref(strconv.Itoa(i))
		}
		_, err := s.RecordsWithin(ctx, refs, func(feed.Record) error {
			meanwhile()
			return nil
		})
		return err
	}
	claim := budget.New(64 << 20).Claim(feed.Actor{Key: "ann"})
	defer claim.Close()
	ctx := budget.With(t.Context(), claim)
	require.NoError(t, read(ctx, 100, func() {
		assert.ErrorIs(t, read(ctx, 100, func() {}), budget.ErrNoTurn)
		assert.NoError(t, read(ctx, 20, func() {}))
		assert.NoError(t, claim.AwaitTurn(ctx))
		assert.NoError(t, read(ctx, 100, func() {}))
	}))
}
