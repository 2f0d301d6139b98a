package store

import (
	"context"
	"database/sql"
	"slices"

	"zfeed/internal/feed"
)

// indexWords brings the words of records in step with their changed rows. It leaves alone those whose text is the same.
func (g *group) indexWords(changed []*row) {
	reworded := map[feed.Kind][]*row{}
	var partners []feed.Ref
	for _, r := range changed {
		kind := r.ref.Kind
		switch {
		case kind == feed.KindContent && !feed.Equal(r.stored, r.accepted):
			partners = append(partners, feed.KindPost.Ref(r.ref.Key))
		case wordTables[kind] != "" && needsWords(r):
			reworded[kind] = append(reworded[kind], r)
		}
	}
	// A post is searched together with its content, and either may have changed alone.
	g.load(partners)
	for _, ref := range partners {
		post := g.rows[ref]
		if !needsWords(post) {
			reworded[feed.KindPost] = append(reworded[feed.KindPost], post)
		}
	}
	partners = partners[:0]
	for _, post := range reworded[feed.KindPost] {
		if post.accepted != nil {
			partners = append(partners, feed.KindContent.Ref(post.ref.Key))
		}
	}
	g.load(partners)

	for kind, rows := range reworded {
		g.replaceWords(wordsShape{inDialect{g.store.dialect}, wordTables[kind]}, rows)
	}
}

func needsWords(r *row) bool {
	return r.relist || !slices.Equal(feed.SearchedTexts(r.stored), feed.SearchedTexts(r.accepted))
}

type wordsShape struct {
	inDialect
	Words string
}

// PostgreSQL keeps its text index by itself. SQLite's could be kept by triggers, but would then write a segment for each row.
var (
	unindexWords = newStatement[wordsShape](`INSERT INTO {{.Words}}_index ({{.Words}}_index, rowid, tokens)
		SELECT 'delete', id, tokens FROM {{.Words}} WHERE key {{.InTextSet "$keys"}} ORDER BY id`)
	deleteWords   = newStatement[wordsShape](`DELETE FROM {{.Words}} WHERE key {{.InTextSet "$keys"}}`)
	indexNewWords = newStatement[wordsShape](`INSERT INTO {{.Words}}_index (rowid, tokens)
		SELECT id, tokens FROM {{.Words}} WHERE id > (SELECT max(id) FROM {{.Words}}) - $count`)
)

func (g *group) replaceWords(shape wordsShape, rows []*row) {
	var stale []string
	var fresh [][]any
	for _, r := range rows {
		if r.stored != nil {
			stale = append(stale, r.ref.Key)
		}
		if r.accepted != nil {
			words := g.wordsOf(r.accepted)
			fresh = append(fresh, []any{r.ref.Key, words.Tokens, words.Runs})
		}
	}
	run := func(statement *statement[wordsShape], given values) {
		query, args := statement.bind(shape, given)
		g.exec(query, args...)
	}

	if len(stale) > 0 {
		keys := values{"keys": g.store.dialect.textSetArg(stale)}
		if !shape.Postgres() {
			run(unindexWords, keys)
		}
		run(deleteWords, keys)
	}
	g.insertRows(shape.Words+` (key, tokens, runs)`, []string{textColumn, textColumn, textColumn}, fresh, ``)
	if len(fresh) > 0 && !shape.Postgres() {
		run(indexNewWords, values{"count": len(fresh)})
	}
}

func (g *group) wordsOf(record feed.Record) feed.Words {
	texts := feed.SearchedTexts(record)
	if ref := record.ID(); ref.Kind == feed.KindPost {
		content := g.rows[feed.KindContent.Ref(ref.Key)].accepted
		texts = append(texts, feed.SearchedTexts(content)...)
	}
	return feed.WordsOf(texts...)
}

// pagesPerMerge is how much of SQLite's text index one transaction rewrites.
const pagesPerMerge = 300

// mergeWords joins the segments of each of SQLite's text indexes that an import of so many rows may have doubled.
// A search looks into every segment, and an import leaves many.
func (s *Store) mergeWords(ctx context.Context, rows int) error {
	if (inDialect{s.dialect}).Postgres() {
		return nil
	}
	for _, table := range wordTables {
		// A negative number of pages starts a merge of all segments, and a positive one goes on with it.
		for pages, more := -pagesPerMerge, true; more; pages = pagesPerMerge {
			err := s.transact(ctx, whole, func(g *group) error {
				before := g.totalChanges()
				g.exec(`INSERT INTO `+table+`_index (`+table+`_index, rank) SELECT 'merge', $1 WHERE (SELECT max(id) FROM `+table+`) / 2 <= $2`, pages, rows)
				more = g.totalChanges()-before > 1 // the command itself counts as one
				return nil
			})
			if err != nil {
				return err
			}
			s.rest(ctx)
		}
	}
	return nil
}

func (g *group) totalChanges() (changes int64) {
	g.query(`SELECT total_changes()`, nil, func(rows *sql.Rows) error { return rows.Scan(&changes) })
	return changes
}
