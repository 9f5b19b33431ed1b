package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"

	"github.com/spf13/cobra"
)

func (a *app) trustCommand() *cobra.Command {
	var t model.Trust
	var edit api.SuiteEdit
	var remove bool
	cmd := &cobra.Command{
		Use:   "trust github|gitlab|ISSUER REPOSITORY-ID",
		Short: "Let a repository's CI upload with an OIDC token, and no stored secret",
		Long: `Accept a repository's OIDC tokens for uploads to the suite. It is named by its
number, which a rename does not change and no one else can take: GitHub's is
printed by "gh api repos/OWNER/NAME --jq .id", and GitLab's is the project ID. For
GitHub Enterprise or your own GitLab, give the issuer's address.`,
		Example: "  sickbay suite trust github 812345678\n  sickbay suite trust https://gitlab.example.com 42 --remove",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, c := cmd.Context(), a.history(toWrite).Client
			t.Issuer = cmp.Or(map[string]string{"github": model.GitHubIssuer, "gitlab": model.GitLabIssuer}[args[0]], strings.TrimRight(args[0], "/"))
			if t.RepositoryID, t.Audience = args[1], cmp.Or(t.Audience, c.Audience()); t.Audience == "" && !remove {
				return usage(cmd, "give the server's address, as CI will have it in SICKBAY_URL, with --audience")
			}
			suite, err := client.Call(ctx, c, api.GetSuite, a.inSuite(ctx))
			if err != nil {
				return err
			}
			edit.Trusts = api.Each(slices.DeleteFunc(append([]model.Trust{}, api.Models(suite.Trusts)...), func(old model.Trust) bool {
				return old.Issuer == t.Issuer && old.RepositoryID == t.RepositoryID
			}), api.TrustOf)
			line := fmt.Sprintf("the suite %s no longer trusts the repository %s at %s", suite.ID, t.RepositoryID, t.Issuer)
			if remove && len(edit.Trusts) == len(suite.Trusts) {
				return fmt.Errorf(`the suite %s does not trust that repository; "sickbay suite show" lists those that it does`, suite.ID)
			} else if !remove {
				edit.Trusts = append(edit.Trusts, api.TrustOf(t))
				line = fmt.Sprintf("the suite %s trusts the repository %s at %s, for the audience %s; runs of %s and of protected branches can be trusted",
					suite.ID, t.RepositoryID, t.Issuer, t.Audience, suite.Model().Trunk())
			}
			if suite, err = client.Call(ctx, c, api.UpdateSuite, api.UpdateSuiteIn{InSuite: a.inSuite(ctx), Body: edit}); err != nil {
				return err
			}
			return a.say(suite, line)
		},
	}
	cmd.Flags().StringVar(&t.Audience, "audience", "", "the `URL` that CI has in SICKBAY_URL (default the one here)")
	cmd.Flags().BoolVar(&remove, "remove", false, "stop trusting it")
	reasonFlag(cmd, &edit.Reason)
	return cmd
}
