package importer_test

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/importer"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
	"zfeed/internal/testenv"
)

var published = feed.Moderation{WasPublished: true}

func TestEveryFormOfAFileGivesTheSamePost(t *testing.T) {
	want := &feed.Post{
		Key: "007", Title: "NA", Tags: []string{"go", "sql"}, AuthorKey: "1234567890123456789", CreatedAt: january(31),
		VoteCount: -1260, StartingVotes: -1260, Boost: -1260 * 400, Moderation: published,
	}
	object := `{"id":"007","title":"NA","tags":["go","sql"],"author_id":1234567890123456789,"createdAt":1769817600000,"voteCount":-1260.0,"editedAt":null}`
	for name, file := range map[string]string{
		"CSV":        "ID,Title,tags,Author Id,created_at,vote-count,viewCount\n007,NA,\"go, sql,go\",1234567890123456789,2026-01-31,-1260.0,NULL\n",
		"a report":   "Posts, January\r\n\r\nid;title;tags;authorId;createdAt;voteCount;editedAt\r\n007;NA;go,sql;1234567890123456789;31 Jan 2026;-1260,0;\\N\r\n",
		"JSON Lines": object,
		"JSON array": "[" + object + "]",
	} {
		db := fresh(t)
		db.load("posts", file)
		assert.Equal(t, want, get[feed.Post](db, "007"), name)
		assert.Equal(t, &feed.User{Key: want.AuthorKey, Name: want.AuthorKey, Karma: -1260, IsPublic: true, IsApproved: true}, get[feed.User](db, want.AuthorKey), name)
	}
}

func TestFlagsSayWhereFieldsComeFromAndHowTimesRead(t *testing.T) {
	db := fresh(t)
	summary := db.load("posts", "Key,Title,When,Views,viewCount\n1,Old,01/01/2026 08:00,1,x\n1,New,02/01/2026 08:00,5,x\n", importer.Options{
		Map: []string{"id=key", "created_at=When", "viewCount="}, Set: []string{"authorId=alice", "tags=a,b"},
		TimeFormat: "%d/%m/%Y %H:%M", Zone: time.FixedZone("", 8*3600),
	})
	assert.Equal(t, &feed.Post{Key: "1", Title: "New", Tags: []string{"a", "b"}, AuthorKey: "alice", CreatedAt: january(2), Moderation: published}, get[feed.Post](db, "1"))
	assert.Equal(t, "posts: 1 added, 0 updated, 0 skipped, 1 replaced by a later row\n"+
		"  also created: 1 user\n  columns used: Key as id, Title as title, When as createdAt\n  columns ignored: Views, viewCount\n", summary.String())
}

