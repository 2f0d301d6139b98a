package feed

// Notification tells one user about one comment.
type Notification struct {
	Key        string
	UserKey    string
	CommentKey string
	CreatedAt  Time
	IsRead     bool
}

// NewNotification builds an unread notification. A user has at most one per comment.
func NewNotification(user, comment string, at Time) *Notification {
	return &Notification{Key: user + keySeparator + comment, UserKey: user, CommentKey: comment, CreatedAt: at}
}

func (n *Notification) ID() Ref       { return Ref{KindNotification, n.Key} }
func (n *Notification) Owner() string { return n.UserKey }

func (n *Notification) Fields(f Fields) {
	f.Text("key", &n.Key)
	f.Text("user_key", &n.UserKey)
	f.Text("comment_key", &n.CommentKey)
	f.Time("created_at", &n.CreatedAt)
	f.Bool("is_read", &n.IsRead)
}

func (n *Notification) Listings() []Listing {
	listings := []Listing{{List: Notifications.Of(n.UserKey), Member: n.Key, Time: n.CreatedAt}}
	if !n.IsRead {
		listings = append(listings, Listing{List: Unread.Of(n.UserKey), Member: n.Key, Time: n.CreatedAt})
	}
	return listings
}
