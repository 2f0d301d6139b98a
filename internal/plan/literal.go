package plan

import (
	"encoding/json"
	"encoding/json/jsontext"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

// evaluate gives a valid literal the form that it would have had as a variable. Only an unset variable is not present.
func (in *inputs) evaluate(literal *ast.Value, t *ast.Type) (value any, present bool) {
	switch {
	case literal.Kind == ast.Variable:
		value, present = in.variables[literal.Raw]
		return value, present
	case literal.Kind == ast.NullValue:
		return nil, true
	case literal.Kind == ast.ListValue && t.Elem != nil:
		list := make([]any, len(literal.Children))
		for i, child := range literal.Children {
			list[i], _ = in.evaluate(child.Value, t.Elem)
		}
		return list, true
	case t.Name() == jsonScalar:
		return jsontext.Value(in.appendJSON(nil, literal)), true
	case literal.Kind == ast.ObjectValue:
		return in.evaluateObject(literal, in.config.Schema.Types[t.Name()]), true
	case literal.Kind == ast.ListValue:
		return []any{}, true // The validator lets a custom scalar be anything; check does not.
	case literal.Kind == ast.BooleanValue:
		return literal.Raw == "true", true
	case literal.Kind == ast.IntValue || literal.Kind == ast.FloatValue:
		return json.Number(literal.Raw), true
	}
	return literal.Raw, true
}

func (in *inputs) evaluateObject(literal *ast.Value, definition *ast.Definition) map[string]any {
	object := make(map[string]any, len(literal.Children))
	for _, field := range definition.Fields {
		child := literal.Children.ForName(field.Name)
		if child == nil {
			continue
		}
		value, present := in.evaluate(child, field.Type)
		if present {
			object[field.Name] = value
		}
	}
	return object
}

// appendJSON writes a literal as JSON. An unset variable is left out of an object, and is null in a list.
func (in *inputs) appendJSON(out []byte, literal *ast.Value) []byte {
	switch literal.Kind {
	case ast.Variable:
		return in.appendVariable(out, literal.Raw)
	case ast.StringValue, ast.BlockValue, ast.EnumValue:
		return AppendString(out, literal.Raw)
	case ast.ListValue:
		return AppendList(out, literal.Children, func(out []byte, child *ast.ChildValue) []byte { return in.appendJSON(out, child.Value) })
	case ast.ObjectValue:
		out = append(out, '{')
		separator := ""
		for _, child := range literal.Children {
			_, isSet := in.variables[child.Value.Raw]
			if child.Value.Kind == ast.Variable && !isSet {
				continue
			}
			out = AppendString(append(out, separator...), child.Name)
			out = in.appendJSON(append(out, ':'), child.Value)
			separator = ","
		}
		return append(out, '}')
	default:
		return append(out, literal.Raw...)
	}
}

// appendVariable stops writing at the limit of work, which the check that follows reports.
func (in *inputs) appendVariable(out []byte, name string) []byte {
	text, given := in.given[name]
	defaultValue := in.definition.VariableDefinitions.ForName(name).DefaultValue
	if !given && defaultValue != nil {
		text = in.appendJSON(nil, defaultValue)
	}
	if text == nil || in.work.spend(stepsFor(text)) != nil {
		return append(out, null...)
	}
	return append(out, text...)
}

func variablesIn(literal *ast.Value) (names []string) {
	if literal.Kind == ast.Variable {
		return []string{literal.Raw}
	}
	for _, child := range literal.Children {
		names = append(names, variablesIn(child.Value)...)
	}
	return names
}

// widenInt makes a float of a whole number past 64 bits. gqlparser's rules would refuse it, though Float and JSON can take it.
func widenInt(_ *validator.Walker, literal *ast.Value) {
	if literal.Kind != ast.IntValue {
		return
	}
	if _, err := strconv.ParseInt(literal.Raw, 10, 64); err != nil {
		literal.Kind = ast.FloatValue
	}
}
