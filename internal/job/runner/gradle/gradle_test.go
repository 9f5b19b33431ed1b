package gradle

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/maven"
	"sickbay/internal/job/runner/relay"
)

func TestFirstOwnArgument(t *testing.T) {
	for command, want := range map[string]string{
		"java -Xmx64m -jar /g/lib/gradle-gradle-cli-main-9.3.1.jar test":          "test",
		"java -classpath  -jar gradle/wrapper/gradle-wrapper.jar check -jar":      "check",
		"java -classpath w.jar org.gradle.wrapper.GradleWrapperMain build":        "build",
		"java -classpath l.jar org.gradle.launcher.GradleMain -q":                 "-q",
		"java -Dorg.gradle.appname=x -jar app.jar org.gradle.launcher.GradleMain": "",
	} {
		words := strings.Split(command, " ")
		got := ""
		if position, found := firstOwnArgument(words); found {
			got = words[position]
		}
		if got != want {
			t.Errorf("%s: the first argument is %q, want %q", command, got, want)
		}
	}
}

func TestFilter(t *testing.T) {
	test := maven.Declaration{Class: "shop.CartTest$Box", Method: "pays"}
	for _, c := range []struct {
		task task
		want bool
	}{
		{task{}, true},
		{task{CommandIncludes: []string{"CartTest"}}, true},
		{task{CommandIncludes: []string{"shop.*"}, Includes: []string{"*.pays"}}, true},
		{task{CommandIncludes: []string{"shop.*"}, Includes: []string{"*IT"}}, false},
		{task{CommandIncludes: []string{"Cart"}}, false},
		{task{Excludes: []string{"shop.CartTest$Box.pays"}}, false},
	} {
		if got := filterOf(c.task).selects(test); got != c.want {
			t.Errorf("%+v selects it: %v, want %v", c.task, got, c.want)
		}
	}
}

func muting(root, name string) wishes {
	rules := []*rule.Rule{{Selector: rule.Selector{Test: name}, Action: rule.Mute}}
	return newWishes(relay.Instruction{Root: root, Run: &runner.RunRequest{Rules: rules}})
}

func ended(name, how string) outcome {
	return outcome{ClassName: "shop.CartTest", Name: name, Result: how}
}

func TestOnlyATestsOwnFailureIsMuted(t *testing.T) {
	flake := ended("flaky()", "FAILURE")
	passedOnRetry := []outcome{flake, ended("pays()", "FAILURE"), ended("pays()", "SUCCESS")}
	exited := ended("pays()", "SKIPPED")
	exited.CutShort = true
	tornDown := flake
	tornDown.Failures = []result.Failure{{Detail: "boom\n\tat shop.Server.afterEach(Server.java:3)"}}

	for name, c := range map[string]struct {
		journal journal
		want    bool
	}{
		"the flake alone":          {journal{Tests: []outcome{flake, ended("pays()", "SUCCESS")}}, true},
		"no failure":               {journal{Tests: []outcome{ended("flaky()", "SUCCESS")}}, false},
		"another failure":          {journal{Tests: []outcome{flake, ended("pays()", "FAILURE")}}, false},
		"a class's teardown":       {journal{Tests: []outcome{flake, ended("executionError", "FAILURE")}}, false},
		"the test's teardown":      {journal{Tests: []outcome{tornDown}}, false},
		"an exit within a test":    {journal{Tests: []outcome{flake, exited}}, false},
		"an exit between tests":    {journal{Tests: []outcome{flake}, Groups: []outcome{{Name: "Executor 1", CutShort: true}}}, false},
		"a pass that is no retry":  {journal{Tests: passedOnRetry}, false},
		"a pass on a retry":        {journal{Tests: passedOnRetry, Task: task{Retries: true}}, true},
		"a retry that still fails": {journal{Tests: passedOnRetry, Task: task{Retries: true, FlakyFails: true}}, false},
	} {
		c.journal.Task.Module = t.TempDir()
		if got := newTaskReport(c.journal, muting(c.journal.Task.Module, "flaky")).failsOnlyMuted(); got != c.want {
			t.Errorf("%s: muted is %v, want %v", name, got, c.want)
		}
	}
}

// writeJournal writes some lines, and returns the path of their file.
func writeJournal(t *testing.T, folder, name string, lines ...line) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, l := range lines {
		if err := appendLine(path, l); err != nil {
			t.Fatal(err)
		}
	}
	return path
}

// reported returns the events of each execution in a folder of journals, as JSON.
func reported(t *testing.T, folder string, exitCode int) []string {
	t.Helper()
	journals, err := readJournals(folder)
	if err != nil {
		t.Fatal(err)
	}
	var executions []string
	for _, events := range eventsOfBuild(journals, muting(folder, "flaky"), "py312", exitCode) {
		data, err := json.Marshal(events)
		if err != nil {
			t.Fatal(err)
		}
		executions = append(executions, string(data))
	}
	return executions
}

func TestEachTaskIsAnExecution(t *testing.T) {
	folder := t.TempDir()
	passed := line{Test: new(ended("pays()", "SUCCESS"))}
	kept := writeJournal(t, folder, "kept", line{Task: &task{Name: "test", Module: "/elsewhere"}}, passed, line{Ended: true})
	writeJournal(t, folder, "1.journal", line{Task: &task{Name: "test", Module: folder, KeptJournal: kept}})
	writeJournal(t, folder, "2.journal", line{Task: &task{Name: "testJdk11", Module: folder, KeptJournal: kept}})
	writeJournal(t, folder, "3.journal", line{Task: &task{Name: "testJdk11", Module: folder}}, passed)

	wants := [][]string{
		{`"label":"py312"`, `"cached":true`, `"params":"()","path":["pays"]`, `{"event":"end"}]`},
		{`"label":"py312 testJdk11"`, `"cached":false`, `"worker":""}]`}, // Its daemon died, so it has no end.
	}
	executions := reported(t, folder, 1)
	if len(executions) != len(wants) {
		t.Fatalf("got the executions %q", executions)
	}
	for i, execution := range executions {
		for _, want := range wants[i] {
			if !strings.Contains(execution, want) {
				t.Errorf("%s lacks %s", execution, want)
			}
		}
	}
}

func TestBuildsWithoutTasks(t *testing.T) {
	folder := t.TempDir()
	if got := reported(t, folder, 0); got != nil {
		t.Errorf("a build that is not for tests reported %q", got)
	}
	if got := reported(t, folder, 1); len(got) != 1 || !strings.Contains(got[0], "exited with code 1 before") {
		t.Errorf("a build that failed early reported %q", got)
	}

	writeJournal(t, folder, "1.journal", line{Unsupported: "6.9"})
	want := `[{"event":"unrecorded","message":"sickbay's hook needs Gradle 7.0 or later, and this is 6.9"},{"event":"end"}]`
	if got := reported(t, folder, 0); !slices.Equal(got, []string{want}) {
		t.Errorf("an old Gradle reported %q", got)
	}
}
