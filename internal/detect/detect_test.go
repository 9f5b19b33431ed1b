package detect_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"sickbay/internal/detect"
)

func TestSignature(t *testing.T) {
	for message, want := range map[string]string{
		"\n  connect to 127.0.0.1:8786   failed\nat line 3": "connect to # failed",
		"worker-3f2a at 0xdeadBEEF after 1.5s":              "worker-# at # after #",
		"2030-01-07T12:00:00Z: timed out":                   "#: timed out",
		strings.Repeat("é", 300):                            strings.Repeat("é", 200),
	} {
		if got := detect.Signature(message); got != want {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

var epoch = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

// objection plays one test's runs, an hour apart, and returns the objection to the last. Each is . (passed), x (failed),
// r (passed on a retry) or y (failed in another way), and perhaps then: a variant's digit; = for the last run's commit;
// & for its build too; ! for another branch; + for 31 days later; * for three more failures.
func objection(m detect.Monitor, story string) string {
	run := &detect.Run{Started: epoch}
	for i, word := range strings.Fields(story) {
		if i > 0 {
			m.Observe(run)
		}
		last, has := run, func(marks string) bool { return strings.ContainsAny(word, marks) }
		run = &detect.Run{
			Build: strconv.Itoa(i), Commit: strconv.Itoa(i), Variant: strings.Trim(word, ".xry=&!+*"), Started: last.Started.Add(time.Hour), OnDefaultBranch: !has("!"),
		}
		if has("=&") {
			run.Commit = last.Commit
		}
		if has("&") {
			run.Build = last.Build
		}
		if has("+") {
			run.Started = run.Started.AddDate(0, 0, 31)
		}
		if has(".") {
			run.Passed = []detect.Test{0}
		} else {
			run.Failures = []detect.Failure{{Signature: strings.Replace(word[:1], "r", "x", 1), Hard: !has("r")}}
		}
		if has("*") {
			run.Failures = append(run.Failures, detect.Failure{Test: 1}, detect.Failure{Test: 2}, detect.Failure{Test: 3})
		}
	}
	return m.Objects(run, run.Failures[0])
}

func TestEvidence(t *testing.T) {
	const unproven = "it has no proven flake in the last 30 days"
	for story, want := range map[string]string{
		"r x":         "",
		"x! .=! x":    "",
		".! x=! .! x": "",
		". x . x":     "",

		". . x":                      unproven,
		"x . x":                      unproven,
		". x x . x":                  unproven,
		".! x! .! x":                 unproven,
		"x1 .2= x1":                  unproven,
		"r x+":                       unproven,
		".1 .2 x1 x2& .3& .4& .1 x1": unproven,

		"r y":                           "its proven flakes failed in other ways",
		"r x x":                         "it failed the last time in this variant too",
		"r x1 x2":                       "",
		"r x1 x2 x3 x4":                 "it failed 3 of its last 10 executions",
		"r x1 x2 x3 . . . . . . . . x4": "",
		"r x*":                          "4 tests failed in this run",
	} {
		if got := objection(&detect.Evidence{MostFailing: 3}, story); got != want {
			t.Errorf("%s: got %q, want %q", story, got, want)
		}
	}
	if got := objection(&detect.Evidence{AnySignature: true, MostFailing: 10}, "r y*"); got != "" {
		t.Errorf("lenient: got %q", got)
	}
}

func TestFailureRate(t *testing.T) {
	m := &detect.FailureRate{Threshold: 0.25, LeastExecutions: 3}
	fail, pass := &detect.Run{Failures: []detect.Failure{{Hard: true}}}, &detect.Run{Passed: []detect.Test{0}}
	var got strings.Builder
	for _, day := range [][]*detect.Run{{fail}, {pass, pass}, {pass}, {fail}, nil, nil, nil, nil} {
		for _, run := range day {
			m.Observe(run)
		}
		m.Tick(epoch)
		got.WriteString(strconv.FormatBool(m.Holds(0, epoch))[:1])
	}
	if want := "ftfttttf"; got.String() != want { // too few; 1 of 3; 1 of 4; 2 of 5, until the first is 7 days old
		t.Errorf("got %s, want %s", &got, want)
	}
}
