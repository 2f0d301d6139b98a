package plan_test

import (
	"context"
	"encoding/json/jsontext"
	"fmt"
	"log/slog"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"zfeed/internal/feed"
	"zfeed/internal/plan"
)

type (
	cat struct{}
	dog struct{}
)

// toyExecutor has a schema of its own, for what the specification allows whether or not zfeed's schema uses it.
func toyExecutor(limits plan.Limits) *plan.Executor {
	const schema = `scalar JSON
		scalar Day
		input Box { json: JSON }
		union Pet = Cat | Dog
		type Cat { name: String! }
		type Dog { name: String! }
		type Query { json(of: JSON): JSON, box(of: Box): JSON, text(of: String): JSON, int(of: Int): JSON, day(of: Day): JSON, pets(of: [String!]!): [Pet!]! }`
	asGiven := []plan.Argument{plan.ArgumentOf("of", func(_ context.Context, value any) (any, error) { return value, nil })}
	echo := &plan.Field{Arguments: asGiven, Resolve: func(_ context.Context, c *plan.Call, args []any) error {
		value := args[0]
		if box, ok := value.(map[string]any); ok {
			value = box["json"]
		}
		c.YieldLeaves(1, func(out []byte, _ int) []byte {
			if text, ok := value.(jsontext.Value); ok {
				return append(out, text...)
			}
			return plan.AppendString(out, fmt.Sprint(value))
		})
		return nil
	}}
	pets := &plan.Field{Arguments: asGiven, Resolve: func(_ context.Context, c *plan.Call, _ []any) error {
		plan.YieldInterfaces(c, []any{new(cat), new(dog)})
		return nil
	}}
	named := func(name string) map[string]*plan.Field {
		return map[string]*plan.Field{"name": {Append: func(out []byte, _ any) []byte { return plan.AppendString(out, name) }}}
	}
	return plan.New(plan.Config{
		Schema: gqlparser.MustLoadSchema(&ast.Source{Input: schema}), Limits: limits, Log: slog.Default(),
		Scope: func(ctx context.Context) context.Context { return ctx },
		Table: plan.Table{
			"Query": {Fields: map[string]*plan.Field{"json": echo, "box": echo, "text": echo, "int": echo, "day": echo, "pets": pets}},
			"Cat":   {Is: plan.Is[cat], Fields: named("Tom")},
			"Dog":   {Is: plan.Is[dog], Fields: named("Rex")},
		},
	})
}

func TestArgumentsArriveAsTheSpecificationReadsThem(t *testing.T) {
	const exact = `{"z":123456789012345678901234567890,"a":[1.50,null,true,{"b":"é"}]}`
	e := toyExecutor(plan.DefaultLimits)
	for _, c := range []struct{ query, variables, want string }{
		{`query($v: JSON) { v: json(of: $v) }`, `{"v": ` + exact + `}`, exact},
		{`query($v: JSON) { v: json(of: $v) }`, `{"v": "text"}`, `"text"`},
		{`query($v: JSON) { v: json(of: $v) }`, `{"v": null}`, `"<nil>"`},
		{`query($v: JSON = {b: [1], a: 2}) { v: json(of: $v) }`, ``, `{"b":[1],"a":2}`},
		{`query($v: Box) { v: box(of: $v) }`, `{"v": {"json": ` + exact + `}}`, exact},
		{`{ v: box(of: {json: {z: 123456789012345678901234567890, a: [1.50, null, true, {b: "é"}]}}) }`, ``, exact},
		{
			`query($n: Int, $unset: Int, $d: String = "d", $j: JSON) { v: json(of: {unset: $unset, n: $n, list: [$unset, $d, $j]}) }`,
			`{"n": 1, "j": {"k":2}}`, `{"n":1,"list":[null,"d",{"k":2}]}`,
		},
		{`query($v: Int) { v: int(of: $v) }`, `{"v": 2.0}`, `"2"`},
		{`query($v: Int) { v: int(of: $v) }`, `{"v": -1.5e1}`, `"-15"`},
		{"# é\n{ v: text(of: \"\"\"one\n    two\n\n      three\n  \"\"\") }", ``, `"one\ntwo\n\n  three"`},
		{"{ v: text(of: \"\"\" \r\n    one\r\n      two\n  \"\"\") }", ``, `"one\n  two"`},
		{`{ v: text(of: """  one """) }`, ``, `"  one "`},
		{`{ v: text(of: """""") }`, ``, `""`},
	} {
		data, errs := execute(t, e, c.query, c.variables)
		require.Empty(t, errs, c.query)
		assert.Equal(t, `{"v":`+c.want+`}`, data, c.query)
	}
}

