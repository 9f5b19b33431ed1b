package hook

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/relay"
)

// A start is what was reported of one start of a runner, by its hook or through its shim.
type start struct {
	result.Report
	runner, label string
	// begunBy is the earliest time at which the runner is known to have been running, and ended is when it last wrote.
	begunBy, ended time.Time
	// kept holds the failures that sickbay may have kept from the runner's exit code.
	kept map[*result.Result]bool
	// sharded means that the runner divided the suite by its own flags.
	sharded bool
	// splits are the events in which a hook says how it divided the suite.
	splits []event
	// unlisted says, by the position of each rule whose tests a listing could not show, why not.
	unlisted map[int]string
	insight  runner.Insight
	// relayed is the reply of a start that came through a shim, and nil for a hook's.
	relayed *relay.Reply
}

// changed reports whether sickbay muted, held or left out any of the start's tests.
func (s *start) changed() bool {
	return len(s.kept) > 0 || slices.ContainsFunc(s.Results, func(r *result.Result) bool { return r.Withheld })
}

// execution returns the start as an execution. A hook cannot see its runner's exit code.
func (s *start) execution() result.Execution {
	execution := result.Execution{Results: s.Results, Proof: result.Muted}
	if s.relayed != nil {
		execution = s.relayed.Part.AsExecution()
	}
	execution.Runner = s.runner
	execution.Label = s.label
	return execution
}

// readStarts reads all that the runners have left in a folder, in the order in which they ended.
func (r *Runner) readStarts(
	folder string, firstWritten map[string]time.Time, asked request, instruction relay.Instruction,
) ([]*start, error) {
	files, err := filesByAge(folder)
	if err != nil {
		return nil, err
	}
	var starts []*start
	for _, file := range files {
		s, err := r.readFile(filepath.Join(folder, file.Name()), asked, instruction)
		if err != nil {
			return nil, err
		}
		if s != nil {
			s.ended = file.ModTime()
			s.begunBy = cmp.Or(firstWritten[file.Name()], s.ended)
			starts = append(starts, s)
		}
	}
	return starts, nil
}

// filesByAge returns what is in a folder, by when it was last written.
func filesByAge(folder string) ([]fs.FileInfo, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var files []fs.FileInfo
	for _, entry := range entries {
		file, err := entry.Info()
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	return files, nil
}

// readFile returns the start that a file reports, or nil if it is a file of another kind.
func (r *Runner) readFile(path string, asked request, instruction relay.Instruction) (*start, error) {
	if filepath.Ext(path) == relay.Ending {
		reply, err := relay.ReadReply(path)
		if err != nil {
			return nil, err
		}
		return relayedStart(reply, instruction), nil
	}

	wroteIt := func(h Hook) bool { return strings.HasPrefix(filepath.Base(path), h.Name+"-") }
	writer := slices.IndexFunc(r.Hooks, wroteIt)
	if writer < 0 || filepath.Ext(path) != ".events" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readEvents(file, r.Hooks[writer], asked.List), nil
}

// relayedStart returns the start that came through a shim with some reply.
func relayedStart(reply relay.Reply, instruction relay.Instruction) *start {
	s := &start{
		Report:   reply.Part.Report,
		runner:   reply.Runner,
		label:    reply.Label,
		kept:     map[*result.Result]bool{},
		unlisted: reply.Unlisted,
		insight:  reply.Insight,
		relayed:  &reply,
	}

	// In a run of sickbay's own, no failure reaches the caller. In the user's, only those that a rule picks may not.
	var quarantined *rule.Matches
	if instruction.Run != nil {
		quarantined = rule.Match(instruction.Run.Rules, nil)
	}
	for _, r := range s.Results {
		r.Label = s.label
		if r.Fails() && (quarantined == nil || len(quarantined.Picking(r)) > 0) {
			s.kept[r] = true
		}
	}
	for _, doubt := range reply.Doubts {
		for _, r := range slices.Concat([]*result.Result{doubt.Skip}, doubt.Causes, doubt.Later) {
			r.Label = s.label
		}
	}
	return s
}
