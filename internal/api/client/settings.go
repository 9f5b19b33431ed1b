package client

import (
	"context"
	"math/rand/v2"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
)

// A SettingsChange says what to do to a suite's settings, whatever they are by the time it is done.
type SettingsChange struct {
	// Make returns the settings to give a suite. It is called again each time that another's edit comes first.
	Make func(current model.Suite) (model.Settings, error)
	// Confirm says whether to go on with an edit that destroys something. It is asked again only if the edit would
	// destroy more than it has agreed to. If it is nil or says no, the refusal is returned.
	Confirm func(model.Losses) bool
	Reason  string
}

const (
	// mostEditTries is how many edits can start at once and all be sure to succeed, since a try fails only if another's succeeds.
	mostEditTries = 200
	// The pause before another try is random, up to a limit that doubles from the first of these to the second.
	firstPauseLimit   = 20 * time.Millisecond
	longestPauseLimit = time.Second
)

// EditSettings reads a suite's settings, and changes them on condition that no one else has in between.
// If someone has, it makes the change again from the newer settings, so no one's edit is lost.
func EditSettings(ctx context.Context, c *Client, suite api.InSuite, change SettingsChange) (api.Suite, error) {
	edit := api.SuiteEdit{Why: api.Why{Reason: change.Reason}}
	pauseLimit := firstPauseLimit
	for try := 1; ; try++ {
		current, err := Call(ctx, c, api.GetSuite, suite)
		if err != nil {
			return api.Suite{}, err
		}
		settings, err := change.Make(current.Model())
		if err != nil {
			return api.Suite{}, err
		}
		edit.Settings = api.SettingsOf(settings)
		edit.Version = current.Version

		edited, err := Call(ctx, c, api.UpdateSuite, api.UpdateSuiteIn{InSuite: suite, Body: edit})
		if err == nil || try == mostEditTries {
			return edited, err
		}
		if losses := api.UnconfirmedLosses(err); losses != nil && change.Confirm != nil && change.Confirm(losses.Model()) {
			edit.Confirmed = losses
			continue
		}
		if refusal.GroundOf(err) != refusal.GroundOutdated {
			return api.Suite{}, err
		}

		select {
		case <-ctx.Done():
			return api.Suite{}, ctx.Err()
		case <-time.After(rand.N(pauseLimit)):
		}
		pauseLimit = min(2*pauseLimit, longestPauseLimit)
	}
}
