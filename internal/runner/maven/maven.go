// Package maven runs Maven.
package maven

import (
	"context"
	"errors"

	"sickbay/internal/runner"
)

// Runner is not written yet.
type Runner struct{}

// Accepts is not written yet.
func (Runner) Accepts([]string) bool { return false }

// Execute is not written yet.
func (Runner) Execute(context.Context, runner.Spec) (runner.Execution, error) {
	return runner.Execution{}, errors.ErrUnsupported
}
