package features_test

import (
	"testing"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

func TestMembersListTheirChannelsAndManageTheirVideos(t *testing.T) {
	apptest.EachBackend(t, func(_ *testing.T, s *apptest.Server) {
		admin, alice := asAdmin(s), as(s, "alice")
		admin.gets("false", `mutation { createChannel(input: {name: "Unmarked"}) { channel { isPublic } } }`)
		show, camera := admin.channel("show", true, "alice", "bob"), admin.channel("camera", false, "alice", "alice")
		const channels = `{ viewer { channels { totalCount nodes { key } } } }`
		coldAndWarm(s, func() { alice.gets("2 camera show", channels) })
		admin.gets("0 bob", `{ viewer { channels { totalCount } } user(key: "bob") { name } }`)

		alice.gets("Drive https://example.com/t 3 1.5 5000000000 Ring road -33.5 151.25 2026-01-31T01:30:00.000001Z camera 1",
			`mutation { createVideo(input: {channelId: %q, url: "https://example.com/v", title: "Drive", thumbnailUrl: "https://example.com/t",
				episode: 3, durationSeconds: 1.5, sizeBytes: 5000000000, address: "Ring road", location: {latitude: -33.5, longitude: 151.25},
				uploadedAt: "2026-01-31T09:30:00.000001+08:00"}) {
				video { title thumbnailUrl episode durationSeconds sizeBytes address location { latitude longitude } uploadedAt channel { key } }
				edge { rank } } }`, camera)
		first := admin.video(show, "first")
		alice.vote(admin.video(show, "second"))
		admin.video(show, "third")
		const videos = `{ videos { nodes { key } } channel(key: "show") { videos(order: OLD) { nodes { key } } top: videos(order: TOP, first: 1) { nodes { key } } } }`
		coldAndWarm(s, func() { alice.gets("third second first first second third second", videos) })
		as(s, "bob").do(`mutation { deleteVideo(id: %q) { deletedId } }`, first)
		alice.gets("third second second third second", videos)

		for range 2 {
			admin.do(`mutation { removeChannelMember(channelId: %q, userKey: "alice") { __typename } }`, show)
			alice.gets("1 camera", channels)
		}
		alice.fails(feed.Forbidden, `mutation { createVideo(input: {channelId: %q, url: "https://example.com/v"}) { __typename } }`, show)
		s.Check()
	})
}
