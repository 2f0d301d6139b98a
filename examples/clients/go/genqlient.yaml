schema: ../../build/schema.graphql
operations: [operations.graphql]
generated: generated.go
package: main
# Without this, an argument that is left out is sent as 0 or "", and zfeed takes `first: 0` at its word.
optional: pointer
bindings:
  DateTime:
    type: time.Time
