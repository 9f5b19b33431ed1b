package recorder

import (
	"context"
	"slices"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/checkout/source"
)

// Judge returns the verdict on the job's part. Where that rests on reports alone, history says whether tests are missing.
func (j *Recording) Judge(ctx context.Context, part result.Part, snapshot rule.Snapshot) gate.Verdict {
	v := gate.Judge(part, snapshot)
	if v.OnReportsAlone() && j.Origin.Shard.Count == 0 { // a shard lacks tests by design, and "gate --run" checks the whole
		j.checkMissing(ctx, &v, j.settle)
	}
	if j.silent() {
		return v
	}
	j.recall(ctx, &v, j.Origin)
	return v
}

// silent reports whether the history has failed to answer the job already, so that it is not worth waiting for.
func (j *Recording) silent() bool {
	return j.startErr != nil && mayPass(j.startErr)
}

// checkMissing holds a run that passes on reports alone against the last whole run of its suite.
// Having no history or no such run is no failed check, but a history that does not answer is.
func (h Connection) checkMissing(ctx context.Context, v *gate.Verdict, origin func() result.Origin) {
	if h.Absent || origin().Subset {
		return
	}
	o := origin()
	in := api.BaselineIn{InSuite: api.InSuite{Suite: o.Suite}, Body: api.BaselineFor{Origin: o, Ancestors: []string{o.Commit}}}
	if o.Commit == "" {
		in.Body.Ancestors = nil
	} else if commits, err := h.Repo.Git(ctx, "rev-list", "--max-count=500", "--end-of-options", o.Commit, "--"); err == nil {
		in.Body.Ancestors = append(in.Body.Ancestors, strings.Fields(commits)...)
	}
	limited, cancel := h.within(ctx, 2*briefly)
	defer cancel()
	baseline, err := client.Call(limited, h.Client, api.GetBaseline, in)
	var why string
	switch {
	case err != nil:
		reason := v.Block(gate.KindUnproven, "a failure was excused on reports alone, and the history could not say whether tests are missing")
		reason.Detail = err.Error()
		reason.Advice = `Run the job again once the history answers, or run the tests under "sickbay run", whose proof needs none.`
		v.Counts.Quarantined = 0
		v.Proof = result.NoProof // which the part keeps, so that a final job agrees
		v.Unproven = "The history could not say whether tests were missing. Run the job again."
		return
	case len(baseline.Tests) == 0:
		why = "it has no complete, trusted run of " + o.Variant + " on the target branch"
	case !overlaps(baseline, v.Results): // that is another command's suite, or another format's names for this one
		why = "the suite's last run has none of these tests"
	default:
		v.Missing = missing(ctx, baseline, v.Results, source.New(h.Repo))
		v.BlockOnMissing(v.Missing)
		return
	}
	v.Warnings = append(slices.Clip(v.Warnings), "history could not say whether tests are missing: "+why)
}

func overlaps(baseline api.Baseline, ran []*result.Result) bool {
	have := map[string]bool{}
	for _, r := range ran {
		have[r.ID()] = true
	}
	return slices.ContainsFunc(underNamesOf(ran, baseline.Tests), func(e api.Expected) bool { return have[e.Test().ID()] })
}

// A family is a test's subtests or parameter sets, in one project.
type family struct {
	failed bool
	// renamed means that it has a member that the baseline lacks, as where names are made up anew in each run.
	renamed bool
}

func key(t result.Test, project string) string { return t.ID() + project }

// missing names the tests of a baseline that a run lacks for no reason that can be seen.
func missing(ctx context.Context, baseline api.Baseline, ran []*result.Result, tree *source.Tree) (names []string) {
	baseline.Tests = underNamesOf(ran, baseline.Tests)
	expected, have, families := map[string]bool{}, map[string]*result.Result{}, map[string]family{}
	for _, e := range baseline.Tests {
		expected[key(e.Test(), e.Project)] = true
	}
	for _, r := range ran {
		own := key(r.Test, r.Project)
		have[own] = r
		for t, ok := r.Test, true; ok; t, ok = t.Parent() {
			f := families[key(t, r.Project)]
			families[key(t, r.Project)] = family{f.failed || r.Fails(), f.renamed || !expected[own]}
		}
	}
	lacking := slices.DeleteFunc(slices.Clone(baseline.Tests), func(e api.Expected) bool {
		r := have[key(e.Test(), e.Project)]
		// Some runners call a test skipped that they never reached. A skip that was meant shows in the source.
		return r != nil && (r.Outcome != result.Skipped || r.Withheld || e.Skipped || tree.Compare(ctx, r, e.Commit) != source.Same)
	})
	hasSource := len(lacking) > 0 && tree.Holds(ctx, ran)
	for _, e := range lacking {
		r, presence := e.With(result.Skipped), source.Unknown
		if hasSource && canBeLookedUp(r) {
			presence = tree.Presence(ctx, r, e.Commit)
		}
		if presence == source.Gone || e.Newer && presence != source.Present || leftFamily(r, families, func() bool { return tree.Compare(ctx, r, e.Commit) == source.Changed }) {
			continue
		}
		if names = append(names, r.String()); e.Project != "" {
			names[len(names)-1] += " in " + e.Project
		}
	}
	return names
}

// leftFamily reports whether a test is no longer one of a family that ran without a failure. A Go
// test that ended has run all its subtests. Parameter sets may run apart, so it takes a sign of change.
func leftFamily(r *result.Result, families map[string]family, sourceChanged func() bool) bool {
	for t, ok := r.Parent(); ok; t, ok = t.Parent() {
		if f, ran := families[key(t, r.Project)]; ran {
			return !f.failed && (r.Style == result.StyleGo || f.renamed || sourceChanged())
		}
	}
	return false
}
