// Package gradle hooks Gradle's Test tasks, through an init script.
//
// A shim for java hands each start of Gradle's client to a callback, which adds the script. The script keeps a journal
// of each task. It asks another callback which tests to leave out, and whether a task's failures are all to be muted.
// When the client has ended, the first callback turns the journals into the events of the hook protocol.
package gradle

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"

	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/arming"
	"sickbay/internal/job/runner/hook"

	"al.essio.dev/pkg/shellescape"
)

const name = "gradle"

// Hook reaches gradle and gradlew through the java that they start, so that neither has to change.
var Hook = hook.Hook{
	Name:     name,
	Accepts:  accepts,
	Loader:   &hook.Loader{Name: name, Arm: arm},
	Callback: callback,
}

// accepts takes no command on Windows, which has no shims.
func accepts(command []string) bool {
	return runtime.GOOS != "windows" && slices.Contains([]string{"gradle", "gradlew"}, runner.Program(command[0]))
}

// arm hands over each start of java that is one of Gradle's client. The scripts of all versions give that an application name.
func arm(a *arming.Arming, _ string) error {
	if !a.HasWrapper(buildFiles...) {
		return nil
	}
	words, err := a.Callback(name)
	if err != nil {
		return err
	}
	handover := "exec " + shellescape.QuoteCommand(words) + ` start "$sickbay_program" "$@"`
	a.ShimJava(`case " $* " in *" -Dorg.gradle.appname="*) ` + handover + ` ;; esac`)
	return nil
}

// buildFiles are those of which the top folder of a build has at least one.
var buildFiles = []string{"gradlew", "settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"}

// callback answers the shim, whose first word is "start", and the init script, which names a question and a journal.
func callback(ctx context.Context, spec runner.Spec) (int, error) {
	question, arguments := spec.Command[0], spec.Command[1:]
	if len(arguments) == 0 {
		return 0, fmt.Errorf("the callback %q lacks an argument", question)
	}
	asked, err := readWishes(spec.Scratch)
	if err != nil {
		return 0, err
	}
	if question == "start" {
		spec.Command = arguments
		return runClient(ctx, spec, asked)
	}

	j, err := readJournal(arguments[0])
	if err != nil {
		return 0, err
	}
	var answer any
	switch question {
	case "plan":
		planned, chosen := makePlan(j.Task, asked)
		if err := appendLine(arguments[0], line{Choice: &chosen}); err != nil {
			return 0, err
		}
		answer = planned
	case "judge":
		answer = map[string]bool{"muted": newTaskReport(j, asked).failsOnlyMuted()}
	default:
		return 0, fmt.Errorf("there is no callback %q", question)
	}
	return 0, json.NewEncoder(spec.Stdout).Encode(answer)
}
