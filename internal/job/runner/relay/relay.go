// Package relay carries a job's request to a runner that a script starts, and that runner's reply back.
//
// Some runners can load no hook, and must be given other arguments. A shim hands each start of one to another
// process of sickbay's, which stands in for the runner. The two processes are the same binary, and talk through files.
package relay

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"sickbay/internal/core/result"
	"sickbay/internal/core/shard"
	"sickbay/internal/job/followup/skips"
	"sickbay/internal/job/runner"
)

const instructionFile = "instruction.json"

// Ending ends the name of each file that holds a reply.
const Ending = ".reply"

// An Instruction is what a job asks of every start. Exactly one of Run, List, Only and Trial is set, with no Spec.
type Instruction struct {
	// Root is the root of the job's repository.
	Root string
	// Lasting and Origin are those of the job's Spec.
	Lasting, Origin string

	Run *runner.RunRequest
	// Split keeps a Run to one shard's share.
	Split *shard.Split
	List  *runner.RunRequest
	Only  *runner.OnlyRequest
	Trial *runner.Trial
}

// Write leaves the instruction in the folder of an armed command.
func (i Instruction) Write(folder string) error {
	data, err := json.Marshal(i)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, instructionFile), data, 0o600)
}

// ReadInstruction returns the instruction in the folder of an armed command.
func ReadInstruction(folder string) (Instruction, error) {
	data, err := os.ReadFile(filepath.Join(folder, instructionFile))
	if err != nil {
		return Instruction{}, err
	}
	var instruction Instruction
	err = json.Unmarshal(data, &instruction)
	return instruction, err
}

// A Reply is what came of one start, with all that followed up on its failures.
type Reply struct {
	Runner, Label string
	// Part has the runner's own exit code and proof. It lists no executions, since it is one.
	Part     result.Part
	Warnings []string
	// Doubts are the doubtful skips that only the history could still clear.
	Doubts []skips.Doubt

	// Sharded and DataOnStdout are those of a runner.CommandResult.
	Sharded, DataOnStdout bool
	// Insight is that of a trial.
	Insight runner.Insight
	// Unlisted is that of a runner.TestList, by the position of each rule in the instruction.
	Unlisted map[int]string
}

// A ReplyFile is the file that is to hold a start's reply.
type ReplyFile struct{ path string }

// Announce says that a runner has started. Until the file is filled, it holds the reply of a start that died.
func Announce(folder, runnerName, label string) (ReplyFile, error) {
	file, err := os.CreateTemp(folder, runnerName+"-*"+Ending)
	if err != nil {
		return ReplyFile{}, err
	}
	if err := file.Close(); err != nil {
		return ReplyFile{}, err
	}

	died := Reply{Runner: runnerName, Label: label}
	died.Part.Errors = []result.Error{{Message: runnerName + " died before the end of its run"}}
	replyFile := ReplyFile{path: file.Name()}
	return replyFile, replyFile.Fill(died)
}

// A stored reply gives each ordering's tests by their positions, since JSON would make copies of them.
type stored struct {
	Reply
	Orders []map[string][]int
}

// Fill writes a start's reply.
func (f ReplyFile) Fill(reply Reply) error {
	positions := map[*result.Result]int{}
	for i, r := range reply.Part.Results {
		positions[r] = i
	}

	written := stored{Reply: reply}
	written.Part.Executions = nil
	written.Part.Orderings = nil
	for _, ordering := range reply.Part.Orderings {
		written.Orders = append(written.Orders, positionsIn(ordering.Order, positions))
		ordering.Order = nil
		written.Part.Orderings = append(written.Part.Orderings, ordering)
	}

	data, err := json.Marshal(written)
	if err != nil {
		return err
	}
	return os.WriteFile(f.path, data, 0o600)
}

func positionsIn(order map[string][]*result.Result, positions map[*result.Result]int) map[string][]int {
	byWorker := map[string][]int{}
	for worker, results := range order {
		for _, r := range results {
			if position, known := positions[r]; known {
				byWorker[worker] = append(byWorker[worker], position)
			}
		}
	}
	return byWorker
}

// ReadReply returns the reply in a file.
func ReadReply(path string) (Reply, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Reply{}, err
	}
	var read stored
	if err := json.Unmarshal(data, &read); err != nil {
		return Reply{}, fmt.Errorf("reading %s: %w", filepath.Base(path), err)
	}

	for i, byWorker := range read.Orders {
		order := map[string][]*result.Result{}
		for worker, positions := range byWorker {
			for _, position := range positions {
				order[worker] = append(order[worker], read.Part.Results[position])
			}
		}
		read.Part.Orderings[i].Order = order
	}
	return read.Reply, nil
}
