package store

import (
	"context"
	"database/sql"
	"strings"

	"zfeed/internal/feed"
)

// wordTables names, for each kind that can be searched, the table that holds its records' feed.Words.
// In SQLite, its text index is the table of that name with _index after it.
var wordTables = map[feed.Kind]string{feed.KindPost: "post_words", feed.KindComment: "comment_words", feed.KindVideo: "video_words"}

// A searchShape is what a search adds to the shape of a scan.
type searchShape struct {
	// Words is the table to search, or "" if there is no search.
	Words string
	// OtherNeedles is set if there is more than one needle.
	OtherNeedles bool
}

// searchTerms define a match by feed.Search's needles, so both databases give the same results.
// Their text indexes only narrow down the candidates.
const searchTerms = `
{{- define "position"}}{{if .Postgres}}strpos{{else}}instr{{end}}{{end}}

{{- define "has needles"}}{{template "position" .}}(w.tokens || w.runs, $needle) > 0
	{{if .OtherNeedles}}
		AND (SELECT 1 FROM {{.TextSet "$other_needles" "needle"}} WHERE {{template "position" .}}(w.tokens || w.runs, needle.value) = 0 LIMIT 1) IS NULL
	{{end}}{{end}}

{{- define "matches"}}(SELECT {{template "has needles" .}} FROM {{.Words}} w WHERE w.key = e.member){{end}}

{{- /* One more candidate than the budget shows that there are too many. One that does not match has no key. */}}
{{- define "candidates"}}SELECT CASE WHEN {{template "has needles" .}} THEN key END AS key
	{{if .Postgres}}
		FROM {{.Words}}_candidates($tokens, {{template "budget"}} + 1) w
	{{else}}
		FROM {{.Words}}_index i CROSS JOIN {{.Words}} w WHERE {{.Words}}_index MATCH $tokens AND w.id = i.rowid LIMIT {{template "budget"}} + 1
	{{end}}{{end}}
`

// addSearch completes a shape and its values for a search of one kind.
func addSearch(shape *scanShape, given values, kind feed.Kind, search feed.Search) {
	needles := search.Needles()
	shape.searchShape = searchShape{Words: wordTables[kind], OtherNeedles: len(needles) > 1}
	given["needle"] = needles[0]
	given["other_needles"] = shape.dialect.textSetArg(needles[1:])
	given["tokens"] = indexQuery(search.Tokens(), shape.Postgres())
}

// Matches are the records that a search finds at a log position, whether or not they are listed.
type Matches struct {
	Keys     []string
	Position int64
	// All is false if there may be others.
	All bool
}

var matchesQuery = newStatement[scanShape](keysetTerms, searchTerms, `
SELECT (SELECT head FROM state), count(*) <= {{template "budget"}}, coalesce(string_agg(key, '`+"\n"+`'), '') FROM ({{template "candidates" .}}) found`)

// Matches finds the records of a kind that a search matches, if the text index nominates no more than limit.
func (s *Store) Matches(ctx context.Context, kind feed.Kind, search feed.Search, limit int) (matches Matches, err error) {
	shape, given := scanShape{inDialect: inDialect{s.dialect}}, values{"budget": limit}
	addSearch(&shape, given, kind, search)
	query, args := matchesQuery.bind(shape, given)
	err = s.eachRow(ctx, s.readers, query, args, func(rows *sql.Rows) error {
		var keys string
		err := rows.Scan(&matches.Position, &matches.All, &keys)
		matches.Keys = feed.SplitLines(keys)
		return err
	})
	return matches, err
}

// indexQuery asks a text index for all of the tokens. They hold no quotes, or anything else that is syntax.
// PostgreSQL indexes an oversize text as an ellipsis, which makes it a candidate in every search.
func indexQuery(tokens []feed.Token, postgres bool) string {
	quote, prefix, and, orOversize := `"`, `*`, ` AND `, ``
	if postgres {
		quote, prefix, and, orOversize = `'`, `:*`, ` & `, ` | '…'`
	}
	terms := make([]string, len(tokens))
	for i, token := range tokens {
		terms[i] = quote + token.Text + quote
		if token.Prefix {
			terms[i] += prefix
		}
	}
	return strings.Join(terms, and) + orOversize
}
