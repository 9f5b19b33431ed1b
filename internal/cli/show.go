package cli

import (
	"fmt"
	"io"
	"os"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/wording"

	"golang.org/x/term"
)

// notify tells the user something on standard error, as one line with no secret in it.
func (a *app) notify(message string) { a.notifyOn(a.Stderr, message) }

func (a *app) notifyOn(w io.Writer, message string) {
	_, _ = fmt.Fprintln(w, "sickbay:", wording.Line(a.redaction.Text(message)))
}

// say shows what a command did: lines for a person, and with --json a value too.
func (a *app) say(value any, lines ...string) error {
	for _, line := range lines {
		if _, err := fmt.Fprintln(a.textOutput(), "sickbay:", wording.Line(line)); err != nil {
			return err
		}
	}
	return a.showJSON(value)
}

// showJSON prints a command's value if --json asks for it.
func (a *app) showJSON(value any) error {
	if !a.json {
		return nil
	}
	return render.JSON(a.Stdout, value)
}

// showList shows what a call for a list returned: its error, or its items as JSON or as a table.
// If there are none, a person is told why that may be.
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

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && f != nil && term.IsTerminal(int(f.Fd()))
}
