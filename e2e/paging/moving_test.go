package paging_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	"zfeed/internal/apptest"
	"zfeed/internal/feed"
)

// A mutation is sent by a user, or by the admin if there is none.
type mutation struct {
	user, query string
	vars        vars
}

// A movingFeed is a connection whose order moves, and the ways to change it.
type movingFeed struct {
	name string
	connection
	// prepare makes what the feed hangs from, given every key that may join it.
	prepare func(s *apptest.Server, all keys)
	// remove is nil if items never leave, and move if they move only by leaving and coming back.
	add, remove func(key string) mutation
	move        func(key string, random *rand.Rand) mutation
}

// watcher reads every feed, and owns the watch history.
const watcher = "alice"

var voters = keys{watcher, "bob", "carol"}

var movingFeeds = []movingFeed{
	postFeed("hot posts", hotPosts),
	postFeed("top posts", topPosts),
	postFeed("hot posts of a range", connection{field: "posts", args: `order: HOT from: "` + time.Now().Add(-time.Hour).Format(time.RFC3339) + `"`}),
	postFeed("top posts of a search", connection{field: "posts", args: `order: TOP search: "k*"`}),
	postFeed("hot posts of a tag", connection{field: "posts", args: `order: HOT tag: "go"`}),
	postFeed("top posts of a tag", connection{field: "posts", args: `order: TOP tag: "go"`}),
	postFeed("hot posts of an author", connection{parent: `user(key: "admin")`, field: "posts", args: "order: HOT"}),
	postFeed("top posts of an author", connection{parent: `user(key: "admin")`, field: "posts", args: "order: TOP"}),
	commentFeed("top comments", connection{parent: `post(key: "host")`, field: "comments", args: "order: TOP"}, nil),
	commentFeed("top replies", connection{parent: `comment(key: "host")`, field: "replies", args: "order: TOP"}, new(apptest.ID(feed.KindComment, "host"))),
	{
		name: "top videos", field: "videos", args: "order: TOP",
		prepare: importChannel, remove: deleteOf("Video", feed.KindVideo), move: voteOn(feed.KindVideo),
		add: func(key string) mutation {
			return withInput("", "createVideo", "CreateVideoInput", vars{"key": key, "url": "https://example.com/v", "channelId": apptest.ID(feed.KindChannel, "tv")})
		},
	},
	{
		name: "products", field: "products",
		remove: deleteOf("Product", feed.KindProduct), move: voteOn(feed.KindProduct),
		add: func(key string) mutation {
			return withInput("", "saveProduct", "SaveProductInput", vars{"key": key, "name": key})
		},
	},
	{
		name: "users", field: "users", prepare: importAuthors,
		add: func(key string) mutation {
			return mutation{"new " + key, `mutation { publishProfile { __typename } }`, nil}
		},
		move: voteOn(feed.KindPost),
	},
	{
		name: "voters", parent: `post(key: "host")`, field: "voters", prepare: importHost,
		add:    func(key string) mutation { return mutation{key, voteMutation, vars{"id": postID("host")}} },
		remove: func(key string) mutation { return mutation{key, unvoteMutation, vars{"id": postID("host")}} },
	},
	{
		name: "watch history", parent: "viewer", field: "watchHistory", via: "video", prepare: importVideos,
		add: watch, move: func(key string, _ *rand.Rand) mutation { return watch(key) },
		remove: func(key string) mutation {
			m := deleteOf("WatchEntry", feed.KindWatchEntry)(feed.WatchKey(watcher, feed.Ref{Kind: feed.KindVideo, Key: key}))
			m.user = watcher
			return m
		},
	},
}

func postFeed(name string, c connection) movingFeed {
	return movingFeed{name: name, connection: c, remove: deleteOf("Post", feed.KindPost), move: voteOn(feed.KindPost), add: func(key string) mutation {
		return mutation{"", createPostMutation, vars{"input": vars{"key": key, "title": key, "tags": keys{"go"}}}}
	}}
}

func commentFeed(name string, c connection, parent *string) movingFeed {
	return movingFeed{name, c, importHost, func(key string) mutation {
		return withInput("", "createComment", "CreateCommentInput", vars{"key": key, "body": key, "subjectId": postID("host"), "parentId": parent})
	}, deleteOf("Comment", feed.KindComment), voteOn(feed.KindComment)}
}

func withInput(user, field, inputType string, input vars) mutation {
	return mutation{user, fmt.Sprintf(`mutation($input: %s!) { %s(input: $input) { __typename } }`, inputType, field), vars{"input": input}}
}

func watch(video string) mutation {
	return withInput(watcher, "recordWatch", "RecordWatchInput", vars{"videoId": apptest.ID(feed.KindVideo, video)})
}

func deleteOf(noun string, kind feed.Kind) func(string) mutation {
	return func(key string) mutation {
		return mutation{"", `mutation($id: ID!) { delete` + noun + `(id: $id) { deletedId } }`, vars{"id": apptest.ID(kind, key)}}
	}
}

func voteOn(kind feed.Kind) func(string, *rand.Rand) mutation {
	return func(key string, random *rand.Rand) mutation {
		return mutation{pick(random, voters), pick(random, keys{voteMutation, voteMutation, unvoteMutation}), vars{"id": apptest.ID(kind, key)}}
	}
}

func rowsOf(all keys, fields func(key string) vars) (rows []string) {
	for _, key := range all {
		rows = append(rows, row(fields(key)))
	}
	return rows
}

func importHost(s *apptest.Server, _ keys) {
	s.Import("posts", row(vars{"id": "host", "title": "t", "createdAt": origin}))
	s.Import("comments", row(vars{"id": "host", "body": "b", "postId": "host", "createdAt": origin}))
}

func importChannel(s *apptest.Server, _ keys) {
	s.Import("channels", row(vars{"id": "tv", "isPublic": true}))
}

func importVideos(s *apptest.Server, all keys) {
	importChannel(s, nil)
	s.Import("videos", rowsOf(all, func(key string) vars { return vars{"id": key, "channelId": "tv", "uploadedAt": origin} })...)
}

// importAuthors spreads a post for each key over ten authors, whose karma then moves with its votes.
func importAuthors(s *apptest.Server, all keys) {
	s.Import("users", rowsOf(voters, func(key string) vars { return vars{"id": key, "isPublic": true} })...)
	s.Import("posts", rowsOf(all, func(key string) vars {
		return vars{"id": key, "title": "t", "createdAt": origin, "authorId": "author" + key[len(key)-1:]}
	})...)
}
