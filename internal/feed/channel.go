package feed

// Channel is a camera, a series or a creator.
type Channel struct {
	Key      string
	Name     string
	IsPublic bool
}

func (c *Channel) ID() Ref             { return Ref{KindChannel, c.Key} }
func (c *Channel) Listings() []Listing { return nil }

func (c *Channel) Guard() string {
	if c.IsPublic {
		return ""
	}
	return c.Key
}

func (c *Channel) Fields(f Fields) {
	f.Text("key", &c.Key)
	f.Text("name", &c.Name)
	f.Bool("is_public", &c.IsPublic)
}

// Member is one user's membership of one channel.
type Member struct {
	Key        string
	ChannelKey string
	UserKey    string
}

// NewMember builds a membership, and with it the key to look one up.
func NewMember(channel, user string) *Member {
	return &Member{channel + keySeparator + user, channel, user}
}

func (m *Member) ID() Ref { return Ref{KindMember, m.Key} }

func (m *Member) Fields(f Fields) {
	f.Text("key", &m.Key)
	f.Text("channel_key", &m.ChannelKey)
	f.Text("user_key", &m.UserKey)
}

// Listings gives every channel the same score, so that they sort by key.
func (m *Member) Listings() []Listing {
	return []Listing{{List: UserChannels.Of(m.UserKey), Member: m.ChannelKey}}
}
