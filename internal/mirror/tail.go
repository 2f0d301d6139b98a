package mirror

import (
	"context"
	"sync"
	"time"

	"zfeed/internal/feed"
	"zfeed/internal/store"
)

const (
	// commitsPerRead bounds one read of the log, which the store bounds by bytes too.
	commitsPerRead = 256
	// logTimeout gives up a connection that has gone silent. Nobody waits for it.
	logTimeout = 10 * time.Second
)

// A stepRequest asks for a step, which takes this server's own commits to its caches, and perhaps more.
type stepRequest struct {
	// announced is a position that some server says it has committed.
	announced int64
	// readMarks is set by a reader that did not find the marks it expected.
	readMarks bool
	// progress, if not nil, is set to how far the step came.
	progress *progress
}

type progress struct {
	// read is how far the log has been read, and pushed how far each part of Redis that answers has it.
	read, pushed int64
	// unfinished is set if another step would come further.
	unfinished bool
}

// A tailer is the state of reading the log's new commits. One step runs at a time.
type tailer struct {
	// inbox holds this server's own commits, which need not be read back.
	inboxMu sync.Mutex
	inbox   []*feed.Commit
	// committed is the head as this server's latest transaction left it.
	committed feed.Mark
	heard     bool

	// logHead is the head when the log was last read.
	logHead feed.Mark
	// unannounced commits were read, but not yet given to listen.
	unannounced []*feed.Commit

	announcing sync.Mutex
	listen     func([]*feed.Commit)
	announced  int64
}

func (t *tailer) hear(head feed.Mark, commits []*feed.Commit) {
	t.inboxMu.Lock()
	defer t.inboxMu.Unlock()
	t.inbox = append(t.inbox, commits...)
	if !t.heard || head.Position > t.committed.Position {
		t.committed, t.heard = head, true
	}
}

// emptyInbox returns the commits heard since the last call, and the head after them, or else the zero Mark.
func (t *tailer) emptyInbox() (commits []*feed.Commit, head feed.Mark) {
	t.inboxMu.Lock()
	defer t.inboxMu.Unlock()
	if t.heard {
		commits, head = t.inbox, t.committed
	}
	t.inbox, t.heard = nil, false
	return commits, head
}

func (t *tailer) lastCommitted() int64 {
	t.inboxMu.Lock()
	defer t.inboxMu.Unlock()
	return t.committed.Position
}

// step reads a piece of the log and pushes a piece to Redis. However far behind either is, it is
// short, and leaves no server on this Redis believing a cache that lacks this server's commits.
func (m *Mirror) step(requests []stepRequest) {
	own, committed := m.tailer.emptyInbox()
	m.take(own)
	announced := int64(0)
	for _, r := range requests {
		announced = max(announced, r.announced)
		if r.readMarks || r.announced > m.recent.position.Load() {
			m.pusher.marks = nil
		}
	}
	logAnswers, reading := true, m.heads.latest.Load()
	if m.lacks(committed) || m.lacks(reading.head) || reading.fell || max(announced, m.tailer.logHead.Position) > m.recent.position.Load() {
		logAnswers = m.readLog()
	}
	epochs, p := m.push(committed.Position)
	p.read = m.recent.position.Load()
	p.unfinished = logAnswers && !m.Stale() && (p.unfinished || p.read < m.tailer.logHead.Position)

	// Required any sooner, the commits would send reads to SQL while Redis was taking them.
	m.require(max(m.knownHead().Position, committed.Position))
	m.epochs.Store(&epochs) // after required, which readers load last
	m.announce()
	for _, r := range requests {
		if r.progress != nil {
			*r.progress = p
		}
	}
	if p.unfinished {
		m.steps.Offer(stepRequest{})
	}
}

// lacks reports whether a point of the log is not among the recent commits.
func (m *Mirror) lacks(mark feed.Mark) bool {
	_, known := m.recent.after(mark)
	return mark != feed.Mark{} && !known
}

// knownHead is the latest commit that the steps have read or seen at the head.
func (m *Mirror) knownHead() feed.Mark {
	read := m.recent.head()
	if m.tailer.logHead.Position > read.Position {
		return m.tailer.logHead
	}
	return read
}

// take keeps those of the commits that continue from the last one kept.
func (m *Mirror) take(commits []*feed.Commit) {
	for _, commit := range commits {
		if commit.Previous() == m.recent.head() {
			m.advance(commit)
		}
	}
}

func (m *Mirror) advance(commit *feed.Commit) {
	m.recent.add(commit)
	m.tailer.unannounced = append(m.tailer.unannounced, commit)
}

func (m *Mirror) announce() {
	t := &m.tailer
	if len(t.unannounced) == 0 {
		return
	}
	t.announcing.Lock()
	defer t.announcing.Unlock()
	t.listen(t.unannounced)
	t.announced, t.unannounced = t.unannounced[len(t.unannounced)-1].Position, nil
}

// readLog reads the next piece of the log, and reports whether SQL answered.
func (m *Mirror) readLog() bool {
	tail, ok := m.logAfter(m.recent.head())
	if !ok {
		return false
	}
	m.tailer.logHead = tail.Head
	if tail.Broken {
		m.advance(&feed.Commit{Mark: tail.Head, Reset: true})
	} else {
		m.take(tail.Commits)
	}
	return true
}

// logAfter reports false if SQL did not answer. The store has then logged why.
func (m *Mirror) logAfter(mark feed.Mark) (store.Tail, bool) {
	if m.Stale() {
		return store.Tail{}, false
	}
	ctx, cancel := context.WithTimeoutCause(m.lifetime, logTimeout, errSilent)
	defer cancel()
	tail, err := m.store.Log(ctx, mark, commitsPerRead)
	return tail, err == nil
}
