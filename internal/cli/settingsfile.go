package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"sickbay/internal/api"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/model"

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
			suite, err := a.readSuite(cmd.Context())
			if err != nil {
				return err
			}
			return render.JSON(a.Stdout, api.SettingsOf(suite.Model().Settings()))
		},
	}
}

func (a *app) applySettingsCommand() *cobra.Command {
	var edit editFlags
	cmd := &cobra.Command{
		Use:     "apply FILE",
		Short:   "Give the suite the settings in a file, and keep those that it leaves out",
		Example: `  sickbay suite apply sickbay-suite.json --reason "Reviewed in pull request 412"`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			settings, err := a.readSettings(args[0])
			if err != nil {
				return err
			}
			return a.editSettings(cmd.Context(), edit, func(model.Suite) (model.Settings, error) { return settings.Model(), nil })
		},
	}
	edit.add(cmd)
	return cmd
}

// readSettings reads a settings file, or standard input for "-".
func (a *app) readSettings(file string) (api.Settings, error) {
	text, err := a.openText(file)
	if err != nil {
		return api.Settings{}, fmt.Errorf("%s: %w", file, err)
	}
	settings, err := parseSettings(text)
	if err != nil {
		return api.Settings{}, fmt.Errorf("%s: %w", file, err)
	}
	return settings, nil
}

// mostNestings bounds the lists and objects of a settings file, and so how deep its parser can recurse.
const mostNestings = 10_000

// parseSettings takes comments and trailing commas, but no unknown key: a mistyped one must not look as if it had been applied.
func parseSettings(text io.Reader) (settings api.Settings, _ error) {
	data, err := io.ReadAll(io.LimitReader(text, api.MaxBody+1))
	if err != nil {
		return settings, err
	}
	nestings := bytes.Count(data, []byte("[")) + bytes.Count(data, []byte("{"))
	if len(data) > api.MaxBody || nestings > mostNestings {
		return settings, errors.New("it is too large for a suite's settings, " +
			"of which the limits are 1 MB and 10,000 lists and objects")
	}

	data, err = hujson.Standardize(append(data, '\n')) // the newline ends a comment on the last line
	if err != nil {
		return settings, fmt.Errorf(`it is not JSON, such as "sickbay suite export" prints: %w`, err)
	}
	err = json.Unmarshal(data, &settings, json.RejectUnknownMembers(true))
	if fault, ok := errors.AsType[*json.SemanticError](err); ok {
		return settings, explainSettingsFault(data, fault)
	}
	return settings, err
}

// explainSettingsFault says on which line of a settings file a key or a value is wrong.
func explainSettingsFault(data []byte, fault *json.SemanticError) error {
	what := "has the wrong kind of value"
	if errors.Is(fault, json.ErrUnknownName) {
		what = "is no setting"
	}
	line := 1 + bytes.Count(data[:fault.ByteOffset], []byte("\n"))
	return fmt.Errorf(`line %d: %q %s; "sickbay suite export" shows the form`, line, fault.JSONPointer, what)
}
