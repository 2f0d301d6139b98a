// Package graph is the GraphQL schema, and the code that gqlgen generates from it.
package graph

import (
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/formatter"
)

//go:generate go run ./gen

// Schema returns the parsed schema, which is shared and must not be changed.
func Schema() *ast.Schema { return parsedSchema }

// SDL returns the schema as one document, with its extensions merged.
func SDL() string {
	var sdl strings.Builder
	formatter.NewFormatter(&sdl, formatter.WithIndent("  ")).FormatSchema(parsedSchema)
	return sdl.String()
}
