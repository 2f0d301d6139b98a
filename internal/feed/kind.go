package feed

import "reflect"

// Kind is a type of record. Its byte value is stored in SQL and Redis.
type Kind byte

// KindTraits is all that other packages need to know about a kind, besides its records' Fields and Listings.
type KindTraits struct {
	// Noun names the kind in messages.
	Noun string
	// Node is the GraphQL type, if the kind has public ids.
	Node string
	// Table is where SQL keeps the records, if they are stored.
	Table string
	// Cached records may be read from Redis or memory. All others come from SQL every time.
	Cached bool
	// Optional is set where most keys that are read have no row. Readers get Blank instead, which can be cached.
	Optional bool
	// LongText is about the most text that a record has under the default limits, where that is much.
	LongText int

	blank func() Record
	// blanks allocates several at once.
	blanks func(count int, loan *Loan) (at func(int) Record)
}

// The kinds of record, each after those that it refers to.
var (
	KindUser    = declare[User]('U', KindTraits{Noun: "user", Node: "User", Table: "users", Cached: true})
	KindChannel = declare[Channel]('H', KindTraits{Noun: "channel", Node: "Channel", Table: "channels", Cached: true})
	// Memberships are not cached, so that a removal takes effect whatever happens to Redis.
	KindMembership = declare[Membership]('M', KindTraits{Noun: "member", Table: "members"})

	KindTag        = declare[Tag]('A', KindTraits{Noun: "tag", Node: "Tag", Table: "tags", Cached: true})
	KindPost       = declare[Post]('P', KindTraits{Noun: "post", Node: "Post", Table: "posts", Cached: true})
	KindContent    = declare[Content]('T', KindTraits{Noun: "content", Table: "post_contents", Cached: true, LongText: DefaultLimits.Content})
	KindVideo      = declare[Video]('V', KindTraits{Noun: "video", Node: "Video", Table: "videos", Cached: true})
	KindDiscussion = declare[Discussion]('D', KindTraits{Noun: "discussion", Node: "Discussion", Table: "discussions", Cached: true})
	KindComment    = declare[Comment]('C', KindTraits{Noun: "comment", Node: "Comment", Table: "comments", Cached: true, LongText: DefaultLimits.Comment})
	KindProduct    = declare[Product]('G', KindTraits{Noun: "product", Node: "Product", Table: "products", Cached: true})
	KindMetadata   = declare[Metadata]('X', KindTraits{Noun: "metadata", Table: "metadata", Cached: true, LongText: 8000})

	KindVote         = declare[Vote]('B', KindTraits{Noun: "vote", Table: "votes"})
	KindFollow       = declare[Follow]('F', KindTraits{Noun: "follow", Table: "follows"})
	KindBlock        = declare[Block]('O', KindTraits{Noun: "block", Table: "blocks"})
	KindWatchEntry   = declare[WatchEntry]('W', KindTraits{Noun: "watch entry", Node: "WatchEntry", Table: "watch_entries", Cached: true})
	KindNotification = declare[Notification]('N', KindTraits{Noun: "notification", Node: "Notification", Table: "notifications", Cached: true})
	KindCheckIns     = declare[CheckIns]('K', KindTraits{Noun: "check-ins", Table: "check_ins", Cached: true, Optional: true})

	KindReport          = declare[Report]('E', KindTraits{Noun: "report", Node: "Report", Table: "reports", Cached: true})
	KindModerationEntry = declare[ModerationEntry]('L', KindTraits{Noun: "log entry", Node: "ModerationEntry", Table: "moderation_log", Cached: true})
	KindTombstone       = declare[Tombstone]('Z', KindTraits{Noun: "deleted account", Table: "tombstones", Cached: true, Optional: true})

	KindReceipt = declare[Receipt]('R', KindTraits{Noun: "receipt", Table: "receipts"})
	KindJob     = declare[Job]('J', KindTraits{Noun: "job", Table: "jobs"})

	// A Viewer has an id but is never stored.
	KindViewer = register('I', KindTraits{Noun: "viewer", Node: "Viewer"})
)

var (
	kinds       [256]KindTraits
	storedKinds []Kind
	kindsByType = map[reflect.Type]Kind{}
)

// declare registers a stored kind whose records are *T.
func declare[T any](kind Kind, traits KindTraits) Kind {
	traits.blank = func() Record { return any(new(T)).(Record) }
	traits.blanks = blanksOf[T]()
	storedKinds, kindsByType[reflect.TypeFor[T]()] = append(storedKinds, kind), kind
	return register(kind, traits)
}

func register(kind Kind, traits KindTraits) Kind {
	if kinds[kind].Noun != "" {
		panic("two kinds share the letter " + string(rune(kind)))
	}
	kinds[kind] = traits
	return kind
}

// StoredKinds lists every kind that has a table, in the order of their declarations.
func StoredKinds() []Kind { return storedKinds }

// Traits describes the kind.
func (k Kind) Traits() *KindTraits { return &kinds[k] }

// Noun names the kind in messages.
func (k Kind) Noun() string { return kinds[k].Noun }

// New returns an empty record of a stored kind.
func (k Kind) New() Record { return kinds[k].blank() }

// Blank returns a record of a stored kind that has nothing but its key.
func (r Ref) Blank() Record {
	record := r.Kind.New()
	record.Fields(&decoder{data: string(AppendKey(nil, r.Key))}) // the key comes first, and a decoder reads zeros past its end
	return record
}

// Ref names the record of this kind that has a key.
func (k Kind) Ref(key string) Ref { return Ref{k, key} }

// KindOf returns the kind of the record type T.
func KindOf[T any, P RecordOf[T]]() Kind { return kindsByType[reflect.TypeFor[T]()] }