func TestAMistakeStopsTheImportBeforeAnythingIsWritten(t *testing.T) {
	const good = "id,title,createdAt,Score\n3,Three,2026-01-03,1\n"
	score := importer.Options{Map: []string{"voteCount=Score"}}
	db := seeded(t)
	before := db.all()
	for _, c := range []struct {
		kind, file string
		options    importer.Options
		want       string
	}{
		{"posts", good + "4,Four,2026-01-04,many", score, `line 3, column "Score", value "many": voteCount: expected a number`},
		{"posts", good + "4,Four,2026-01-04,2147483648", score, "from -2147483648 to 2147483647"},
		{"posts", good + "4, ,2026-01-04,1", score, `line 3, column "title", value " ": title: must not be empty`},
		{"posts", good + ",Four,2026-01-04,1", score, "id: must not be empty"},
		{"posts", good + "\"4\n4\",Four,2026-01-04,1", score, "control characters"},
		{"posts", good + "4,Four,NULL,1", score, "createdAt: must not be empty"},
		{"posts", good + "4,Four,9999-01-01,1", score, "years 1700 to 2250"},
		{"posts", good + "4,Four,01/02/2026,1", importer.Options{SkipInvalid: true}, "--time-format"},
		{"posts", good, importer.Options{Set: []string{"url=javascript:alert(1)"}}, "line 2, --set url"},
		{"posts", good, importer.Options{Map: []string{"authorId=Owner"}}, `no such column; the columns found are "id", "title", "createdAt", "Score"`},
		{"posts", good, importer.Options{Map: []string{"karma=Score"}}, `no field "karma"; their fields are id, title`},
		{"posts", good, importer.Options{Map: []string{"id=Score"}, Set: []string{"id=1"}}, "given twice"},
		{"posts", "id,headline,createdAt\n", importer.Options{}, `no column gives title; name one with --map title=COLUMN; the columns found are "id", "headline"`},
		{"posts", `{"id":3,"headline":"x","createdAt":"2026-01-01"}`, importer.Options{SkipInvalid: true}, `the columns found are "id", "headline"`},
		{"posts", `{"id":3,"title":{"en":"x"},"createdAt":"2026-01-01"}`, importer.Options{}, "not an array or object"},
		{"users", `{"id":3}`, importer.Options{Map: []string{"name=nick"}}, "no such column"},
		{"users", "id,ID\n1,2", importer.Options{SkipInvalid: true}, `columns "id" and "ID" both give id`},
		{"comments", "id,body,createdAt\n", importer.Options{}, "no column gives postId or videoId"},
		{"comments", "id,body,createdAt,postId\nc,x,2026-01-01,9", importer.Options{}, `value "9": postId: there is no such post`},
		{"votes", "userId,postId,videoId\nbob,1,v", importer.Options{}, "exactly one of postId, commentId, videoId, productId, discussionId, got 2"},
		{"videos", "id,channelId,uploadedAt,latitude\nw,car,2026-01-01,31.2", importer.Options{}, "latitude and longitude must be given together"},
		{"watches", "userId,videoId,positionSeconds,watchedAt\nbob,gone,1,2026-01-01", importer.Options{}, "no such video"},
		{"products", "id,name,price\n1,Brick,\"1,250\"", importer.Options{}, "decimals or thousands"},
		{"posts", "# Posts\n\n" + `{"id":3,"title":"x","createdAt":"2026-01-01"}`, importer.Options{}, "line 3: this looks like JSON, which can have no title"},
		{"users", `{"id":3,"banReason":"a\u0000"}`, importer.Options{}, "banReason: must be UTF-8 text without NUL"},
		{"members", "channelId,userId,role\ncar,bob,boss", importer.Options{}, "expected one of [OWNER EDITOR VIEWER]"},
		{"polls", good, importer.Options{}, "the kinds are users"},
	} {
		_, err := db.try(c.kind, c.file, c.options)
		assert.ErrorContains(t, err, c.want)
	}
	assert.Equal(t, before, db.all())
}

func TestSkippedRowsAreCountedByReasonAndADryRunWritesNothing(t *testing.T) {
	const file = "id,title,createdAt\n1,Uno,2026-01-01\n3,Three,2026-01-01\n3,,2026-01-01\n4,,2026-01-01\n5,Five,soon\n"
	db := seeded(t)
	before := db.all()
	dry := db.load("posts", file, importer.Options{SkipInvalid: true, DryRun: true})
	assert.Equal(t, before, db.all())

	summary := db.load("posts", file, importer.Options{SkipInvalid: true})
	assert.Contains(t, summary.String(), "posts: 1 added, 1 updated, 3 skipped\n  skipped 2: title: must not be empty or blank\n    first at line 4,")
	assert.Equal(t, "Three", get[feed.Post](db, "3").Title)
	summary.DryRun = true
	assert.Equal(t, summary, dry)
}

func TestImportingAgainKeepsWhatHappenedSince(t *testing.T) {
	db := fresh(t)
	db.load("posts", "id,title,content,url,authorId,createdAt,voteCount,viewCount\n1,Old,Text,https://example.com,alice,2026-01-01,10,100")
	db.write(func(tx *store.Tx) error {
		post := store.Get[feed.Post](tx, "1")
		post.ViewCount += 7
		tx.Put(post)
		require.NoError(t, ledger.AddVote(tx, feed.NewVote(post.ID(), "bob", january(2))))
		return ledger.SaveComment(tx, &feed.Comment{Key: "c", Body: "Hi", SubjectRef: post.ID()})
	})
	db.load("posts", "id,title,url,createdAt,voteCount,viewCount\n1,New,,2026-01-01,4,200")
	db.load("users", "id,name,karma\nalice,Alice,999")

	assert.Equal(t, &feed.Post{
		Key: "1", Title: "New", Tags: []string{}, AuthorKey: "alice", CreatedAt: january(1), CommentCount: 1, Boost: 5 * 400, Moderation: published,
		VoteCount: 5, StartingVotes: 4, ViewCount: 207, StartingViews: 200,
	}, get[feed.Post](db, "1"))
	assert.Equal(t, "Text", get[feed.Content](db, "1").Text)
	assert.Equal(t, &feed.User{Key: "alice", Name: "Alice", Karma: 5, IsPublic: true, IsApproved: true, ProfileIsOwn: true}, get[feed.User](db, "alice"))
}

