package gojson

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A death is the output of a process from the line that announces its end.
// Tests print such lines too, so it counts only if nothing runs afterwards.
type death struct {
	during string // the test that the output was booked to
	text   scan.Text
}

func announcesDeath(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}

// Crashed reports whether a failed test's output shows that its process died.
func Crashed(output string) bool {
	for line := range strings.Lines(output) {
		if announcesDeath(line) {
			return true
		}
	}
	return false
}

// watchForDeath takes in a line that may be among the process's last.
func (r *run) watchForDeath(test, line string) {
	if r.death == nil && announcesDeath(line) {
		r.death = &death{during: test}
	}
	if r.death != nil {
		r.death.text.Add(line)
	}
	// The go command says this last, just before its summary.
	if r.signal = ""; strings.HasPrefix(line, "signal: ") {
		r.signal = strings.TrimSpace(line)
	}
}

// firstStack returns the stack of the goroutine that panicked.
func (d *death) firstStack() string {
	_, stacks, _ := strings.Cut(d.text.String(), "\ngoroutine ")
	first, _, _ := strings.Cut(stacks, "\n\n")
	return first
}

// inTest reports whether a test's own goroutine panicked, which fails that test first.
func (d *death) inTest() bool {
	return d != nil && (d.during != "" && strings.Contains(d.firstStack(), "testing.tRunner.func1") || strings.Contains(d.firstStack(), "testing.runExample"))
}

// byTopLevel reports whether t is a top-level test that panicked itself. A
// subtest's panic is booked to the top-level test too.
func (d *death) byTopLevel(t *test) bool {
	return d != nil && d.during == t.name && strings.Contains(d.firstStack(), "created by testing.(*T).Run in goroutine 1\n")
}

var createdByTest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`created by \S+?\.(Test\w*)`) })

// leftByAnother reports whether the goroutine that panicked was started by a test other than those running.
func (d *death) leftByAnother(running []*result.Result) bool {
	if d == nil {
		return false
	}
	creator := createdByTest().FindStringSubmatch(d.firstStack())
	return creator != nil && !slices.ContainsFunc(running, func(r *result.Result) bool { return r.Path[0] == creator[1] })
}

// doubtPanic keeps a doubt where a subtest may have failed in the ordinary way
// and its parent then panicked. Below the top level, the two read the same.
func (r *run) doubtPanic(detail string) {
	leaf := r.lastFailure
	if len(leaf.Path) < 3 || !r.lastFailureLogged {
		return
	}
	parent, _ := leaf.Parent()
	doubt := result.Remark{Text: detail}
	for _, t := range r.ended {
		if t.result.Equal(parent) {
			doubt.By = t.result
		}
	}
	r.unit.Remarks = append(r.unit.Remarks, doubt)
}

// crash records how the process ended early, and reports whether it did.
func (r *run) crash() bool {
	if r.death == nil && len(r.open) == 0 {
		return false
	}
	crash := &result.Crash{Error: result.Error{Scope: r.unit.Name}}
	if r.death != nil {
		crash.Detail = r.death.text.String()
	}
	panicked := r.death.inTest() && r.lastFailure != nil
	r.closeOpenTests(crash, panicked)
	switch {
	case panicked:
		crash.Message = r.lastFailure.Name() + " panicked, so later tests did not run"
		r.doubtPanic(crash.Detail)
		if f := &r.lastFailure.Attempts[0].Failures[0]; r.lastFailure.Name() != r.death.during {
			f.Detail = scan.Clip(f.Detail + "\n" + crash.Detail)
		}
	case len(crash.Hung) > 0 && !r.death.leftByAnother(crash.Hung):
		crash.Message = crash.Hung[0].Name() + " never ended, so later tests did not run"
	default:
		crash.Message = "the test binary crashed outside its tests"
		r.unit.Errors = append(r.unit.Errors, crash.Error)
		return true
	}
	r.unit.Crash = crash
	return true
}

// closeOpenTests fails the tests that were running at the end, unless another
// is known to have caused it. The rest were cut short, and get no result.
func (r *run) closeOpenTests(crash *result.Crash, causeKnown bool) {
	waiting := map[*test]bool{}
	for _, t := range r.open {
		waiting[t.parent] = waiting[t.parent] || !t.paused
	}
	for _, t := range slices.SortedFunc(maps.Values(r.open), func(a, b *test) int { return cmp.Compare(a.number, b.number) }) {
		res := r.result(t, result.Failed, 0)
		if causeKnown || t.paused || waiting[t] {
			r.suspect(t, res)
			continue
		}
		f := &res.Attempts[0].Failures[0]
		if f.Message = "the test never ended"; r.death != nil && r.death.during != t.name {
			f.Detail = scan.Clip(f.Detail + "\n" + crash.Detail)
		}
		t.result = res
		r.ended = append(r.ended, t)
		crash.Hung = append(crash.Hung, res)
	}
}
