package feed

// Mark is a point in the change log.
type Mark struct {
	// Position counts commits, in the order they took effect.
	Position int64
	// Stamp is random. It tells this commit from one at the same position in
	// a database that was restored from a backup and written to again.
	Stamp int64
}

// Commit is one row of the change log. Its JSON is a stored format.
type Commit struct {
	Mark `json:"-"`
	// PreviousStamp is the Stamp of the commit before.
	PreviousStamp int64 `json:"follows"`
	// Reset means that any record may have changed, so caches start afresh.
	Reset bool `json:"reset,omitempty"`
	// Bulk narrows a Reset, as a large import does: only Lists changed, and their Items are not logged.
	Bulk    bool         `json:"bulk,omitempty"`
	Records []Ref        `json:"records,omitempty"`
	Lists   []ListChange `json:"lists,omitempty"`
	// Saved holds the new form of each of Records, nil if deleted. Only the process that committed has it.
	Saved []Record `json:"-"`
}

// Previous returns the mark of the commit before.
func (c *Commit) Previous() Mark { return Mark{c.Position - 1, c.PreviousStamp} }

// ListChange is what one commit did to one list.
type ListChange struct {
	List List `json:"list"`
	// Size is the list's size afterwards.
	Size int `json:"size"`
	// Prior is the position of the list's change before this one, which chains a list's history.
	Prior int64        `json:"prior"`
	Items []ItemChange `json:"items"`
}

// ItemChange is what one commit did to one member. Old is nil if it was added,
// New if it was removed, and they are equal if only its record changed.
type ItemChange struct {
	Member string  `json:"member"`
	Old    *Scores `json:"old,omitempty"`
	New    *Scores `json:"new,omitempty"`
}

// Growth is 1 for an addition, -1 for a removal and otherwise 0.
func (c ItemChange) Growth() int {
	switch {
	case c.Old == nil:
		return 1
	case c.New == nil:
		return -1
	}
	return 0
}

// Reorders reports whether the change alters the list as sorted one way.
func (c ItemChange) Reorders(sort Sort) bool { return c.Growth() != 0 || c.Old[sort] != c.New[sort] }
