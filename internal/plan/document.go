package plan

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"
	"github.com/vektah/gqlparser/v2/validator/rules"

	"zfeed/internal/feed"
)

const (
	maxValidationErrors = 20
	// maxSuggestedBytes is the longest query that gets "did you mean", whose cost grows with a name's length.
	maxSuggestedBytes = 4096
)

// document is one operation of a valid query text.
type document struct {
	definition *ast.OperationDefinition
	// bytes estimates the size of the whole text, parsed.
	bytes int
}

func (e *Executor) readDocument(ctx context.Context, query, operation string) (*document, gqlerror.List) {
	limits := &e.config.Limits
	work, bytes := meter{ctx: ctx, limits: limits}, documentBytes(query, limits.Tokens)
	if err := work.take(bytes); err != nil {
		return nil, gqlerror.List{shown(err)}
	}
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: query}, limits.Tokens)
	if err != nil {
		return nil, gqlerror.List{parseError(err, limits)}
	}
	if err := checkShape(parsed, work); err != nil {
		return nil, gqlerror.List{shown(err)}
	}
	if errs := validate(e.config.Schema, parsed, len(query) <= maxSuggestedBytes); errs != nil {
		return nil, errs
	}

	doc := &document{definition: parsed.Operations.ForName(operation), bytes: bytes}
	switch {
	case len(parsed.Operations) == 0:
		return nil, gqlerror.List{shown(feed.Errorf(parseFailed, "the query holds no operation"))}
	case doc.definition == nil && operation == "":
		return nil, gqlerror.List{shown(feed.Errorf(validationFailed, "the query holds several operations: choose one with operationName"))}
	case doc.definition == nil:
		return nil, gqlerror.List{shown(feed.Errorf(validationFailed, "the query holds no operation named %.64q", operation))}
	}
	return doc, nil
}

// parseError tells the parser's two limits from bad syntax, which only their messages do.
func parseError(err error, limits *Limits) *gqlerror.Error {
	cause := gqlerror.WrapIfUnwrapped(err)
	switch {
	case strings.HasPrefix(cause.Message, "exceeded token limit"):
		return shown(feed.Errorf(feed.TooComplex, "the query has more than %d tokens (max-tokens)", limits.Tokens))
	case strings.HasPrefix(cause.Message, "exceeded maximum nesting depth"):
		return shown(tooDeep(min(limits.Depth, parser.MaxNestingDepth)))
	}
	return recoded(cause, parseFailed)
}

var (
	suggestingRules = ruleSet()
	plainRules      = ruleSet(rules.FieldsOnCorrectTypeRuleWithoutSuggestions, rules.KnownArgumentNamesRuleWithoutSuggestions,
		rules.KnownTypeNamesRuleWithoutSuggestions, rules.ValuesOfCorrectTypeRuleWithoutSuggestions)
)

// ruleSet returns the specification's rules in a fixed order. Introspection
// needs no rule of its own, because it is costed like any other selection.
func ruleSet(replacements ...validator.Rule) []validator.RuleFunc {
	byName := rules.NewDefaultRules().GetInner()
	delete(byName, rules.MaxIntrospectionDepth.Name)
	for _, rule := range replacements {
		byName[strings.TrimSuffix(rule.Name, "WithoutSuggestions")] = rule.RuleFunc
	}
	var set []validator.RuleFunc
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		set = append(set, byName[name])
	}
	return set
}

// enoughErrors unwinds the validator, which has no other way to stop early.
type enoughErrors struct{}

func validate(schema *ast.Schema, doc *ast.QueryDocument, suggest bool) (errs gqlerror.List) {
	defer func() {
		if cause := recover(); cause != nil && cause != (enoughErrors{}) {
			panic(cause)
		}
	}()
	set, reports := plainRules, 0
	if suggest {
		set = suggestingRules
	}
	report := func(options ...validator.ErrorOption) {
		err := new(gqlerror.Error)
		for _, option := range options {
			option(err)
		}
		// A fragment is checked once alone and again in each operation.
		err = recoded(err, validationFailed)
		if !slices.ContainsFunc(errs, func(seen *gqlerror.Error) bool {
			return seen.Message == err.Message && slices.Equal(seen.Locations, err.Locations)
		}) {
			errs = append(errs, err)
		}
		if reports++; reports == maxValidationErrors {
			panic(enoughErrors{})
		}
	}
	var events validator.Events
	events.OnValue(widenInt)
	for _, rule := range set {
		rule(&events, report)
	}
	validator.Walk(schema, doc, &events)
	return errs
}
