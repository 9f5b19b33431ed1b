package promisetest

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// A language says how to write steps. In its texts, SAYS stands for the step's words as a string literal.
type language struct {
	// ifThen is the format of a conditional statement, given the condition and the statement.
	ifThen     string
	conditions map[Condition]string
	actions    map[Action]string
}

// A source is a source file that is being written.
type source struct {
	language
	text  strings.Builder
	depth int
}

func (s *source) line(format string, arguments ...any) {
	s.text.WriteString(strings.Repeat("    ", s.depth))
	fmt.Fprintf(&s.text, format+"\n", arguments...)
}

// block writes an opening line, an indented body, and a closing line unless that is empty.
func (s *source) block(opening, closing string, body func()) {
	s.line("%s", opening)
	s.depth++
	body()
	s.depth--
	if closing != "" {
		s.line("%s", closing)
	}
}

func (s *source) steps(steps []Step) {
	for _, step := range steps {
		statement := s.actions[step.Does]
		if step.When != always {
			statement = fmt.Sprintf(s.ifThen, s.conditions[step.When], statement)
		}
		s.line("%s", strings.ReplaceAll(statement, "SAYS", quote(step.Says)))
	}
}

// hook writes a block of steps, unless there are none.
func (s *source) hook(opening, closing string, steps []Step) {
	if len(steps) > 0 {
		s.block(opening, closing, func() { s.steps(steps) })
	}
}

// quote returns a string literal. For the texts of the grammar, it is the same in every language.
func quote(text string) string {
	return strconv.Quote(text)
}

// quotedTitles returns the titles of tests as a list of string literals.
func quotedTitles(tests []*Test) string {
	var titles []string
	for _, test := range tests {
		titles = append(titles, quote(test.Title))
	}
	return strings.Join(titles, ", ")
}

// identifier turns a title into the end of an identifier. Titles that differ still do, and a prefix stays a prefix.
func identifier(title string) string {
	var name strings.Builder
	for _, r := range title {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			name.WriteRune(r)
		case r == ' ':
			name.WriteByte('_')
		default:
			fmt.Fprintf(&name, "_%x", r)
		}
	}
	return name.String()
}

// disabledWords is the reason of a static skip. It sounds like that of a dependent one.
const disabledWords = "depends on a test that failed"
