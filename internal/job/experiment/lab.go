// Package experiment makes the experiments of package triage with a real runner, and
// keeps their results in a history. Its runs are never recorded as runs.
//
// A Lab is opened on a test command. BurnIn needs no more. Triage and Verify are about one test,
// the subject, which Choose has to find first. Each start of the runner is a trial.
// Trials run in a copy of the project, which is put back before each.
package experiment

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/recorder"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/choose"
	"sickbay/internal/job/workcopy"
)

// A Lab is a test command, ready for trials.
type Lab struct {
	recorder.Connection
	Suite api.InSuite
	Pace  triage.Pace
	// OwnFiles are the absolute paths of sickbay's files that may lie in the project, such as the manifest. They are no code.
	OwnFiles []string
	// Without has the untracked files that the copy is to lack, and the tracked ones whose changes it is to lack.
	Without workcopy.Census
	// Since, if set, has a triage search these commits for the one that brought the flake in.
	Since *CommitRange

	// spec is the command as the user gave it, in the user's project. Each call to the runner moves it into the copy.
	spec        runner.Spec
	runner      labRunner
	runnerNames []string
	secrets     secrets
	aliases     aliases

	// snapshot is the code that is tried. A twin shares that of the lab which made it, and so does not own it.
	snapshot     *workcopy.TreeSnapshot
	ownsSnapshot bool
	// checkout is what git said of the user's tree when the snapshot was taken.
	checkout checkout.Checkout
	// copy is where the runner runs.
	copy *workcopy.WorkingCopy
	// strays are what trials have created outside the copy, and is still there.
	strays []workcopy.Stray
	// twins make trials beside this lab's own.
	twins []*Lab
	// listed holds the tests of the latest listing.
	listed []*result.Result
	// listingTrouble is what went wrong in that listing, which may so lack some tests.
	listingTrouble error

	// subject is the test that is being triaged or verified.
	subject *result.Result
	// selector picks the subject, and no other test.
	selector rule.Selector

	// attendance says which tests have run in this lab's trials.
	attendance attendance

	// logFolder is where failed trials' logs and traces go. It outlasts the lab.
	logFolder string
	logCounts *logCounts
	// savesNoLogs is for a lab of another commit, whose failures would be taken for those of the present code.
	savesNoLogs bool

	// hasCheckedForks means that a forked trial has been made, and held against a new start if need be.
	hasCheckedForks bool
	// cleanDurations holds how long the last clean trial of each kind took.
	cleanDurations map[string]time.Duration
	// minTimeout is the least time that a trial gets before it is taken to hang.
	minTimeout time.Duration
}

// A labRunner is a runner that can do all that experiments need.
type labRunner interface {
	runner.Lister
	runner.Experimenter
}

// Open readies a lab for a command, with a copy of the project as it is now.
// The runners are the names that the user gave with --runner, if any.
func (l *Lab) Open(ctx context.Context, command, runners []string) error {
	for _, word := range command {
		// Run as it is, the command would fail for want of the secret, and that would be held against the test or its fix.
		if strings.Contains(word, redact.Mark) {
			return errors.New("the command has " + redact.Mark + " where a secret was taken out of a note; put the secret back")
		}
	}
	l.spec = runner.Spec{Command: command, Repo: l.Repo, Env: l.Env}
	l.runnerNames = runners
	l.minTimeout = defaultMinTimeout
	l.logFolder = filepath.Join(l.Repo.Own(), "triage", logFolderName(l.Now()))
	l.logCounts = &logCounts{}
	if err := l.chooseRunner(); err != nil {
		return err
	}

	l.checkout = l.Repo.Checkout(ctx)
	var err error
	if l.snapshot, err = workcopy.Take(ctx, l.Repo, l.Env); err != nil {
		return err
	}
	l.ownsSnapshot = true
	for _, name := range l.Without.Untracked {
		l.snapshot.Omit(name)
	}
	if err := l.makeCopy(ctx); err != nil {
		return errors.Join(err, l.Close())
	}
	if err := l.copy.Restore(ctx, l.Without.Modified); err != nil {
		return errors.Join(err, l.Close())
	}
	return nil
}

// chooseRunner gives the lab a runner of its own for its command.
func (l *Lab) chooseRunner() error {
	l.secrets = secretsOf(slices.Concat(l.Env, settingsInFiles(l.Repo)), l.spec.Command)
	chosen, err := choose.Choose(l.Repo.Dir, l.spec.Command, l.runnerNames, nil)
	if err != nil {
		return l.secrets.inError(err)
	}
	chosenRunner, canExperiment := chosen.Runner.(labRunner)
	if !canExperiment {
		return errors.New("experiments need a runner whose tests sickbay can choose, and this command has none")
	}
	l.runner = chosenRunner
	l.spec.Launcher = chosen.Launcher
	return nil
}

// makeCopy gives the lab a working copy of its snapshot.
func (l *Lab) makeCopy(ctx context.Context) error {
	var err error
	if l.copy, err = l.snapshot.Copy(ctx); err != nil {
		return err
	}
	l.secrets = l.secrets.after(l.copy.TurnBack)
	l.cleanDurations = map[string]time.Duration{}
	l.spec.Lasting = filepath.Join(l.copy.Scratch(), "lasting")
	return os.Mkdir(l.spec.Lasting, 0o700)
}

// logFolderName returns a name that sorts by time. Its random end keeps apart labs that open in the same second.
func logFolderName(now time.Time) string {
	const randomBytes = 2
	return now.UTC().Format("20060102-150405-") + model.NewID("", randomBytes)
}

// Close ends what the runner has kept running, and removes the lab's temporary files. The logs and traces of failures stay.
func (l *Lab) Close() error {
	failures := []error{l.closeTwins()}
	if closer, keepsProcesses := l.runner.(io.Closer); keepsProcesses {
		failures = append(failures, closer.Close())
	}
	failures = append(failures, l.moveStraysAside(context.Background()))
	if l.copy != nil {
		failures = append(failures, l.copy.Close())
	}
	if l.ownsSnapshot {
		failures = append(failures, l.snapshot.Close())
	}
	return errors.Join(failures...)
}
