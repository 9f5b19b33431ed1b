package job

import (
	"errors"

	"sickbay/internal/core/result"
	"sickbay/internal/job/runner"
)

// abilities are the optional interfaces of a job's runner. Each is nil if the runner lacks it, and then:
//
//	lister        "manifest check" is an error, and a shard in which no test ran blocks
//	chooser       --lane and --retries are errors, evidence rules need no passing retry,
//	              and a failure that was not muted is confirmed by running the whole command again
//	splitter      --plan is an error, and --shard only labels the part
//	experimenter  a doubtful skip blocks, unless a confirming run or the history clears it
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

// These are what the user is told on asking for more than the runner can do.
var (
	errCannotList = errors.New("sickbay cannot tell this command's runner, " +
		"and reports alone cannot list a suite's tests; name it with --runner")
	errCannotChoose = errors.New("--lane and --retries need a runner whose tests sickbay can choose, " +
		"and reports alone do not allow that; if this command has one, name it with --runner")
	errCannotFollowPlan = errors.New("--plan cannot be followed, since the command shards itself " +
		"or is judged by its reports alone; drop --plan, or the command's own flags for shards")
)

const cannotSplit = "--shard only labels this part: sickbay cannot choose this command's tests"

// checkOptions refuses the options of a request that the runner cannot honour.
func (can abilities) checkOptions(r Request) error {
	choosesTests := r.Lane != "" || r.Retries > 0
	if choosesTests && !can.choose() {
		return errCannotChoose
	}
	return nil
}

// needsWholeRerun reports whether only another run of the whole command can prove that a failure of this run hid nothing.
// A runner that can choose tests knows better ways, and where it offers none, its command must not be repeated.
func (can abilities) needsWholeRerun(ran runner.CommandResult) bool {
	return !can.choose() && ran.Rerunner == nil && ran.Proof != result.Muted
}
