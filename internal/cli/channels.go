package cli

import (
	"io"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/model"
	"sickbay/internal/tracker/trackers"

	"github.com/spf13/cobra"
)

func (a *app) channelCommand() *cobra.Command {
	return group("channel", "Say where automations send their notices", "  sickbay suite channel set team slack --url -",
		a.setChannelCommand(), a.listChannelsCommand(), a.removeChannelCommand())
}

func (a *app) listChannelsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the channels, without their addresses and secrets",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			in := api.ListChannelsIn{InSuite: a.inSuite(cmd.Context())}
			channels, err := client.List(cmd.Context(), a.history(toRead).Client, api.ListChannels, in, 0)
			for _, channel := range channels {
				if warning := channel.Model().Warning(); warning != "" {
					a.notify(warning)
				}
			}
			return showList(a, channels, err, render.Channels, `the suite has no channel; "sickbay suite channel set" adds one`)
		},
	}
}

func (a *app) removeChannelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a channel that nothing notifies",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			in := api.ChannelIn{InSuite: a.inSuite(cmd.Context()), Name: args[0]}
			removed, err := client.Call(cmd.Context(), a.history(toRead).Client, api.RemoveChannel, in)
			if err != nil {
				return err
			}
			return a.say(removed, "removed the channel "+removed.Name)
		},
	}
}

func (a *app) setChannelCommand() *cobra.Command {
	var n api.NewChannel
	cmd := &cobra.Command{
		Use:   "set NAME slack|webhook|" + strings.Join(trackers.Names(), "|"),
		Short: "Add or replace a channel",
		Long: `Add or replace a channel. Its address and token are never shown again. Give - for
either, and it is read from standard input.

They are stored encrypted, under SICKBAY_SECRET_KEY or else a key in a file beside the
SQLite database. With PostgreSQL, whatever opens the database needs that variable.`,
		Example: `  sickbay suite channel set team slack --url - < slack-webhook.txt
  sickbay suite channel set bot webhook --url https://bot.example.com/sickbay
  sickbay suite channel set tracker github --repository acme/shop --token - < token.txt`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			n.Kind = model.ChannelKind(args[1])
			for _, secret := range []*string{&n.URL, &n.Token} {
				if *secret, err = a.orRead(*secret); err != nil {
					return err
				}
			}
			in := api.SetChannelIn{ChannelIn: api.ChannelIn{InSuite: a.inSuite(cmd.Context()), Name: args[0]}, Body: n}
			created, err := client.Call(cmd.Context(), a.history(toWrite).Client, api.SetChannel, in)
			if err != nil {
				return err
			}

			lines := []string{
				"the channel " + created.Name + " sends to " + created.Host + ", once an automation or the reminders notify it",
			}
			if created.Secret != "" && !a.json {
				lines = append(lines, "its signing secret, which cannot be shown again: "+created.Secret)
			}
			return a.say(created, lines...)
		},
	}
	cmd.Flags().StringVar(&n.URL, "url", "", "the `URL` to post to; for github, that of an Enterprise Server's API")
	cmd.Flags().StringVar(&n.Repository, "repository", "", "for github, the `OWNER/NAME` that gets the issues")
	cmd.Flags().StringVar(&n.Token, "token", "", "for github, a `TOKEN` that may write them")
	reasonFlag(cmd, &n.Reason)
	return cmd
}

// orRead returns a flag's value, or for "-" standard input, which keeps a secret out of the list of processes.
func (a *app) orRead(value string) (string, error) {
	if value != "-" {
		return value, nil
	}
	text, err := a.openText(value)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(text, api.MaxBody))
	return string(data), err
}

func (a *app) deliveriesCommand() *cobra.Command {
	var limit uint
	cmd := &cobra.Command{
		Use:   "deliveries",
		Short: "List what was sent to channels, or is still to be, newest first",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			in := api.ListDeliveriesIn{InSuite: a.inSuite(cmd.Context())}
			deliveries, err := client.List(cmd.Context(), a.history(toRead).Client, api.ListDeliveries, in, int(limit))
			return showList(a, deliveries, err, render.Deliveries, "there has been nothing to send")
		},
	}
	limitFlag(cmd, &limit, 50)
	return cmd
}
