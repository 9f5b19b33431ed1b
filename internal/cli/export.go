package cli

import (
	"fmt"
	"io"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/job/historyfile"

	"github.com/spf13/cobra"
)

// downloadCommand returns a command that saves the stream which an operation answers with: an export, or a backup.
func (a *app) downloadCommand(name string, op api.Op[struct{}, api.Stream], short, example string) *cobra.Command {
	return &cobra.Command{
		Use:   name + " [FILE]",
		Short: short,
		Long: short + ".\nIt has all suites, and the hashes of tokens, but no channel's secrets in the clear.\n" +
			"A FILE that ends in .gz is compressed, and with none it goes to standard output.",
		Example: example,
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file := standardOutput
			if len(args) > 0 && args[0] != "" {
				file = args[0]
			}
			return download(a, cmd, op, file)
		},
	}
}

// standardOutput is the name that stands for it in place of a file's.
const standardOutput = "-"

// saved is what "history export --json" and "history backup --json" print.
type saved struct {
	File string `json:"file"`
}

func download(a *app, cmd *cobra.Command, op api.Op[struct{}, api.Stream], file string) error {
	h := a.history(toRead)
	if h.Absent {
		return fmt.Errorf("%s is not there, so there is nothing to write; check SICKBAY_DB and SICKBAY_URL", h.Client.Where)
	}
	if err := checkDestination(a, cmd, file); err != nil {
		return err
	}

	body, err := client.Open(cmd.Context(), h.Client, op, struct{}{})
	if err != nil {
		return err
	}
	defer body.Close()

	const incomplete = "%s was not written whole: %w"
	if file == standardOutput {
		if _, err := io.Copy(a.Stdout, body); err != nil {
			return fmt.Errorf(incomplete, file, err)
		}
		return nil
	}
	if err := historyfile.Save(a.repo.Abs(file), body); err != nil {
		return fmt.Errorf(incomplete, file, err)
	}
	return a.say(saved{File: file}, "wrote "+file)
}

// checkDestination refuses to write a history onto a terminal, among JSON, or over a file that would be missed.
func checkDestination(a *app, cmd *cobra.Command, file string) error {
	if file == standardOutput {
		if a.json || isTerminal(a.Stdout) {
			return usage(cmd, "name the file to write")
		}
		return nil
	}

	path := a.repo.Abs(file)
	if historyfile.IsDatabase(path, a.database().Location) {
		return usage(cmd, "%s is the history itself; name another file", file)
	}
	if !historyfile.MayReplace(path) {
		return usage(cmd, "%s is there, and is no export or backup; name another file", file)
	}
	return nil
}
