package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"sickbay/internal/api/client"
	"sickbay/internal/core/model"

	"github.com/spf13/cobra"
)

func (a *app) trustCommand() *cobra.Command {
	var audience, reason string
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
			history := a.history(toWrite).Client
			trust := model.Trust{
				Issuer:       issuerNamed(args[0]),
				RepositoryID: args[1],
				Audience:     cmp.Or(audience, history.Audience()),
			}
			if remove {
				return a.removeTrust(cmd.Context(), history, trust, reason)
			}
			if trust.Audience == "" {
				return usage(cmd, "give the server's address, as CI will have it in SICKBAY_URL, with --audience")
			}
			return a.addTrust(cmd.Context(), history, trust, reason)
		},
	}
	cmd.Flags().StringVar(&audience, "audience", "", "the `URL` that CI has in SICKBAY_URL (default the one here)")
	cmd.Flags().BoolVar(&remove, "remove", false, "stop trusting it")
	reasonFlag(cmd, &reason)
	return cmd
}

// issuerNamed returns the address of the issuer that an argument names.
func issuerNamed(argument string) string {
	switch argument {
	case "github":
		return model.GitHubIssuer
	case "gitlab":
		return model.GitLabIssuer
	default:
		return strings.TrimRight(argument, "/")
	}
}

func (a *app) addTrust(ctx context.Context, history *client.Client, trust model.Trust, reason string) error {
	add := func(current model.Suite) (model.Settings, error) {
		return model.Settings{Trusts: current.TrustsWith(trust)}, nil
	}
	suite, err := client.EditSettings(ctx, history, a.inSuite(ctx), client.SettingsChange{Make: add, Reason: reason})
	if err != nil {
		return err
	}
	return a.say(suite, fmt.Sprintf(
		"the suite %s trusts the repository %s at %s, for the audience %s; runs of %s and of protected branches can be trusted",
		suite.ID, trust.RepositoryID, trust.Issuer, trust.Audience, suite.Model().Trunk()))
}

func (a *app) removeTrust(ctx context.Context, history *client.Client, trust model.Trust, reason string) error {
	wasTrusted := false
	remove := func(current model.Suite) (model.Settings, error) {
		others := current.TrustsWithout(trust)
		// If the trust was there at an earlier try, someone else has removed it at the same moment, which is no fault.
		wasTrusted = wasTrusted || len(others) < len(current.Trusts)
		if !wasTrusted {
			return model.Settings{}, fmt.Errorf(
				`the suite %s does not trust that repository; "sickbay suite show" lists those that it does`, current.ID)
		}
		return model.Settings{Trusts: others}, nil
	}
	suite, err := client.EditSettings(ctx, history, a.inSuite(ctx), client.SettingsChange{Make: remove, Reason: reason})
	if err != nil {
		return err
	}
	return a.say(suite, fmt.Sprintf("the suite %s no longer trusts the repository %s at %s",
		suite.ID, trust.RepositoryID, trust.Issuer))
}
