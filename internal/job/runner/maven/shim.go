package maven

import "sickbay/internal/job/runner/arming"

// ArmShim hands over each call of mvn.
func (Runner) ArmShim(a *arming.Arming, handover string) error {
	a.Shim("mvn", handover+` "$program" "$@"`)
	return nil
}

// RunsTests reports whether a Maven command has a goal, and so may run tests.
func (Runner) RunsTests(command []string) bool {
	return len(parseArguments(command[1:]).goals) > 0
}
