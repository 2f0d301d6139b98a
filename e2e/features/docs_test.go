package features_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"zfeed/internal/apptest"
)

var graphQLBlock = regexp.MustCompile("(?ms)^ *```graphql\r?\n(.*?)^ *```")

// runExample only validates a subscription, which needs a stream and a live token.
func runExample(t *testing.T, user caller, schema *ast.Schema, example string, vars apptest.Vars) {
	t.Helper()
	document, errs := gqlparser.LoadQueryWithRules(schema, example, nil)
	require.Empty(t, errs, example)
	require.Len(t, document.Operations, 1, example)
	if document.Operations[0].Operation == ast.Subscription {
		return
	}
	for field, value := range user.Do(example, vars).Map() {
		assert.NotNil(t, value.Value(), "%s is null in\n%s", field, example)
	}
}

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
				t.Run(filepath.Base(page), func(t *testing.T) { runExample(t, demoUser(t, app, greeting), schema, block[1], nil) })
			}
		}
	}
	assert.Positive(t, examples)
}

func TestGraphiQLOpensWithExamplesThatRunOnTheDemo(t *testing.T) {
	t.Parallel()
	app, greeting := serve(t, "--demo")
	reply, err := http.Get(app.URL + "/graphiql")
	require.NoError(t, err)
	defer reply.Body.Close()
	page, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	examples := regexp.MustCompile("const \\w+ = `(#[^`]+)`").FindAllStringSubmatch(string(page), -1)
	require.Len(t, examples, strings.Count(string(page), " tab("))
	require.NotEmpty(t, examples)
	for _, example := range examples {
		runExample(t, demoUser(t, app, greeting), printedSchema(t), example[1], apptest.Vars{"order": "HOT", "title": "Hello"})
	}
}
