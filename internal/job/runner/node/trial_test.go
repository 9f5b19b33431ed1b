package node

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/hook"
	"sickbay/internal/report/scan"

	"github.com/rogpeppe/go-internal/txtar"
)

// A dialect is one version of a runner, and its words for those in capitals in testdata/trials.txtar.
type dialect struct {
	name string
	// packages is the folder of scripts/tools that has the runner.
	packages string
	command  []string
	words    []string
	// modules means that the project's files are ES modules.
	modules bool
	// snapshots is the path of the snapshots of rounds.test.js, and snapshot is that file's content.
	snapshots, snapshot string
	// unwatched is a state that the hook cannot see under this runner.
	unwatched string
	// keepsGroups means that the hook cannot divide a group to follow an order.
	keepsGroups bool
}

var (
	jestDialect = dialect{
		name: "jest", packages: "node", command: []string{"node", "node_modules/jest/bin/jest.js", "--transform={}"},
		words: []string{
			"PRELUDE", "jest.retryTimes(2);", "MOCK_FUNCTION", "jest.fn()", "SPY", "jest.spyOn",
			"BEFORE_ALL", "beforeAll", "CONTEXT", "",
			"FAKE_TIMERS", "jest.useFakeTimers({ now: 0 })", "COUNTED_CHECKS", "expect.assertions(1); expect(1).toMatchSnapshot()",
		},
		snapshots: "__snapshots__/rounds.test.js.snap",
		snapshot:  "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`counts its checks 1`] = `1`;\n",
	}
	vitestDialect = dialect{
		name: "vitest", packages: "node", modules: true,
		command: []string{"node", "node_modules/vitest/vitest.mjs", "run", "--globals", "--no-cache"},
		words: []string{
			"PRELUDE", "vi.setConfig({ clearMocks: false });", "MOCK_FUNCTION", "vi.fn()", "SPY", "vi.spyOn",
			"BEFORE_ALL", "beforeAll", "CONTEXT", "{ expect }",
			"FAKE_TIMERS", "vi.useFakeTimers({ now: 0 })", "COUNTED_CHECKS", "expect.assertions(1); expect(1).toMatchSnapshot()",
		},
		snapshots: "__snapshots__/rounds.test.js.snap",
		snapshot:  "// Vitest Snapshot v1\n\nexports[`counts its checks 1`] = `1`;\n",
		unwatched: "late.cjs:rows",
	}
	mochaDialect = dialect{
		name: "mocha", packages: "node", command: []string{"node", "node_modules/mocha/bin/mocha.js"},
		words: slices.Concat(nodesMocks, []string{
			"PRELUDE", "const { mock } = require('node:test');", "CONTEXT", "", "COUNTED_CHECKS", "",
		}),
	}
	builtInDialect = dialect{
		name: "node-test", packages: "node", command: []string{"node", "--test"},
		words: slices.Concat(nodesMocks, []string{
			"PRELUDE", "const { it, describe, before, beforeEach, afterEach, mock } = require('node:test');",
			"CONTEXT", "t", "COUNTED_CHECKS", "t.plan(1); t.assert.snapshot(1)",
		}),
		snapshots:   "rounds.test.js.snapshot",
		snapshot:    "exports[`counts its checks 1`] = `\n1\n`;\n",
		keepsGroups: true,
	}
	nodesMocks = []string{
		"MOCK_FUNCTION", "mock.fn()", "SPY", "mock.method", "BEFORE_ALL", "before",
		"FAKE_TIMERS", "mock.timers.enable({ apis: ['Date'] })",
	}
)

// from returns a dialect with another version of its runner.
func (d dialect) from(packages string) dialect {
	d.name += " of " + packages
	d.packages = packages
	return d
}

