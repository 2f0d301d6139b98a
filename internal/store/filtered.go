package store

import (
	"context"
	"slices"

	"zfeed/internal/budget"
	"zfeed/internal/feed"
)

const (
	// firstStride is how many entries the first attempt tests for each that the scan needs.
	firstStride = 3
	// budgetGrowth is how much more each round of attempts may read than the one before.
	budgetGrowth = 8
	// costlyBudget is what SQL reads in a few milliseconds. A larger attempt waits for its turn.
	costlyBudget = 2000
)

// scanFiltered answers a scan whose filter the index of its order cannot serve.
//
// If much passes the filter, it is cheapest to test entries in order until the page is full. If little does,
// it is cheapest to collect all of that, from the text index or the range, and sort it. No statistics tell
// which holds, so each way is tried within a growing budget. The cost is a small multiple of the cheapest way's.
func (s *Store) scanFiltered(ctx context.Context, q querier, scan listScan, lists []feed.List, found map[feed.List]Slice) error {
	type attempt struct {
		statement *statement[scanShape]
		entries   int
	}
	for entries := firstStride * (scan.Limit + scan.Skip); ; entries *= budgetGrowth {
		var attempts []attempt
		if !scan.shape.CountBehind && !scan.shape.CountTotal {
			attempts = append(attempts, attempt{testingScan, entries})
		}
		if scan.Filter.Search != "" {
			attempts = append(attempts, attempt{wordsScan, entries * budgetGrowth})
		}
		attempts = append(attempts, attempt{rangeScan, entries * budgetGrowth})

		for _, next := range attempts {
			if next.entries > costlyBudget {
				if err := budget.From(ctx).AwaitTurn(ctx); err != nil {
					return err
				}
			}
			scan.values["budget"] = next.entries
			through := q
			if next.statement == testingScan && scan.shape.Stamp == "" {
				through = briefIfFew(q, len(lists)*next.entries)
			}
			if err := s.runScan(ctx, through, next.statement, scan, lists, found); err != nil {
				return err
			}
			lists = slices.DeleteFunc(slices.Clone(lists), func(list feed.List) bool {
				_, settled := found[list]
				return settled
			})
			if len(lists) == 0 {
				return nil
			}
		}
	}
}

// testingScan tests up to $budget entries on either side of the starting point. Behind is null if that did not settle it.
var testingScan = newStatement[scanShape](keysetTerms, searchTerms, `
{{define "passes"}}{{template "in range"}} {{if .Words}} AND {{template "matches" .}} {{end}}{{end}}
{{define "those ahead"}}entries WHERE list = wanted.value AND {{template "ahead" .}}{{template "unchanged" .}} ORDER BY {{template "onward" .}}{{end}}
{{define "those behind"}}entries WHERE list = wanted.value AND {{template "behind" .}}{{template "unchanged" .}} ORDER BY {{template "backward" .}}{{end}}

SELECT wanted.value, coalesce(l.version, 0), s.head, s.horizon,
	(SELECT 1 FROM {{template "those ahead" .}} LIMIT 1 OFFSET {{template "budget"}}) IS NULL AS settled,
	0 AS total,
	{{if .Anchored}}
		coalesce(
			(SELECT 1 FROM (SELECT * FROM {{template "those behind" .}} LIMIT {{template "budget"}}) e WHERE {{template "passes" .}} LIMIT 1),
			CASE WHEN (SELECT 1 FROM {{template "those behind" .}} LIMIT 1 OFFSET {{template "budget"}}) IS NULL THEN 0 END)
	{{else}}
		0
	{{end}} AS behind,
	(SELECT {{template "packed" .}} FROM (
		SELECT {{.Score}}, member FROM (SELECT * FROM {{template "those ahead" .}} LIMIT {{template "budget"}}) e
		WHERE {{template "passes" .}} ORDER BY {{template "onward" .}} {{template "page"}}) page) AS entries
FROM state s CROSS JOIN {{.TextSet "$lists" "wanted"}} LEFT JOIN lists l ON l.name = wanted.value`)

// collectingScan answers from all that passes the filter, which "collected" yields, unless that is not "affordable".
const collectingScan = `
SELECT list, version, head, horizon, affordable AS settled,
	{{if .CountTotal}}
		CASE WHEN affordable THEN (SELECT count({{.Score}}) FROM {{template "collected" .Live}}) END
	{{else}}
		0
	{{end}} AS total,
	CASE WHEN affordable THEN
		{{if .Anchored}} (SELECT count(*) FROM {{template "collected" .}} WHERE {{template "behind" .}}) {{else}} 0 {{end}}
	END AS behind,
	CASE WHEN affordable THEN (SELECT {{template "packed" .}} FROM (
		SELECT {{.Score}}, member FROM {{template "collected" .}} WHERE {{template "ahead" .}}
		ORDER BY {{template "onward" .}} {{template "page"}}) page)
	END AS entries
FROM (
	SELECT wanted.value AS list, coalesce(l.version, 0) AS version, s.head, s.horizon, {{template "affordable" .}} AS affordable
	FROM state s CROSS JOIN {{.TextSet "$lists" "wanted"}} LEFT JOIN lists l ON l.name = wanted.value
	{{template "fence" .}}) wanted

{{- /* A fence keeps a subquery from being merged into its user, which would repeat its work or choose another index. */}}
{{define "fence"}}LIMIT {{if .Postgres}} ALL {{else}} -1 {{end}} OFFSET 0{{end}}`

// rangeScan collects a list's entries within the range, if there are at most $budget.
var rangeScan = newStatement[scanShape](keysetTerms, searchTerms, `
{{define "affordable"}}(SELECT 1 FROM entries WHERE list = wanted.value AND {{template "in range"}}
	ORDER BY time_score LIMIT 1 OFFSET {{template "budget"}}) IS NULL{{end}}

{{define "collected"}}(SELECT {{.Score}}, member FROM entries e
	WHERE e.list = wanted.list AND {{template "in range"}}{{template "unchanged" .}} {{if .Words}} AND {{template "matches" .}} {{end}}
	ORDER BY time_score {{template "fence" .}}) collected{{end}}`, collectingScan)

// wordsScan collects what the text index finds, if that is at most $budget items. Those not in the list have no score.
var wordsScan = newStatement[scanShape](keysetTerms, searchTerms, `
{{define "affordable"}}(SELECT count(*) FROM candidates) <= {{template "budget"}}{{end}}

{{define "collected"}}(SELECT key AS member,
		(SELECT {{.Score}} FROM (SELECT * FROM entries WHERE list = wanted.list AND member = candidates.key LIMIT 1) e
			WHERE {{template "in range"}}{{template "unchanged" .}}) AS {{.Score}}
	FROM candidates {{template "fence" .}}) collected{{end}}

WITH candidates AS MATERIALIZED ({{template "candidates" .}})`, collectingScan)
