package service

import (
	"context"

	"zfeed/internal/feed"
	"zfeed/internal/mirror"
	"zfeed/internal/pager"
)

// Session is one caller's query, mutation field or event. It is not safe for concurrent use.
type Session struct {
	service *Service
	actor   feed.Actor
	reader  mirror.Reader
	facts   facts
	// asked counts the times that an answer has depended on who the caller is.
	asked int
	// trace, if set, hears of every record that the session reads.
	trace func(feed.Ref)
}

// Session starts a session.
func (s *Service) Session(actor feed.Actor) *Session {
	return &Session{service: s, actor: actor, reader: s.mirror.Reader()}
}

// End is mirror.Reader's.
func (s *Session) End() { s.reader.End() }

// Personal reports whether any answer so far could differ for another caller.
func (s *Session) Personal() bool { return s.asked > 0 }

// caller is how reads learn who is asking.
func (s *Session) caller() feed.Actor {
	s.asked++
	return s.actor
}

// Trace has visit called for each record that the session reads from now on, found or not. A Ref without a key
// stands for a search of its kind. An answer stands until one of those changes, which lets a subscription know when to ask again.
func (s *Session) Trace(visit func(feed.Ref)) { s.trace = visit }

func (s *Session) traceReads(refs []feed.Ref) {
	if s.trace == nil {
		return
	}
	for _, ref := range refs {
		s.trace(ref)
	}
}

// Pager reads lists. The caller must have reached each through a record that it may see, and call Open on it.
func (s *Session) Pager() pager.Pager { return pager.New(&s.reader, s.service.Limits()) }

// Recall fills in the records that need no I/O. Pass them through Screen before showing them.
func (s *Session) Recall(refs []feed.Ref, records []feed.Record) {
	s.traceReads(refs)
	s.reader.Recall(refs, records)
}

// Records reads records; a missing one is nil. Pass them through Screen before showing them.
func (s *Session) Records(ctx context.Context, refs []feed.Ref) ([]feed.Record, error) {
	s.traceReads(refs)
	records, err := s.reader.Records(ctx, refs)
	for i, record := range records {
		records[i] = feed.OrImplied(refs[i], record)
	}
	return records, err
}

// Record reads one record as the caller may see it. It is nil if it is missing or hidden.
func (s *Session) Record(ctx context.Context, ref feed.Ref) (feed.Record, error) {
	var shown feed.Record
	err := s.decide(ctx, func(v viewpoint) { shown = v.show(v.get(ref)) })
	return shown, err
}

// Open checks that a list which is one user's own is the caller's.
func (s *Session) Open(_ context.Context, list feed.List) error {
	if !list.Traits().Personal {
		return nil
	}
	if list.Owner() != s.caller().Key || !s.actor.SignedIn() {
		return feed.Missing("feed")
	}
	return s.service.Ready()
}

// MayOpen fails unless the caller may read a list that they did not reach through its owner, as by a live token.
func (s *Session) MayOpen(ctx context.Context, list feed.List) error {
	if list.Traits().Personal || list.Traits().Owner == 0 {
		return s.Open(ctx, list)
	}
	owner, err := s.Find(ctx, list.OwnerRef())
	if err == nil && owner == nil {
		return feed.Missing("feed")
	}
	return err
}

// Find is Record for a key or id that a client gave.
func (s *Session) Find(ctx context.Context, ref feed.Ref) (feed.Record, error) {
	record, err := s.Record(ctx, ref)
	if user, isUser := record.(*feed.User); isUser && err == nil {
		if found, err := s.MayFind(ctx, []*feed.User{user}); err != nil || !found[0] {
			return nil, err
		}
	}
	return record, err
}

// Lineage returns the keys of some comments and of all those above them, up to limit and in no order.
func (s *Session) Lineage(ctx context.Context, comments []string, limit int) ([]string, error) {
	store, err := s.service.mirror.Store()
	if err != nil {
		return nil, err
	}
	return store.Lineage(ctx, comments, limit)
}
