package experiment

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/hunt"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
)

// A Hunt is a search for the flaky tests of a whole suite.
type Hunt struct {
	// Deadline is when its budget ends.
	Deadline time.Time
	Shard    result.Shard
	// Origin says what code is hunted in, so that the history can tell whether to trust the finds.
	Origin result.Origin
	// Rules say which tests are quarantined. Those that they skip are not run.
	Rules []*rule.Rule
}

// Hunted is what a hunt found.
type Hunted struct {
	hunt.Haul
	// Notes has the note of each of the haul's finds, in the same order, with its owners and commands.
	Notes []model.Triage
}

// Hunt finds flaky tests, and stores a note for each. If the context ends, it returns those that it has by then.
func (l *Lab) Hunt(ctx context.Context, request Hunt) (Hunted, error) {
	huntCtx, cancel := context.WithTimeoutCause(ctx, request.Deadline.Sub(l.Now()), hunt.ErrBudget)
	defer cancel()

	listed, err := l.list(huntCtx)
	if err != nil {
		return Hunted{}, fmt.Errorf("listing the tests: %w", err)
	}
	tests := withoutSkipped(listed.Results, request.Rules)
	grounds := l.newHuntLab(ctx, listed.Results)

	haul, err := hunt.Run(huntCtx, grounds, hunt.Assignment{
		Pace:     l.Pace,
		Budget:   request.Deadline.Sub(l.Now()),
		Tests:    l.aliasesOfResults(tests),
		Partial:  len(tests) < len(listed.Results),
		Wanted:   hunt.WantedBy(request.Shard, l.aliasesOfResults(listed.Results)),
		Settings: triage.UsualSettings(),
	})
	if err != nil {
		return Hunted{}, err
	}
	if trouble := l.trouble(listed); trouble != "" {
		firstLine, _, _ := strings.Cut(trouble, "\n")
		haul.Warnings = append(haul.Warnings, "some tests may not have been hunted: "+firstLine)
	}

	hunted := Hunted{Haul: haul}
	hunted.Notes = l.storeFinds(context.WithoutCancel(ctx), grounds, haul.Finds, request)
	return hunted, nil
}

// withoutSkipped returns the tests that no rule skips. A test is skipped, and not muted, because it does harm by running.
func withoutSkipped(tests []*result.Result, rules []*rule.Rule) []*result.Result {
	matches := rule.Match(rules, tests)
	return slices.DeleteFunc(slices.Clone(tests), func(test *result.Result) bool {
		inForce, _ := matches.For(test)
		return inForce != nil && inForce.Action == rule.Skip
	})
}

// storeFinds completes and stores the note of each find.
func (l *Lab) storeFinds(ctx context.Context, grounds *huntLab, finds []hunt.Find, request Hunt) []model.Triage {
	var notes []model.Triage
	for _, find := range finds {
		grounds.makeSubject(find.Note.Test)
		note := model.Triage{NewTriage: model.NewTriage{Note: find.Note, Commit: l.cleanCommit(), HuntedIn: &request.Origin}}
		l.describeCode(ctx, &note)
		l.addAdvice(ctx, &note, l.RuleFor(request.Rules))
		notes = append(notes, note)
	}

	// The notes share one timeout, so that a history which is down is not waited for once for each.
	ctx, cancel := context.WithTimeout(ctx, historyTimeout+time.Duration(len(notes))*time.Second)
	defer cancel()
	for i, find := range finds {
		grounds.makeSubject(find.Note.Test)
		notes[i] = l.storeNote(ctx, notes[i])
	}
	return notes
}
