// Package experiment makes the experiments of package triage with a real runner, and
// keeps their results in a history. Its runs are never recorded as runs.
//
// A Lab is opened on a test command. BurnIn needs no more. Triage and Verify are about one test,
// the subject, which Choose has to find first. Each start of the runner is a trial.
package experiment

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/recorder"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/choose"
)

// A Lab is a test command, ready for trials.
type Lab struct {
	recorder.Connection
	Suite api.InSuite
	Pace  triage.Pace

	spec    runner.Spec
	runner  labRunner
	secrets secrets
	aliases aliases
	// scratch is a temporary folder, which Close removes.
	scratch string

	// subject is the test that is being triaged or verified.
	subject *result.Result
	// selector picks the subject, and no other test.
	selector rule.Selector

	// logFolder is where failed trials' logs and traces go. It outlasts the lab.
	logFolder string
	// failedTrials counts the trials in which the subject failed, and so numbers their logs.
	failedTrials int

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

// Open readies a lab for a command. The runners are the names that the user gave with --runner, if any.
func (l *Lab) Open(command, runners []string) error {
	for _, word := range command {
		// Run as it is, the command would fail for want of the secret, and that would be held against the test or its fix.
		if strings.Contains(word, redact.Mark) {
			return errors.New("the command has " + redact.Mark + " where a secret was taken out of a note; put the secret back")
		}
	}
	l.secrets = secretsOf(l.Env, command)

	chosen, err := choose.Choose(l.Repo.Dir, command, runners, nil)
	if err != nil {
		return l.secrets.inError(err)
	}
	chosenRunner, canExperiment := chosen.Runner.(labRunner)
	if !canExperiment {
		return errors.New("experiments need a runner whose tests sickbay can choose, and this command has none")
	}
	l.runner = chosenRunner
	l.spec = runner.Spec{Command: command, Launcher: chosen.Launcher, Repo: l.Repo, Env: l.Env}

	l.cleanDurations = map[string]time.Duration{}
	l.minTimeout = defaultMinTimeout
	l.logFolder = filepath.Join(l.Repo.Own(), "triage", logFolderName(l.Now()))
	if l.scratch, err = os.MkdirTemp("", "sickbay-"); err != nil {
		return err
	}
	l.spec.Lasting = filepath.Join(l.scratch, "lasting")
	return os.Mkdir(l.spec.Lasting, 0o700)
}

// logFolderName returns a name that sorts by time. Its random end keeps apart labs that open in the same second.
func logFolderName(now time.Time) string {
	const randomBytes = 2
	return now.UTC().Format("20060102-150405-") + model.NewID("", randomBytes)
}

// Close removes the lab's temporary files. The logs and traces of failures stay.
func (l *Lab) Close() error { return os.RemoveAll(l.scratch) }
