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

// folderLock tells whether other Stores have a SQLite file open: each holds a
// shared lock on its folder. A nil folderLock is never alone.
type folderLock struct{ lock *flock.Flock }

func lockFolder(ctx context.Context, database string, log *slog.Logger) (*folderLock, error) {
	// Unlike a lock file, a folder cannot be left behind owned by another user. Windows locks only files.
	f := &folderLock{flock.New(filepath.Dir(database), flock.SetFlag(os.O_RDONLY))}
	if runtime.GOOS == "windows" {
		f.lock = flock.New(database + "-lock")
	}
	defer time.AfterFunc(time.Second, func() { log.Info("waiting for an import to commit") }).Stop()
	return f, f.join(ctx)
}

func (f *folderLock) join(ctx context.Context) error {
	wait, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	_, err := f.lock.TryRLockContext(wait, 2*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return fmt.Errorf("an import has held %s for %v: is it suspended?", f.lock, joinTimeout)
	}
	return err
}

func (f *folderLock) leave() error {
	if f == nil {
		return nil
	}
	return f.lock.Unlock()
}

// whetherAlone runs work. If it is told that it is alone, no other Store opens until it returns.
func (f *folderLock) whetherAlone(ctx context.Context, work func(isAlone bool) error) error {
	if f == nil {
		return work(false)
	}
	if err := f.leave(); err != nil {
		return err
	}
	isAlone, err := f.lock.TryLock()
	switch {
	case err != nil:
		return err
	case isAlone:
		return errors.Join(work(true), f.leave(), f.join(context.WithoutCancel(ctx)))
	}
	if err := f.join(ctx); err != nil {
		return err
	}
	return work(false)
}
