package feed

import (
	"cmp"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// Parts are the stored lists that a list is made of. A stored list is its own
// only part; a home feed has many. Parts are shared, and must not be altered.
type Parts struct {
	Union
	// ChosenBy are the lists whose members name the others. A stored list has none.
	ChosenBy []List

	// Only subscriptions look parts up, so pages do not pay for roles.
	indexing sync.Once
	roles    map[List]role
}

type role byte

const (
	included role = iota + 1
	excluded
)

// OwnParts returns the parts of a stored list.
func OwnParts(list List) *Parts { return &Parts{Lists: []List{list}} }

// Stored reports whether these are the parts of a stored list.
func (p *Parts) Stored() bool { return p.ChosenBy == nil }

// Digest tells one choice of parts from another, whatever their order. It is zero only for a stored list.
func (p *Parts) Digest() (sum uint64) {
	if p.Stored() {
		return 0
	}
	for _, list := range p.Lists {
		sum += xxhash.Sum64String(string(list))
	}
	for _, list := range p.Without {
		sum -= xxhash.Sum64String(string(list))
	}
	return max(sum, 1)
}

// Includes reports whether a list is one of Lists.
func (p *Parts) Includes(list List) bool { return p.roleOf(list) == included }

// Excludes reports whether a list is one of Without.
func (p *Parts) Excludes(list List) bool { return p.roleOf(list) == excluded }

func (p *Parts) roleOf(list List) role {
	p.indexing.Do(func() {
		p.roles = make(map[List]role, len(p.Lists)+len(p.Without))
		for _, part := range p.Lists {
			p.roles[part] = included
		}
		for _, part := range p.Without {
			p.roles[part] = excluded
		}
	})
	return p.roles[list]
}

// Hold reports whether a record's own listings put it in the whole.
func (p *Parts) Hold(record Record) bool {
	held := false
	for _, listing := range record.Listings() {
		if p.Excludes(listing.List) {
			return false
		}
		held = held || p.Includes(listing.List)
	}
	return held
}

// Merge returns what one commit did to the whole, given what it did to the parts: one change
// for each item. It relies on a commit naming a changed item in every live list that holds it.
func (p *Parts) Merge(changes []*ListChange) []ItemChange {
	if len(changes) == 1 && p.Includes(changes[0].List) {
		return changes[0].Items
	}
	var merged []ItemChange
	index := map[string]int{}
	for _, change := range changes {
		if !p.Includes(change.List) {
			continue
		}
		for _, item := range change.Items {
			i, known := index[item.Member]
			if !known {
				index[item.Member] = len(merged)
				merged = append(merged, item)
				continue
			}
			merged[i].Old = cmp.Or(merged[i].Old, item.Old)
			merged[i].New = cmp.Or(merged[i].New, item.New)
		}
	}
	for _, change := range changes {
		if !p.Excludes(change.List) {
			continue
		}
		for _, item := range change.Items {
			i, known := index[item.Member]
			if known && item.Old != nil {
				merged[i].Old = nil
			}
			if known && item.New != nil {
				merged[i].New = nil
			}
		}
	}
	return slices.DeleteFunc(merged, func(item ItemChange) bool { return item.Old == nil && item.New == nil })
}
