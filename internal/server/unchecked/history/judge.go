package history

import (
	"context"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/model"
	"sickbay/internal/core/partfile"
	"sickbay/internal/server/store"
)

// This file gathers the parts and facts of stored builds for gate.JudgeBuild, and keeps its verdicts. It decides nothing.

// A Build is the parts of one key, with the verdict on them.
type Build struct {
	*store.Build
	// judged holds the parts that the verdict was made from, if that was done just now.
	judged []*store.Part
}

// HeadsOf returns the heads of the parts that a build's verdict is on, oldest first.
func (r Reader) HeadsOf(build Build) ([]partfile.Head, error) {
	if build.judged == nil {
		return r.store.HeadsOf(build.Build)
	}

	var heads []partfile.Head
	for _, p := range build.judged {
		heads = append(heads, p.Head)
	}
	return heads, nil
}

// verdictsAtOnce is how many verdicts one transaction stores: few enough not to hold uploads up.
const verdictsAtOnce = 200

// Builds returns the builds of some keys, in the same order, each with its verdict. It leaves out a key that has no parts.
// A build that has no verdict, or has changed since, is judged now.
func (r Reader) Builds(ctx context.Context, suite string, keys []string) ([]Build, error) {
	stored, err := r.store.Builds(ctx, suite, keys)
	if err != nil {
		return nil, err
	}

	var builds []Build
	for batch := range slices.Chunk(stored, verdictsAtOnce) {
		judged, err := r.judgeAndSave(ctx, suite, batch)
		if err != nil {
			return nil, err
		}
		builds = append(builds, judged...)
	}
	return builds, nil
}

// judgeAndSave gives a verdict to each of some builds that lacks one.
func (r Reader) judgeAndSave(ctx context.Context, suite string, stored []*store.Build) ([]Build, error) {
	past := r.Past(suite)
	var builds []Build
	var unsaved []*store.Build

	for _, build := range stored {
		if build.Verdict != nil {
			builds = append(builds, Build{Build: build})
			continue
		}

		parts, err := r.judgeStored(ctx, past, build)
		if err != nil {
			return nil, err
		}
		if len(parts) == 0 {
			continue // It reached the end of its retention just now.
		}
		builds = append(builds, Build{Build: build, judged: parts})

		// If a part has come meanwhile, the verdict is newer than the basis that it would be stored with.
		if build.Has(parts) {
			unsaved = append(unsaved, build)
		}
	}

	r.save(ctx, unsaved)
	return builds, nil
}

// judgeStored gives a build its verdict, and returns the parts that it judged. It returns none if they have been deleted.
func (r Reader) judgeStored(ctx context.Context, past *Past, build *store.Build) ([]*store.Part, error) {
	parts, err := r.partsOf(ctx, build.Suite, build.Key, nil)
	if err != nil {
		return nil, err
	}
	facts, err := storedFacts(build, parts)
	if err != nil {
		return nil, err
	}

	judgement, err := r.judge(ctx, past, parts, facts, nil)
	if store.IsPruned(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	build.Verdict = model.NewStoredVerdict(judgement.BuildVerdict)
	return parts, nil
}

// storedFacts returns the facts that the history has on a build, but for those on earlier builds.
func storedFacts(build *store.Build, parts []*store.Part) (gate.Facts, error) {
	told, err := build.GateFacts()
	if err != nil {
		return gate.Facts{}, err
	}
	return told.FactsFor(headEvidence(parts)), nil
}

// save stores some verdicts if it can. A database that is read-only or busy costs the next reader time, and nothing else.
func (r Reader) save(ctx context.Context, builds []*store.Build) {
	if len(builds) == 0 {
		return
	}

	const patience = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	// Two readers that took their rows in different orders could deadlock.
	slices.SortFunc(builds, func(a, b *store.Build) int { return strings.Compare(a.Key, b.Key) })
	_ = r.store.Write(ctx, func(w store.Writer) error {
		for _, build := range builds {
			if err := w.SaveVerdict(ctx, build); err != nil {
				return err
			}
		}
		return nil
	})
}

// A Judgement is the verdict on a stored build, with its reasons.
type Judgement struct {
	gate.BuildVerdict
	// Whole holds, by ID, the parts that were read with all their results. The verdict has only some results of the others.
	Whole map[string]*partfile.Part
}

// Explain returns the verdict on a build, with all the results of one variant's run.
// It goes by the facts that are given, or else by those that the build's gate has told.
func (r Reader) Explain(ctx context.Context, suite, key, variant string, given *gate.LocalFacts) (Judgement, error) {
	stored, err := r.store.Builds(ctx, suite, []string{key})
	if err != nil {
		return Judgement{}, err
	}
	parts, err := r.partsOf(ctx, suite, key, nil)
	if err != nil {
		return Judgement{}, err
	}

	var facts gate.Facts
	if given != nil {
		facts.Local = *given
	} else if len(stored) > 0 {
		facts, err = storedFacts(stored[0], parts)
		if err != nil {
			return Judgement{}, err
		}
	}
	return r.judge(ctx, r.Past(suite), parts, facts, []string{variant})
}

// judge returns the verdict on the parts of a build. It reads all the results of some variants, and of any that need it.
func (r Reader) judge(
	ctx context.Context, past *Past, parts []*store.Part, facts gate.Facts, whole []string,
) (Judgement, error) {
	facts.Baselines = map[gate.BaselineKey][]gate.Expected{}
	facts.EarlierBuilds = map[string][]gate.EarlierBuild{}
	for _, question := range gate.EarlierBuildsQuestions(headEvidence(parts), facts) {
		earlier, err := past.EarlierBuilds(ctx, question)
		if err != nil {
			return Judgement{}, err
		}
		facts.EarlierBuilds[question.Origin.Suite] = earlier
	}

	read, err := r.readBuild(ctx, parts, whole)
	if err != nil {
		return Judgement{}, err
	}
	verdict := gate.JudgeBuild(read.evidence, facts)
	if len(verdict.Needs.Baselines) == 0 {
		return Judgement{BuildVerdict: verdict, Whole: read.whole}, nil
	}

	needMore := false
	for _, question := range verdict.Needs.Baselines {
		variant := question.Origin.Variant
		baseline, err := past.baselineFor(ctx, question, facts.Local.Ancestors)
		if err != nil {
			return Judgement{}, err
		}

		// Nearly always the run has all that its baseline has, which the numbers of their cases show at a glance.
		isWhole := slices.Contains(whole, variant)
		if !isWhole && baseline.allRanIn(read.runs[variant]) {
			facts.Baselines[question.Key()] = nil
			continue
		}
		facts.Baselines[question.Key()] = baseline.tests()
		needMore = needMore || !isWhole
		whole = append(whole, variant)
	}

	if needMore {
		read, err = r.readBuild(ctx, parts, whole)
		if err != nil {
			return Judgement{}, err
		}
	}
	return Judgement{BuildVerdict: gate.JudgeBuild(read.evidence, facts), Whole: read.whole}, nil
}
