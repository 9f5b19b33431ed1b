package experiment

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"sickbay/internal/core/culprit"
	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout/source"

	"github.com/agnivade/levenshtein"
)

// findCulprit searches the lab's range of commits for the one that brought a note's flake in, and adds what it finds to the note.
func (l *Lab) findCulprit(ctx context.Context, note *triage.Note) {
	start := l.Now()
	search := commitProber{Lab: l, note: note, replay: triage.ReplayOf(note)}

	var answer culprit.Bisection
	err := context.Cause(ctx)
	if search.replay != nil && err == nil {
		answer, err = culprit.Search(ctx, l.Since.revisions, search.replay.LowestRate(), search.probe)
	}
	stopped := ""
	if err != nil {
		stopped = interruptionOr(ctx, err).Error()
	}

	report := answer.Report(l.Since.labels, stopped)
	if search.replay != nil {
		report.Runs = search.replay.Runs
	}
	if report.Outcome == culprit.Found {
		note.Culprit = report.Suspects[0]
	}
	note.Since = &report
	note.Seconds += l.Now().Sub(start).Seconds()
}

// A commitProber replays a note's failure at one commit after another.
type commitProber struct {
	*Lab
	note   *triage.Note
	replay *triage.Replay
}

// probe is a culprit.Probe.
func (p commitProber) probe(ctx context.Context, position, runs int) (culprit.Behaviour, error) {
	commit := p.Since.labels[position].Hash
	if commit == "" {
		fails, err := p.replay.Fails(ctx, p.Lab, p.Pace, runs, slices.Clone)
		if fails {
			return culprit.Fails, nil
		}
		return culprit.Passes, err
	}

	behaviour, err := p.probeCommit(ctx, commit, runs)
	if err := context.Cause(ctx); err != nil {
		return culprit.Unusable, err
	}
	if err == nil {
		return behaviour, nil
	}
	if p.predatesSubject(ctx, commit, err) {
		return culprit.Absent, nil
	}
	reason, _, _ := strings.Cut(p.secrets.inText(err.Error()), "\n")
	p.Notify(fmt.Sprintf("skipping commit %.7s: %s", commit, reason))
	return culprit.Unusable, nil
}

// predatesSubject reports whether a commit at which the subject could not be tried is known not to have it, under any name.
// A commit that did not have the test's file yet may fail to list its tests, just as one that does not build does.
func (p commitProber) predatesSubject(ctx context.Context, commit string, trouble error) bool {
	if source.New(p.Repo).MayHaveRenamed(ctx, p.subject, commit) {
		return false
	}
	if titleIsWrittenOut := !p.lacksTitle(ctx, "HEAD"); titleIsWrittenOut {
		return p.lacksTitle(ctx, commit)
	}
	return errors.Is(trouble, errNoTests)
}

// probeCommit returns an error for a commit at which the subject cannot be tried.
func (p commitProber) probeCommit(ctx context.Context, commit string, runs int) (culprit.Behaviour, error) {
	old, err := p.at(ctx, commit)
	if err != nil {
		return culprit.Unusable, err
	}
	defer old.Close()
	old.Pace = paceAt(p.Pace, commit)

	// A test that has been renamed or moved may have flaked under its former name.
	if !hasTest(old.listed, old.subject) {
		former := formerNames(old.subject, old.listed, p.listed)
		if len(former) == 0 || old.listingTrouble != nil {
			return culprit.Absent, old.listingTrouble
		}
		old.subject = asSubject(former[0].Test, former[0])
	}

	// A polluter may be among the tests that the listing lost, and a pass without it would clear the commit.
	if old.listingTrouble != nil && p.listingTrouble == nil {
		return culprit.Unusable, old.listingTrouble
	}

	counterparts := func(tests []triage.Ref) []triage.Ref { return p.counterparts(old, tests) }
	fails, err := p.replay.Fails(ctx, old, old.Pace, runs, counterparts)
	if errors.Is(err, triage.NeverRan{}) && !isListed(old.listed, old.subject) {
		return culprit.Absent, nil // It is a subtest, whose parent did not have it yet.
	}
	if err != nil || !fails {
		return culprit.Passes, err
	}

	canPass, err := triage.CanPass(ctx, old, p.note)
	if err == nil && !canPass {
		err = errors.New("the test never passes there")
	}
	return culprit.Fails, err
}

// counterparts returns those of some tests that an older lab has, and the possible former names of the others.
func (p commitProber) counterparts(old *Lab, tests []triage.Ref) []triage.Ref {
	var found []triage.Ref
	for _, test := range tests {
		candidates := old.testsBehind([]triage.Ref{test})
		if !hasTest(old.listed, candidates[0]) {
			candidates = formerNames(candidates[0], old.listed, p.listed)
		}
		for _, candidate := range candidates {
			alias := old.aliasOf(triage.RefTo(candidate))
			if !isPartOf(candidate, old.subject) && !slices.ContainsFunc(found, alias.Is) {
				found = append(found, alias)
			}
		}
	}
	return found
}

// isListed reports whether a listing has a test, or its parameter sets.
func isListed(listed []*result.Result, test *result.Result) bool {
	return slices.ContainsFunc(listed, func(r *result.Result) bool { return isPartOf(r, test) })
}

// hasTest reports whether a listing has a test, or the parent that may run it as a subtest.
func hasTest(listed []*result.Result, test *result.Result) bool {
	return isListed(listed, test) || slices.ContainsFunc(listed, func(r *result.Result) bool { return isPartOf(test, r) })
}

// formerNames returns the tests of an old listing that may since have become some test, the likeliest first.
// They are gone from the present listing, and share the test's title or its scope.
func formerNames(test *result.Result, old, present []*result.Result) []*result.Result {
	var gone []*result.Result
	for _, r := range old {
		isAlike := r.Project == test.Project && (r.Title() == test.Title() || r.Scope == test.Scope)
		if isAlike && !isListed(present, r) {
			gone = append(gone, r)
		}
	}
	distance := func(r *result.Result) int { return levenshtein.ComputeDistance(r.Name(), test.Name()) }
	slices.SortStableFunc(gone, func(a, b *result.Result) int { return distance(a) - distance(b) })
	return gone
}

// lacksTitle reports whether no file of a commit has the subject's title.
func (p commitProber) lacksTitle(ctx context.Context, commit string) bool {
	const foundNothing = 1
	_, err := p.Repo.Git(ctx, "grep", "--quiet", "--fixed-strings", "-e", p.subject.Title(), commit, "--")
	exit, failed := errors.AsType[*exec.ExitError](err)
	return failed && exit.ExitCode() == foundNothing
}
