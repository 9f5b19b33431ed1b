package hook

import (
	"encoding/json"
	"os"
	"path/filepath"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner"
)

// A request tells hooks what to do. It holds no guards, and a hook need not see
// that a name fits two tests: the gate matches again, and catches what it got wrong.
type request struct {
	Root   string  `json:"root"`
	Origin string  `json:"origin,omitempty"`
	Rules  []entry `json:"rules"`
	Others string  `json:"others"`
	List   bool    `json:"list"`
	// Aside marks a run of sickbay's own, which must leave the user's files alone.
	Aside bool   `json:"aside"`
	Trial *trial `json:"trial,omitempty"`
	Split *split `json:"split,omitempty"`
	// Notes start the message of a muted failure in the runner's own reports, by action.
	Notes map[string]string `json:"notes"`
	// Generated are the forms by which a hook works out a test's lasting name.
	Generated []result.GeneratedForm `json:"generated"`
}

// runOthers is the protocol's word for runner.Leave.
const runOthers = "run"

type trial struct {
	Seed    string `json:"seed"`
	Workers int    `json:"workers"`
	AsTyped bool   `json:"asTyped"`
	Keep    string `json:"keep"`

	IsRerun bool `json:"isRerun"`

	Rounds int                  `json:"rounds"`
	Seeds  triage.Seeds         `json:"seeds"`
	Watch  bool                 `json:"watch"`
	Undo   []triage.SharedState `json:"undo"`
}

// An entry is a rule as a hook sees it.
type entry struct {
	rule.Selector
	Action string `json:"action"`
	// Path holds the titles of a test that is named by its ID. A hook may have to run a parent to reach that test.
	Path []string `json:"path,omitempty"`
}

// newRequest returns a request that changes nothing.
func newRequest(spec runner.Spec) request {
	return request{
		Root:      spec.Repo.Root,
		Origin:    spec.Origin,
		Rules:     []entry{},
		Others:    runOthers,
		Generated: result.GeneratedForms,
		Notes: map[string]string{
			string(rule.Mute):    result.MutedNote,
			string(runner.Hold):  result.HeldNote,
			string(runner.Watch): result.HeldNote,
		},
	}
}

func newRunRequest(run runner.RunRequest) request {
	r := newRequest(run.Spec)
	for _, q := range run.Rules {
		r.Rules = append(r.Rules, newEntry(q))
	}
	if run.Others != runner.Leave {
		r.Others = string(run.Others)
	}
	return r
}

func newEntry(q *rule.Rule) entry {
	e := entry{Selector: q.Selector, Action: string(q.Action)}
	if e.All {
		e.All = false
		e.Tag = "*"
	}
	e.Scope = result.CleanPath(e.Scope)
	return e
}

// newOnlyRequest returns a request that holds some tests, and leaves out all others.
func newOnlyRequest(spec runner.Spec, tests []*result.Result) request {
	r := newRequest(spec)
	r.Aside = true
	r.Others = string(runner.Omit)
	for _, test := range tests {
		selector := rule.Selector{Test: test.ID(), Scope: test.Scope, Project: test.Project}
		r.Rules = append(r.Rules, entry{Selector: selector, Action: string(runner.Hold), Path: test.Lasting().Path})
	}
	return r
}

func newTrialRequest(t runner.Trial) request {
	r := newOnlyRequest(t.Spec, t.Only)
	if t.Only == nil {
		r.Others = string(runner.Hold)
	}
	r.Trial = &trial{
		Seed: t.Seed, Workers: t.Workers, AsTyped: t.AsTyped, Keep: t.Keep, IsRerun: t.IsRerun,
		Rounds: max(t.Rounds, 1), Seeds: t.Seeds, Watch: t.Watch, Undo: t.Undo,
	}
	return r
}

// write leaves the request in the folder of an armed command.
func (r request) write(folder string) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "request.json"), data, 0o600)
}

// changesRun reports whether the request may mute, hold or leave out a test, so that its success is not the bare command's.
func (r request) changesRun() bool {
	return len(r.Rules) > 0 || r.Others != runOthers || r.Split != nil || r.Aside
}

// needsRunner reports whether the request is of use only if the runner starts, so that no task cache may answer for it.
func (r request) needsRunner() bool { return r.List || r.Trial != nil }
