package feed

import "context"

// ChangeKind is the GraphQL enum of that name.
type ChangeKind string

// The kinds of event.
const (
	Added   ChangeKind = "ADDED"
	Updated ChangeKind = "UPDATED"
	Removed ChangeKind = "REMOVED"
	Reset   ChangeKind = "RESET"
)

// Change is one subscription event: any GraphQL change type. Subscribers to
// one feed receive the same value, and must not alter it.
type Change[T any] struct {
	Kind        ChangeKind
	AddedEdges  []*Edge[T]
	UpdatedEdge *Edge[T]
	RemovedID   *Ref
	LiveToken   string
	// Count works out TotalCount, which may be costly, for those who select it.
	Count func(context.Context) (int, error)
	Event
}

// TotalCount returns the feed's size after the change.
func (c *Change[T]) TotalCount(ctx context.Context) (int, error) { return c.Count(ctx) }

// NodeChange is the event that a node has changed. The node is read when the event is rendered.
type NodeChange struct {
	Subject Ref
	Event
}

// Event is the part of a Change that does not depend on its node type.
type Event struct {
	// Err, if set, is why the stream ends here. The Change then holds nothing else.
	Err error
	// Memo lets subscribers share work on the event, such as rendering it.
	Memo Memo
}

// Base returns the Event inside any Change.
func (e *Event) Base() *Event { return e }

// ChangeOf is a pointer to C, which is a Change or a NodeChange.
type ChangeOf[C any] interface {
	*C
	Base() *Event
}
