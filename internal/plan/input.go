package plan

import (
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"zfeed/internal/feed"
)

// inputs checks and converts the variables and arguments of one request.
// gqlparser's own coercion would take "5" for an Int and "hot" for HOT.
type inputs struct {
	*document
	config *Config
	given  map[string]jsontext.Value
	// variables holds each that is given or has a default, decoded.
	variables map[string]any
	// work counts every use of a value, as one large variable can feed many fields.
	work meter
}

// binding is a field's arguments, converted.
type binding struct {
	args []any
	// size is the page size or the length of the list argument, for a field that has one.
	size int
}

// bindConstants converts the arguments that no variable feeds, and lists the others in f.open.
func (in *inputs) bindConstants(f *field) (err *gqlerror.Error) {
	f.constant.args = make([]any, len(f.Arguments))
	for i, argument := range f.Arguments {
		if given := f.node.Arguments.ForName(argument.name); given != nil && len(variablesIn(given.Value)) > 0 {
			f.open = append(f.open, i)
		} else if f.constant.args[i], err = in.argument(f, argument); err != nil {
			return err
		}
	}
	f.constant.size = f.sizeOf(f.constant.args, in.config.MaxPage)
	return nil
}

// bindVariables completes the arguments of f.
func (in *inputs) bindVariables(f *field) (_ binding, err *gqlerror.Error) {
	args := slices.Clone(f.constant.args)
	for _, i := range f.open {
		if args[i], err = in.argument(f, f.Arguments[i]); err != nil {
			return binding{}, err
		}
	}
	return binding{args, f.sizeOf(args, in.config.MaxPage)}, nil
}

func (in *inputs) argument(f *field, argument Argument) (any, *gqlerror.Error) {
	definition := f.definition.Arguments.ForName(argument.name)
	var value any
	present := false
	if given := f.node.Arguments.ForName(argument.name); given != nil {
		value, present = in.evaluate(given.Value, definition.Type)
	}
	if !present && definition.DefaultValue != nil {
		value, _ = in.evaluate(definition.DefaultValue, definition.Type)
	}
	err := in.check(value, definition.Type)
	if err == nil {
		value, err = argument.convert(value)
	}
	if err != nil {
		return nil, inputError("argument "+argument.name, err, f.node.Position)
	}
	return value, nil
}

// mismatch is a value of the wrong type, at a path inside a variable or argument.
type mismatch struct{ path, problem string }

func (m *mismatch) Error() string { return m.path + " " + m.problem }

// within puts one more step before the path of a mismatch.
func within(step string, err error) error {
	if wrong, ok := errors.AsType[*mismatch](err); ok {
		wrong.path = step + wrong.path
	}
	return err
}

func inputError(name string, err error, at *ast.Position) *gqlerror.Error {
	problem := feed.Errorf(feed.BadUserInput, "%s%v", name, err)
	if known, ok := errors.AsType[*feed.Error](err); ok {
		problem = feed.Errorf(known.Code, "%s: %s", name, known.Message)
	}
	return located(shown(problem), at)
}

// check applies the specification's rules of input coercion, changing nothing.
func (in *inputs) check(value any, t *ast.Type) error {
	text, _ := value.(string)
	raw, _ := value.(jsontext.Value)
	if err := in.work.spend(max(stepsFor(text), stepsFor(raw))); err != nil {
		return err
	}
	switch {
	case value == nil && t.NonNull:
		return &mismatch{problem: "must be given and not null, as its type is " + t.String()}
	case value == nil:
		return nil
	case t.Elem != nil:
		list, isList := value.([]any)
		if !isList {
			return in.check(value, t.Elem)
		}
		for i, element := range list {
			if err := in.check(element, t.Elem); err != nil {
				return within(fmt.Sprintf("[%d]", i), err)
			}
		}
		return nil
	}
	definition := in.config.Schema.Types[t.NamedType]
	if object, ok := value.(map[string]any); ok && definition.Kind == ast.InputObject {
		return in.checkObject(object, definition)
	}
	if definition.Kind == ast.InputObject || !isLeafOf(value, definition) {
		got, _ := json.Marshal(value)
		return &mismatch{problem: fmt.Sprintf("must be %s, got %.64s", describe(definition), got)}
	}
	return nil
}

func (in *inputs) checkObject(object map[string]any, definition *ast.Definition) error {
	for _, name := range slices.Sorted(maps.Keys(object)) {
		if definition.Fields.ForName(name) == nil {
			return &mismatch{problem: fmt.Sprintf("has the field %.64q, which %s lacks", name, definition.Name)}
		}
	}
	for _, field := range definition.Fields {
		if value, present := object[field.Name]; present || field.DefaultValue == nil {
			if err := in.check(value, field.Type); err != nil {
				return within("."+field.Name, err)
			}
		}
	}
	return nil
}

// isLeafOf takes any custom scalar but JSON to be text, whose form its unmarshaler checks.
func isLeafOf(value any, definition *ast.Definition) bool {
	text, isText := value.(string)
	number, _ := value.(json.Number)
	var err error
	switch definition.Name {
	case jsonScalar:
		return true
	case "Boolean":
		_, isBoolean := value.(bool)
		return isBoolean
	case "Int":
		_, err = strconv.ParseInt(string(number), 10, 32)
	case "Float":
		_, err = number.Float64()
	case "ID":
		if !isText {
			_, err = number.Int64()
		}
	default:
		return isText && (definition.Kind != ast.Enum || definition.EnumValues.ForName(text) != nil)
	}
	return err == nil
}

func describe(definition *ast.Definition) string {
	if definition.Name == "Int" {
		return "a whole number that fits 32 bits"
	}
	return "of type " + definition.Name
}
