package service

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// leaverMemory outlasts the time that the caches take to show a job's last step.
const leaverMemory = time.Minute

// leavers are the deleted users whose posts and comments a job may still be deleting.
// Knowing them spares every page a look at its authors' tombstones.
type leavers struct {
	writing sync.Mutex
	// noted has the time at which each was last known to be leaving. It is replaced, never changed.
	noted atomic.Pointer[map[string]time.Time]
}

func (l *leavers) has(user string) bool {
	noted := l.noted.Load()
	return noted != nil && !(*noted)[user].IsZero()
}

// note adds users, and forgets those whose jobs have not been seen for a while.
func (l *leavers) note(users ...string) {
	if len(users) == 0 && l.noted.Load() == nil {
		return
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	noted := map[string]time.Time{}
	if former := l.noted.Load(); former != nil {
		maps.Copy(noted, *former)
	}
	maps.DeleteFunc(noted, func(_ string, at time.Time) bool { return time.Since(at) > leaverMemory })
	for _, user := range users {
		noted[user] = time.Now()
	}
	if len(noted) == 0 {
		l.noted.Store(nil)
	} else {
		l.noted.Store(&noted)
	}
}
