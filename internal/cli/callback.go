package cli

import (
	"sickbay/internal/job"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/relay"

	"github.com/spf13/cobra"
)

// callbackCommand returns the command that shims and hooks call from within a test command. No person has a use for it.
func (a *app) callbackCommand() *cobra.Command {
	return &cobra.Command{
		Use:                arming.CallbackCommand + " FOLDER RUNNER [ARGUMENT...]",
		Hidden:             true,
		DisableFlagParsing: true,
		Args:               cobra.MinimumNArgs(2),
		PersistentPreRunE:  func(*cobra.Command, []string) error { return a.findRepo() },
		RunE: func(cmd *cobra.Command, args []string) error {
			spec := runner.Spec{
				Command: args[2:],
				Repo:    a.repo,
				Env:     a.Env,
				Scratch: args[0],
				Stdin:   a.Stdin,
				Stdout:  a.Stdout,
				Stderr:  a.Stderr,
			}
			notices, err := relay.OpenNotices(spec.Scratch)
			if err != nil {
				return err
			}
			defer notices.Close()
			notify := func(message string) { a.notifyOn(notices, message) }

			a.exit, err = job.Callback{Runner: args[1], Spec: spec, Notify: notify, Now: a.Now}.Answer(cmd.Context())
			return err
		},
	}
}
