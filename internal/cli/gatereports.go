package cli

import (
	"errors"
	"slices"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/job/taskcache"

	"github.com/spf13/cobra"
)

func (a *app) gateFiles(cmd *cobra.Command, f gateFlags, args []string) (v gate.Verdict, err error) {
	ctx := cmd.Context()
	if args, err = a.orStdin(cmd, args); err != nil {
		return v, err
	}
	in, err := a.loadInputs(args)
	if in.parts != nil && err == nil {
		return a.gateParts(cmd, f, in.parts)
	}
	snapshot, manifestErr := a.snapshot(ctx)
	if err := errors.Join(manifestErr, err); err != nil {
		return v, err
	}
	part := a.partOf(cmd, f.exit, in.report, snapshot)
	mayExcuse := part.Proof.Excuses() && slices.ContainsFunc(part.Results, (*result.Result).Fails)
	if mayExcuse {
		if refusal, cached := taskcache.Enclosing(a.repo, a.Env); cached {
			part.Errors = append(part.Errors, refusal)
		}
	}
	if a.history(toRead).Absent {
		return gate.Judge(part, snapshot), nil
	}
	if len(f.variants) > 0 {
		a.origin.Variant = f.variants[0]
	}
	j, err := a.newJob(ctx, args, toRead)
	if err != nil {
		return v, err
	}
	return j.Judge(ctx, part, j.Rules(ctx, snapshot)), nil
}