func TestUnknownChannelsArePrivateUntilImportedAsPublic(t *testing.T) {
	db := seeded(t)
	db.load("members", "channelId,userId\nvan,bob")
	db.load("comments", "id,body,videoId,authorId,createdAt,voteCount\nc,Hi,v,bob,2026-01-01,3")
	assert.Equal(t, &feed.Channel{Key: "van", Name: "van"}, get[feed.Channel](db, "van"))
	assert.NotNil(t, get[feed.Membership](db, feed.NewMembership("van", "bob").Key))
	assert.Equal(t, "car", get[feed.Comment](db, "c").Guard())

	db.load("channels", "id,isPublic\ncar,TRUE")
	db.load("channels", "id,name\ncar,Car")
	assert.Empty(t, get[feed.Comment](db, "c").Guard())
	assert.Equal(t, 3, get[feed.User](db, "bob").Karma)
}

func TestALargeChannelsNewPrivacyHasReachedItsVideosWhenTheImportEnds(t *testing.T) {
	for name, options := range map[string]store.Options{
		"sqlite": {Path: filepath.Join(t.TempDir(), "zfeed.db")}, "postgres": {URL: testenv.PostgresURL(t)},
	} {
		t.Run(name, func(t *testing.T) {
			const videos = 1100
			db, file := open(t, options), "id,channelId,uploadedAt\n"
			for i := range videos {
				file += fmt.Sprintf("%d,car,2026-01-01\n", i)
			}
			db.load("videos", file)
			db.load("comments", "id,body,videoId,createdAt\nc,Hi,999,2026-01-01")
			for _, guard := range []string{"", "car"} {
				db.load("channels", fmt.Sprint("id,isPublic\ncar,", guard == ""))
				for _, record := range db.all(feed.KindVideo, feed.KindComment) {
					require.Equal(t, guard, feed.GuardOf(record))
				}
				db.assertAudited()
			}
		})
	}
}

func TestAVoteCountsOnceHoweverOftenItIsImported(t *testing.T) {
	const file = "userId,postId,productId,createdAt\nbob,1,,2026-01-05\nbob,1,NA,2026-01-06\nbob,,10,\ncarol,1,,\n"
	db := seeded(t)
	for _, day := range []int{20, 21} {
		db.load("votes", file, importer.Options{Now: january(day).Std})
	}
	assert.Equal(t, 2, get[feed.Post](db, "1").VoteCount)
	assert.Equal(t, 1, get[feed.Product](db, "10").VoteCount)
	assert.Equal(t, 2, get[feed.User](db, "alice").Karma)
	assert.Equal(t, january(6), get[feed.Vote](db, feed.NewVote(postRef("1"), "bob", 0).Key).CreatedAt)
	assert.Equal(t, january(20), get[feed.Vote](db, feed.NewVote(postRef("1"), "carol", 0).Key).CreatedAt)
}

func TestTheLatestWatchOfASeriesWinsWhateverTheOrderOfRows(t *testing.T) {
	const header = "userId,videoId,positionSeconds,watchedAt\n"
	db := seeded(t)
	db.load("watches", header+"bob,e2,20,2026-01-05\nbob,e1,10,2026-01-04\nbob,v,1.5,2026-01-09 12:00", importer.Options{Now: january(9).Std})
	db.load("watches", header+"bob,e1,99,2026-01-03")
	assert.Equal(t, "channel:car|e1|10|2026-01-04T00:00:00Z channel:car|e2|20|2026-01-05T00:00:00Z video:v|v|1.5|2026-01-09T00:00:00Z",
		db.exportOf("watches", "entryFor", "videoId", "positionSeconds", "watchedAt"))
	assert.Len(t, db.all(feed.KindWatchEntry), 2)
}

