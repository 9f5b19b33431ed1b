package recorder

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// Fetch returns all the parts of a CI run.
func (h Connection) Fetch(ctx context.Context, suite, key string) (parts []*partfile.Part, _ error) {
	in := api.InSuite{Suite: suite}
	runs, err := client.Call(ctx, h.Client, api.GetRun, api.RunIn{InSuite: in, Run: key})
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		for _, head := range slices.Concat(run.Replaced, run.Parts) {
			p, err := client.Call(ctx, h.Client, api.GetPart, api.PartIn{InSuite: in, ID: head.ID})
			if err == nil {
				err = cmp.Or(p, &partfile.Part{}).Check()
			}
			if err != nil {
				return nil, err
			}
			parts = append(parts, p)
		}
	}
	for _, p := range h.kept() { // the history may never have heard of it
		if o := p.Origin; o.Suite == suite && o.Run == key {
			parts = append(parts, &partfile.Part{Head: partfile.Head{ID: p.ID, Origin: o, Lane: p.Lane, Unfinished: true}})
		}
	}
	return parts, nil
}

// Expectations are what the user has said of a build that is to be judged.
type Expectations struct {
	// Variants must each be there. With OnlyThose, no other is judged.
	Variants  []string
	OnlyThose bool
	// Jobs is CI's word on how the build's jobs ended, if it was given.
	Jobs string
	// Subset means that the build is meant to have only some of its suite's tests and jobs.
	Subset bool
}

func (t Expectations) judges(e *gate.RecordedPart) bool {
	return !t.OnlyThose || len(t.Variants) == 0 || slices.Contains(t.Variants, e.Origin.Variant)
}

// JudgeWhole returns the verdict on the parts of a CI run, and the runs that it judged.
func (h Connection) JudgeWhole(ctx context.Context, parts []*partfile.Part, terms Expectations) (gate.Verdict, [][]*gate.RecordedPart) {
	all := evidenceOf(parts)
	build := gate.Runs(all)
	runs := slices.DeleteFunc(slices.Clone(build), func(run []*gate.RecordedPart) bool { return !terms.judges(run[0]) })
	evidence := slices.DeleteFunc(slices.Clone(all), func(e *gate.RecordedPart) bool { return !terms.judges(e) })

	verdicts := make([]gate.Verdict, len(runs))
	for i, run := range runs {
		verdicts[i] = gate.JudgeRunOf(build, run)
		if verdicts[i].OnReportsAlone() && !terms.Subset {
			for _, o := range toCompare(run) {
				h.checkMissing(ctx, &verdicts[i], func() result.Origin { return o })
			}
		}
	}
	v := gate.Join(runs, verdicts)
	h.recallWhole(ctx, &v, evidence)
	v.Warnings = append(v.Warnings, replacedBlockers(evidence, slices.Concat(runs...))...)
	if keys := countKeys(evidence); keys > 1 {
		v.Block(gate.KindIncomplete, "the parts are of %d different CI runs, and one's must not stand in for another's", keys)
	}
	h.requireJobs(ctx, &v, all, terms)
	return v, runs
}

// evidenceOf returns each part once, since a copy of a file is not another leg.
func evidenceOf(parts []*partfile.Part) (evidence []*gate.RecordedPart) {
	seen := map[[2]string]bool{}
	for _, p := range parts {
		id := [2]string{p.Origin.Suite, p.ID}
		if seen[id] {
			continue
		}
		seen[id] = true
		evidence = append(evidence, p.Evidence())
	}
	return evidence
}

// replacedBlockers names the parts that would block, had no re-run replaced them.
func replacedBlockers(all, deciding []*gate.RecordedPart) (warnings []string) {
	for _, e := range all {
		if e.Unfinished || slices.Contains(deciding, e) {
			continue
		}
		if was := gate.Judge(e.Part, e.Snapshot); was.Decision != gate.Pass {
			warnings = append(warnings, "a re-run replaced a part of "+e.Name()+" that blocked: "+was.Reasons[0].Message)
		}
	}
	return warnings
}

// countKeys returns how many CI runs some parts name.
func countKeys(parts []*gate.RecordedPart) int {
	keys := map[string]bool{}
	for _, e := range parts {
		if !e.Origin.IsLocal() {
			keys[e.Origin.Run] = true
		}
	}
	return len(keys)
}

// requireJobs blocks a build that lacks a job: one that the user names, or else one that its workflow had before.
func (h Connection) requireJobs(ctx context.Context, v *gate.Verdict, parts []*gate.RecordedPart, terms Expectations) {
	v.RequireVariants(parts, terms.Variants)
	v.RequireJobs(parts, terms.Jobs)
	if len(terms.Variants) > 0 || terms.Jobs != "" || terms.Subset || h.Absent {
		return
	}
	bySuite := map[string][]*gate.RecordedPart{}
	for _, e := range parts {
		if !e.Origin.IsLocal() { // a command that is a run of its own has no other jobs
			bySuite[e.Origin.Suite] = append(bySuite[e.Origin.Suite], e)
		}
	}
	for _, suite := range slices.Sorted(maps.Keys(bySuite)) {
		h.requireAsBefore(ctx, v, bySuite[suite])
	}
}

// requireAsBefore holds one suite's parts against the earlier builds of their workflow.
func (h Connection) requireAsBefore(ctx context.Context, v *gate.Verdict, parts []*gate.RecordedPart) {
	first := slices.MinFunc(parts, func(a, b *gate.RecordedPart) int { return a.Origin.Started.Compare(b.Origin.Started) })
	in := api.EarlierBuildsIn{
		InSuite: api.InSuite{Suite: first.Origin.Suite},
		Body:    api.EarlierBuildsFor{Origin: first.Origin, Slots: gate.Slots(parts)},
	}
	ctx, cancel := h.within(ctx, 3*briefly)
	defer cancel()
	var earlier []gate.EarlierBuild
	err := h.persist(ctx, func() (err error) {
		earlier, err = client.Call(ctx, h.Client, api.GetEarlierBuilds, in)
		return err
	})
	const doubt = "the history could not say whether this build lacks a job: "
	status := api.StatusOf(err)
	refused := status == http.StatusUnauthorized || status == http.StatusForbidden
	switch {
	case err == nil:
		v.RequireAsBefore(parts, earlier)
	case refused && h.Client.Anonymous():
		// A fork's pull request has no token, so for it there is no history.
		v.Warnings = append(v.Warnings, doubt+err.Error())
	case refused:
		reason := v.Block(gate.KindIncomplete, "%s%v", doubt, err)
		reason.Advice = "Give this job a token that can read the suite, or name what the build must have with --variant or --jobs."
	default:
		reason := v.Block(gate.KindIncomplete, "%s%v", doubt, err)
		reason.Advice = "Try again when it answers, or name what the build must have with --variant or --jobs."
	}
}

// toCompare returns what to hold a run against: the whole of its suite, or where that has a subset in it, each step that is none.
func toCompare(run []*gate.RecordedPart) (origins []result.Origin) {
	if len(run) > 1 && !slices.ContainsFunc(run, func(e *gate.RecordedPart) bool { return e.Origin.Subset }) {
		whole := run[0].Origin
		whole.Step = ""
		return []result.Origin{whole}
	}
	for _, e := range run {
		if !slices.ContainsFunc(origins, func(o result.Origin) bool { return o.Step == e.Origin.Step }) {
			origins = append(origins, e.Origin)
		}
	}
	return origins
}
