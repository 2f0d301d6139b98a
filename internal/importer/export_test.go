package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"zfeed/internal/feed"
	"zfeed/internal/importer"
	"zfeed/internal/ledger"
	"zfeed/internal/store"
	"zfeed/internal/testenv"
)

// lived returns a database with every kind of record, awkward text, and the traces of deletions.
func lived(t *testing.T) database {
	t.Helper()
	const awkward = " \"NA\"\r\n\t<b>车🚗\u2028\\N "
	db := seeded(t)
	db.load("comments", thread("z,1,", "m,1,z", "a,1,m", "gone,1,"))
	db.load("posts", "id,title,authorId,createdAt,tags,status\nby-bob,Held,bob,2026-01-03,SQL,pending")
	db.load("members", "channelId,userId,role\ncar,bob,viewer\ncar,alice,owner")
	db.load("votes", "userId,postId,commentId,videoId,productId,discussionId\nbob,1,,,,\nalice,,a,,,\nbob,,,v,,\nbob,,,,10,\nalice,,,,,/a?b\nalice,2,,,,")
	db.load("watches", "userId,videoId,positionSeconds,watchedAt\nbob,e2,0.1,2026-01-05\nbob,e1,3,2026-01-04\nbob,v,7,2026-01-05\nalice,e1,1,2026-01-05")
	db.load("follows", "userId,followedUserId,tag,channelId\nbob,alice,,\nalice,,GoLang,\nbob,,,car\ncarol,,,car")
	db.load("blocks", "userId,blockedUserId\ncarol,bob")
	db.write(func(tx *store.Tx) error {
		save := func(record feed.Record) { require.NoError(t, ledger.Save(tx, record)) }
		save(&feed.User{Key: "NA", Name: "NULL", AvatarURL: new("https://example.com/a?b=<c>"), ProfileIssuedAt: january(2)})
		save(&feed.User{Key: "mod", IsModerator: true, IsAdmin: true, IsPublic: true})
		save(&feed.User{Key: "[deleted]", ProfileIsOwn: true, Ban: feed.Ban{IsSet: true, Until: new(january(9000)), Reason: new(awkward)}})
		post := &feed.Post{
			Key: "NULL", Title: awkward, Tags: []string{"a,b", "[c]", "golang"}, AuthorKey: "NA", CreatedAt: january(1) + 1, EditedAt: new(january(2)),
			VoteCount: -3, StartingVotes: -3, ViewCount: 12, StartingViews: 5,
			IsLocked: true, PinnedAt: new(january(3)),
		}
		ledger.SetMetadata(tx, post, new(feed.JSON(`{"z":12345678901234567890,"a":[1.50,null]}`)))
		require.NoError(t, ledger.SavePost(tx, post, new(awkward)))
		save(&feed.Channel{Key: " ", Name: "Open", IsPublic: true})
		save(&feed.Video{
			Key: "007", ChannelKey: " ", Title: new("7"), Address: new(awkward), Latitude: new(1e-7), Longitude: new(-121.123456789),
			SizeBytes: new(1.234), Episode: new(0), UploadedAt: -5, ViewCount: 2,
			Status: feed.StatusRemoved, RemovalReason: new("Off topic"), WasPublished: true,
		})
		save(&feed.Product{Key: "11", Name: "NA", Price: new("01.250")})
		save(&feed.Discussion{Key: "/locked", IsLocked: true})
		save(&feed.Comment{Key: "d", Body: "Hi", AuthorKey: "[deleted]", SubjectRef: feed.KindDiscussion.Ref("/a?b"), PinnedAt: new(january(3))})
		save(&feed.Comment{Key: "NA", Body: awkward, SubjectRef: postRef("NULL"), EditedAt: new(january(5))})
		read := feed.NewNotification("alice", "z", january(3))
		read.IsRead = true
		save(read)
		save(feed.NewNotification("alice", "a", january(4)))
		checkIns := &feed.CheckIns{Key: "NA"}
		require.NoError(t, checkIns.Add(0))
		require.NoError(t, checkIns.Add(2200))
		save(checkIns)
		save(ledger.NewReport(tx, post, "bob", awkward))
		save(&feed.ModerationEntry{Key: "1", Action: "BAN", ModeratorKey: "mod", SubjectID: feed.KindUser.Ref("bob"), Reason: new("Rude"), CreatedAt: january(6)})
		save(&feed.ModerationEntry{Key: "2", Action: "UNBAN", SubjectID: feed.DeletedUser, CreatedAt: january(7), IsPrivate: true})
		ledger.DeleteUser(tx, &feed.User{Key: "back", Ban: feed.Ban{IsSet: true}}, feed.DeleteContent)
		save(&feed.User{Key: "back", Name: "Signed in again"})
		ledger.DeleteComment(tx, store.Get[feed.Comment](tx, "m"))
		ledger.DeleteComment(tx, store.Get[feed.Comment](tx, "gone"))
		ledger.Delete(tx, feed.KindVideo.Ref("e2"))
		ledger.Delete(tx, feed.KindVideo.Ref("v"))
		return nil
	})
	require.NoError(t, ledger.FinishJobs(t.Context(), db.Store))
	return db
}

