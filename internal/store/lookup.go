package store

import (
	"context"
	"database/sql"
	"slices"

	"zfeed/internal/feed"
)

// Lookup finds members in lists, by one statement.
func (s *Store) Lookup(ctx context.Context, lookup feed.Lookup) ([]feed.Sighting, error) {
	score, above := scoreColumns[lookup.Sort], `0`
	query := `SELECT wanted.value AS list, coalesce(l.size, 0) AS size, s.head, coalesce(e.member, '') AS member, coalesce(e.` + score + `, 0) AS score
		FROM state s CROSS JOIN ` + s.dialect.textSet("$1", "wanted") + ` LEFT JOIN lists l ON l.name = wanted.value
		LEFT JOIN entries e ON e.list = wanted.value AND e.member ` + s.dialect.inTextSet("$2")
	if lookup.Count {
		// Each member counts only as far as the one found above it, so a page of ranks costs as much as one.
		query = `SELECT *, lag(score, 1, 9223372036854775807) OVER downward AS last_score, lag(member, 1, '') OVER downward AS last_member
			FROM (` + query + `) found WINDOW downward AS (PARTITION BY list ORDER BY score DESC, member DESC)`
		above = `CAST(sum(CASE WHEN member = '' THEN 0 ELSE (SELECT count(*) FROM entries a WHERE a.list = f.list AND a.` + score + ` IS NOT NULL
			AND (a.` + score + `, a.member) > (f.score, f.member) AND (a.` + score + `, a.member) <= (f.last_score, f.last_member)) END)
			OVER (PARTITION BY list ORDER BY score DESC, member DESC) AS bigint)`
	}
	query = `SELECT list, size, head, member, score, ` + above + ` FROM (` + query + `) f`
	distinct := func(texts []string) any {
		return s.dialect.textSetArg(slices.Compact(slices.Sorted(slices.Values(texts))))
	}

	found := make(map[feed.List]feed.Sighting, len(lookup.Lists))
	err := s.eachRow(ctx, s.readers, query, []any{distinct(listNames(lookup.Lists)), distinct(lookup.Members)}, func(rows *sql.Rows) error {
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
