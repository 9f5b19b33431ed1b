package process

import (
	"slices"
	"strings"
)

// An Env is a list of "NAME=value" variables, in which the last of a name holds.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, variable := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}

// With returns a copy with more variables.
func (e Env) With(variables ...string) Env { return slices.Concat(e, variables) }
