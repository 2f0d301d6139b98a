package features_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

var graphQLBlock = regexp.MustCompile("(?ms)^ *```graphql\r?\n(.*?)^ *```")

// Subscriptions are only validated, since they need a live token.
func TestEveryGraphQLExampleInTheDocsRunsOnTheDemo(t *testing.T) {
	t.Parallel()
	app, greeting := serve(t, "--demo")
	schema, examples := printedSchema(t), 0
	for _, pattern := range []string{"../../README.md", "../../docs/*.md"} {
		pages, err := filepath.Glob(pattern)
		require.NoError(t, err)
		for _, page := range pages {
			markdown, err := os.ReadFile(page)
			require.NoError(t, err)
			for _, block := range graphQLBlock.FindAllStringSubmatch(string(markdown), -1) {
				examples++
				t.Run(filepath.Base(page), func(t *testing.T) {
					document, errs := gqlparser.LoadQueryWithRules(schema, block[1], nil)
					require.Empty(t, errs, block[1])
					require.Len(t, document.Operations, 1, block[1])
					if document.Operations[0].Operation == ast.Subscription {
						return
					}
					for field, value := range demoUser(t, app, greeting).Do(block[1], nil).Map() {
						assert.NotNil(t, value.Value(), "%s is null in\n%s", field, block[1])
					}
				})
			}
		}
	}
	assert.Positive(t, examples)
}
