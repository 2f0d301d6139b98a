package feed

import "cmp"

// User is a person, named by a token's subject or an import.
type User struct {
	Key string
	// Name is "" until the user has one.
	Name      string
	AvatarURL *string
	// Karma is the sum of Credit over the user's posts and comments.
	Karma int
}

func (u *User) ID() Ref { return Ref{KindUser, u.Key} }

// DisplayName falls back to the key.
func (u *User) DisplayName() string { return cmp.Or(u.Name, u.Key) }

func (u *User) Fields(f Fields) {
	f.Text("key", &u.Key)
	f.Text("name", &u.Name)
	f.OptionalText("avatar_url", &u.AvatarURL)
	f.Int("karma", &u.Karma)
}

func (u *User) Listings() []Listing {
	return []Listing{{List: Users.Of(""), Member: u.Key, Votes: u.Karma}}
}

// Viewer is the signed-in user's private side.
type Viewer struct{ Key string }

func (v *Viewer) ID() Ref { return Ref{KindViewer, v.Key} }

// Credited is a record whose votes add to its author's karma.
type Credited interface {
	Record
	// Credit returns the author's key, "" if there is none, and the karma earned.
	Credit() (author string, karma int)
}
