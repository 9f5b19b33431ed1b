package cli

import (
	"context"
	"errors"
	"fmt"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/gate"

	"github.com/spf13/cobra"
)

// verdictAnnotation is the annotation of a command that gives a verdict.
const verdictAnnotation = "gives-verdict"

// givesVerdict marks a command as one whose answer is a verdict. If it fails, it still gives one: that it could not judge.
func givesVerdict(cmd *cobra.Command) *cobra.Command {
	cmd.Annotations = map[string]string{verdictAnnotation: ""}
	return cmd
}

// usage returns the error for a command line that makes no sense, which says where to read more.
func usage(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%s; see \"%s --help\"", fmt.Sprintf(format, args...), cmd.CommandPath())
}

// failure is what --json prints when a command that gives no verdict fails.
type failure struct {
	Error string `json:"error"`
}

// fail shows why a command could not do its job. It drops any error in doing so, since there is nowhere left to show that.
func (a *app) fail(cmd *cobra.Command, err error) {
	var causes []error
	for _, cause := range flatten(err) {
		a.notify(cause.Error())
		causes = append(causes, errors.New(a.redaction.Text(cause.Error())))
	}

	if _, judges := cmd.Annotations[verdictAnnotation]; judges {
		a.showUnjudged(cmd.Context(), gate.Unjudged(causes...))
		return
	}
	if a.json {
		_ = render.JSON(a.Stdout, failure{Error: a.redaction.Text(err.Error())})
	}
}

// showUnjudged puts the verdict that nothing could be judged wherever the command's verdict would have gone.
func (a *app) showUnjudged(ctx context.Context, v gate.Verdict) {
	foundRepo := a.repo.Dir != "" // or the paths that flags give lead nowhere
	if foundRepo {
		_ = a.writeJUnit(v) // so that an earlier, greener report is not left
		a.publish(ctx, a.Stderr, judgement{verdict: v})
	}
	if a.json {
		_ = render.JSON(a.Stdout, render.NewVerdict(v, render.Options{}))
	}
}

// flatten returns the errors that errors.Join made one of.
func flatten(err error) []error {
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok {
		return []error{err}
	}

	var all []error
	for _, inner := range joined.Unwrap() {
		all = append(all, flatten(inner)...)
	}
	return all
}
