package experiment

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
)

// maxSavedFailures is how many failed trials leave their logs and traces behind.
const maxSavedFailures = 20

// logCounts number what goes into a log folder. A lab shares them with its twins, as it does the folder.
type logCounts struct {
	// failures counts the trials in which the subject failed, and moves those whose strays were moved aside.
	failures, moves atomic.Int64
}

// moveStraysAside moves what trials have created outside the copy into the log folder, where the user can still find it.
func (l *Lab) moveStraysAside(ctx context.Context) error {
	if len(l.strays) == 0 {
		return nil
	}
	if err := l.Repo.MakeOwn(); err != nil {
		return err
	}
	folder := filepath.Join(l.logFolder, fmt.Sprint("moved-", l.logCounts.moves.Add(1)))
	for _, stray := range l.strays {
		if err := stray.MoveTo(ctx, folder); err != nil {
			return err
		}
	}
	l.strays = nil
	return nil
}

// saveFailure writes the log of a trial in which the subject failed, and copies the subject's attachments beside it.
// It returns their paths from the working directory, with the log last. Only the first few failures are saved.
func (l *Lab) saveFailure(trial finishedTrial, conditions triage.Conditions, failures []result.Failure) ([]string, error) {
	if l.savesNoLogs {
		return nil, nil
	}
	number := l.logCounts.failures.Add(1)
	if number > maxSavedFailures {
		return nil, nil
	}
	base := filepath.Join(l.logFolder, fmt.Sprint("failure-", number))

	sections := []string{l.subject.String() + ", " + conditions.String()}
	for _, failure := range failures {
		sections = append(sections, failure.Text())
	}
	sections = append(sections, trial.output)
	logFile := base + ".log"
	if err := l.writeLog(logFile, strings.Join(sections, "\n\n")); err != nil {
		return nil, fmt.Errorf("keeping a failure's log: %w", err)
	}

	files, err := l.copyAttachments(trial, base)
	if err != nil {
		return nil, err
	}
	files = append(files, logFile)

	for i, file := range files {
		files[i], _ = filepath.Rel(l.Repo.Dir, file) // It cannot fail, since both paths are absolute.
	}
	return files, nil
}

// writeLog writes a file in the log folder, without its secrets.
func (l *Lab) writeLog(path, text string) error {
	if err := l.Repo.MakeOwn(); err != nil {
		return err
	}
	if err := os.MkdirAll(l.logFolder, 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(l.secrets.inText(text)), 0o666)
}

// copyAttachments copies all that the latest trial's failures left to a new folder, if the subject left anything.
// It returns the copies of the subject's own attachments.
func (l *Lab) copyAttachments(trial finishedTrial, destination string) ([]string, error) {
	var attachments []string
	for _, r := range l.subjectResults(trial) {
		attachments = append(attachments, r.Attachments()...)
	}
	if len(attachments) == 0 {
		return nil, nil
	}

	// A runner may name attachments that it wrote elsewhere, and make no folder. The log then has to do.
	copied := os.CopyFS(destination, os.DirFS(l.attachmentFolder())) == nil
	if !copied {
		return nil, nil
	}
	if err := l.secrets.inFiles(destination); err != nil {
		return nil, fmt.Errorf("stripping secrets from what a failure left: %w", err)
	}

	var copies []string
	for _, attachment := range attachments {
		relative, err := filepath.Rel(l.attachmentFolder(), attachment)
		if err == nil && filepath.IsLocal(relative) {
			copies = append(copies, filepath.Join(destination, relative))
		}
	}
	return copies, nil
}
