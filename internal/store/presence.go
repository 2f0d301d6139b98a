package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// joinTimeout is several of a lone import's turns.
const joinTimeout = 2 * time.Minute

// presence tells whether other Stores have a SQLite file open: each holds a
// shared lock on its folder. A nil presence is never alone.
type presence struct{ lock *flock.Flock }

func announcePresence(ctx context.Context, database string, log *slog.Logger) (*presence, error) {
	database, err := filepath.EvalSymlinks(database)
	if err != nil {
		return nil, err
	}
	// Unlike a lock file, a folder cannot be left behind owned by another user. Windows locks only files.
	p := &presence{flock.New(filepath.Dir(database), flock.SetFlag(os.O_RDONLY))}
	if runtime.GOOS == "windows" {
		p.lock = flock.New(database + "-lock")
	}
	defer time.AfterFunc(time.Second, func() { log.Info("waiting for an import to commit") }).Stop()
	return p, p.join(ctx)
}

func (p *presence) join(ctx context.Context) error {
	wait, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	_, err := p.lock.TryRLockContext(wait, 2*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("an import has held %s for %v: is it suspended?", p.lock, joinTimeout)
	}
	return err
}

func (p *presence) leave() error {
	if p == nil {
		return nil
	}
	return p.lock.Unlock()
}

// whetherAlone runs work. If it is told that it is alone, no other Store opens until it returns.
func (p *presence) whetherAlone(ctx context.Context, work func(isAlone bool) error) error {
	if p == nil {
		return work(false)
	}
	if err := p.leave(); err != nil {
		return err
	}
	isAlone, err := p.lock.TryLock()
	switch {
	case err != nil:
		return err
	case isAlone:
		return errors.Join(work(true), p.leave(), p.join(context.WithoutCancel(ctx)))
	}
	if err := p.join(ctx); err != nil {
		return err
	}
	return work(false)
}
