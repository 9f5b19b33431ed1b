// Package hook is sickbay's side of the exchange with code that it has a runner load.
//
// The hook finds a folder in the variable that Variable names. It reads
// request.json there, and for each session of the runner appends events, one
// JSON object a line, to a new file whose name ends in ".events".
package hook

import (
	"encoding/json"
	"os"
	"path/filepath"

	"sickbay/internal/rule"
	"sickbay/internal/runner"
)

// Variable is the environment variable that holds the folder.
const Variable = "SICKBAY_HOOK"

// A request tells a hook what to mute and skip. It holds no guards: the hook
// mutes by name, and the gate blocks whatever it should not have.
type request struct {
	Root  string  `json:"root"`
	Rules []entry `json:"rules"`
	// Env holds the user's values of the variables that load the hook, for it to put back.
	Env map[string]string `json:"env"`
}

type entry struct {
	rule.Selector
	Action rule.Action `json:"action"`
}

// Install writes a hook's source and its request to the scratch folder.
// Replaced names the variables that are changed to load it.
func Install(spec runner.Spec, name string, source []byte, replaced ...string) error {
	r := request{Root: spec.Repo.Root, Rules: []entry{}, Env: map[string]string{}}
	for _, q := range spec.Rules {
		e := entry{q.Selector, q.Action}
		if e.Scope != "" {
			e.Scope = q.ScopeAsPath()
		}
		r.Rules = append(r.Rules, e)
	}
	for _, variable := range replaced {
		r.Env[variable] = spec.Env.Get(variable)
	}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(spec.Scratch, "request.json"), data, 0o600); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(spec.Scratch, name), source, 0o600)
}
