package filter

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Limits on a filter's text.
const (
	MaxLength = 4000
	MaxDepth  = 20
)

// token matches a quoted text, an operator, a word, or a stray character.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"]|"")*"|'(?:[^']|'')*'|[!<>=]=|!~|<>|[^\s=!<>~(),"']+|\S`)
})

// A parser reads by recursive descent. After an error it has no tokens left, so each step ends at once.
type parser[T any] struct {
	tokens []string
	fields []Field[T]
	err    error
}

// Parse reads a filter. An empty one admits everything.
func Parse[T any](text string, fields []Field[T]) (Filter[T], error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the filter is longer than %d bytes", MaxLength)
	}
	p := &parser[T]{tokens: token().FindAllString(text, -1), fields: fields}
	if len(p.tokens) == 0 {
		return all[T](nil), nil
	}
	f := p.or(0)
	if len(p.tokens) > 0 {
		p.expected(`"and" or "or" (put a value with spaces in quotes)`)
	}
	return f, p.err
}

// fail keeps the first error, and ends the parsing.
func (p *parser[T]) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf("in the filter, "+format, args...)
	}
	p.tokens = nil
}

func (p *parser[T]) expected(what string) {
	if len(p.tokens) == 0 {
		p.fail("%s is missing at the end", what)
	} else {
		p.fail("%.40q stands where %s should", p.tokens[0], what)
	}
}

// take consumes the next token if it is one of some, and returns which.
func (p *parser[T]) take(some ...string) string {
	if len(p.tokens) == 0 || !slices.Contains(some, strings.ToLower(p.tokens[0])) {
		return ""
	}
	taken := strings.ToLower(p.tokens[0])
	p.tokens = p.tokens[1:]
	return taken
}

func (p *parser[T]) need(token string) {
	if p.take(token) == "" {
		p.expected(`"` + token + `"`)
	}
}

// list parses items with a token between them.
func (p *parser[T]) list(between string, item func() Filter[T]) []Filter[T] {
	items := []Filter[T]{item()}
	for p.take(between) != "" {
		items = append(items, item())
	}
	return items
}

// or parses a whole condition, in which "and" binds more tightly than "or".
func (p *parser[T]) or(depth int) Filter[T] {
	return either(p.list("or", func() Filter[T] {
		return all(p.list("and", func() Filter[T] { return p.term(depth) }))
	}))
}

// term parses a negation, a condition in brackets, or one comparison.
func (p *parser[T]) term(depth int) Filter[T] {
	switch {
	case depth > MaxDepth:
		p.fail("conditions nest more than %d deep", MaxDepth)
		return nil
	case p.take("not") != "":
		return not(p.term(depth + 1))
	case p.take("(") != "":
		defer p.need(")")
		return p.or(depth + 1)
	}
	var names []string
	for _, f := range p.fields {
		if p.take(strings.ToLower(f.Name)) != "" {
			return p.comparison(f)
		}
		names = append(names, f.Name)
	}
	p.expected("a field (" + strings.Join(names, ", ") + ")")
	return nil
}

func (p *parser[T]) comparison(f Field[T]) Filter[T] {
	operators := []string{"=", "!=", "in", "~", "!~"}
	if f.Number != nil {
		operators = []string{"=", "!=", "in", "<", "<=", ">", ">="}
	}
	switch operator := p.take(append(operators, "==", "<>")...); operator {
	case "":
		p.expected("an operator of " + f.Name + " (" + strings.Join(operators, " ") + ")")
		return nil
	case "in":
		p.need("(")
		defer p.need(")")
		return either(p.list(",", func() Filter[T] { return p.value(f, "=") }))
	case "==":
		return p.value(f, "=")
	case "!=", "<>":
		return not(p.value(f, "="))
	case "!~":
		return not(p.value(f, "~"))
	default:
		return p.value(f, operator)
	}
}

// value parses what a field is compared with, and returns the comparison.
func (p *parser[T]) value(f Field[T], operator string) Filter[T] {
	if len(p.tokens) == 0 || !isValue(p.tokens[0]) {
		p.expected("a value, or the end of its quotes,")
		return nil
	}
	value := unquote(p.tokens[0])
	if f.Words != nil {
		value = f.Words[strings.ToLower(value)]
		if value == "" {
			p.expected("a value of " + f.Name + " (" + strings.Join(slices.Sorted(maps.Keys(f.Words)), ", ") + ")")
			return nil
		}
	}
	if f.Canonical != nil {
		value = f.Canonical(value)
	}
	p.tokens = p.tokens[1:]

	switch {
	case f.Number != nil:
		return p.number(f, operator, value)
	case operator == "~":
		lower := strings.ToLower(value)
		return f.textCondition(func(text string) bool { return strings.Contains(strings.ToLower(text), lower) })
	}
	return f.textCondition(func(text string) bool { return text == value })
}

func isValue(token string) bool {
	isSign := strings.ContainsAny(token[:1], "=!<>~(),")
	isStrayQuote := token == `"` || token == `'`
	return !isSign && !isStrayQuote
}

// unquote returns a value without its quotes, if it has any. Within them, a quote is written twice.
func unquote(token string) string {
	quote := token[:1]
	if quote != `"` && quote != `'` {
		return token
	}
	return strings.ReplaceAll(token[1:len(token)-1], quote+quote, quote)
}

func (p *parser[T]) number(f Field[T], operator, value string) Filter[T] {
	bound, err := f.Parse(value)
	if err != nil {
		p.fail("%v", err)
		return nil
	}

	admitsLess := strings.Contains(operator, "<")
	admitsEqual := strings.Contains(operator, "=")
	admitsMore := strings.Contains(operator, ">")
	return f.condition(func(subject T) bool {
		number := f.Number(subject)
		return admitsLess && number < bound || admitsEqual && number == bound || admitsMore && number > bound
	})
}
