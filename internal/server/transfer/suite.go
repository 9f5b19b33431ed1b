package transfer

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/server/access"
	"sickbay/internal/server/store"
	"sickbay/internal/server/unchecked/auditlog"
)

// wholeLog asks for the audit log in one page.
var wholeLog = model.Paging{Limit: math.MaxInt32}

// addSuite stores what an export says of a suite, and undoes nothing that was decided here.
func addSuite(ctx context.Context, w store.Writer, exported *api.ExportedSuite, now time.Time) error {
	if err := addSettings(ctx, w, exported.Model(), now); err != nil {
		return err
	}
	renames, err := w.Renames(ctx, exported.ID)
	if err != nil {
		return err
	}
	if err := addWatch(ctx, w, exported.ID, exported.Watch.Model(), renames); err != nil {
		return err
	}
	if err := addOwners(ctx, w, exported.ID, exported.Owners); err != nil {
		return err
	}
	return addLabels(ctx, w, exported.ID, exported.Labels, renames)
}

// addSettings locks a suite, and takes as much of an export's settings as model.Suite.WithImported allows.
func addSettings(ctx context.Context, w store.Writer, exported model.Suite, now time.Time) error {
	before, err := w.LockSuite(ctx, exported.ID)
	if err != nil {
		return err
	}
	suite, changes, err := before.WithImported(exported)
	if err != nil {
		return err
	}
	if err := w.SaveSuite(ctx, suite); err != nil {
		return err
	}

	// Settings that are taken whole come with the export's own audit log, which says who chose them.
	overridesAChoice := before.Chosen() && len(changes) > 0
	if !overridesAChoice {
		return nil
	}
	return auditlog.Add(ctx, w, model.Event{
		Suite:   suite.ID,
		Change:  access.Change(ctx, now, "an import keeps the longer"),
		Action:  "suite.update",
		Subject: suite.ID,
		Detail:  strings.Join(changes, "; "),
	})
}

// addWatch takes an export's alarms unless the suite has been evaluated here, and people's releases in any case.
func addWatch(ctx context.Context, w store.Writer, suite string, exported model.Watch, renames model.Renames) error {
	watch, err := w.Watch(ctx, suite)
	if err != nil {
		return err
	}
	if watch.Pass == 0 {
		watch.Alarms = exported.Alarms
		watch.Reminded = exported.Reminded
	}
	for test, at := range exported.Released {
		watch.Release(test, at)
		watch.Release(renames.PresentID(test), at)
	}
	return w.SaveWatch(ctx, suite, watch)
}

// addOwners takes an export's owners for the scopes that have none here.
func addOwners(ctx context.Context, w store.Writer, suite string, exported map[string][]string) error {
	stored, err := w.Owners(ctx, suite)
	if err != nil {
		return err
	}
	owners := map[string][]string{}
	maps.Copy(owners, exported)
	maps.Copy(owners, stored)
	return w.SaveOwners(ctx, suite, owners)
}

// addLabels takes an export's labels, which are by test, but not those that the audit log shows to have been removed.
// They go to the ID that each test has here.
func addLabels(ctx context.Context, w store.Writer, suite string, exported map[string][]string, renames model.Renames) error {
	log, err := w.Events(ctx, suite, wholeLog)
	if err != nil {
		return err
	}
	type testLabel struct{ test, label string }
	removed := map[testLabel]bool{}
	for _, event := range slices.Backward(log.Items) { // oldest first, so that the latest event decides
		if event.Action == "label.add" || event.Action == "label.remove" {
			removed[testLabel{test: renames.PresentID(event.Subject), label: event.Detail}] = event.Action == "label.remove"
		}
	}

	for exportedID, labels := range exported {
		test := renames.PresentID(exportedID)
		for _, label := range labels {
			if removed[testLabel{test: test, label: label}] {
				continue
			}
			if _, err := w.SetLabel(ctx, suite, test, label, true); err != nil {
				return err
			}
		}
	}
	return nil
}

// addMember takes an export's member, unless that member is here already, or was removed here after getting the role.
func addMember(ctx context.Context, w store.Writer, exported model.Member) error {
	members, err := w.Members(ctx)
	if err != nil {
		return err
	}
	for _, member := range members {
		if member.Suite == exported.Suite && member.Who == exported.Who {
			return nil
		}
	}

	log, err := w.Events(ctx, exported.Suite, wholeLog)
	if err != nil {
		return err
	}
	for _, event := range log.Items {
		isRemoval := event.Action == "member.remove" && event.Suite == exported.Suite && event.Subject == exported.Who
		if isRemoval && !event.At.Before(exported.Set.At) {
			return nil
		}
	}
	return w.AddMember(ctx, exported)
}
