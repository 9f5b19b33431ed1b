// Package shardplan makes and reads plan files. Shards that all follow one such file run each test once, with no server.
package shardplan

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"sickbay/internal/api"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/shard"
	"sickbay/internal/job"
	"sickbay/internal/job/recorder"
	"sickbay/internal/job/userfile"
)

// A Planner asks a history to divide a suite.
type Planner struct {
	Shards int
	// Lane and IncludeSkipped are those that the shards will run with, and so say which tests get a share.
	Lane           result.Lane
	IncludeSkipped bool
	// Fallback means that a history which is down, or refuses, gives a plan with no durations and not an error.
	Fallback bool
	Notify   func(message string)
}

// Make returns a plan for a job's suite and variant, under the manifest's rules and the stored ones.
func (p Planner) Make(ctx context.Context, asker *recorder.Recording, manifest rule.Snapshot) (shard.PlanFile, error) {
	asker.Notify = func(string) {} // it would speak of a verdict, and the next call meets the same fault
	shards := job.Request{Lane: p.Lane, IncludeSkipped: p.IncludeSkipped, Snapshot: asker.Rules(ctx, manifest)}
	want := api.PlanFor{Variant: asker.Origin.Variant, Lane: p.Lane, Shards: p.Shards, Choice: shards.Choice()}

	const noDurations = "the plan has no durations, so it splits by name: "
	plan, err := asker.AskPlan(ctx, asker.Origin.Suite, want)
	switch {
	case err != nil && !p.Fallback:
		return shard.PlanFile{}, fmt.Errorf("no plan was written: %w. With --fallback, one with no durations would be", err)
	case err != nil:
		p.Notify(noDurations + err.Error())
		plan = shard.PlanFile{Version: shard.FileVersion, Shards: shard.Blank(p.Shards)}
	case plan.Shards.Size() == 0:
		p.Notify(noDurations + "the suite " + asker.Origin.Suite + " has no complete run")
	}

	for i, share := range plan.Shards {
		if share.Units == nil {
			plan.Shards[i].Units = []string{} // or the file would have a null
		}
	}
	return plan, nil
}

// MayReplace reports whether writing a plan to a path would lose nothing but an earlier plan.
func MayReplace(path string) bool {
	return userfile.MayReplace(path, func(head []byte) bool { return bytes.Contains(head, []byte(shard.FileKey)) })
}

// Read returns the plan in the file that a job's shard was given. It refuses one that is for another number of shards.
func Read(j *recorder.Recording, stdin io.Reader, name string) (shard.Plan, error) {
	count := max(j.Origin.Shard.Count, 1)
	plan, err := read(j, stdin, name, count)
	if err != nil {
		const unusable = `the plan %s cannot be followed, and a guess could drop tests: %w. ` +
			`Write it with "sickbay suite plan --shards %d --out FILE", and give every shard the same file`
		return nil, fmt.Errorf(unusable, name, err, count)
	}
	return plan, nil
}

func read(j *recorder.Recording, stdin io.Reader, name string, count int) (shard.Plan, error) {
	text, err := userfile.OpenText(j.Repo, stdin, name)
	if err != nil {
		return nil, err
	}
	defer text.Close()

	data, err := io.ReadAll(text)
	if err != nil {
		return nil, err
	}

	var file shard.PlanFile
	if err := jsoncodec.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("it is cut short or damaged: %w", err)
	}
	if err := file.Check(count); err != nil {
		return nil, err
	}
	return file.Shards, nil
}
