package web

import (
	"cmp"
	"slices"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
)

func showRuns(v *visit) error {
	runs, err := v.services.Query.Runs(v.ctx, api.ListRunsIn{InSuite: v.in(), Branch: v.Field("branch"), Variant: v.Field("variant"), Paging: v.paging()})
	if err != nil {
		return err
	}
	branches, variants, err := v.services.Query.Places(v.ctx, v.Suite.ID)
	if err != nil {
		return err
	}
	return v.render("runs", "Runs", struct {
		List               listing[api.Run]
		Branches, Variants []string
	}{streamed(v, runs), branches, variants})
}

type runPage struct {
	api.Run
	// Variants are all the runs of its key.
	Variants []api.Run
	Judged   gate.Verdict
	Jobs     []*partfile.Part
	List     listing[resultRow]
	Show     string
	// Rules are those that applied, as they stood then.
	Rules []model.Rule
}

type resultRow struct {
	*result.Result
	Rule *model.Rule
}

func (r resultRow) Micros() int64 { return r.Duration().Microseconds() }

func showRun(v *visit) (err error) {
	var p runPage
	key := v.r.PathValue("run")
	if p.Variants, err = v.services.Query.Run(v.ctx, api.RunIn{InSuite: v.in(), Run: key}); err != nil {
		return err
	}
	i := slices.IndexFunc(p.Variants, func(r api.Run) bool { return r.Variant == v.Field("variant") })
	if i < 0 && v.Field("variant") == "" && len(p.Variants) > 0 { // what blocked is what a reader came for
		i = max(0, slices.IndexFunc(p.Variants, func(r api.Run) bool { return r.Verdict != gate.Pass }))
	} else if i < 0 {
		return refusal.NotFound("the suite %s has no such run; it may be past its retention", v.Suite.ID)
	}
	p.Run = p.Variants[i]
	if err := p.judge(v); err != nil {
		return err
	}
	if p.Show, err = v.choice("show", "notable", "all", "failed", "flaky", "skipped", "quarantined"); err != nil {
		return err
	}
	if p.List, err = pageOf(v, p.rows(v)); err != nil {
		return err
	}
	return v.render("run", "Run "+key, p)
}

// judge reads the parts that decide, or the one that the field part names, and judges each by the rules that it had.
func (p *runPage) judge(v *visit) error {
	heads := p.Parts
	if i := slices.IndexFunc(p.Replaced, func(h partfile.Head) bool { return h.ID == v.Field("part") }); i >= 0 {
		heads = p.Replaced[i : i+1]
	}
	var evidence []*gate.RecordedPart
	for _, h := range heads {
		part, err := v.services.Query.Part(v.ctx, api.PartIn{InSuite: v.in(), ID: h.ID})
		if err != nil {
			return err
		}
		p.Jobs, evidence = append(p.Jobs, part), append(evidence, part.Evidence())
	}
	if p.Superseded() && !heads[0].Unfinished { // its siblings are not missing
		p.Judged = gate.Judge(evidence[0].Part, evidence[0].Snapshot)
	} else {
		build, err := p.build(v)
		if err != nil {
			return err
		}
		p.Judged = gate.JudgeRunOf(build, evidence)
		p.Judged.RequireOneCommit(build)
	}
	if !slices.ContainsFunc(p.Variants, func(r api.Run) bool { return !laneOnly(r) }) { // which blocks the build as a whole
		p.Judged = gate.Join([][]*gate.RecordedPart{evidence}, []gate.Verdict{p.Judged})
	}
	return nil
}

// build returns the deciding parts of all variants. It reads the others' tests only where a name could fit one of them.
func (p *runPage) build(v *visit) (build [][]*gate.RecordedPart, _ error) {
	excusedByName := slices.ContainsFunc(p.Parts, func(h partfile.Head) bool { return len(h.Unscoped) > 0 })
	for _, run := range p.Variants {
		var parts []*gate.RecordedPart
		for _, h := range run.Parts {
			e := h.Evidence()
			if excusedByName && run.Variant != p.Variant {
				whole, err := v.services.Query.Part(v.ctx, api.PartIn{InSuite: v.in(), ID: h.ID})
				if err != nil {
					return nil, err
				}
				e = whole.Evidence()
			}
			parts = append(parts, e)
		}
		build = append(build, parts)
	}
	return build, nil
}

// laneOnly reports whether a run has nothing but the quarantine lane.
func laneOnly(r api.Run) bool {
	return !slices.ContainsFunc(r.Parts, func(h partfile.Head) bool { return h.Lane != result.LaneQuarantine })
}

// Overruled reports whether it passed, in a build that another variant blocks.
func (p runPage) Overruled() bool {
	return p.Judged.Decision == gate.Pass && slices.ContainsFunc(p.Variants, func(r api.Run) bool { return r.Variant != p.Variant && r.Verdict != gate.Pass })
}

// Unchecked reports whether the gate would look for missing tests, which takes a checkout. An unsharded job has done that itself.
func (p runPage) Unchecked() bool {
	return p.OnReportsAlone() && slices.ContainsFunc(p.Jobs, func(j *partfile.Part) bool { return j.Origin.Shard.Count > 0 && !j.Origin.Subset })
}

// Superseded reports whether the page shows a part that a re-run has replaced.
func (p runPage) Superseded() bool { return p.Jobs[0].ID != p.Parts[0].ID }

// Origin returns that of its first part.
func (p runPage) Origin() result.Origin { return p.Jobs[0].Origin }

// OnReportsAlone reports whether it passed by an excuse that has no proof.
func (p runPage) OnReportsAlone() bool { return p.Judged.OnReportsAlone() }

// Reasons returns as many of each kind as a person would read, so that many failures cannot hide a crash.
func (p runPage) Reasons() (reasons []gate.Reason) {
	counts := map[gate.ReasonKind]int{}
	for _, r := range p.Judged.Reasons {
		if counts[r.Kind]++; counts[r.Kind] <= 10 {
			reasons = append(reasons, r)
		}
	}
	return reasons
}

func (p *runPage) rows(v *visit) (rows []resultRow) {
	applied := map[*result.Result]*model.Rule{}
	for _, q := range p.Judged.Quarantined {
		r := model.ListedRule(partfile.NewRuleInForce(q.Rule), v.Suite.ID)
		if applied[q.Result] = &r; !slices.ContainsFunc(p.Rules, func(listed model.Rule) bool { return listed.ID == r.ID }) {
			p.Rules = append(p.Rules, r)
		}
	}
	found := v.searcher()
	for _, r := range p.Judged.Results {
		notable := r.Outcome < result.Passed || applied[r] != nil || v.Field("q") != ""
		shown := p.Show == "all" || p.Show == "notable" && notable || p.Show == "quarantined" && applied[r] != nil || p.Show == r.Outcome.String()
		if shown && (v.Field("q") == "" || found(r.Name(), r.Scope, r.Project, r.ID())) {
			rows = append(rows, resultRow{r, applied[r]})
		}
	}
	excused := func(r resultRow) int { return map[bool]int{true: 1}[r.Rule != nil] }
	slices.SortStableFunc(rows, func(a, b resultRow) int { return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), excused(a)-excused(b)) })
	return rows
}
