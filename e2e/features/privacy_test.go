package features_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

// A camera is a channel with one video, on which bob commented and alice replied. Each voted on the other's comment.
type camera struct {
	channel, video, comment, reply string
	// The cursors are at the end of the channel's videos and the video's comments.
	videoCursor, commentCursor string
	// openVideo is in a public channel, with one comment.
	openVideo string
}

func newCamera(s *apptest.Server, public bool) camera {
	admin, alice, bob := asAdmin(s), as(s, "alice"), as(s, "bob")
	c := camera{channel: admin.channel("camera", public, "alice", "bob"), openVideo: admin.video(admin.channel("show", true), "open")}
	admin.comment(c.openVideo, "open")
	c.video = admin.video(c.channel, "clip", `address: "home"`)
	c.comment = bob.comment(c.video, "comment")
	c.reply = alice.reply(c.video, c.comment, "reply")
	alice.vote(c.comment)
	bob.vote(c.reply)
	bob.watch(c.video, 5)
	c.videoCursor = alice.do(`{ channel(key: "camera") { videos { pageInfo { endCursor } } } }`)
	c.commentCursor = alice.do(`{ video(key: "clip") { comments { pageInfo { endCursor } } } }`)
	return c
}

const (
	cameraByKey = `{ channel(key: "camera") { videos { totalCount } } video(key: "clip") { address commentCount }
		comment(key: %q) { parent { body } ancestors { body } subject { __typename } } }`
	bobsTraces = `{ viewer { notifications { nodes { comment { body } } } watchHistory { nodes { video { address } } } } }`
	publicSide = `{ videos { totalCount nodes { key } } top: videos(order: TOP) { totalCount } alice: user(key: "alice") { karma } bob: user(key: "bob") { karma } }`
)

func (c camera) isShownTo(callers ...caller) {
	for _, who := range callers {
		who.T.Helper()
		who.gets("1 home 2 comment comment Video", cameraByKey, feed.ParseGlobalID(c.reply).Key)
		who.gets("Channel Video Comment Comment", `{ nodes(ids: %q) { __typename } }`, []string{c.channel, c.video, c.comment, c.reply})
	}
}

func (c camera) isHiddenFrom(callers ...caller) {
	for _, who := range callers {
		who.T.Helper()
		who.gets("null null null", cameraByKey, feed.ParseGlobalID(c.reply).Key)
		for _, id := range []string{c.channel, c.video, c.comment, c.reply} {
			who.gets("null null", `{ node(id: %q) { id } nodes(ids: [%[1]q]) { id } }`, id)
		}
		who.gets("open open", `{ videos(around: %q) { nodes { key } } video(key: "open") { comments(around: %q) { nodes { body } } } }`, c.video, c.reply)
		who.fails(feed.BadCursor, `{ videos(before: %q) { nodes { key } } }`, c.videoCursor)
		who.fails(feed.BadCursor, `{ channel(key: "show") { videos(before: %q) { nodes { key } } } }`, c.videoCursor)
		who.fails(feed.BadCursor, `{ video(key: "open") { comments(before: %q) { nodes { body } } } }`, c.commentCursor)
		who.gets("null", `{ channel(key: "camera") { videos(before: %q) { nodes { key } } } }`, c.videoCursor)
		who.fails(feed.NotFound, `mutation { recordView(subjectId: %q) { subject { id } } }`, c.video)
		if who.Token != "" {
			c.refusesAsIfMissing(who)
		}
	}
}

func (c camera) refusesAsIfMissing(who caller) {
	who.T.Helper()
	for mutation, id := range map[string]string{
		`vote(subjectId: %q)`:                              c.video,
		`unvote(subjectId: %q)`:                            c.reply,
		`createComment(input: {subjectId: %q, body: "x"})`: c.video,
		`createComment(input: {subjectId: "` + c.openVideo + `", parentId: %q, body: "x"})`: c.comment,
		`updateComment(input: {id: %q, body: "x"})`:                                         c.comment,
		`deleteComment(id: %q)`: c.comment,
		`createVideo(input: {channelId: %q, url: "https://example.com"})`: c.channel,
		`deleteVideo(id: %q)`:               c.video,
		`recordWatch(input: {videoId: %q})`: c.video,
	} {
		refusal := func(id string) string {
			return who.fails(feed.NotFound, `mutation { %s { __typename } }`, fmt.Sprintf(mutation, id)).Raw
		}
		assert.Equal(who.T, refusal(apptest.ID(feed.ParseGlobalID(id).Kind, "gone")), refusal(id))
	}
}

