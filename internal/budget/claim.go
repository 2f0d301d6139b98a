package budget

import (
	"context"
	"errors"
	"sync"

	"zfeed/internal/feed"
)

// grantBytes is the step by which Take draws on the budget, so that most calls touch nothing shared.
const grantBytes = 64 << 10

// Claim is what one piece of work holds. A nil Claim allows everything, as for an import or a background job.
type Claim struct {
	budget *Budget
	client client

	mu sync.Mutex
	// held is what the work has declared, and granted what the budget has given for it.
	held, granted int
	// worked is what it has taken since it last rested.
	worked  int
	hasTurn bool
	closed  bool
	// refusal, once set, answers every Take until the work rests.
	refusal error
}

// Claim starts work for a caller. It must be closed.
func (b *Budget) Claim(actor feed.Actor) *Claim {
	if actor.SignedIn() {
		return &Claim{budget: b, client: client{user: actor.Key}}
	}
	return &Claim{budget: b, client: client{address: actor.Address}}
}

type claimKey struct{}

// With attaches a claim to ctx.
func With(ctx context.Context, c *Claim) context.Context {
	return context.WithValue(ctx, claimKey{}, c)
}

// From returns the claim attached to ctx, or nil.
func From(ctx context.Context) *Claim {
	c, _ := ctx.Value(claimKey{}).(*Claim)
	return c
}

// Take declares more bytes. Work that becomes costly by them first waits for a turn,
// so the caller must hold nothing that others need, such as a lock or a connection to SQL.
func (c *Claim) Take(ctx context.Context, bytes int) error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.worked+bytes > costlyBytes {
		c.awaitTurn(ctx)
	}
	return c.grow(bytes)
}

// ErrNoTurn tells a caller of TakeNow to let go of what it holds, call AwaitTurn, and start again.
var ErrNoTurn = errors.New("the work has become costly, and no turn is free")

// TakeNow is Take for a caller that cannot wait.
func (c *Claim) TakeNow(bytes int) error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.worked+bytes > costlyBytes && c.lacksTurn() {
		c.hasTurn = c.budget.turns.try(c.client)
		if !c.hasTurn {
			return ErrNoTurn
		}
	}
	return c.grow(bytes)
}

// AwaitTurn makes work costly whatever its bytes, as before a long statement in SQL. It waits as Take does.
func (c *Claim) AwaitTurn(ctx context.Context) error {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.awaitTurn(ctx)
	return c.refusal
}

// IsCostly reports whether the work has a turn.
func (c *Claim) IsCostly() bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.hasTurn
}

// LacksTurn reports whether AwaitTurn would have to get the work a turn.
func (c *Claim) LacksTurn() bool {
	if c == nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lacksTurn()
}

func (c *Claim) lacksTurn() bool { return !c.hasTurn && !c.closed && c.refusal == nil }

func (c *Claim) awaitTurn(ctx context.Context) {
	if !c.lacksTurn() {
		return
	}
	c.refusal = c.budget.turns.await(ctx, c.client, c.granted)
	c.hasTurn = c.refusal == nil
	if !c.hasTurn {
		c.budget.refusals.Add(1)
	}
}

func (c *Claim) grow(bytes int) error {
	if c.closed || c.refusal != nil {
		return c.refusal
	}
	held := c.held + bytes
	if held > c.granted && !c.resize(held+grantBytes, shareFor(held)) {
		c.refusal = ErrFull
		return ErrFull
	}
	c.held = held
	c.worked += bytes
	return nil
}

func (c *Claim) resize(granted int, share Share) bool {
	more := granted - c.granted
	if more <= 0 {
		c.budget.used.Add(int64(more))
	} else if c.closed || !c.budget.add(&c.budget.used, more, share) {
		return false
	}
	c.granted = granted
	return true
}

// Refused returns why a Take has failed, if one has since the work last rested.
func (c *Claim) Refused() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.refusal
}

// Rest gives up the turn and keeps the memory, for work that is about to wait on something else.
func (c *Claim) Rest() {
	if c == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rest()
}

func (c *Claim) rest() {
	if c.hasTurn {
		c.budget.turns.leave(c.client)
	}
	c.hasTurn, c.worked, c.refusal = false, 0, nil
}

// Hold rests, and then holds exactly so many bytes, as for a reply on its way out. Holding less cannot fail.
func (c *Claim) Hold(bytes int) error { return c.hold(bytes, shareFor(bytes)) }

// Receive is Hold for what a client is still sending. It may do so slowly, so less counts as ordinary.
func (c *Claim) Receive(bytes int) error {
	if bytes > ordinaryRequestBytes {
		return c.hold(bytes, forCostly)
	}
	return c.hold(bytes, forOrdinary)
}

func (c *Claim) hold(bytes int, share Share) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rest()
	if !c.resize(bytes, share) {
		return ErrFull
	}
	c.held = bytes
	return nil
}

// Close returns everything. A Take that comes later, from work that outlived its request, counts for nothing.
func (c *Claim) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rest()
	c.resize(0, forOrdinary)
	c.closed = true
}