// translate returns a file of the project in the dialect's words.
func (d dialect) translate(text string) string {
	importing, exporting := "const $1 = require($2)", "module.exports ="
	if d.modules {
		importing, exporting = "import $1 from $2", "export"
	}
	text = regexp.MustCompile(`IMPORT\((.*), ('.*')\)`).ReplaceAllString(text, importing)
	return strings.NewReplacer(slices.Concat(d.words, []string{"EXPORT", exporting})...).Replace(text)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// try makes a trial of one file, in a new copy of the project.
func (d dialect) try(t *testing.T, file string, trial runner.Trial) runner.TrialResult {
	t.Helper()
	tools := installedTools(t, d.packages)
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	check(t, os.Symlink(filepath.Join(tools, d.packages, "node_modules"), filepath.Join(root, "node_modules")))
	files := projectFiles(t)
	files["package.json"] = "{}"
	files[cmp.Or(d.snapshots, "no-snapshots")] = d.snapshot
	for name, text := range files {
		check(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		check(t, os.WriteFile(filepath.Join(root, name), []byte(d.translate(text)), 0o600))
	}

	var output scan.SharedText
	path := filepath.Join(tools, "nodejs", "bin") + string(os.PathListSeparator) + os.Getenv("PATH")
	trial.Workers = 1
	trial.Spec = runner.Spec{
		Command: append(slices.Clone(d.command), file),
		Repo:    checkout.Repo{Root: root, Dir: root},
		Origin:  t.TempDir(),
		Scratch: t.TempDir(),
		Env:     process.Env{"PATH=" + path, "TMPDIR=" + t.TempDir(), "NODE_COMPILE_CACHE=" + filepath.Join(tools, "compiled")},
		Stdout:  &output,
		Stderr:  &output,
	}
	hooked := &hook.Runner{Hooks: []hook.Hook{Jest, Vitest, Mocha, BuiltIn}}
	shown, err := hooked.Try(t.Context(), trial)
	check(t, err)
	if len(shown.Errors) > 0 || len(shown.Results) == 0 || strings.Contains(output.String(), "sickbay could not") {
		t.Fatalf("the trial went wrong: %v\n%s", shown.Errors, output.String())
	}
	return shown
}

// installedTools returns the folder of scripts/tools. If some packages are not in it, the test is skipped, except in CI.
func installedTools(t *testing.T, packages string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("-short starts no runner")
	}
	tools, err := filepath.Abs(filepath.Join("..", "..", "..", "..", ".tools"))
	check(t, err)
	if _, err := os.Stat(filepath.Join(tools, packages, "installed.json")); err != nil {
		if os.Getenv("CI") != "" {
			t.Fatal(err)
		}
		t.Skip("the runners on Node are missing; see scripts/tools")
	}
	return tools
}

func projectFiles(t *testing.T) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/trials.txtar")
	check(t, err)
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

// markedLeaks returns the changes that the comments in some of the project's files foretell.
func markedLeaks(t *testing.T, names ...string) []triage.SharedStateChange {
	t.Helper()
	mark := regexp.MustCompile(`; // (env|cwd|file|global|mock|timer) (.+)$`)
	var leaks []triage.SharedStateChange
	for _, name := range names {
		for i, line := range strings.Split(projectFiles(t)[name], "\n") {
			if m := mark.FindStringSubmatch(line); m != nil {
				state := triage.SharedState{Kind: triage.StateKind(m[1]), Name: m[2]}
				leaks = append(leaks, triage.SharedStateChange{SharedState: state, File: name, Line: i + 1})
			}
		}
	}
	return leaks
}

func describeChanges(changes []triage.SharedStateChange) string {
	var lines []string
	for _, change := range changes {
		lines = append(lines, fmt.Sprintf("%s %s at %s:%d", change.Kind, change.Name, change.File, change.Line))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

// checkLeaks sees that a watched trial finds just some leaks, and that their victims pass only once they are undone.
func (d dialect) checkLeaks(t *testing.T, file string, leaks []triage.SharedStateChange) {
	t.Helper()
	leaks = slices.DeleteFunc(leaks, func(leak triage.SharedStateChange) bool { return leak.Name == d.unwatched })
	watched := d.try(t, file, runner.Trial{Watch: true})
	if got, want := describeChanges(watched.Changes), describeChanges(leaks); got != want {
		t.Errorf("the changes are\n%s\n\nand should be\n%s", got, want)
	}
	for _, change := range watched.Changes {
		if title := change.By.Result().Title(); !strings.HasPrefix(title, "sets") {
			t.Errorf("%s is put down to %q", change.SharedState, title)
		}
	}
	for _, r := range watched.Results {
		if isVictim := strings.HasPrefix(r.Title(), "needs"); r.Fails() != isVictim {
			t.Errorf("while it is watched, %s has the outcome %v", r.Name(), r.Outcome)
		}
	}

	var states []triage.SharedState
	for _, leak := range leaks {
		states = append(states, leak.SharedState)
	}
	for _, r := range d.try(t, file, runner.Trial{Watch: true, Undo: states}).Results {
		staysPolluted := d.unwatched != "" && r.Title() == "needs that module"
		if r.Fails() != staysPolluted {
			t.Errorf("with the leaks undone, %s has the outcome %v", r.Name(), r.Outcome)
		}
	}
}

func TestTrialNamesAndUndoesLeaks(t *testing.T) {
	t.Parallel()
	for _, d := range []dialect{jestDialect, vitestDialect, mochaDialect, builtInDialect} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			d.checkLeaks(t, "leaks.test.js", markedLeaks(t, "leaks.test.js", "shop.js"))
		})
	}
}

