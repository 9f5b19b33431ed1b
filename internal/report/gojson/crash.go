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
//
// The methods that report on a death may be called on nil, which stands for no death.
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

	// The go command names a signal last, just before its summary. Any other line shows that it was a test's output.
	r.signal = ""
	if strings.HasPrefix(line, "signal: ") {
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
	if d == nil {
		return false
	}
	stack := d.firstStack()
	inTestFunction := d.during != "" && strings.Contains(stack, "testing.tRunner.func1")
	return inTestFunction || strings.Contains(stack, "testing.runExample")
}

// byTopLevel reports whether t is a top-level test that panicked itself. A
// subtest's panic is booked to the top-level test too.
func (d *death) byTopLevel(t *test) bool {
	if d == nil || d.during != t.name {
		return false
	}
	return strings.Contains(d.firstStack(), "created by testing.(*T).Run in goroutine 1\n")
}

var createdByTest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`created by \S+?\.(Test\w*)`) })

// leftByAnother reports whether the goroutine that panicked was started by a test other than those running.
func (d *death) leftByAnother(running []*result.Result) bool {
	if d == nil {
		return false
	}
	match := createdByTest().FindStringSubmatch(d.firstStack())
	if match == nil {
		return false
	}

	creator := match[1]
	for _, r := range running {
		if r.Path[0] == creator {
			return false
		}
	}
	return true
}

// suspectParentOfPanic keeps a remark where a subtest may have failed in the ordinary way
// and its parent then panicked. Below the top level, the two read the same.
func (r *run) suspectParentOfPanic(detail string) {
	leaf := r.lastFailure
	parentIsSubtest := len(leaf.Path) > 2
	if !parentIsSubtest || !r.lastFailureLogged {
		return
	}

	parent, _ := leaf.Parent()
	remark := result.Remark{Text: detail}
	for _, t := range r.ended {
		if t.result.Equal(parent) {
			remark.By = t.result
		}
	}
	r.unit.Remarks = append(r.unit.Remarks, remark)
}

// recordCrash records how the process ended early, and reports whether it did.
func (r *run) recordCrash() bool {
	if r.death == nil && len(r.open) == 0 {
		return false
	}

	crash := &result.Crash{Error: result.Error{Scope: r.unit.Name}}
	if r.death != nil {
		crash.Detail = r.death.text.String()
	}
	testPanicked := r.death.inTest() && r.lastFailure != nil
	r.closeOpenTests(crash, testPanicked)

	switch {
	case testPanicked:
		crash.Message = r.lastFailure.Name() + " panicked, so later tests did not run"
		r.suspectParentOfPanic(crash.Detail)
		r.addDeathToFailure(r.lastFailure, r.lastFailure.Name())
		r.unit.Crash = crash
	case len(crash.Hung) > 0 && !r.death.leftByAnother(crash.Hung):
		crash.Message = crash.Hung[0].Name() + " never ended, so later tests did not run"
		r.unit.Crash = crash
	default:
		crash.Message = "the test binary crashed outside its tests"
		r.unit.Errors = append(r.unit.Errors, crash.Error)
	}
	return true
}

// addDeathToFailure appends the process's last output to a test's failure, unless it was booked to that test already.
func (r *run) addDeathToFailure(failed *result.Result, name string) {
	if r.death == nil || r.death.during == name {
		return
	}
	f := &failed.Attempts[0].Failures[0]
	f.Detail = scan.Clip(f.Detail + "\n" + r.death.text.String())
}

// closeOpenTests fails the tests that were running at the end, unless another
// is known to have caused it. The rest were cut short, and get no result.
func (r *run) closeOpenTests(crash *result.Crash, causeKnown bool) {
	waitsForSubtest := map[*test]bool{}
	for _, t := range r.open {
		if !t.paused {
			waitsForSubtest[t.parent] = true
		}
	}

	byStart := func(a, b *test) int { return cmp.Compare(a.number, b.number) }
	for _, t := range slices.SortedFunc(maps.Values(r.open), byStart) {
		res := r.newResult(t, result.Failed, 0)
		wasCutShort := causeKnown || t.paused || waitsForSubtest[t]
		if wasCutShort {
			r.keepRemarks(t, res)
			continue
		}

		res.Attempts[0].Failures[0].Message = "the test never ended"
		r.addDeathToFailure(res, t.name)
		t.result = res
		r.ended = append(r.ended, t)
		crash.Hung = append(crash.Hung, res)
	}
}
