package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
	"github.com/tailscale/hujson"
)

func (a *app) exportSettingsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export",
		Short:   "Print the suite's settings as a file, which holds no secret",
		Example: "  sickbay suite export > sickbay-suite.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			suite, err := client.Call(cmd.Context(), a.history(toRead).Client, api.GetSuite, a.inSuite(cmd.Context()))
			if err != nil {
				return err
			}
			return render.JSON(a.Stdout, api.SettingsOf(suite.Model().Settings()))
		},
	}
}

func (a *app) applySettingsCommand() *cobra.Command {
	var edit api.SuiteEdit
	cmd := &cobra.Command{
		Use:     "apply FILE",
		Short:   "Give the suite the settings in a file, and keep those that it leaves out",
		Example: `  sickbay suite apply sickbay-suite.json --reason "Reviewed in pull request 412"`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if edit.Settings, err = a.readSettings(args[0]); err != nil {
				return err
			}
			return a.updateSuite(cmd.Context(), a.history(toWrite).Client, edit)
		},
	}
	editFlags(cmd, &edit)
	return cmd
}

func (a *app) readSettings(file string) (api.Settings, error) {
	text, err := a.openText(file)
	var settings api.Settings
	if err == nil {
		settings, err = parseSettings(text)
	}
	if err != nil {
		return settings, fmt.Errorf("%s: %w", file, err)
	}
	return settings, nil
}

// parseSettings takes comments and trailing commas, but no unknown key: a mistyped one must not look as if it had been applied.
func parseSettings(text io.Reader) (s api.Settings, _ error) {
	data, err := io.ReadAll(io.LimitReader(text, api.MaxBody+1))
	switch {
	case err != nil:
		return s, err
	case len(data) > api.MaxBody || bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) > 10_000:
		return s, errors.New("it is too large for a suite's settings, of which the limits are 1 MB and 10,000 lists and objects")
	}
	if data, err = hujson.Standardize(append(data, '\n')); err != nil {
		return s, fmt.Errorf(`it is not JSON, such as "sickbay suite export" prints: %w`, err)
	}
	err = json.Unmarshal(data, &s, json.RejectUnknownMembers(true))
	if fault, ok := errors.AsType[*json.SemanticError](err); ok {
		what := "has the wrong kind of value"
		if errors.Is(err, json.ErrUnknownName) {
			what = "is no setting"
		}
		line := 1 + bytes.Count(data[:fault.ByteOffset], []byte("\n"))
		return s, fmt.Errorf(`line %d: %q %s; "sickbay suite export" shows the form`, line, fault.JSONPointer, what)
	}
	return s, err
}
