package cli

import (
	"fmt"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"

	"github.com/spf13/cobra"
)

func (a *app) tokenCommand() *cobra.Command {
	const example = `  sickbay token create --role upload --suite-id shop --name "pull requests"
  sickbay token revoke k-4f1c09b2e7aa`
	return group("token", "Make and revoke tokens for the server", example,
		a.createTokenCommand(), a.listTokensCommand(), a.revokeTokenCommand())
}

func (a *app) createTokenCommand() *cobra.Command {
	var n api.NewToken
	cmd := &cobra.Command{
		Use:   "create --role read|upload|manage|admin",
		Short: "Make a token, and print it this once",
		Long: `Make a token. It is for the suite that --suite-id or SICKBAY_SUITE names, and with
neither for all. Each role may do all that those before it may:

  read    query, and gate
  upload  record; the role for CI
  manage  make and end rules, set states, and label tests
  admin   change settings and tokens; for all suites, also export, import and back up`,
		Example: `  sickbay token create --role upload --suite-id shop --name "pull requests"
  sickbay token create --role upload --suite-id shop --name main --trusted --ends-at 365d`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return createToken(a, cmd, n) },
	}

	flags := cmd.Flags()
	flags.StringVar((*string)(&n.Role), "role", "", "the `ROLE`: read, upload, manage or admin")
	_ = cmd.MarkFlagRequired("role")
	flags.StringVar(&n.Name, "name", "", "who or what uses it, as a `NAME` for the audit log")
	flags.StringArrayVar(&n.Suites, "also-suite", nil, "another `SUITE` that it is for; repeat it for more")
	flags.BoolVar(&n.Trusted, "trusted", false, "let its runs be trusted; keep such a token from pull requests")
	flags.Var(a.ahead(&n.EndsAt), "ends-at", "the `TIME` at which it expires, such as 90d or 2027-06-01 (default never)")
	reasonFlag(cmd, &n.Reason)
	return cmd
}

// createToken prints nothing but the new token's secret on standard output, so that a script can take it from there.
func createToken(a *app, cmd *cobra.Command, n api.NewToken) error {
	suite := a.namedSuite()
	if suite == "" && cmd.Flags().Changed("suite-id") { // as from a variable that is not set
		return usage(cmd, "--suite-id is empty; leave it out for all suites")
	}
	if suite != "" {
		n.Suites = append(n.Suites, suite)
	}

	created, err := client.Call(cmd.Context(), a.history(toWrite).Client, api.CreateToken, api.CreateTokenIn{Body: n})
	if err != nil {
		return err
	}

	const made = "made the token %s, with the role %s in %s; it cannot be shown again"
	a.notify(fmt.Sprintf(made, created.ID, created.Role, created.Model().Reach()))
	if a.json {
		return render.JSON(a.Stdout, created)
	}
	_, err = fmt.Fprintln(a.Stdout, created.Secret)
	return err
}

func (a *app) listTokensCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List tokens, without their secrets",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			tokens, err := client.List(cmd.Context(), a.history(toRead).Client, api.ListTokens, api.Paging{}, 0)
			table := func(tokens []api.Token) render.Table { return render.Tokens(tokens, a.Now()) }
			return showList(a, tokens, err, table, "there is no token")
		},
	}
}

// longestTokenID tells a token's ID from its secret, which is longer.
const longestTokenID = 20

func (a *app) revokeTokenCommand() *cobra.Command {
	var in api.RevokeIn
	cmd := &cobra.Command{
		Use:   "revoke ID",
		Short: "End a token for good",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.ID = args[0]
			if len(in.ID) > longestTokenID { // a secret would be in the path of a request, and so in logs
				return usage(cmd, `give the token's ID, which "sickbay token list" shows, and not its secret`)
			}

			t, err := client.Call(cmd.Context(), a.history(toRead).Client, api.RevokeToken, in)
			if err != nil {
				return err
			}
			return a.say(t, fmt.Sprintf("revoked the token %s (%s)", t.ID, t.Name))
		},
	}
	reasonFlag(cmd, &in.Body.Reason)
	return cmd
}
