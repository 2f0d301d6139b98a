package feed

// Comment hangs from a post or video, directly or as a reply.
type Comment struct {
	Key  string
	Body string
	// AuthorKey is "" for a comment without an author, and for a deleted one.
	AuthorKey  string
	SubjectRef Ref
	// ParentKey is "" at the top level.
	ParentKey string
	CreatedAt Time
	EditedAt  *Time
	// IsDeleted marks a comment that stays only to hold its replies.
	IsDeleted bool
	// ReplyCount counts direct replies, deleted ones included.
	ReplyCount int
	// PrivateChannel copies the subject's Guard.
	PrivateChannel string
	Tally
}

func (c *Comment) ID() Ref       { return Ref{KindComment, c.Key} }
func (c *Comment) Guard() string { return c.PrivateChannel }

// Credit leaves out votes in private channels, which public karma would reveal.
func (c *Comment) Credit() (string, int) {
	if c.PrivateChannel != "" {
		return c.AuthorKey, 0
	}
	return c.AuthorKey, c.VoteCount
}

func (c *Comment) Fields(f Fields) {
	f.Text("key", &c.Key)
	f.Text("body", &c.Body)
	f.Text("author_key", &c.AuthorKey)
	f.Ref("subject", &c.SubjectRef)
	f.Text("parent_key", &c.ParentKey)
	f.Time("created_at", &c.CreatedAt)
	f.OptionalTime("edited_at", &c.EditedAt)
	f.Bool("is_deleted", &c.IsDeleted)
	f.Int("reply_count", &c.ReplyCount)
	f.Text("private_channel", &c.PrivateChannel)
	c.Tally.fields(f)
}

// Siblings is the one list that holds the comment.
func (c *Comment) Siblings() List {
	switch {
	case c.ParentKey != "":
		return Replies.Of(c.ParentKey)
	case c.SubjectRef.Kind == KindVideo:
		return VideoComments.Of(c.SubjectRef.Key)
	}
	return PostComments.Of(c.SubjectRef.Key)
}

func (c *Comment) Listings() []Listing {
	return []Listing{{c.Siblings(), c.Key, c.CreatedAt, c.VoteCount}}
}