func TestAnyOtherCustomScalarTakesOnlyText(t *testing.T) {
	e := toyExecutor(plan.DefaultLimits)
	for _, literal := range []string{`1`, `["a"]`, `{a: 1}`, `true`} {
		_, errs := execute(t, e, `{ day(of: `+literal+`) }`, "")
		requireError(t, errs, feed.BadUserInput, "must be of type Day")
	}
}

func TestAVariableRepeatedInsideJSONCountsEachTime(t *testing.T) {
	query := `query($v: String) { json(of: [` + numbered(1000, "$v #%[1]d\n") + `]) }`
	_, errs := execute(t, toyExecutor(plan.DefaultLimits), query, fmt.Sprintf(`{"v": "%0900000d"}`, 0))
	requireError(t, errs, feed.TooComplex, "max-fields")
}

func TestAFragmentOnAUnionAppliesToItsMembers(t *testing.T) {
	data, errs := execute(t, toyExecutor(plan.DefaultLimits),
		`{ pets(of: []) { ... on Pet { __typename } ...P } } fragment P on Pet { ... on Dog { name } }`, "")
	require.Empty(t, errs)
	assert.JSONEq(t, `{"pets": [{"__typename": "Cat"}, {"__typename": "Dog", "name": "Rex"}]}`, data)
}

func TestAListArgumentOfAnyTypeIsCosted(t *testing.T) {
	limits := plan.DefaultLimits
	limits.Edges = 2
	const query = `query($keys: [String!]!) { pets(of: $keys) { __typename } }`
	_, errs := execute(t, toyExecutor(limits), query, `{"keys": ["a", "b"]}`)
	require.Empty(t, errs)
	_, errs = execute(t, toyExecutor(limits), query, `{"keys": ["a", "b", "c"]}`)
	requireError(t, errs, feed.TooComplex, "max-edges")
}

func TestANullConditionIsAnErrorEvenAfterAFalseOne(t *testing.T) {
	e := toyExecutor(plan.DefaultLimits)
	const query = `query($b: Boolean = true) { text @include(if: $b) }`
	_, errs := execute(t, e, query, `{"b": false}`)
	require.Empty(t, errs)
	_, errs = execute(t, e, query, `{"b": null}`)
	requireError(t, errs, feed.BadUserInput, "argument if of @include must be given and not null")
}

func TestWhatAKindOfTypeLacksIsNull(t *testing.T) {
	data, errs := execute(t, newWorld().executor(plan.DefaultLimits), `{
		scalar: __type(name: "Int") { fields { name } interfaces { name } possibleTypes { name } enumValues { name } inputFields { name } isOneOf }
		object: __type(name: "PageInfo") { interfaces { name } enumValues { name } } }`, "")
	require.Empty(t, errs)
	assert.JSONEq(t, `{
		"scalar": {"fields": null, "interfaces": null, "possibleTypes": null, "enumValues": null, "inputFields": null, "isOneOf": null},
		"object": {"interfaces": [], "enumValues": null}}`, data)
}

func TestAnIntPast32BitsStaysAtTheNearestThatFits(t *testing.T) {
	assert.Equal(t, "2147483647", string(plan.AppendInt(nil, math.MaxInt32+1)))
	assert.Equal(t, "-2147483648", string(plan.AppendInt(nil, math.MinInt32-1)))
}
