package experiment

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/codedigest"
	"sickbay/internal/job/manifest"
	"sickbay/internal/job/workcopy"
)

// OldCode is what the code in which a test failed does now, under the conditions in which its fix has held.
type OldCode struct {
	Commit string       `json:"commit,omitempty"`
	Check  triage.Check `json:"check,omitzero"`
	// NotRun says why the code could not be tried, if it could not, and Trouble is what its runner said of that.
	NotRun  string `json:"notRun,omitempty"`
	Trouble string `json:"trouble,omitempty"`
}

// notCommitted is why the code that failed cannot be tried, if no commit has all of it.
const notCommitted = "it was not committed"

// A comparison is of the present code with that in which the subject failed.
type comparison struct {
	*OldCode
	// unproven says why clean runs show no fix, if they do not.
	unproven string
	// isUntracked means that the two differ only in files that git does not track, so that no commit has the fix.
	isUntracked bool
}

// compareWithFailingCode finds out whether the code has changed since the subject failed, and whether the old code still fails.
func (l *Lab) compareWithFailingCode(ctx context.Context, history subjectHistory, minRuns int) (comparison, error) {
	baseline := history.baseline()
	note := &baseline.Note
	failing := history.failingCode()
	unchanged := comparison{unproven: "nothing but documents or comments has changed since " + failing.when}

	present, err := l.digestOf(ctx, l.snapshot, note, allFiles)
	if err != nil {
		return comparison{}, fmt.Errorf("the code could not be compared with that which failed: %w", err)
	}
	if present == failing.digest {
		return unchanged, nil
	}

	commit := l.Repo.Commit(ctx, failing.commit)
	if evasion := l.evasionSince(ctx, commit, note); evasion != "" {
		return comparison{unproven: evasion}, nil
	}
	notRun := func(reason string) comparison {
		return comparison{OldCode: &OldCode{Commit: failing.commit, NotRun: reason}}
	}
	switch {
	case failing.commit == "":
		return notRun("no failure at a commit is recorded"), nil
	case commit == "":
		return notRun(fmt.Sprintf("this clone lacks commit %.7s", failing.commit)), nil
	}

	// A file that a test has left in the user's tree is no fix, so the old code gets it too.
	snapshot, err := l.snapshot.At(ctx, commit, leakedFiles(note)...)
	if err != nil {
		return notRun(l.secrets.inText(err.Error())), context.Cause(ctx)
	}
	defer snapshot.Close()
	old, oldErr := l.digestOf(ctx, snapshot, note, allFiles)
	tracked, trackedErr := l.digestOf(ctx, l.snapshot, note, trackedFiles)
	if err := errors.Join(oldErr, trackedErr); err != nil {
		return comparison{}, fmt.Errorf("the code could not be compared with that which failed: %w", err)
	}

	if failing.wasDirty && old != failing.digest {
		return notRun(notCommitted), nil
	}
	if old == present {
		return unchanged, nil
	}

	compared := comparison{isUntracked: old == tracked}
	check := func(lab *Lab) (triage.Check, error) {
		defer func() { compared.unproven = l.casesDroppedFrom(lab, note) }()
		if baseline.HasNote() {
			return triage.Recurs(ctx, lab, lab.Pace, note)
		}
		return recursWithoutNote(ctx, lab, history.sightings, minRuns)
	}
	compared.OldCode, err = l.tryOldCode(ctx, snapshot, commit, note, check)
	if err == nil && compared.NotRun == "" && compared.Check.Failed == 0 {
		const advice = "commit %.7s does not fail here either, so clean runs say nothing of a fix; triage it where it fails"
		compared.unproven = fmt.Sprintf(advice, commit)
	}
	return compared, err
}

