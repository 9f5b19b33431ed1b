package gotest

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/runner/gotest/gosource"
	"sickbay/internal/job/runner/gotest/instrument"
	"sickbay/internal/job/runner/gotest/instrument/probe/plan"
)

// changesIn returns the changes that a probe reported, each with the line that made it, where the source shows that.
func (s *session) changesIn(notices []plan.ProbeNotice, c contents, units []*result.Unit) []triage.SharedStateChange {
	// A test that only ran a Ginkgo suite has no result, and so cannot be named.
	results := map[string]*result.Result{}
	for _, unit := range units {
		for _, r := range unit.Results {
			results[r.Name()] = r
		}
	}

	code := ownCode{packages: c.Own, parsed: map[string]*gosource.Package{}}
	var changes []triage.SharedStateChange
	for _, notice := range notices {
		for _, state := range notice.Changed {
			for _, test := range notice.Tests {
				if results[test] == nil {
					continue
				}
				change := s.changeBy(results[test], state, code)
				// Of tests that ran in parallel, only the source can say which one it was.
				if len(notice.Tests) == 1 || change.File != "" {
					changes = append(changes, change)
				}
			}
		}
	}
	return changes
}

// changeBy returns a test's change to some state.
func (s *session) changeBy(test *result.Result, state plan.Shared, code ownCode) triage.SharedStateChange {
	change := triage.SharedStateChange{
		SharedState: triage.SharedState{Kind: triage.StateKind(state.Kind), Name: state.Name},
		By:          triage.RefTo(test),
	}
	site := code.load(test.Scope).SiteOf(test.Name(), code.sought(state))
	relative, err := filepath.Rel(s.task.Repo.Root, site.Filename)
	if site.IsValid() && err == nil && filepath.IsLocal(relative) {
		change.File = filepath.ToSlash(relative)
		change.Line = site.Line
	}
	return change
}

// ownCode is the source of the project's packages in one test binary. Each is parsed when it is first needed.
type ownCode struct {
	// packages has the tested one first.
	packages []instrument.GoPackage
	parsed   map[string]*gosource.Package
}

// load returns one of the packages, or nil if there is none with an import path.
func (c ownCode) load(importPath string) *gosource.Package {
	if parsed, isKnown := c.parsed[importPath]; isKnown {
		return parsed
	}
	c.parsed[importPath] = nil
	for position, p := range c.packages {
		if p.ImportPath != importPath {
			continue
		}
		files := slices.Concat(p.GoFiles, p.CgoFiles)
		if position == 0 {
			files = slices.Concat(files, p.TestGoFiles, p.XTestGoFiles)
		}
		c.parsed[importPath] = gosource.Parse(p.Dir, files, c.load)
	}
	return c.parsed[importPath]
}

// sought returns how code would name some state.
func (c ownCode) sought(state plan.Shared) gosource.Sought {
	quotedFlag, isFlag := strings.CutPrefix(state.Name, "flag.Lookup(")
	switch {
	case state.Kind == plan.EnvKind:
		return gosource.Sought{Environment: state.Name}
	case state.Kind == plan.FolderKind:
		return gosource.Sought{Folder: true}
	case isFlag:
		name, _ := strconv.Unquote(strings.TrimSuffix(quotedFlag, ")")) // The probe quoted it.
		return gosource.Sought{Flag: name}
	}

	dot := strings.LastIndexByte(state.Name, '.')
	sought := gosource.Sought{Qualifier: state.Name[:dot], Variable: state.Name[dot+1:]}
	if tested := c.packages[0]; sought.Qualifier == tested.Name+"_test" {
		sought.Owner = c.load(tested.ImportPath)
	}
	for importPath, qualifier := range instrument.Qualifiers(c.packages) {
		if qualifier == sought.Qualifier {
			sought.Owner = c.load(importPath)
		}
	}
	return sought
}
