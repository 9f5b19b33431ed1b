package cli

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"sickbay/internal/api/client"
	"sickbay/internal/job/process"
	"sickbay/internal/mcp"

	"github.com/spf13/cobra"
)

func (a *app) mcpCommand() *cobra.Command {
	var readOnly bool
	cmd := &cobra.Command{
		Use:   "mcp [--read-only]",
		Short: "Give a coding agent the history, over the Model Context Protocol",
		Long: `Speak MCP on standard input and output, for an agent that starts this command. Its tools
list flaky tests, read failures and triage notes, and preview, create and deactivate rules.

With SICKBAY_URL the agent has the rights of SICKBAY_TOKEN, and else all rights over the
local history. "sickbay serve" has the same tools at /mcp.`,
		Example: "  sickbay mcp -C ~/src/shop\n  sickbay mcp --read-only",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			if err := serveMCP(cmd.Context(), a, readOnly); err != nil {
				// It is not returned, since --json would then print it among the protocol's messages.
				a.notify("the session with the MCP client broke: " + err.Error())
				a.exit = ExitError
			}
		},
	}
	cmd.Flags().BoolVar(&readOnly, "read-only", false, "leave out the tools that create and deactivate rules")
	return cmd
}

func serveMCP(ctx context.Context, a *app, readOnly bool) error {
	ctx, release := process.Interruptible(ctx)
	defer release()
	if isTerminal(a.Stdin) {
		a.notify("waiting for an MCP client on standard input; put this command in your agent's settings")
	}

	options := mcp.Options{
		Version:    version(),
		Now:        a.Now,
		Log:        slog.New(slog.NewTextHandler(a.Stderr, nil)),
		Suite:      a.suiteID(ctx),
		ReadOnly:   readOnly,
		Protection: a.protection,
	}
	return mcp.Serve(ctx, a.Stdin, a.Stdout, options, historyOnceThere(a))
}

// historyOnceThere is for a command that lives long. It makes no local history, and finds one that is made meanwhile.
func historyOnceThere(a *app) func() (*client.Client, error) {
	var mu sync.Mutex
	var found *client.Client
	return func() (*client.Client, error) {
		mu.Lock()
		defer mu.Unlock()
		if found != nil {
			return found, nil
		}

		h := a.history(toRead)
		if h.Absent {
			const absent = `%s is not there yet; "sickbay run" and "sickbay record" make it, or set SICKBAY_URL for a server`
			return nil, fmt.Errorf(absent, h.Client.Where)
		}
		found = h.Client
		return found, nil
	}
}
