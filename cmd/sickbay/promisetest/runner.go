package promisetest

import (
	"encoding/json"
	"maps"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"golang.org/x/tools/txtar"
)

// A Runner writes projects out for one test runner.
type Runner struct {
	Name string
	// Share is how many of 2,000 projects are this runner's. The cheaper its runs, the more it has.
	Share int
	// Needs lists programs, and paths in sickbay's repository, without which its projects cannot run.
	Needs []string

	can   abilities
	write func(*Project, *Layout)
	name  func(Entry) entryName
}

// Runners lists every runner that projects can be written for.
var Runners = []Runner{
	gradle, maven, playwright, vitest, jest, nodeTest, bun, gotestsum, goTest, mocha, reports,
	pytest, unittest, minitest, rspec, cargoTest, nextest,
}

// abilities says which parts of the grammar make sense under a runner.
type abilities struct {
	chooseTests   bool // sickbay can leave tests out, and retry them.
	nameAllSets   bool // One name covers all the parameter sets of a function.
	repeatTitles  bool // Two tests in one group may have the same title.
	skipAtRunTime bool
	skipGroups    bool // A shared set-up can skip its group.
	stopGroups    bool
	slashesNest   bool // A slash in a title looks like one more level of nesting.
	dieOfThrow    bool // An exception ends the whole process, as a panic does.
	blameTimers   bool // An error from code that a test left running fails the run.
	threshold     bool
	laterStep     bool
}

// An entryName holds what a manifest can call a test.
type entryName struct {
	full, last, scope string
}

// A Layout is a project as one runner sees it.
type Layout struct {
	Files map[string]string
	// Links maps paths in the project to folders in sickbay's repository.
	Links   map[string]string
	Command []string
	// Flags are those of sickbay run.
	Flags []string
}

// Write lays a project out, with its manifest.
func (r Runner) Write(p *Project) (Layout, error) {
	layout := Layout{Files: map[string]string{}, Links: map[string]string{}}
	r.write(p, &layout)
	if p.Mode.retries() {
		layout.Flags = append(layout.Flags, "--retries", "2")
	}
	if p.Mode == requiredLane {
		layout.Flags = append(layout.Flags, "--lane", "required")
	}
	manifest, err := r.manifest(p)
	if err != nil {
		return Layout{}, err
	}
	layout.Files["test-quarantine.json"] = manifest
	return layout, nil
}

func (r Runner) manifest(p *Project) (string, error) {
	entries := []map[string]string{}
	for _, entry := range p.Entries {
		name := r.name(entry)
		fields := map[string]string{
			"test": name.full, "owner": "shop", "issue": "SHOP-1", "reason": "Flaky", "expiresOn": "2099-01-07",
		}
		if entry.ByLastTitle {
			fields["test"] = name.last
		}
		if entry.Scoped {
			fields["scope"] = name.scope
		}
		if p.Mode == skipped {
			fields["action"] = "skip"
		} else if entry.Guarded && p.Mode != requiredLane {
			fields["failure"] = flakeWords
		}
		entries = append(entries, fields)
	}
	manifest, err := json.Marshal(map[string]any{"entries": entries})
	return string(manifest), err
}

// Archive returns all the files as one text.
func (l *Layout) Archive() string {
	var archive txtar.Archive
	for _, name := range slices.Sorted(maps.Keys(l.Files)) {
		archive.Files = append(archive.Files, txtar.File{Name: name, Data: []byte(l.Files[name])})
	}
	return string(txtar.Format(&archive))
}

// addIf adds arguments to the command if a condition holds.
func (l *Layout) addIf(condition bool, arguments ...string) {
	if condition {
		l.Command = append(l.Command, arguments...)
	}
}

// chainLaterStep makes the command the first step of a chain, if the project has a later step.
// A script hides the runner from sickbay, which is then told its name.
func (l *Layout) chainLaterStep(p *Project, runner string) {
	if p.LaterStep == absent {
		return
	}
	l.Files["lint.sh"] = "exit 0\n"
	if p.LaterStep == fails {
		l.Files["lint.sh"] = "echo " + faultWords + "\nexit 1\n"
	}
	tests := shellescape.QuoteCommand(l.Command)
	_, isNode := l.Links["node_modules"]
	switch {
	case p.Style == 0:
		l.Command = []string{"sh", "-c", tests + " && sh lint.sh"}
	case p.Style == 1 && isNode:
		l.Files["package.json"] = `{"scripts": {"test": ` + quote(tests) + `, "posttest": "sh lint.sh"}}`
		l.Command = []string{"npm", "test"}
	default:
		l.Files["ci.sh"] = "set -e\n" + tests + "\nsh lint.sh\n"
		l.Command = []string{"sh", "ci.sh"}
		l.Flags = append(l.Flags, "--runner", runner)
	}
}

// coverageWanted returns a percentage that a half-covered library meets or misses, as the project asks.
func coverageWanted(p *Project) string {
	if p.Threshold == fails {
		return "100"
	}
	return "1"
}
