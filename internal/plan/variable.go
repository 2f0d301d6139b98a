package plan

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"math"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// jsonScalar takes any value but null. Its unmarshaler gets a jsontext.Value, so numbers and the order of keys are as written.
const jsonScalar = "JSON"

// maxExactInteger is the largest whole number whose neighbours a float can tell apart.
const maxExactInteger = 1 << 53

// readVariables decodes and checks the variables that the operation declares.
func (in *inputs) readVariables() *gqlerror.Error {
	in.variables = make(map[string]any, len(in.definition.VariableDefinitions))
	for _, variable := range in.definition.VariableDefinitions {
		name := variable.Variable
		text, given := in.given[name]
		if given {
			in.variables[name] = in.decode(text, variable.Type)
		} else if variable.DefaultValue != nil {
			in.variables[name], _ = in.evaluate(variable.DefaultValue, variable.Type)
		}
		if err := in.check(in.variables[name], variable.Type); err != nil {
			return inputError("variable $"+name, err, variable.Position)
		}
	}
	return nil
}

// switches spells out the values of the Boolean variables.
func (in *inputs) switches() string {
	var switches []byte
	for _, variable := range in.definition.VariableDefinitions {
		if variable.Type.NamedType != "Boolean" {
			continue
		}
		switch in.variables[variable.Variable] {
		case true:
			switches = append(switches, 't')
		case false:
			switches = append(switches, 'f')
		default:
			switches = append(switches, 'n')
		}
	}
	return string(switches)
}

// decode turns valid JSON into the Go values that unmarshalers take. It goes no
// deeper than the type: an array or object that does not belong stays text, for check to refuse.
func (in *inputs) decode(text jsontext.Value, t *ast.Type) any {
	kind, definition := text.Kind(), in.config.Schema.Types[t.Name()]
	switch {
	case kind == 'n':
		return nil
	case kind == '[' && t.Elem != nil:
		list := []any{}
		eachMember(text, func(_ string, element jsontext.Value) { list = append(list, in.decode(element, t.Elem)) })
		return list
	case kind == '{' && definition.Kind == ast.InputObject:
		return in.decodeObject(text, definition)
	case kind == '[' || kind == '{' || definition.Name == jsonScalar:
		return text.Clone()
	case kind == '"':
		unquoted, _ := jsontext.AppendUnquote(nil, text)
		return string(unquoted)
	case kind == '0' && definition.OneOf("Int", "ID"):
		return withoutFraction(text)
	case kind == '0':
		return json.Number(text)
	}
	return kind == 't'
}

func (in *inputs) decodeObject(text jsontext.Value, definition *ast.Definition) map[string]any {
	object := map[string]any{}
	eachMember(text, func(name string, value jsontext.Value) {
		object[name] = nil
		if field := definition.Fields.ForName(name); field != nil {
			object[name] = in.decode(value, field.Type)
		}
	})
	return object
}

// eachMember visits the values in a valid JSON array or object. Each is good only until visit returns.
func eachMember(text jsontext.Value, visit func(name string, value jsontext.Value)) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text))
	_, _ = decoder.ReadToken()
	for {
		name := ""
		if text.Kind() == '{' && decoder.PeekKind() == '"' {
			token, _ := decoder.ReadToken()
			name = token.String()
		}
		value, err := decoder.ReadValue()
		if err != nil {
			return // The closing bracket is no value.
		}
		visit(name, value)
	}
}

// withoutFraction writes 2.0 or 2e0 as 2, since JSON does not tell them apart.
func withoutFraction(text jsontext.Value) json.Number {
	if !bytes.ContainsAny(text, ".eE") {
		return json.Number(text)
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil || value != math.Trunc(value) || math.Abs(value) > maxExactInteger {
		return json.Number(text)
	}
	return json.Number(strconv.FormatInt(int64(value), 10))
}
