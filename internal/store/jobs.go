package store

import (
	"context"
	"database/sql"
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"zfeed/internal/feed"
)

// Jobs returns up to limit jobs of a queue, those due soonest first, whether or not they are due yet.
func (s *Store) Jobs(ctx context.Context, queue feed.Queue, limit int) ([]*feed.Job, error) {
	return s.jobs(ctx, s.readers, headOfQueue, string(queue), limit)
}

const headOfQueue = `t.queue = $1 ORDER BY t.due_at, t.key LIMIT $2`

// PrefixedJobs returns the jobs whose compound keys have a first part, wherever they stand in their queue.
func (s *Store) PrefixedJobs(ctx context.Context, first string) ([]*feed.Job, error) {
	return s.jobs(ctx, s.readers, `t.key > $1 AND t.key < $2`, first, first+" ") // as in Prefixed
}

// Jobs returns all the jobs of a queue.
func (s *Snapshot) Jobs(queue feed.Queue) ([]*feed.Job, error) {
	return s.store.jobs(s.ctx, s.sql, headOfQueue, string(queue), math.MaxInt32)
}

// Queue is Store.Jobs within a write. It sees earlier writes, and reads the jobs for Get to find.
func (tx *Tx) Queue(queue feed.Queue, limit int) []*feed.Job {
	refs := Refs(feed.KindJob, tx.search(`SELECT key FROM jobs WHERE queue = $1 ORDER BY due_at, key LIMIT $2`, string(queue), limit))
	tx.Prefetch(refs...)
	var jobs []*feed.Job
	for _, ref := range refs {
		if job, found := tx.Get(ref).(*feed.Job); found {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

func (s *Store) jobs(ctx context.Context, q querier, where string, args ...any) (jobs []*feed.Job, err error) {
	query := `SELECT ` + tables[feed.KindJob].selected + ` FROM jobs t WHERE ` + where
	err = s.eachRecord(ctx, q, feed.KindJob, query, args, func(record feed.Record) error {
		jobs = append(jobs, record.(*feed.Job))
		return nil
	})
	return jobs, err
}

// CountJobs counts the jobs of a queue, and those among them whose last try failed.
func (s *Store) CountJobs(ctx context.Context, queue feed.Queue) (pending, failed int, err error) {
	err = s.eachRow(ctx, s.readers, `SELECT count(*), count(nullif(failures, 0)) FROM jobs WHERE queue = $1`, []any{string(queue)},
		func(rows *sql.Rows) error { return rows.Scan(&pending, &failed) })
	return pending, failed, err
}

// JobMetrics reports the jobs in each queue. They are counted in SQL at each scrape, so every server gives the same.
func (s *Store) JobMetrics() prometheus.Collector {
	pending := prometheus.NewDesc("zfeed_jobs_pending", "Jobs that are not finished.", []string{"queue"}, nil)
	failed := prometheus.NewDesc("zfeed_jobs_failed", "Unfinished jobs whose last try failed.", []string{"queue"}, nil)
	return prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		for _, queue := range []feed.Queue{feed.LedgerQueue, feed.WebhookQueue} {
			all, failing, err := s.CountJobs(ctx, queue)
			if err != nil {
				return // zfeed_sql_up tells of it
			}
			metrics <- prometheus.MustNewConstMetric(pending, prometheus.GaugeValue, float64(all), string(queue))
			metrics <- prometheus.MustNewConstMetric(failed, prometheus.GaugeValue, float64(failing), string(queue))
		}
	})
}
