// Package arming sets up a command's environment so that each test runner in it reports to sickbay as it starts.
//
// Every change is written down, in the file that Read reads. A runner takes the changes out again before its tests
// run, so that a runner which a test starts is left alone. A shim puts back those that a wrapper has dropped.
package arming

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"

	"al.essio.dev/pkg/shellescape"
)

// Variable is the environment variable that names the folder of an armed command.
const Variable = "SICKBAY_HOOK"

// PathSeparator parts the folders in a variable such as PATH.
const PathSeparator = string(os.PathListSeparator)

// An Arming is the environment of one command, while it is being set up.
type Arming struct {
	// Folder holds the command's hooks and shims, what is asked of them, and what they report.
	Folder string
	Repo   checkout.Repo
	// Origin and Lasting are those of the runner.Spec.
	Origin, Lasting string
	// Command is the user's. It is no guide to which runners will start.
	Command []string
	// Env is the user's environment, with the changes so far.
	Env process.Env

	record Armed
	// scripts is what Scripts has found, once it has been asked.
	scripts string
	// shims holds the lines of shell that run before each program that has a shim.
	shims map[string][]string
	// javaLines are those for java, whose shim is in a stand-in for its JDK.
	javaLines []string
}

// New starts to arm an environment for some runners, given by their names. The folder must exist.
func New(folder string, repo checkout.Repo, env process.Env, runners []string) *Arming {
	a := &Arming{Folder: folder, Repo: repo, Env: env, record: newRecord(env, runners), shims: map[string][]string{}}
	a.Set(Variable, folder)
	return a
}

// Arms reports whether a runner is among those to be armed.
func (a *Arming) Arms(runner string) bool { return slices.Contains(a.record.Runners, runner) }

// Set replaces a variable's value.
func (a *Arming) Set(name, value string) {
	a.apply(VariableChange{Name: name, Added: value, Was: a.Env.Get(name)})
}

// Prepend puts an item first in a variable that holds a list.
func (a *Arming) Prepend(name, item, separator string) {
	a.apply(VariableChange{Name: name, Added: item, Separator: separator, First: true})
}

// Append puts an item last in a variable that holds a list.
func (a *Arming) Append(name, item, separator string) {
	a.apply(VariableChange{Name: name, Added: item, Separator: separator})
}

// PreloadInNode has every Node process load a file first, even under a package script that sets NODE_OPTIONS itself.
func (a *Arming) PreloadInNode(file string) {
	option := "--require " + strconv.Quote(filepath.ToSlash(file))
	a.Append("NODE_OPTIONS", option, " ")

	// Under its permission model Node may not read the file, and would stop.
	withoutOption := fmt.Sprintf(`NODE_OPTIONS=${NODE_OPTIONS%%%%%[1]s*}${NODE_OPTIONS#*%[1]s}`, shellescape.Quote(option))
	a.Shim("node", `case " $* $NODE_OPTIONS " in *" --permission "* | *" --experimental-permission "*) `+withoutOption+` ;; esac`)
}

func (a *Arming) apply(change VariableChange) {
	a.record.Changes = append(a.record.Changes, change)
	if change.Separator != "" && a.IsLeftToScripts(change.Name) {
		return
	}
	a.Env = a.Env.With(change.Name + "=" + change.applyTo(a.Env.Get(change.Name)))
}

// CallbackCommand is the hidden command by which a shim or a hook reaches the part of itself that is written in Go.
const CallbackCommand = "callback"

// Callback returns the words that start sickbay for a runner of this command. The caller adds its own arguments.
func (a *Arming) Callback(runner string) ([]string, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return []string{self, CallbackCommand, a.Folder, runner}, nil
}

// Finish writes the shims and the record of all changes, and returns the armed environment.
func (a *Arming) Finish() (process.Env, error) {
	if err := a.shimExits(); err != nil {
		return nil, err
	}
	if err := a.writeShims(); err != nil {
		return nil, err
	}
	question, err := a.Callback(WithinTestQuestion)
	if err != nil {
		return nil, err
	}
	a.record.AskWithinTest = question

	data, err := json.Marshal(a.record)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(a.Folder, recordFile), data, 0o600); err != nil {
		return nil, err
	}
	return a.Env, nil
}
