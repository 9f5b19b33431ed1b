package arming

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sickbay/internal/job/process"
)

const recordFile = "armed.json"

// markers are the variables that test runners set for their tests, those that sickbay cannot hook among them.
// A process in which one of these has changed was started by a test.
var markers = []string{
	"AVA_PATH", "BATS_TEST_NAME", "CTEST_INTERACTIVE_DEBUG_MODE", "JEST_WORKER_ID", "NODE_TEST_CONTEXT",
	"PYTEST_CURRENT_TEST", "SICKBAY_EVENTS", "TAP_CHILD_ID", "TEST_WORKER_INDEX", "VITEST_WORKER_ID",
	"SICKBAY_UNITTEST",
	"NEXTEST_RUN_ID",
}

// labelVariables name the environment of tox, nox or Hatch in which a runner starts.
var labelVariables = []string{"TOX_ENV_NAME", "NOX_CURRENT_SESSION", "HATCH_ENV_ACTIVE"}

// Armed says how a command was armed. Hooks read it too: docs/internals/hooks.md has its form.
type Armed struct {
	// Runners are the names of those that are to report.
	Runners []string         `json:"runners"`
	Changes []VariableChange `json:"changes"`
	// Markers holds the value that each marker had before the command started.
	Markers map[string]string `json:"markers"`
	// Labels are the variables that may label an execution, with the values that they had then.
	Labels []Setting `json:"labels"`
	// Process is the ID of the process that armed the command.
	Process int `json:"process"`
	// AskWithinTest is the command by which a hook asks WithinTest. It exits 0 for yes.
	AskWithinTest []string `json:"askWithinTest"`
}

// A Setting is a variable and its value.
type Setting struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// A VariableChange is what sickbay did to one variable.
type VariableChange struct {
	Name  string `json:"name"`
	Added string `json:"added"`
	// Separator is set if the variable is a list. Added is then one item of it, and First says at which end.
	Separator string `json:"separator"`
	First     bool   `json:"first"`
	// Was is the value that Added replaced, in a variable that is no list.
	Was string `json:"was"`
}

func newRecord(env process.Env, runners []string) Armed {
	record := Armed{Runners: runners, Markers: map[string]string{}, Process: os.Getpid()}
	for _, name := range markers {
		record.Markers[name] = env.Get(name)
	}
	for _, name := range labelVariables {
		record.Labels = append(record.Labels, Setting{Name: name, Value: env.Get(name)})
	}
	return record
}

// Read returns the record in the folder of an armed command.
func Read(folder string) (Armed, error) {
	data, err := os.ReadFile(filepath.Join(folder, recordFile))
	if err != nil {
		return Armed{}, err
	}
	var record Armed
	err = json.Unmarshal(data, &record)
	return record, err
}

// Label returns the label of an execution that starts in an environment, or "".
// What was set before the command started is the same for all its executions, and so tells none apart.
func (a Armed) Label(env process.Env) string {
	for _, before := range a.Labels {
		if value := env.Get(before.Name); value != "" && value != before.Value {
			return value
		}
	}
	return ""
}

// Disarm returns an environment without sickbay's changes. What a script has added on the way stays.
func (a Armed) Disarm(env process.Env) process.Env {
	for _, change := range slices.Backward(a.Changes) {
		armed := env.Get(change.Name)
		value := change.undoIn(armed)
		switch value {
		case armed:
		case "":
			env = env.Without(change.Name)
		default:
			env = env.Without(change.Name).With(change.Name + "=" + value)
		}
	}
	return env
}

// DisarmOuter returns an environment without the changes of any sickbay whose command has started this one.
// The inner one then has its runners to itself, and the outer one goes by its exit code.
func DisarmOuter(env process.Env) process.Env {
	folder := env.Get(Variable)
	if folder == "" {
		return env
	}
	record, err := Read(folder)
	if err != nil {
		return env // That sickbay has ended.
	}
	return record.Disarm(env)
}

// applyTo returns a variable's value with the change made.
func (c VariableChange) applyTo(value string) string {
	switch {
	case c.Separator == "" || value == "":
		return c.Added
	case c.First:
		return c.Added + c.Separator + value
	default:
		return value + c.Separator + c.Added
	}
}

// undoIn returns a variable's value with the change taken out, if it is still there.
func (c VariableChange) undoIn(value string) string {
	if c.Separator == "" {
		if value == c.Added {
			return c.Was
		}
		return value
	}

	// A script may have copied the list into itself, so the item may be there more than once.
	padded := c.Separator + value + c.Separator
	item := c.Separator + c.Added + c.Separator
	for strings.Contains(padded, item) {
		padded = strings.Replace(padded, item, c.Separator, 1)
	}
	return strings.TrimSuffix(strings.TrimPrefix(padded, c.Separator), c.Separator)
}
