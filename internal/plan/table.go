package plan

import "context"

// Table describes each object type of a schema by name. graph/gen writes it.
type Table map[string]*Type

// Type is how one object type is recognised and read.
type Type struct {
	// Is reports whether a value of an interface type is an object of this type.
	Is     func(value any) bool
	Fields map[string]*Field
}

// Field has either Append or Resolve.
type Field struct {
	// Append writes, as JSON, a leaf that its parent already holds.
	Append func(out []byte, parent any) []byte
	// Resolve yields one value for each of the call's parents, in order. The
	// arguments line up with Arguments and may be shared between requests.
	Resolve   func(ctx context.Context, c *Call, args []any) error
	Arguments []Argument
	// Subscribe starts a subscription field, and must call Pull or fail. Resolve then gets each event as its parent.
	Subscribe func(ctx context.Context, args []any) error
}

// Argument converts one argument from its JSON form to the Go type that the resolver takes.
type Argument struct {
	name    string
	convert func(value any) (any, error)
}

// ArgumentOf wraps one of gqlgen's unmarshalers.
func ArgumentOf[T any](name string, unmarshal func(context.Context, any) (T, error)) Argument {
	return Argument{name, func(value any) (any, error) { return unmarshal(context.Background(), value) }}
}

// Is reports whether value points to a T.
func Is[T any](value any) bool {
	pointer, _ := value.(*T)
	return pointer != nil
}

// Call is one field being resolved for all of its parents. It is valid until Resolve returns.
type Call struct {
	Parents []any

	// items and lists hold what every call of a run has yielded so far.
	items []item
	lists []span
	// room is how many more items lists may hold. Below zero, they are no longer kept.
	room int
	// leaves writes the yielded leaf of one parent, and leafCount is how many there are.
	leaves    func(out []byte, row int) []byte
	leafCount int
}

// Parents returns the call's parents under their own type.
func Parents[P any](c *Call) []P {
	parents := make([]P, len(c.Parents))
	for i, parent := range c.Parents {
		parents[i] = parent.(P)
	}
	return parents
}

// Each calls a method on every parent, and stops at the first failure.
func Each[P, V any](ctx context.Context, c *Call, method func(P, context.Context) (V, error)) (values []V, err error) {
	values = make([]V, len(c.Parents))
	for i, parent := range c.Parents {
		if values[i], err = method(parent.(P), ctx); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// YieldLeaves gives the scalar values of all parents at once, as a function that appends one.
func (c *Call) YieldLeaves(count int, appendLeaf func(out []byte, row int) []byte) {
	c.leaves, c.leafCount = appendLeaf, count
}

// YieldInterface gives the next parent's object, or null for nil.
func YieldInterface(c *Call, object any) { c.items = append(c.items, item{object: object}) }

// YieldPointer gives the next parent's object, or null for nil.
func YieldPointer[T any](c *Call, object *T) {
	if object == nil {
		YieldInterface(c, nil)
	} else {
		YieldInterface(c, object)
	}
}

// YieldInterfaces gives the next parent's list. As in all lists, nil is empty.
func YieldInterfaces[T any](c *Call, objects []T) {
	for _, object := range objects[:c.startList(len(objects))] {
		YieldInterface(c, object)
	}
}

// YieldPointers gives the next parent's list.
func YieldPointers[T any](c *Call, objects []*T) {
	for _, object := range objects[:c.startList(len(objects))] {
		YieldPointer(c, object)
	}
}

// YieldStructs gives the next parent's list.
func YieldStructs[T any](c *Call, objects []T) {
	for i := range c.startList(len(objects)) {
		YieldInterface(c, &objects[i])
	}
}

// startList returns how many items to yield.
func (c *Call) startList(length int) int {
	if c.room -= length; c.room < 0 {
		return 0
	}
	c.lists = append(c.lists, span{len(c.items), len(c.items) + length})
	return length
}
