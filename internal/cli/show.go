package cli

import (
	"fmt"
	"time"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/timetext"
	"sickbay/internal/core/wording"

	"github.com/spf13/cobra"
)

// say shows what a command did: lines for a person, and with --json a value too.
func (a *app) say(value any, lines ...string) error {
	for _, line := range lines {
		if _, err := fmt.Fprintln(a.textOutput(), "sickbay:", wording.Line(line)); err != nil {
			return err
		}
	}
	if a.json {
		return render.JSON(a.Stdout, value)
	}
	return nil
}

// showList shows a list as JSON or as a table. If it is empty, a person is told why that may be.
func showList[T any](a *app, items []T, err error, table func([]T) render.Table, ifEmpty string) error {
	switch {
	case err != nil:
		return err
	case a.json:
		return render.JSON(a.Stdout, items)
	case len(items) == 0:
		a.notify(ifEmpty)
		return nil
	}
	return table(items).Write(a.Stdout)
}

func limitFlag(cmd *cobra.Command, limit *uint, byDefault uint) {
	cmd.Flags().UintVar(limit, "limit", byDefault, "list at most `N`, or with 0 all")
}

func reasonFlag(cmd *cobra.Command, reason *string) {
	cmd.Flags().StringVar(reason, "reason", "", "why, as `TEXT` for the audit log")
}

// A timeFlag is a time, or a length of time from now.
type timeFlag struct {
	to    *time.Time
	parse func(text string, now time.Time) (time.Time, error)
	now   func() time.Time
}

func (a *app) ago(to *time.Time) timeFlag   { return timeFlag{to, timetext.Ago, a.Now} }
func (a *app) ahead(to *time.Time) timeFlag { return timeFlag{to, timetext.Ahead, a.Now} }

func (timeFlag) String() string { return "" }
func (timeFlag) Type() string   { return "time" }

func (f timeFlag) Set(text string) (err error) {
	*f.to, err = f.parse(text, f.now())
	return err
}
