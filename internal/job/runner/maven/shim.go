package maven

import (
	"slices"
	"strings"

	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
)

// mainClasses are those by which java starts Maven: that of the wrapper's jar, and that of Maven's own script.
var mainClasses = []string{"org.apache.maven.wrapper.MavenWrapperMain", "org.codehaus.plexus.classworlds.launcher.Launcher"}

// ArmShim hands over each call of mvn. A script calls mvnw by its path, so that is caught only when it starts java.
func (Runner) ArmShim(a *arming.Arming, handover string) error {
	handOverProgram := handover + ` "$sickbay_program" "$@"`
	a.Shim("mvn", handOverProgram)
	if a.HasWrapper("mvnw") {
		for _, class := range mainClasses {
			a.ShimJava(`case " $* " in *" ` + class + ` "*) ` + handOverProgram + ` ;; esac`)
		}
	}
	return nil
}

// programLength returns how many of a command's words come before Maven's own arguments, or 0 if it is not Maven's.
func programLength(command []string) int {
	switch runner.Program(command[0]) {
	case "mvn", "mvnw":
		return 1
	case "java":
		// Other programs use Maven's launcher too.
		isMaven := slices.ContainsFunc(command, func(word string) bool {
			return strings.HasPrefix(word, "-Dmaven.multiModuleProjectDirectory=")
		})
		if isMaven {
			return slices.IndexFunc(command, func(word string) bool { return slices.Contains(mainClasses, word) }) + 1
		}
	}
	return 0
}

// RunsTests reports whether a Maven command is to run tests. A script depends on what any other prints and builds.
func (Runner) RunsTests(command []string) bool {
	args := parseArguments(command[programLength(command):])
	if args.has("-v", "--version", "-h", "--help", "-emp", "--encrypt-master-password", "-ep", "--encrypt-password") {
		return false
	}
	if args.isOn("skipTests") || args.isOn("maven.test.skip") || args.isOn(skipExecutionProperty) {
		return false
	}
	usesDefaultGoal := len(args.goals) == 0
	return usesDefaultGoal || slices.ContainsFunc(args.goals, reachesTests)
}

// testingPhases are "test", and the phases that come after it.
var testingPhases = []string{
	"test", "prepare-package", "package", "pre-integration-test", "integration-test", "post-integration-test",
	"verify", "install", "deploy",
}

// reachesTests reports whether a goal has Surefire or Failsafe run tests.
func reachesTests(goal string) bool {
	name := pluginOf(goal)
	if name == "" {
		return slices.Contains(testingPhases, goal)
	}
	mojo, _, _ := strings.Cut(afterLast(goal, ":"), "@") // An execution's ID may follow.
	forksTestPhase := name == "surefire-report" && mojo == "report"
	return forksTestPhase || slices.ContainsFunc(plugins, func(p plugin) bool { return p.name == name && p.goal == mojo })
}
