// Package plan compiles a GraphQL operation once, costs it, and runs it breadth
// first, so that each resolver is called once for all of its parents.
package plan

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"log/slog"
	"strings"
	"time"

	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"zfeed/internal/feed"
)

// Limits bound one operation. Going past one is TOO_COMPLEX, with the name of its setting.
type Limits struct {
	Tokens, Depth int
	// Edges and Fields are costed as if every page were full.
	Edges, Fields int
	// Repeats is how often one object may be asked for the same response key.
	Repeats       int
	ResponseBytes int
	// EventTime bounds the rendering of one subscription event, or of the payload of a write;
	// zero means the default. A query or mutation takes its deadline from the context.
	EventTime time.Duration
}

// DefaultLimits are the limits unless settings say otherwise.
var DefaultLimits = Limits{
	Tokens: 15_000, Depth: 50, Edges: 20_000, Fields: 500_000, Repeats: 100, ResponseBytes: 32 << 20,
	EventTime: 10 * time.Second,
}

// Config is what an Executor needs. Every field but EndScope is required.
type Config struct {
	Schema *ast.Schema
	Table  Table
	Limits Limits
	// MaxPage is the largest page that resolvers accept. They refuse a larger one, so it costs nothing.
	MaxPage int
	// Scope derives the context for one query, one mutation field or one subscription event.
	Scope func(context.Context) context.Context
	// EndScope, if set, is told once a query's scope is no longer in use.
	EndScope func(scope context.Context)
	// Personal reports whether anything read in a scope depended on who the caller is.
	Personal func(scope context.Context) bool
	Log      *slog.Logger
}

// Executor prepares operations. It is safe for concurrent use.
type Executor struct {
	config     Config
	programs   *otter.Cache[programKey, *program]
	renderings renderings
}

// programKey names an operation under one setting of its Boolean variables,
// which are all that @skip and @include can read.
type programKey struct{ query, operation, switches string }

// cacheBytes bounds the cache of programs, by an estimate of their size.
const cacheBytes = 32 << 20

// New returns an Executor.
func New(config Config) *Executor {
	e := &Executor{config: config}
	e.renderings.current.Store(new(renderingSet))
	e.programs = otter.Must(&otter.Options[programKey, *program]{
		MaximumWeight: cacheBytes,
		Weigher:       func(_ programKey, p *program) uint32 { return uint32(min(p.size(), cacheBytes+1)) },
		// Upkeep is cheaper in line than the goroutine that would otherwise start every few reads.
		Executor: func(upkeep func()) { upkeep() },
	})
	return e
}

// Request is a GraphQL request. Each variable is one valid JSON value, with no space around it.
type Request struct {
	Query, OperationName string
	Variables            map[string]jsontext.Value
}

// Operation is a valid request within the limits, bound to its variables.
type Operation struct {
	executor  *Executor
	program   *program
	variables map[string]jsontext.Value
	// bindings lines up with program.open.
	bindings []binding
	// inputBytes estimates their size.
	inputBytes int
}

// Kind says whether the operation is a query, a mutation or a subscription.
func (o *Operation) Kind() ast.Operation { return o.program.definition.Operation }

// Prepare parses, validates and costs a request. Every error has extensions.code.
// Like Run, it takes its memory from the claim in ctx, if there is one.
func (e *Executor) Prepare(ctx context.Context, request Request) (*Operation, gqlerror.List) {
	key := programKey{query: request.Query, operation: request.OperationName}
	p, known := e.programs.GetIfPresent(key)
	if !known {
		key = programKey{query: strings.Clone(key.query), operation: strings.Clone(key.operation)}
		doc, errs := e.readDocument(ctx, key.query, key.operation)
		if errs != nil {
			return nil, errs
		}
		// Until it is compiled, which takes variables, a program holds only the document.
		p = &program{key: key, document: doc}
		e.programs.Set(key, p)
	}

	in := inputs{document: p.document, config: &e.config, given: request.Variables, work: meter{ctx: ctx, limits: &e.config.Limits}}
	o, err := e.bind(p, &in)
	if err != nil {
		return nil, gqlerror.List{err}
	}
	return o, nil
}

func (e *Executor) bind(p *program, in *inputs) (*Operation, *gqlerror.Error) {
	if err := in.readVariables(); err != nil {
		return nil, err
	}
	p, err := e.compiled(p, in)
	if err != nil {
		return nil, err
	}
	o := &Operation{executor: e, program: p, variables: in.given, bindings: make([]binding, len(p.open))}
	for i, f := range p.open {
		if o.bindings[i], err = in.bindVariables(f); err != nil {
			return nil, err
		}
	}
	o.inputBytes = in.work.steps * bytesPerStep
	total := p.cost
	if p.costVaries {
		total = p.costWith(o.bindings)
	}
	if err := total.check(&e.config.Limits); err != nil {
		return nil, shown(err)
	}
	return o, nil
}

// compiled returns the variant of p for these variables.
func (e *Executor) compiled(p *program, in *inputs) (*program, *gqlerror.Error) {
	key := p.key
	if key.switches = in.switches(); key.switches != "" {
		if variant, known := e.programs.GetIfPresent(key); known {
			return variant, nil
		}
	} else if p.root != nil {
		return p, nil
	}
	p, err := e.compile(key, *in)
	if err == nil {
		e.programs.Set(key, p)
	}
	return p, err
}

// afresh returns a context with the values of ctx and a deadline of its own.
func (l *Limits) afresh(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), cmp.Or(l.EventTime, DefaultLimits.EventTime))
}

// workLimit bounds the steps spent on a request before it runs. It does not
// fall with Limits.Fields, because steps are not fields of the reply.
func (l *Limits) workLimit() int { return max(l.Fields, DefaultLimits.Fields) }

func (l *Limits) tooMuchWork() *feed.Error {
	return feed.Errorf(feed.TooComplex,
		"with its fragments and variables expanded, the request has more than %d parts (max-fields)", l.workLimit())
}

// stepsFor is the work that handling some text counts as.
func stepsFor[T ~string | ~[]byte](text T) int { return 1 + len(text)/64 }
