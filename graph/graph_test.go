package graph_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"zfeed/graph"
)

func TestThePrintedSchemaIsWholeAndDescribesEverything(t *testing.T) {
	printed, err := gqlparser.LoadSchema(&ast.Source{Input: graph.SDL()})
	require.NoError(t, err)
	require.Len(t, printed.Types, len(graph.Schema().Types))

	for name, definition := range printed.Types {
		if definition.BuiltIn {
			continue
		}
		assert.NotEmpty(t, definition.Description, name)
		assert.Len(t, definition.Fields, len(graph.Schema().Types[name].Fields), name)
		for _, value := range definition.EnumValues {
			assert.NotEmpty(t, value.Description, "%s.%s", name, value.Name)
		}
		for _, field := range definition.Fields {
			if strings.HasPrefix(field.Name, "__") {
				continue
			}
			assert.NotEmpty(t, field.Description, "%s.%s", name, field.Name)
			for _, argument := range field.Arguments {
				assert.NotEmpty(t, argument.Description, "%s.%s(%s)", name, field.Name, argument.Name)
			}
		}
	}
}
