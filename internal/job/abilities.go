package job

import (
	"errors"
	"fmt"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
)

// abilities are the optional interfaces of a job's runner. Each is nil if the runner lacks it, and then:
//
//	lister        "manifest check" is an error, and a shard in which no test ran blocks
//	chooser       --lane and --retries are errors,
//	              and a failure that was not muted is confirmed by running the whole command again
//	splitter      --plan is an error, and --shard only labels the part
//	experimenter  a doubtful skip blocks, unless a confirming run or the history clears it,
//	              and evidence rules go by the history alone
type abilities struct {
	lister       runner.Lister
	chooser      runner.Chooser
	splitter     runner.Splitter
	experimenter runner.Experimenter
}

func abilitiesOf(r runner.Runner) abilities {
	var can abilities
	can.lister, _ = r.(runner.Lister)
	can.chooser, _ = r.(runner.Chooser)
	can.splitter, _ = r.(runner.Splitter)
	can.experimenter, _ = r.(runner.Experimenter)
	return can
}

func (can abilities) list() bool       { return can.lister != nil }
func (can abilities) choose() bool     { return can.chooser != nil }
func (can abilities) split() bool      { return can.splitter != nil }
func (can abilities) experiment() bool { return can.experimenter != nil }

// cannotSplit is what the user is told where --shard is given to a runner that cannot split.
const cannotSplit = "--shard only labels this part: sickbay cannot choose this command's tests"

// requireLister returns an error unless the runner can list its tests.
func (j *job) requireLister() error {
	switch {
	case j.can.list():
		return nil
	case j.chosen.Known():
		return fmt.Errorf("sickbay cannot list the tests of %s, so it cannot hold the manifest against them", j.chosen.Name)
	default:
		return errors.New("reports alone cannot list a suite's tests; drop --runner reports")
	}
}

// requireChooser returns an error unless the runner can run only some of its tests.
func (j *job) requireChooser() error {
	const need = "--lane and --retries need a runner whose tests sickbay can choose"
	switch {
	case j.can.choose():
		return nil
	case j.chosen.Known():
		return fmt.Errorf("%s, and it cannot choose those of %s", need, j.chosen.Name)
	default:
		return errors.New(need + ", and reports alone do not allow that; if this command has one, drop --report")
	}
}

// planRefusal returns the error for a --plan that is given where sickbay does not divide the suite.
func (j *job) planRefusal() error {
	if j.chosen.Known() && !j.can.split() {
		return fmt.Errorf("--plan cannot be followed, since sickbay cannot split the tests of %s; drop --plan", j.chosen.Name)
	}
	return errors.New("--plan cannot be followed, since the command shards itself " +
		"or is judged by its reports alone; drop --plan, or the command's own flags for shards")
}

// needsWholeRerun reports whether only another run of the whole command can prove that a failure of this run hid nothing.
// A runner that can choose tests knows better ways, and where it offers none, its command must not be repeated.
func (can abilities) needsWholeRerun(ran runner.CommandResult) bool {
	return !can.choose() && ran.Rerunner == nil && ran.Proof != result.Muted
}
