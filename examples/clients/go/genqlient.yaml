schema: ../../build/schema.graphql
operations: [operations.graphql]
generated: generated.go
package: main
# Without this, an unset argument is sent as its zero value, and `first: 0` asks for an empty page.
optional: pointer
bindings:
  DateTime:
    type: time.Time
