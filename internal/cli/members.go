package cli

import (
	"fmt"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"

	"github.com/spf13/cobra"
)

func (a *app) memberCommand() *cobra.Command {
	var in api.SetMemberIn
	var everywhere bool
	named := func(cmd *cobra.Command, args []string) api.MemberIn {
		if everywhere {
			return api.MemberIn{Who: args[0]}
		}
		return api.MemberIn{Who: args[0], Suite: a.suiteID(cmd.Context())}
	}
	set := &cobra.Command{
		Use: "set WHO --role read|manage|admin", Short: "Give a role to an email address, to *@DOMAIN or to group:NAME", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in.MemberIn = named(cmd, args)
			m, err := client.Call(cmd.Context(), a.history(toWrite).Client, api.SetMember, in)
			if err != nil {
				return err
			}
			return a.say(m, fmt.Sprintf("%s has the role %s in %s", m.Who, m.Role, m.Model().Reach()))
		},
	}
	set.Flags().StringVar((*string)(&in.Body.Role), "role", "", "the `ROLE`: read, manage or admin")
	reasonFlag(set, &in.Body.Reason)
	_ = set.MarkFlagRequired("role")
	remove := &cobra.Command{
		Use: "remove WHO", Short: "Take a role away, at once", Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := client.Call(cmd.Context(), a.history(toRead).Client, api.RemoveMember, named(cmd, args))
			if err != nil {
				return err
			}
			return a.say(m, fmt.Sprintf("%s no longer has the role %s in %s", m.Who, m.Role, m.Model().Reach()))
		},
	}
	for _, cmd := range []*cobra.Command{set, remove} {
		cmd.Flags().BoolVar(&everywhere, "all-suites", false, "the role is for all suites, those to come included")
	}
	list := &cobra.Command{
		Use: "list", Short: "List the members of the suites that you are an admin of", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			members, err := client.List(cmd.Context(), a.history(toRead).Client, api.ListMembers, api.Paging{}, 0)
			return showList(a, members, err, render.Members, `there is no member; "sickbay suite member set" adds one`)
		},
	}
	return group("member", "Give roles to people who sign in to the dashboard with OpenID Connect", `  sickbay suite member set '*@example.com' --role read --all-suites
  sickbay suite member set group:payments --role manage --suite-id shop`, set, remove, list)
}
