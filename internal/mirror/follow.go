package mirror

import (
	"context"
	"slices"
	"sync"
	"time"

	"zfeed/cache"
	"zfeed/internal/feed"
	"zfeed/internal/store"
)

const (
	// logTimeout is how long SQL may be silent before it counts as out of reach.
	logTimeout = 2 * time.Second
	// commitsPerRead bounds one read of the log.
	commitsPerRead = 256
	// maxCatchUp is the most commits worth applying. Further behind, an empty cache is current sooner.
	maxCatchUp = 10_000
)

// A syncRequest asks that this server's own commits reach the cache, and perhaps for more.
type syncRequest struct {
	readLog bool
	// announced is a position that some server says it has committed.
	announced int64
	// readMark is set by a reader that did not find the mark it expected.
	readMark bool
}

// A follower is the state of following the log. One sync runs at a time.
type follower struct {
	// inbox holds this server's own commits, which need not be read back.
	inboxMu   sync.Mutex
	inbox     []*feed.Commit
	inboxHead int64

	// mark is the one last seen in Redis, if markKnown.
	mark      cache.Mark
	markKnown bool
	// connections is how many had been made to Redis when the log was last read.
	connections int64
	// unannounced commits were followed, but not yet given to listen.
	unannounced []*feed.Commit

	announcing sync.Mutex
	listen     func([]*feed.Commit)
	announced  int64
}

func (f *follower) hear(head feed.Mark, commits []*feed.Commit) {
	f.inboxMu.Lock()
	defer f.inboxMu.Unlock()
	f.inbox, f.inboxHead = append(f.inbox, commits...), max(f.inboxHead, head.Position)
}

// sync follows the log, applies it to the cache, and only then requires it of
// reads, which would otherwise go to SQL for the moment in between.
func (m *Mirror) sync(requests []syncRequest) {
	f := &m.follower
	f.inboxMu.Lock()
	own, committed := f.inbox, f.inboxHead
	f.inbox, f.inboxHead = nil, 0
	f.inboxMu.Unlock()
	m.follow(own)

	head := m.recent.head().Position
	readLog := committed > head
	for _, r := range requests {
		readLog = readLog || r.readLog || r.announced > head
		f.markKnown = f.markKnown && !r.readMark
	}
	atHead := readLog && m.readLog()
	if head = m.recent.head().Position; atHead && slices.ContainsFunc(requests, func(r syncRequest) bool { return r.announced > head }) {
		f.markKnown = false // Redis may hold commits that SQL has lost
	}
	epoch := m.push()

	head = m.recent.head().Position
	if !atHead { // only SQL can lower what is required, after a restore
		head = max(head, committed, m.required.Load())
	}
	m.required.Store(head)
	m.epoch.Store(epoch) // these two after required, which readers load last
	m.vetted.Store(f.connections)

	if len(f.unannounced) > 0 {
		f.announcing.Lock()
		defer f.announcing.Unlock()
		f.listen(f.unannounced)
		f.announced, f.unannounced = f.unannounced[len(f.unannounced)-1].Position, nil
	}
}

// follow takes those of the commits that continue from the head.
func (m *Mirror) follow(commits []*feed.Commit) {
	for _, commit := range commits {
		if commit.Previous() == m.recent.head() {
			m.advance(commit)
		}
	}
}

func (m *Mirror) advance(commit *feed.Commit) {
	m.recent.add(commit)
	m.follower.unannounced = append(m.follower.unannounced, commit)
}

// readLog follows the log to the head it has now, and reports whether SQL answered.
func (m *Mirror) readLog() bool {
	m.follower.connections = m.cache.Connections()
	for target := int64(0); ; {
		tail, ok := m.tail(m.recent.head())
		if !ok {
			return false
		}
		if tail.Broken {
			m.advance(&feed.Commit{Mark: tail.Head, Reset: true})
			return true
		}
		m.follow(tail.Commits)
		if target == 0 {
			target = tail.Head.Position
		}
		if m.recent.head().Position >= target {
			return true
		}
	}
}

// tail reads the log, and notes whether SQL is within reach.
func (m *Mirror) tail(after feed.Mark) (store.Tail, bool) {
	ctx, cancel := context.WithTimeout(m.lifetime, logTimeout)
	defer cancel()
	tail, err := m.store.Log(ctx, after, commitsPerRead)
	if m.lifetime.Err() != nil {
		return tail, false
	}
	if wasDown := m.sqlDown.Swap(err != nil); err != nil && !wasDown {
		m.log.Error("SQL cannot be reached; serving only cached public pages until it can", "error", err)
	} else if err == nil && wasDown {
		m.log.Info("SQL can be reached again")
	}
	return tail, err == nil
}

// push brings the mark up to the head, and returns the epoch that reads may use.
// On any failure it gives up: reads find the mark too low, and the next poll tries again.
func (m *Mirror) push() string {
	f, epoch := &m.follower, m.currentEpoch()
	target := m.recent.head().Position
	var err error
	if !f.markKnown {
		f.mark, err = m.cache.Mark(m.lifetime)
	}
	for vetted := epoch; err == nil; {
		// A mark is judged only against a head read after it. An epoch that is new
		// here may have been minted below writes that were already acknowledged.
		if f.mark.Epoch != vetted || f.mark.Position > m.recent.head().Position {
			if !m.readLog() {
				break
			}
			vetted, target = f.mark.Epoch, m.recent.head().Position
		}
		commits, usable, ok := m.commitsAfter(f.mark)
		switch {
		case !ok:
			err = feed.DatabaseDown(nil)
		case !usable:
			f.mark, err = m.cache.Mint(m.lifetime, f.mark, m.recent.head())
			m.metrics.epochs.Inc()
		case f.mark.Position < target:
			f.mark, err = m.cache.Apply(m.lifetime, f.mark, commits)
		default:
			if f.markKnown = true; f.mark.Epoch != epoch {
				m.filler.dropOldEpochs()
			}
			m.metrics.applied.Store(f.mark.Position)
			return f.mark.Epoch
		}
	}
	f.markKnown = false
	return epoch
}

// commitsAfter returns the next commits to apply at a mark. The mark is not
// usable if nothing leads from it to the head. ok is false if SQL did not answer.
func (m *Mirror) commitsAfter(mark cache.Mark) (commits []*feed.Commit, usable, ok bool) {
	if mark.Epoch == "" || m.recent.head().Position-mark.Position > maxCatchUp {
		return nil, false, true
	}
	commits, known := m.recent.after(mark.Mark)
	if !known {
		tail, ok := m.tail(mark.Mark)
		if !ok || tail.Broken {
			return nil, false, ok
		}
		commits = tail.Commits
	}
	return commits, !slices.ContainsFunc(commits, func(c *feed.Commit) bool { return c.Reset }), true
}
