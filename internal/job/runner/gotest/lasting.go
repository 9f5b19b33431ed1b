package gotest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// lockPollInterval is how often a process looks whether another has finished the work that both need.
const lockPollInterval = 20 * time.Millisecond

// remember does some work once for a series of trials, and returns what came of it each time. The key names the work.
// The work gets a folder that lasts. An error is not remembered. Outside such a series, the work is simply done.
//
// The answer is kept in a file, since behind a script each start of go test is served by another process.
func remember[T any](ctx context.Context, s *session, key []string, work func(folder string) (T, error)) (T, error) {
	if s.task.Lasting == "" {
		return work(s.task.Scratch)
	}

	var answer T
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", s.surroundings(), key))
	folder := filepath.Join(s.task.Lasting, "go", fmt.Sprintf("%.10x", digest))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return answer, err
	}
	lock := flock.New(filepath.Join(folder, "lock"))
	if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
		return answer, err
	}
	defer lock.Close()

	answerFile := filepath.Join(folder, "answer.json")
	if kept, err := os.ReadFile(answerFile); err == nil {
		err = json.Unmarshal(kept, &answer)
		return answer, err
	}

	answer, err := work(folder)
	if err != nil {
		return answer, err
	}
	// Work that was cut short may have taken that for a failure of its own.
	if err := context.Cause(ctx); err != nil {
		return answer, err
	}
	text, err := json.Marshal(answer)
	if err != nil {
		return answer, err
	}
	return answer, atomic.WriteFile(answerFile, bytes.NewReader(text))
}

// runTimeVariables look like settings of the go command, but change nothing that it builds. Trials vary some of them.
var runTimeVariables = strings.Fields("GOMAXPROCS GOGC GOMEMLIMIT GODEBUG GORACE GOTRACEBACK GOTMPDIR GOCOVERDIR")

// surroundings returns all that may change the go command's answers and builds, besides its arguments and the code.
func (s *session) surroundings() []string {
	settings := map[string]bool{}
	for _, assignment := range s.task.Env {
		name, _, _ := strings.Cut(assignment, "=")
		isForGo := strings.HasPrefix(name, "GO") || strings.HasPrefix(name, "CGO_") || name == "CC" || name == "CXX"
		if isForGo && !slices.Contains(runTimeVariables, name) {
			settings[name+"="+s.task.Env.Get(name)] = true
		}
	}
	place := []string{s.task.Repo.Dir, s.task.Env.Resolve(s.goTool)}
	return slices.Concat(place, s.task.Command[:s.task.Launcher], s.args.typed("C"), slices.Sorted(maps.Keys(settings)))
}
