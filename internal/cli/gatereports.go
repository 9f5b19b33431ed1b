package cli

import (
	"errors"
	"slices"
	"sync"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/move"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/manifest/stale"
	"sickbay/internal/job/recorder"
	"sickbay/internal/job/taskcache"

	"github.com/spf13/cobra"
)

// gateFiles judges the files that the arguments name: part files as a build, or else reports as one job.
func (a *app) gateFiles(cmd *cobra.Command, f gateFlags, args []string) (judgement, error) {
	args, err := a.orStdin(cmd, args)
	if err != nil {
		return judgement{}, err
	}

	in, inputErr := a.loadInputs(args)
	if inputErr == nil && in.parts != nil {
		return a.gateParts(cmd, f, in.parts)
	}

	// The user is told of all that is wrong at once.
	snapshot, manifestErr := a.snapshot(cmd.Context())
	if err := errors.Join(manifestErr, inputErr); err != nil {
		return judgement{}, err
	}

	part := a.partOf(cmd, f.exit, in.report, snapshot)
	return a.gateJob(cmd, f, args, part, snapshot)
}

// gateJob judges the part that some reports make, by the manifest and by the history's rules.
func (a *app) gateJob(
	cmd *cobra.Command, f gateFlags, reports []string, part result.Part, manifest rule.Snapshot,
) (judgement, error) {
	ctx := cmd.Context()
	said := gate.LocalFacts{Jobs: f.jobResults(cmd)}
	if len(slices.Compact(slices.Clone(f.variants))) > 1 && manifest.DependsOnVariant() {
		return judgement{}, usage(cmd, "reports are of one variant, which decides the entries that hold; give --variant once")
	}
	if len(f.variants) > 0 {
		a.origin.Variant = f.variants[0]
	}

	if a.history(toRead).Absent {
		manifest, err := a.inOwnVariant(ctx, manifest)
		if err != nil {
			return judgement{}, err
		}
		base := sync.OnceValue(func() string { return a.lookup().BaseCommit(ctx) })
		manifest = move.KeepProtection(manifest, func() move.Set { return source.New(a.repo).Moves(ctx, base(), "") })
		taskcache.KeepOut(&part, manifest, a.repo, a.Env)
		verdict, _ := gate.JudgeJob(&gate.RecordedPart{Part: part, Snapshot: manifest}, gate.Facts{Local: said, NoHistory: true})
		if verdict.Decision != gate.Pass {
			search := stale.Search{Repo: a.repo, Earlier: base, Thorough: true}
			stale.Offer(&verdict, search.Find(ctx, manifest.Rules, part.Results))
		}
		recorder.BlameWithoutHistory(&verdict)
		return judgement{verdict: verdict, entrySuite: a.lookup().SuiteForEntries()}, nil
	}

	job, err := a.newJob(ctx, reports, toRead)
	if err != nil {
		return judgement{}, err
	}
	snapshot := job.Rules(ctx, manifest)
	taskcache.KeepOut(&part, snapshot, a.repo, a.Env)
	verdict := job.JudgeWith(ctx, part, snapshot, said)
	return judgementOfJob(a, job, verdict), nil
}