func exported(t *testing.T, db database) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new", "copy")
	require.NoError(t, importer.ExportAll(t.Context(), db.Store, dir))
	return dir
}

func TestEverythingSurvivesAMoveAndARepeatDoublesNothing(t *testing.T) {
	original := lived(t)
	want := original.all()
	for _, kind := range feed.StoredKinds() {
		if kind != feed.KindReceipt && kind != feed.KindJob {
			require.NotEmpty(t, original.all(kind), "the sample needs a %s", kind.Noun())
		}
	}
	for name, target := range map[string]func(*testing.T) database{
		"to SQLite":     func(t *testing.T) database { return fresh(t) },
		"to PostgreSQL": func(t *testing.T) database { return open(t, store.Options{URL: testenv.PostgresURL(t)}) },
		"onto itself":   func(t *testing.T) database { return database{original.Store, t} },
	} {
		t.Run(name, func(t *testing.T) {
			db, dir := target(t), exported(t, original)
			for range 2 {
				_, err := importer.All(t.Context(), db.Store, dir, importer.Options{})
				require.NoError(t, err)
				assert.Equal(t, want, db.all())
				dir = exported(t, db)
			}
		})
	}
}

func TestKindsCanBeMovedOneAtATime(t *testing.T) {
	original, db := lived(t), fresh(t)
	for _, kind := range importer.Kinds() {
		var out strings.Builder
		require.NoError(t, importer.Export(t.Context(), original.Store, kind, &out))
		summary := db.load(kind, out.String())
		assert.Equal(t, strings.Count(out.String(), "\n"), summary.Added+summary.Updated, kind)
	}
	assert.Equal(t, original.all(), db.all())
}

func TestADirectoryIsCheckedWholeBeforeAnyOfItIsWritten(t *testing.T) {
	dir, db := exported(t, lived(t)), fresh(t)
	summaries, err := importer.All(t.Context(), db.Store, dir, importer.Options{DryRun: true})
	require.NoError(t, err)
	assert.Len(t, summaries, len(importer.Kinds()))

	votes := filepath.Join(dir, "votes.jsonl")
	require.NoError(t, os.WriteFile(votes, []byte(`{"userId":"bob","postId":"9"}`), 0o600))
	_, err = importer.All(t.Context(), db.Store, dir, importer.Options{})
	require.ErrorContains(t, err, "votes.jsonl: line 1")

	require.NoError(t, os.Remove(votes))
	_, err = importer.All(t.Context(), db.Store, dir, importer.Options{})
	require.ErrorIs(t, err, os.ErrNotExist)
	assert.Empty(t, db.all())
}