func TestAQueryIsMappedAndCheckedLikeAFile(t *testing.T) {
	for name, connect := range map[string]func(*testing.T) (string, *sql.DB){
		"MariaDB": func(t *testing.T) (string, *sql.DB) {
			server := testenv.StartMariaDB(t)
			return server.URL, server.DB
		},
		"PostgreSQL": func(t *testing.T) (string, *sql.DB) {
			address := testenv.PostgresURL(t)
			return address, connectTo(t, "pgx", address)
		},
		"SQLite": func(t *testing.T) (string, *sql.DB) {
			path := filepath.Join(t.TempDir(), "old.db")
			return "sqlite:" + path, connectTo(t, "sqlite", path)
		},
	} {
		t.Run(name, func(t *testing.T) {
			address, old := connect(t)
			db := fresh(t)
			run := func(statements string) (*importer.Summary, error) {
				_, err := old.ExecContext(t.Context(), statements)
				require.NoError(t, err)
				return importer.Query(t.Context(), db.Store, "videos", address, `SELECT video_id AS id, device_id AS channelId, day, size_bytes FROM clip ORDER BY 1`,
					importer.Options{Map: []string{"uploadedAt=day"}, TimeFormat: "%d/%m/%Y"})
			}
			_, err := run(`CREATE TABLE clip (video_id BIGINT, device_id VARCHAR(9), day DATE, size_bytes DECIMAL(9,3));
				INSERT INTO clip VALUES (9007199254740993, '007', '2026-01-02', NULL)`)
			require.NoError(t, err)
			summary, err := run(`UPDATE clip SET size_bytes = 1.5`)
			require.NoError(t, err)
			assert.Equal(t, 1, summary.Updated)
			assert.Equal(t, []feed.Record{
				&feed.Video{Key: "9007199254740993", ChannelKey: "007", PrivateChannel: "007", UploadedAt: january(2), SizeBytes: new(1.5), Moderation: published},
			}, db.all(feed.KindVideo))

			_, err = run(`INSERT INTO clip VALUES (1, NULL, '2026-01-02', 1)`)
			assert.ErrorContains(t, err, "row 1, column")
		})
	}
}

func connectTo(tb testing.TB, driver, address string) *sql.DB {
	tb.Helper()
	db, err := sql.Open(driver, address)
	require.NoError(tb, err)
	tb.Cleanup(func() { _ = db.Close() })
	return db
}

func FuzzImport(f *testing.F) {
	kinds := importer.Kinds()
	for i := range kinds {
		f.Add(uint8(i), "id,name,title,body,createdAt,postId,parentId,userId,days\n1,a,b,c,2026-01-01,1,,bob,2026-01-01\n2,a,b,c,2026-01-01,1,1,NA,\n")
		f.Add(uint8(i), `{"id":1,"channelId":{"key":"NA"},"userId":"bob","videoId":"v","uploadedAt":"2026-01-01","watchedAt":"2026-01-01","positionSeconds":1,"entryFor":"video:v"}`)
	}
	db := seeded(f)
	f.Fuzz(func(t *testing.T, kind uint8, file string) {
		summary, err := database{db.Store, t}.try(kinds[int(kind)%len(kinds)], file, importer.Options{SkipInvalid: true, DryRun: true})
		if err == nil {
			assert.GreaterOrEqual(t, min(summary.Added, summary.Updated, summary.Repeated), 0)
		}
	})
}

func TestAPointBeforeThreeDigitsIsRefusedAmongDecimalCommas(t *testing.T) {
	db := fresh(t)
	for _, rows := range []string{"1;Lamp;19,99\n2;Sofa;1.299", "2;Sofa;1.299\n1;Lamp;19,99"} {
		_, err := db.try("products", "id;name;price\n"+rows, importer.Options{SkipInvalid: true})
		assert.ErrorContains(t, err, "could mark thousands")
		assert.Empty(t, db.all())
	}
	db.load("products", "id;name;price\n1;Lamp;19.99\n2;Fuel;1.299")
	assert.Equal(t, "1.299", *get[feed.Product](db, "2").Price)
}