func TestAPrivateChannelReachesOnlyItsMembersAndAdmins(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		c, admin, alice, bob := newCamera(s, false), asAdmin(s), as(s, "alice"), as(s, "bob")
		admin.channel("another", false, "carol")
		coldAndWarm(s, func() {
			c.isShownTo(admin, alice, bob)
			c.isHiddenFrom(asStranger(s), as(s, "carol"))
			alice.gets("1 open 1 0 0", publicSide)
			bob.gets("reply home", bobsTraces)
		})

		admin.do(`mutation { removeChannelMember(channelId: %q, userKey: "bob") { __typename } }`, c.channel)
		c.isHiddenFrom(bob)
		alice.reply(c.video, c.comment, "after bob left")
		bob.gets("null null", bobsTraces)
		s.Check()
	})
}

func TestAnImportThatChangesAChannelsPrivacyReachesAllThatHangsFromIt(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		c, stranger, bob := newCamera(s, true), asStranger(s), as(s, "bob")
		asAdmin(s).do(`mutation { removeChannelMember(channelId: %q, userKey: "bob") { __typename } }`, c.channel)
		isPublic := func() {
			c.isShownTo(stranger, bob)
			stranger.gets("2 clip open 2 1 1", publicSide)
			bob.gets("reply home", bobsTraces)
		}
		isPrivate := func() {
			c.isHiddenFrom(stranger, bob)
			stranger.gets("1 open 1 0 0", publicSide)
			bob.gets("null null", bobsTraces)
		}
		coldAndWarm(s, isPublic)

		s.Import("channels", `{"id":"camera","isPublic":false}`)
		coldAndWarm(s, isPrivate)
		c.isShownTo(as(s, "alice"))
		s.Check()

		s.Import("channels", `{"id":"camera","isPublic":true}`)
		coldAndWarm(s, isPublic)
		s.Check()

		s.Import("videos", `{"id":"clip","channelId":"unheard-of","uploadedAt":"2026-01-01"}`)
		stranger.gets("1 open 1 0 0", publicSide)
		as(s, "alice").gets("null null null", `{ nodes(ids: %q) { id } }`, []string{c.video, c.comment, c.reply})
		s.Check()
	})
}

func TestNoOneElseReachesAViewersOwnEntries(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		admin, alice, bob := asAdmin(s), as(s, "alice"), as(s, "bob")
		video := admin.video(admin.channel("show", true, "alice"), "clip")
		entry := alice.watch(video, 7)
		bob.comment(alice.post("post"), "comment")
		alice.do(`mutation { checkIn { __typename } }`)
		notification := alice.do(`{ viewer { notifications { nodes { id } } } }`)
		const nodes = `{ nodes(ids: %q) { __typename } }`
		ids := []string{alice.do(`{ viewer { id } }`), entry, notification}
		coldAndWarm(s, func() {
			alice.gets("Viewer WatchEntry Notification", nodes, ids)
			asStranger(s).gets("null null null", nodes, ids)
			for _, other := range []caller{bob, admin} {
				other.gets("null null null", nodes, ids)
				other.gets("0 0 0 0", `{ viewer { watchHistory(around: %q) { totalCount nodes { id } } notifications(around: %q) { totalCount nodes { id } }
					unreadNotificationCount checkIns { total } } }`, entry, notification)
				for _, list := range []string{"watchHistory", "notifications", "channels"} {
					other.fails(feed.BadCursor, `{ viewer { %s(before: %q) { totalCount } } }`, list, alice.do(`{ viewer { %s { pageInfo { endCursor } } } }`, list))
				}
				other.fails(feed.NotFound, `mutation { deleteWatchEntry(id: %q) { deletedId } }`, entry)
				other.watch(video, 99)
				other.do(`mutation { clearWatchHistory { __typename } markNotificationsRead { __typename } }`)
			}
			alice.gets("7 1", `{ viewer { watchHistory { nodes { positionSeconds } } unreadNotificationCount } }`)
		})
	})
}
