package automation

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
	"sickbay/internal/server/automation/notify"
	"sickbay/internal/server/unchecked/change"
)

// SetChannel adds or replaces a channel.
func (s Service) SetChannel(ctx context.Context, in api.SetChannelIn) (created api.CreatedChannel, _ error) {
	if err := cmp.Or(access.Require(ctx, model.RoleAdmin, in.Suite), model.CheckSlug("a channel", in.Name)); err != nil {
		return created, err
	}
	// One suite's admin must not be able to make the server call into its own network.
	e, err := notify.NewEndpoint(in.Body, access.From(ctx).May(model.RoleAdmin, access.Everywhere))
	if err != nil {
		return created, refusal.Invalid("%v", err)
	}
	e.Name, e.Created = in.Name, access.Change(ctx, s.now(), in.Body.Reason)
	if created.Channel = api.ChannelOf(e.Channel); e.Kind == model.Webhook {
		created.Secret = e.Secret
	}
	return created, s.changes.Make(ctx, in.Suite, func(c change.Tx) error {
		if e.Kind.KeepsIssues() && slices.Contains(c.Suite.Reminders.Notify, e.Name) {
			return refusal.Conflict("reminders go to the channel %s, and one for GitHub takes none; choose another name", e.Name)
		}
		if err := c.DB.SaveChannel(ctx, in.Suite, e); err != nil {
			return err
		}
		return c.Log(ctx, "channel.set", e.Name, string(e.Kind)+" at "+e.Host, in.Body.Reason)
	})
}

// RemoveChannel removes one that no setting names.
func (s Service) RemoveChannel(ctx context.Context, in api.ChannelIn) (removed model.Channel, _ error) {
	if err := cmp.Or(access.Require(ctx, model.RoleAdmin, in.Suite), model.CheckSlug("a channel", in.Name)); err != nil {
		return removed, err
	}
	err := s.changes.Make(ctx, in.Suite, func(c change.Tx) error {
		channels, err := c.DB.Channels(ctx, in.Suite)
		switch removed = channels[in.Name].Channel; {
		case removed.Name == "":
			return cmp.Or(err, refusal.NotFound("the suite %s has no channel %s", in.Suite, in.Name))
		case slices.Contains(c.Suite.Notified(), in.Name):
			return refusal.Conflict("the suite's settings notify the channel %s; take it out of them first", in.Name)
		}
		return cmp.Or(c.DB.DeleteChannel(ctx, in.Suite, in.Name), c.Log(ctx, "channel.remove", in.Name, "", ""))
	})
	return removed, err
}

// Channels returns a page of a suite's.
func (s Service) Channels(ctx context.Context, in api.ListChannelsIn) (page api.Page[model.Channel], _ error) {
	if err := access.Require(ctx, model.RoleRead, in.Suite); err != nil {
		return page, err
	}
	endpoints, err := s.store.Channels(ctx, in.Suite)
	if err != nil {
		return page, err
	}
	var channels []model.Channel
	for _, name := range slices.Sorted(maps.Keys(endpoints)) {
		channels = append(channels, endpoints[name].Channel)
	}
	return api.PageOf(channels, in.Paging)
}
