package hook

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
)

// These are the files that the folder of a standby has besides those of any armed command.
const (
	// standbyFile asks the runner to stand by.
	standbyFile = "standby"
	// requestsPipe gets a byte for each request after the first, and answersPipe a line with each exit code.
	requestsPipe = "requests"
	answersPipe  = "answers"
	stdoutFile   = "stdout"
	stderrFile   = "stderr"
)

// A standby is a runner that has been started once, and serves each request with a fork of itself.
// It may find that it cannot. It then serves its first request as any start would, and ends.
type standby struct {
	folder string
	// lasting holds the names of the files in the folder that are no one request's.
	lasting []string
	// files are those that this process keeps open. The pipe of requests is among them.
	files    []*os.File
	requests *os.File
	answers  chan int
	// hasAnswered means that the runner has forked, and not only run.
	hasAnswered bool

	stop context.CancelCauseFunc
	// ended is closed once the runner and all that it started have ended. Only then are exitCode and err set.
	ended    chan struct{}
	exitCode int
	err      error
}

// startStandby starts a command that has been armed in a folder, with its first request. The standby owns the folder.
func startStandby(folder string, cmd process.Command) (*standby, error) {
	s := &standby{folder: folder, answers: make(chan int, 1), ended: make(chan struct{})}
	if err := s.makeFiles(&cmd); err != nil {
		return nil, errors.Join(err, s.removeFiles())
	}

	// The runner outlives the request that starts it.
	ctx, stop := context.WithCancelCause(context.Background())
	s.stop = stop
	go func() {
		s.exitCode, s.err = process.Run(ctx, cmd)
		close(s.ended)
	}()
	return s, nil
}

// makeFiles makes the standby's pipes and files, and has a command write to those.
func (s *standby) makeFiles(cmd *process.Command) error {
	openers := map[string]func(path string) (*os.File, error){
		requestsPipe: process.NewFIFO, answersPipe: process.NewFIFO, stdoutFile: newOutputFile, stderrFile: newOutputFile,
	}
	opened := map[string]*os.File{}
	for name, open := range openers {
		file, err := open(s.path(name))
		if err != nil {
			return err
		}
		opened[name] = file
		s.files = append(s.files, file)
	}
	s.requests = opened[requestsPipe]
	cmd.Stdout = opened[stdoutFile]
	cmd.Stderr = opened[stderrFile]
	go s.readAnswers(opened[answersPipe])

	entries, err := os.ReadDir(s.folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		s.lasting = append(s.lasting, entry.Name())
	}
	return os.WriteFile(s.path(standbyFile), nil, 0o600)
}

// newOutputFile makes a file that is written at its end, even after the runner has cut it short for the next request.
func newOutputFile(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

func (s *standby) path(name string) string { return filepath.Join(s.folder, name) }

// readAnswers passes on each exit code until the pipe is closed.
func (s *standby) readAnswers(pipe io.Reader) {
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		if code, err := strconv.Atoi(lines.Text()); err == nil {
			s.answers <- code
		}
	}
}

func (s *standby) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// ask clears away what the last request left in the folder, and makes another.
func (s *standby) ask(asked request) error {
	entries, err := os.ReadDir(s.folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if slices.Contains(s.lasting, entry.Name()) {
			continue
		}
		if err := os.RemoveAll(s.path(entry.Name())); err != nil {
			return err
		}
	}

	if err := asked.write(s.folder); err != nil {
		return err
	}
	_, err = s.requests.WriteString("\n")
	return err
}

// await returns the exit code of the request in hand, and passes on what was printed for it.
// If ctx ends first, the whole standby is stopped, just as a command would be.
func (s *standby) await(ctx context.Context, spec runner.Spec) (int, error) {
	defer s.copyOutput(stderrFile, spec.Stderr)
	defer s.copyOutput(stdoutFile, spec.Stdout)
	select {
	case code := <-s.answers:
		s.hasAnswered = true
		return code, nil
	case <-ctx.Done():
		s.stop(context.Cause(ctx))
		<-s.ended
	case <-s.ended:
	}
	return s.exitCode, s.err
}

func (s *standby) copyOutput(name string, to io.Writer) {
	if text, _ := os.ReadFile(s.path(name)); to != nil && len(text) > 0 {
		_, _ = to.Write(text) // As with any command, a writer that fails changes no outcome.
	}
}

// close ends the runner, and removes its folder.
func (s *standby) close() error {
	_ = s.requests.Close() // That ends a runner which ignores signals.
	s.stop(nil)
	<-s.ended
	return s.removeFiles()
}

func (s *standby) removeFiles() error {
	for _, file := range s.files {
		_ = file.Close() // Nothing that was written to it is still of use.
	}
	return os.RemoveAll(s.folder)
}
