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
	for _, p := range h.kept() { // the history may never have heard of it
		if o := p.Origin; o.Suite == suite && o.Run == key && (len(variants) == 0 || slices.Contains(variants, o.Variant)) {
			parts = append(parts, &wire.Part{Head: wire.Head{ID: p.ID, Origin: o, Lane: p.Lane, Unfinished: true}})
		}
	}
	return parts, nil
}

// JudgeWhole returns the verdict on the parts of a CI run, which must have each of some variants.
func (h History) JudgeWhole(ctx context.Context, parts []*wire.Part, variants []string, subset bool) (_ gate.Verdict, deciding [][]*gate.Evidence) {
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
			for _, o := range toCompare(run) {
				h.checkMissing(ctx, &verdicts[i], func() result.Origin { return o })
			}
		}
	}
	v := gate.Join(runs, verdicts)
	h.recallWhole(ctx, &v, evidence)
	for _, e := range evidence {
		if replaced := !slices.ContainsFunc(runs, func(run []*gate.Evidence) bool { return slices.Contains(run, e) }); replaced && !e.Unfinished {
			if was := gate.Judge(e.Part, e.Snapshot); was.Decision != gate.Pass {
				v.Warnings = append(v.Warnings, "a re-run replaced a part of "+e.Name()+" that blocked: "+was.Reasons[0].Message)
			}
		}
	}
	if len(keys) > 1 {
		v.Block(gate.KindIncomplete, "the parts are of %d different CI runs, and one's must not stand in for another's", len(keys))
	}
	for _, variant := range variants {
		if !slices.ContainsFunc(parts, func(p *wire.Part) bool { return p.Origin.Variant == variant && p.Lane != result.LaneQuarantine }) {
			v.Block(gate.KindIncomplete, "the variant %s has no results, outside any quarantine lane", variant)
		}
	}
	return v, runs
}

// toCompare returns what to hold a run against: the whole of its suite, or where that has a subset in it, each step that is none.
func toCompare(run []*gate.Evidence) (origins []result.Origin) {
	if len(run) > 1 && !slices.ContainsFunc(run, func(e *gate.Evidence) bool { return e.Origin.Subset }) {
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
