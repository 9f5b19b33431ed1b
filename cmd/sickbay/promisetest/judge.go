package promisetest

// An Outcome is what the two runs of a project show together.
type Outcome string

// These outcomes keep the promise.
const (
	BothRed       Outcome = "bare red"
	Blocked       Outcome = "blocked, bare not run"
	Excused       Outcome = "green with an excuse"
	BothGreen     Outcome = "green without"
	NeedlessBlock Outcome = "needless blocks"
	// FaultUnseen is a fault that left the bare command green, as a test does that exits with code 0.
	FaultUnseen Outcome = "fault left bare green"
)

// These outcomes are findings.
const (
	FalseGreen Outcome = "false green"
	FalseRed   Outcome = "false red"
	NoVerdict  Outcome = "no verdict"
	// BadProject is the generator's own fault: a project that should be healthy is red by itself.
	BadProject Outcome = "bad project"
)

// IsFinding reports whether an outcome fails the test.
func (o Outcome) IsFinding() bool {
	return o == FalseGreen || o == FalseRed || o == NoVerdict || o == BadProject
}

// NeedsBareRun reports whether the bare run could still make a finding. It cannot once sickbay has blocked a faulty project.
func NeedsBareRun(p *Project, sickbay Run) bool {
	return p.Fault == "" || sickbay.ExitCode != 1
}

// Judge holds sickbay's verdict against the exit code of the bare command.
func Judge(p *Project, sickbay, bare Run) Outcome {
	passed := sickbay.ExitCode == 0
	bareRed := bare.ExitCode != 0
	// Some runners fail when they find nothing to run.
	shouldBeGreen := p.Fault == "" && !p.SelectsNothing

	switch {
	case bareRed && shouldBeGreen:
		return BadProject
	case !passed && sickbay.ExitCode != 1:
		return NoVerdict
	case bareRed && passed:
		return FalseGreen
	case bareRed:
		return BothRed
	case p.Fault != "":
		return FaultUnseen
	case passed && sickbay.Excused > 0:
		return Excused
	case passed:
		return BothGreen
	case p.mustPass():
		return FalseRed
	default:
		return NeedlessBlock
	}
}

// mustPass reports whether a healthy project is promised a pass.
func (p *Project) mustPass() bool {
	return p.Mode.changesNothing() || len(p.Doubts) == 0
}
