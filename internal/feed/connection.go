package feed

import "context"

// Connection is a page with its records: any GraphQL connection type.
type Connection[T any] struct {
	Edges      []*Edge[T]
	TotalCount int
	// Parts, unless nil, are those that the page was read from, for its live token.
	Parts *Parts

	numbering numbering
	pageInfo  PageInfo
}

// Edge is one item of a Connection or a Change.
type Edge[T any] struct {
	Node *T

	entry     Entry
	index     int
	numbering *numbering
}

// PageInfo is Relay's PageInfo.
type PageInfo struct {
	HasNextPage     bool
	HasPreviousPage bool
	OrderExpired    bool

	numbering *numbering
	edges     int
}

// RankFunc counts the rank of a page's first entry. It is called only for a
// page that does not know it, and only if a client asks.
type RankFunc func(context.Context, *Page) (int, error)

// numbering gives the edges of one page their ranks and cursors.
type numbering struct {
	Page
	rank RankFunc
}

func (n *numbering) cursor(entry Entry, index int) string {
	return n.Feed.EncodeCursor(n.position(entry, index))
}

func (n *numbering) position(entry Entry, index int) Cursor {
	cursor := Cursor{Entry: entry, AsOf: n.AsOf}
	if n.FirstRank > 0 {
		cursor.Rank = n.FirstRank + index
	}
	return cursor
}

// NewConnection joins a page to its nodes, which line up with its entries or
// are absent altogether. A nil node was deleted just now: its edge is dropped
// and ranks close up, but PageInfo still spans the whole page.
func NewConnection[T any](page Page, nodes []*T, rank RankFunc) *Connection[T] {
	c := &Connection[T]{TotalCount: page.Total, numbering: numbering{page, rank}, Edges: make([]*Edge[T], 0, len(nodes))}
	edges := make([]Edge[T], len(nodes))
	for i, node := range nodes {
		if node != nil {
			edges[i] = Edge[T]{Node: node, entry: page.Entries[i], index: len(c.Edges), numbering: &c.numbering}
			c.Edges = append(c.Edges, &edges[i])
		}
	}
	dropped := len(nodes) - len(c.Edges)
	if page.Backward && page.FirstRank > 0 {
		c.numbering.FirstRank += dropped
	}
	c.pageInfo = PageInfo{
		HasNextPage: page.HasNext, HasPreviousPage: page.HasPrevious, OrderExpired: page.OrderExpired,
		numbering: &c.numbering, edges: len(page.Entries) - dropped,
	}
	return c
}

// Nodes returns the edges' nodes.
func (c *Connection[T]) Nodes() []*T {
	nodes := make([]*T, len(c.Edges))
	for i, edge := range c.Edges {
		nodes[i] = edge.Node
	}
	return nodes
}

// PageInfo says what lies on either side of the page.
func (c *Connection[T]) PageInfo() *PageInfo { return &c.pageInfo }

// LiveToken starts a subscription at the moment the page was read.
func (c *Connection[T]) LiveToken() string {
	token := LiveToken{Feed: c.numbering.Feed, Position: c.numbering.Position}
	if c.Parts != nil {
		token.Digest = c.Parts.Digest()
	}
	return token.Encode()
}

// Cursor returns the edge's opaque position.
func (e *Edge[T]) Cursor() string { return e.numbering.cursor(e.entry, e.index) }

// AppendCursorJSON is how the executor writes Cursor, which spares it a string for each edge.
func (e *Edge[T]) AppendCursorJSON(dst []byte) []byte {
	n := e.numbering
	return append(n.Feed.appendCursor(append(dst, '"'), n.position(e.entry, e.index)), '"')
}

// Rank counts from 1 at the head of the feed.
func (e *Edge[T]) Rank(ctx context.Context) (int, error) {
	if n := e.numbering; n.FirstRank == 0 {
		first, err := n.rank(ctx, &n.Page)
		return first + e.index, err
	}
	return e.numbering.FirstRank + e.index, nil
}

// StartCursor is nil for an empty page.
func (p *PageInfo) StartCursor() *string { return p.cursor(0, 0) }

// EndCursor is nil for an empty page.
func (p *PageInfo) EndCursor() *string { return p.cursor(len(p.numbering.Entries)-1, p.edges-1) }

func (p *PageInfo) cursor(entry, index int) *string {
	if len(p.numbering.Entries) == 0 {
		return nil
	}
	return new(p.numbering.cursor(p.numbering.Entries[entry], index))
}