// tryOldCode makes a check in a lab for a commit's snapshot. It returns an error only if it is interrupted.
func (l *Lab) tryOldCode(
	ctx context.Context, snapshot *workcopy.TreeSnapshot, commit string, note *triage.Note,
	check func(*Lab) (triage.Check, error),
) (*OldCode, error) {
	notRun := func(err error) (*OldCode, error) {
		reason := fmt.Sprintf("the test does not run at commit %.7s", commit)
		return &OldCode{Commit: commit, NotRun: reason, Trouble: l.secrets.inText(err.Error())}, context.Cause(ctx)
	}

	lab, err := l.labFor(ctx, snapshot)
	if err != nil {
		return notRun(err)
	}
	defer lab.Close()
	lab.Pace = paceAt(l.Pace, commit)

	// A tree counts as clean though it has untracked files, and a polluter may have been in one.
	isUncommitted := func(polluter *result.Result) bool {
		return !hasTest(lab.listed, polluter) && hasTest(l.listed, polluter)
	}
	canTell := lab.listingTrouble == nil && len(note.Findings) > 0
	if canTell && slices.ContainsFunc(l.pollutersOf(note.Findings[0]), isUncommitted) {
		return &OldCode{Commit: commit, NotRun: notCommitted}, nil
	}

	old := &OldCode{Commit: commit}
	if old.Check, err = check(lab); err != nil {
		return notRun(err)
	}
	if old.Check.Failed == 0 {
		return old, nil
	}

	canPass, err := triage.CanPass(ctx, lab, note)
	if err != nil {
		return notRun(err)
	}
	if !canPass {
		return &OldCode{Commit: commit, NotRun: fmt.Sprintf("the test never passes in a copy of commit %.7s", commit)}, nil
	}
	return old, nil
}

// recursWithoutNote makes the checks of a test that has had no triage. It returns the one that failed, or else the first.
func recursWithoutNote(ctx context.Context, lab *Lab, sightings triage.Sightings, minRuns int) (triage.Check, error) {
	tried, err := triage.Verify(ctx, lab, lab.Pace, nil, sightings, minRuns)
	switch {
	case err != nil:
		return triage.Check{}, err
	case tried.Held:
		return tried.Checks[0], nil
	case tried.Refuted:
		return tried.Checks[len(tried.Checks)-1], nil
	}
	return triage.Check{}, errors.New(tried.Failure.Message)
}

// paceAt returns a pace whose reports say which commit is being tried.
func paceAt(pace triage.Pace, commit string) triage.Pace {
	report := pace.Report
	pace.Report = func(progress triage.Progress) {
		progress.Stage = fmt.Sprintf("at commit %.7s, %s", commit, strings.TrimPrefix(progress.Stage, "verifying "))
		report(progress)
	}
	return pace
}

// These say which files a digest covers.
const (
	allFiles     = true
	trackedFiles = false
)

// digestOf returns the digest of a snapshot's code. That leaves out sickbay's own files, and those that a note saw tests leave.
func (l *Lab) digestOf(
	ctx context.Context, snapshot *workcopy.TreeSnapshot, note *triage.Note, withUntracked bool,
) (string, error) {
	files, err := snapshot.Files(ctx)
	if err != nil {
		return "", err
	}
	leaked := leakedFiles(note)
	files = slices.DeleteFunc(files, func(file workcopy.ProjectFile) bool {
		isLeaked := slices.ContainsFunc(leaked, func(name string) bool { return strings.HasPrefix(file.Name+"/", name+"/") })
		return l.isOwnFile(file.Name) || !file.Tracked && (isLeaked || !withUntracked)
	})

	holdsTests := map[string]bool{}
	for _, test := range l.listed {
		holdsTests[test.Scope] = true
		holdsTests[test.File] = true
	}
	// A document may also be named to a runner of doctests, which lists its examples under another name.
	for _, word := range l.spec.Command {
		holdsTests[l.Repo.Locate(word)] = true
	}
	return codedigest.Of(files, holdsTests)
}

// isOwnFile reports whether a name, relative to the root, is that of a file of sickbay's. SQLite keeps others beside its own.
func (l *Lab) isOwnFile(name string) bool {
	file := filepath.Join(l.Repo.Root, name)
	for _, ending := range []string{"", "-wal", "-shm", "-journal", ".lock", ".key"} {
		if own, hasEnding := strings.CutSuffix(file, ending); hasEnding && slices.Contains(l.OwnFiles, own) {
			return true
		}
	}
	return path.Base(name) == manifest.FileName
}

// leakedFiles returns the names of the files and folders by which, as a note has it, other tests decide the subject's outcome.
func leakedFiles(note *triage.Note) []string {
	var names []string
	for _, leak := range note.Leaks {
		if leak.Kind == triage.File {
			names = append(names, strings.TrimSuffix(leak.Name, "/"))
		}
	}
	return names
}
