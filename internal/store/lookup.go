package store

import (
	"context"
	"database/sql"

	"zfeed/internal/feed"
)

// Lookup finds members in lists, by one statement.
func (s *Store) Lookup(ctx context.Context, lookup feed.Lookup) ([]feed.Sighting, error) {
	score, above := scoreColumns[lookup.Sort], `0`
	if lookup.Count {
		above = `(SELECT count(*) FROM entries a WHERE a.list = e.list AND a.` + score + ` IS NOT NULL
			AND (a.` + score + `, a.member) > (e.` + score + `, e.member))`
	}
	query := `SELECT wanted.value, coalesce(l.size, 0), s.head, coalesce(e.member, ''), coalesce(e.` + score + `, 0), ` + above + `
		FROM state s CROSS JOIN ` + s.dialect.textSet("$1", "wanted") + ` LEFT JOIN lists l ON l.name = wanted.value
		LEFT JOIN entries e ON e.list = wanted.value AND e.member ` + s.dialect.inTextSet("$2")
	args := []any{s.dialect.textSetArg(listNames(lookup.Lists)), s.dialect.textSetArg(lookup.Members)}

	found := make(map[feed.List]feed.Sighting, len(lookup.Lists))
	err := s.eachRow(ctx, s.readers, query, args, func(rows *sql.Rows) error {
		var list feed.List
		var sighting feed.Sighting
		var member string
		var place feed.Place
		if err := rows.Scan(&list, &sighting.Total, &sighting.Position, &member, &place.Score, &place.Above); err != nil {
			return err
		}
		if _, seen := found[list]; !seen {
			sighting.Places = map[string]feed.Place{}
			found[list] = sighting
		}
		if member != "" {
			found[list].Places[member] = place
		}
		return nil
	})
	sightings := make([]feed.Sighting, len(lookup.Lists))
	for i, list := range lookup.Lists {
		sightings[i] = found[list]
	}
	return sightings, err
}
