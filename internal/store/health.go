package store

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"zfeed/internal/failure"
	"zfeed/internal/feed"
)

// A diagnosis is what a driver's error means.
type diagnosis struct {
	failure.Cause
	// isOutage means that the statement was not at fault, so it may succeed later.
	isOutage    bool
	stopsWrites bool
}

func outage(name, cure string) diagnosis {
	return diagnosis{Name: name, Cure: cure, isOutage: true}
}

func writeOutage(name, cure string) diagnosis {
	return diagnosis{Name: name, Cure: cure, isOutage: true, stopsWrites: true}
}

func refusal(name, cure string) diagnosis {
	return diagnosis{Name: name, Cure: cure}
}

// The diagnoses that both databases share.
var (
	diskFull  = writeOutage("disk_full", "make room on the database's disk")
	diskError = writeOutage("disk_error", "check the database's disk, its quota and its mount")
	corrupt   = refusal("corrupt", "restore the database from a backup")
	stalled   = outage("stalled", "look for a long transaction, a slow disk or a missing synchronous standby")
)

// health is what a Store knows of SQL's failures.
type health struct {
	log      *slog.Logger
	failures *failure.Reporter
	// failedAt is when the last outage was seen, in Unix microseconds.
	failedAt      atomic.Int64
	refusesWrites atomic.Bool
}

func newHealth(log *slog.Logger) *health {
	counter := prometheus.CounterOpts{Name: "zfeed_sql_errors_total", Help: "Statements and connections that failed, by cause."}
	return &health{log: log, failures: failure.NewReporter(log, "SQL failed", counter)}
}

func (h *health) noteFailure(found diagnosis, err error) {
	h.failures.Report(found.Cause, err)
	if found.isOutage {
		h.failedAt.Store(time.Now().UnixMicro())
	}
	if found.stopsWrites {
		h.refusesWrites.Store(true)
	}
}

// noteWrite records that a change reached the disk.
func (h *health) noteWrite() {
	if h.refusesWrites.Swap(false) {
		h.log.Info("SQL takes writes again")
	}
}

// Metrics returns the store's metrics, for the caller to register.
func (s *Store) Metrics() []prometheus.Collector {
	options := prometheus.GaugeOpts{Name: "zfeed_sql_writable", Help: "0 from when SQL or its disk refuses a write or a checkpoint until it takes a write."}
	writable := prometheus.NewGaugeFunc(options, func() float64 {
		if s.health.refusesWrites.Load() {
			return 0
		}
		return 1
	})
	return []prometheus.Collector{s.health.failures, writable}
}

// translate reports a driver's error, and turns it into UNAVAILABLE where trying again later could help.
func (s *Store) translate(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		cause := context.Cause(ctx)
		if feed.CodeOf(cause) == feed.Unavailable {
			s.health.noteFailure(stalled, cause)
		}
		return cause
	}
	found := s.dialect.diagnose(err)
	s.health.noteFailure(found, err)
	if found.isOutage {
		return feed.DatabaseDown(err)
	}
	return err
}

// commitFailed is translate for a commit. That may have taken effect, so it is always UNAVAILABLE, which is never tried again.
func (s *Store) commitFailed(ctx context.Context, err error) error {
	translated := s.translate(ctx, err)
	if feed.CodeOf(translated) == feed.Unavailable {
		return translated
	}
	return feed.DatabaseDown(err)
}

// withCure adds what the operator can do to an error that stops zfeed from starting.
func (s *Store) withCure(err error) error {
	cure := s.dialect.diagnose(err).Cure
	if cure == "" {
		return err
	}
	return fmt.Errorf("%w; %s", err, cure)
}

// CheckWritable fails if the database would refuse every write. It changes nothing.
func (s *Store) CheckWritable(ctx context.Context) error {
	tx, err := s.dialect.begin(ctx, s.writer)
	if err == nil {
		defer tx.Rollback()
		_, err = tx.ExecContext(ctx, `DELETE FROM `+migrationsTable+` WHERE 1 = 0`)
	}
	if err != nil {
		return fmt.Errorf("the database takes no writes: %w", s.withCure(err))
	}
	return nil
}
