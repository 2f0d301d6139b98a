package feed_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"

	"zfeed/internal/feed"
)

var nodeKinds = []feed.Kind{
	feed.KindUser, feed.KindViewer, feed.KindPost, feed.KindComment, feed.KindChannel,
	feed.KindVideo, feed.KindProduct, feed.KindWatchEntry, feed.KindNotification,
}

func TestAnIDWithACompoundKeyRoundTrips(t *testing.T) {
	ref := feed.NewNotification("alice", "comment:1", 0).ID()
	assert.Equal(t, ref, feed.ParseGlobalID(ref.GlobalID()))
}

func TestTextThatIsNoIDNamesNothing(t *testing.T) {
	assert.Zero(t, feed.ParseGlobalID("not base64!"))
	for _, plain := range []string{"", "Post", "Post:", ":1", "post:1", "Vote:1", "Post:a\x00", "Post:\xff"} {
		assert.Zero(t, feed.ParseGlobalID(base64.RawURLEncoding.EncodeToString([]byte(plain))), "%q", plain)
	}
}

func FuzzGlobalIDRoundTrip(f *testing.F) {
	for _, key := range []string{"1", "007", "a:b", `"<视频>"`, "", "\n"} {
		f.Add(key)
	}
	f.Fuzz(func(t *testing.T, key string) {
		for _, kind := range nodeKinds {
			ref := feed.Ref{Kind: kind, Key: key}
			assert.Equal(t, ref, feed.ParseRef(ref.String()))
			assert.Equal(t, `"`+ref.GlobalID()+`"`, string(ref.AppendJSON(nil)))
			if parsed := feed.ParseGlobalID(ref.GlobalID()); feed.IsKey(key) || parsed != (feed.Ref{}) {
				assert.Equal(t, ref, parsed)
			}
		}
	})
}

func FuzzParseGlobalID(f *testing.F) {
	f.Add(feed.Ref{Kind: feed.KindPost, Key: "1"}.GlobalID())
	f.Add("1")
	f.Fuzz(func(t *testing.T, id string) {
		if ref := feed.ParseGlobalID(id); ref != (feed.Ref{}) {
			assert.Contains(t, nodeKinds, ref.Kind)
			assert.Equal(t, ref, feed.ParseGlobalID(ref.GlobalID()))
		}
	})
}
