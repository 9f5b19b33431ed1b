package record

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"sickbay/internal/client"
	"sickbay/internal/gate"
	"sickbay/internal/result"
	"sickbay/internal/wire"
)

// Fetch returns all the parts of a CI run, or those of some of its variants.
func (h History) Fetch(ctx context.Context, suite, key string, variants []string) (parts []*wire.Part, _ error) {
	in := wire.InSuite{Suite: suite}
	runs, err := client.Call(ctx, h.Client, wire.GetRun, wire.RunIn{InSuite: in, Run: key})
	if err != nil {
		return nil, err
	}
	for _, run := range runs {
		if len(variants) > 0 && !slices.Contains(variants, run.Variant) {
			continue
		}
		for _, head := range slices.Concat(run.Replaced, run.Parts) {
			p, err := client.Call(ctx, h.Client, wire.GetPart, wire.PartIn{InSuite: in, ID: head.ID})
			if err == nil {
				err = cmp.Or(p, &wire.Part{}).Check()
			}
			if err != nil {
				return nil, err
			}
			parts = append(parts, p)
		}
	}
	return parts, nil
}

// JudgeWhole returns the verdict on the parts of a CI run, which must have each of some variants.
func (h History) JudgeWhole(ctx context.Context, parts []*wire.Part, variants []string, subset bool) gate.Verdict {
	var evidence []*gate.Evidence
	seen, keys := map[[2]string]bool{}, map[string]bool{}
	for _, p := range parts {
		if id := [2]string{p.Origin.Suite, p.ID}; !seen[id] { // a copy of a file is not another leg
			evidence, seen[id] = append(evidence, p.Evidence()), true
		}
		if !strings.HasPrefix(p.Origin.Run, result.LocalRun) {
			keys[p.Origin.Run] = true
		}
	}
	runs := gate.Runs(evidence)
	verdicts := make([]gate.Verdict, len(runs))
	for i, run := range runs {
		if verdicts[i] = gate.JudgeRun(run); verdicts[i].OnReportsAlone() && !subset {
			h.checkMissing(ctx, &verdicts[i], func() result.Origin { return wholeOrigin(run) })
		}
	}
	v := gate.Join(runs, verdicts)
	if len(keys) > 1 {
		v.Block(gate.KindIncomplete, "the parts are of %d different CI runs, and one's must not stand in for another's", len(keys))
	}
	for _, variant := range variants {
		if !slices.ContainsFunc(parts, func(p *wire.Part) bool { return p.Origin.Variant == variant }) {
			v.Block(gate.KindIncomplete, "the variant %s has no results", variant)
		}
	}
	return v
}

func wholeOrigin(run []*gate.Evidence) result.Origin {
	o := run[0].Origin
	for _, e := range run[1:] {
		o.Step, o.Subset = "", o.Subset || e.Origin.Subset
	}
	return o
}