func TestTrialWatchesThePage(t *testing.T) {
	t.Parallel()
	// Only this version of Jest comes with jsdom.
	jestDialect.from("node-jest27").checkLeaks(t, "page.test.js", markedLeaks(t, "page.test.js"))
}

// roundsTests returns tests of rounds.test.js, given their titles with slashes between.
func roundsTests(names ...string) []*result.Result {
	var tests []*result.Result
	for _, name := range names {
		tests = append(tests, &result.Result{Test: result.Test{Scope: "rounds.test.js", Path: strings.Split(name, "/")}})
	}
	return tests
}

// attemptsOf returns the attempts of a trial's test.
func attemptsOf(t *testing.T, shown runner.TrialResult, title string) []result.Attempt {
	t.Helper()
	i := slices.IndexFunc(shown.Results, func(r *result.Result) bool { return r.Title() == title })
	if i < 0 {
		t.Fatalf("%q has no result", title)
	}
	return shown.Results[i].Attempts
}

// drawsOf returns the numbers that a test drew in one round: in its body, and as its file was loaded.
func drawsOf(t *testing.T, shown runner.TrialResult, title string, round int) (own, onLoading string) {
	t.Helper()
	message := attemptsOf(t, shown, title)[round].Failures[0].Message
	m := regexp.MustCompile(`drew (\S+) after (\S+)`).FindStringSubmatch(message)
	if m == nil {
		t.Fatalf("%q failed with %q", title, message)
	}
	return m[1], m[2]
}

func TestTrialHasRoundsSeedsAndOrder(t *testing.T) {
	t.Parallel()
	// Older versions of Vitest keep no outcome for each repeat.
	for _, d := range []dialect{jestDialect, vitestDialect, vitestDialect.from("node-oldest"), mochaDialect, builtInDialect} {
		t.Run(d.name, func(t *testing.T) {
			t.Parallel()
			first := d.try(t, "rounds.test.js", runner.Trial{Rounds: 3, Seeds: triage.Seeds{triage.RandomSeed: 100}})
			if want := []triage.Lever{triage.RandomSeed, triage.UndoChanges}; !slices.Equal(first.Levers, want) {
				t.Errorf("the levers are %v", first.Levers)
			}
			for title, want := range map[string][]result.Outcome{
				"fails its second run": {result.Passed, result.Failed, result.Passed},
				"counts its checks":    {result.Passed, result.Passed, result.Passed},
			} {
				hasOutcome := func(attempt result.Attempt, outcome result.Outcome) bool { return attempt.Outcome == outcome }
				if attempts := attemptsOf(t, first, title); !slices.EqualFunc(attempts, want, hasOutcome) {
					t.Errorf("the rounds of %q are %+v", title, attempts)
				}
			}

			only := roundsTests("one/b", "other/c", "draws", "one/a")
			second := d.try(t, "rounds.test.js", runner.Trial{Only: only, Seeds: triage.Seeds{triage.RandomSeed: 102}})
			d.checkOrder(t, second)
			replayed, _ := drawsOf(t, second, "draws", 0)
			inThirdRound, onLoading := drawsOf(t, first, "draws", 2)
			inFirstRound, _ := drawsOf(t, first, "draws", 0)
			ofOtherTest, _ := drawsOf(t, first, "draws too", 2)
			if replayed != inThirdRound || inFirstRound == inThirdRound || ofOtherTest == inThirdRound {
				t.Errorf("the third round drew %s, its replay %s, the first round %s, and another test %s",
					inThirdRound, replayed, inFirstRound, ofOtherTest)
			}

			third := d.try(t, "rounds.test.js", runner.Trial{Only: only[2:3], Seeds: triage.Seeds{triage.RandomSeed: 100}})
			if _, again := drawsOf(t, third, "draws", 0); again != onLoading {
				t.Errorf("with one seed, the file drew %s and then %s", onLoading, again)
			}
		})
	}
}

// checkOrder sees that a trial ran one test of a group, two others, and then the group's other test.
func (d dialect) checkOrder(t *testing.T, shown runner.TrialResult) {
	t.Helper()
	want := []string{"b", "c", "draws", "a"}
	if d.keepsGroups {
		want = []string{"c", "draws", "b", "a"}
	}
	var got []string
	for _, ran := range shown.Orderings[0].Order {
		for _, r := range ran {
			got = append(got, r.Title())
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the order is %q, and should be %q", got, want)
	}
}
