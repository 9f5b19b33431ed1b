package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/template"

	"sickbay/cmd/sickbay/promisetest"

	"golang.org/x/tools/txtar"
)

const (
	testsPerGroup = 10
	// raceRate is how often a healthy test fails once a change has brought a race into it.
	raceRate = 0.3
	// drawsPerTest is more than any test's executions in one benchmark.
	drawsPerTest = 50_000
)

// liveGroups are the project's files or packages.
var liveGroups = []string{"cart", "pay", "search"}

// liveFlakeRates are the failure rates of the six flaky tests. None is first in its group, so that each can be polluted.
var liveFlakeRates = map[string]float64{
	"cart3": 0.02, "cart8": 0.30, "pay2": 0.05, "pay6": 0.45, "search4": 0.10, "search9": 0.20,
}

// A liveChange says how one commit's product differs from a sound one. Its fields name tests, and may be empty.
type liveChange struct {
	// Broken fails every time, and Racy at raceRate. Spoiled fails only after Spoiler.
	Broken, Racy, Spoiler, Spoiled string
}

// A liveProject is a git repository of 30 tests, from a template in testdata/live.
//
// Each execution of a flaky test takes the next of a seeded series of draws. Those are kept outside the project, so that
// reruns and copies of the project take theirs from the same series.
type liveProject struct {
	t        *testing.T
	site     *promisetest.Site
	template *txtar.Archive
	folder   string
	command  []string
	version  int
	draws    map[string]string
}

func newLiveProject(t *testing.T, bench *promisetest.Bench, runner string, random *rand.Rand) *liveProject {
	t.Helper()
	p := &liveProject{t: t, folder: t.TempDir(), draws: map[string]string{}}
	var err error
	p.template, err = txtar.ParseFile(filepath.Join("testdata/live", runner+".txtar"))
	p.check(err)
	p.command = strings.Fields(string(p.template.Comment))

	var layout promisetest.Layout
	if runner == "jest" {
		layout.Links = map[string]string{"node_modules": ".tools/node/node_modules"}
	}
	p.site, err = bench.Install(layout, p.folder)
	p.check(err)

	for _, group := range liveGroups {
		for _, test := range testsOfGroup(group) {
			p.drawFor(test, random)
		}
	}
	p.mustRun("git", "init", "-q", "-b", "main")
	return p
}

func testsOfGroup(group string) []string {
	var tests []string
	for i := range testsPerGroup {
		tests = append(tests, fmt.Sprint(group, i))
	}
	return tests
}

func (p *liveProject) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *liveProject) write(path, text string) {
	p.check(os.MkdirAll(filepath.Dir(path), 0o700))
	p.check(os.WriteFile(path, []byte(text), 0o600))
}

func (p *liveProject) luckFolder() string { return filepath.Join(p.folder, "cues") }

// drawFor decides which executions of a test fail, whenever it is flaky.
func (p *liveProject) drawFor(test string, random *rand.Rand) {
	rate, isFlaky := liveFlakeRates[test]
	if !isFlaky {
		rate = raceRate
	}
	draws := []byte(strings.Repeat(".", drawsPerTest))
	for i := range draws {
		if random.Float64() < rate {
			draws[i] = 'F'
		}
	}
	p.draws[test] = string(draws)
	p.write(filepath.Join(p.luckFolder(), test), p.draws[test])
	p.setUsed(test, 0)
}

func (p *liveProject) used(test string) int {
	info, err := os.Stat(filepath.Join(p.luckFolder(), test+".used"))
	p.check(err)
	return int(info.Size())
}

func (p *liveProject) setUsed(test string, draws int) {
	p.write(filepath.Join(p.luckFolder(), test+".used"), strings.Repeat(".", draws))
}

// skipToFailure makes a flaky test's next execution fail.
func (p *liveProject) skipToFailure(test string) {
	used := p.used(test)
	p.setUsed(test, used+strings.IndexByte(p.draws[test][used:], 'F'))
}

// willMeetFlake reports whether the next run of the bare command would fail for a flaky test.
func (p *liveProject) willMeetFlake() bool {
	for test := range liveFlakeRates {
		if p.draws[test][p.used(test)] == 'F' {
			return true
		}
	}
	return false
}

// commit writes the project's next version, and commits it to the branch that is checked out.
func (p *liveProject) commit(change liveChange) {
	p.version++
	for _, file := range p.template.Files {
		for _, group := range liveGroups {
			var text strings.Builder
			p.check(template.Must(template.New(file.Name).Parse(string(file.Data))).Execute(&text, map[string]any{
				"Version": p.version, "Flaky": strings.Join(flakyTests(), " "), "Group": group, "Tests": testsOfGroup(group),
				"Broken": change.Broken, "Racy": change.Racy, "Spoiler": change.Spoiler, "Spoiled": change.Spoiled,
			}))
			p.write(filepath.Join(p.folder, "project", strings.ReplaceAll(file.Name, "GROUP", group)), text.String())
		}
	}
	p.mustRun("git", "add", ".")
	p.mustRun("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Change the shop")
}

func (p *liveProject) run(command ...string) promisetest.Run {
	run, err := p.site.Run(p.t.Context(), []string{"LUCK=" + p.luckFolder()}, command)
	p.check(err)
	return run
}

func (p *liveProject) mustRun(command ...string) {
	if run := p.run(command...); run.ExitCode != 0 {
		p.t.Fatal(run)
	}
}
