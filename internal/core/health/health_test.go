package health_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/result"
)

var epoch = time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)

// play returns one test's runs, an hour apart. Each is . (passed), x (failed), r (passed on a retry), y (failed in another way)
// or - (did not run), and perhaps then: a variant's digit; = for the last run's commit; & for its build too; ! for another branch;
// q for the merge queue; a for apart; o for an outage; + for 31 days later; w for 9 days later; * for three more failures.
func play(story string) (runs []*health.Run) {
	last := &health.Run{Started: epoch}
	for i, word := range strings.Fields(story) {
		has := func(marks string) bool { return strings.ContainsAny(word, marks) }
		o := result.Origin{Run: strconv.Itoa(i), Commit: "c" + strconv.Itoa(i), Branch: "main", Variant: strings.Trim(word, ".xry-=&!qao+w*"), Started: last.Started.Add(time.Hour)}
		for mark, change := range map[string]func(){
			"=&": func() { o.Commit = last.Commit },
			"&":  func() { o.Run = last.Build },
			"!":  func() { o.Branch = "fix" },
			"q":  func() { o.Event = result.EventMergeQueue },
			"+":  func() { o.Started = o.Started.AddDate(0, 0, 31) },
			"w":  func() { o.Started = o.Started.AddDate(0, 0, 9) },
		} {
			if has(mark) {
				change()
			}
		}
		last = health.NewRun(o, "main")
		if last.Apart, last.Outage = has("a"), has("o"); has(".") {
			last.Pass(0)
		} else if !has("-") {
			last.Fail(health.FailedTest{Signatures: []result.Signature{result.Signature(strings.Replace(word[:1], "r", "x", 1))}, Hard: !has("r")})
		}
		for other := health.TestNumber(1); other <= 3 && has("*"); other++ {
			last.Fail(health.FailedTest{Test: other})
		}
		runs = append(runs, last)
	}
	return runs
}

func logOf(runs []*health.Run) *health.Log {
	log := &health.Log{}
	for _, run := range runs {
		log.Add(run)
	}
	return log
}

// objection returns that of the evidence to a story's last failure.
func objection(m health.Monitor, story string) string {
	runs := play(story)
	log, run := logOf(runs[:len(runs)-1]), runs[len(runs)-1]
	m = m.WithDefaults()
	guard := m.Guard(m.Step(log, 0, run.Started, false).Proofs, run.Started)
	log.CompleteGuard(guard, 0, run.Variant, run.Started)
	return guard.Objection(run.Failures[0].Signatures, len(run.Failures))
}

func TestEvidence(t *testing.T) {
	const unproven = "it has no proven flake in the last 30 days"
	for story, want := range map[string]string{
		"r x":         "",
		"x! .=! x":    "",
		".! x=! .! x": "",
		". x . x":     "",
		". x - . x":   "",
		"xq .q= x":    "",

		". . x":                      unproven,
		"x . x":                      unproven,
		". x x . x":                  unproven,
		".! x! .! x":                 unproven,
		". x .! x":                   unproven,
		".q xq .q x":                 unproven,
		". xq . x":                   unproven,
		". x .a= x":                  unproven,
		". xo .= x":                  unproven,
		"ro x":                       unproven,
		"x1 .2= x1":                  unproven,
		"r x+":                       unproven,
		".1 .2 x1 x2& .3& .4& .1 x1": unproven,

		"r y":                           "its proven flakes failed in other ways",
		"r x x":                         "it failed the last time in this variant too",
		"r x .a x":                      "it failed the last time in this variant too",
		"r x1 x2":                       "",
		"r x1 x2 x3 x4":                 "it failed 3 of its last 10 executions",
		"r x1 x2 x3 . . . . . . . . x4": "",
		"r x*":                          "4 tests failed in this run, and the limit is 3",
	} {
		if got := objection(health.Monitor{Kind: health.ByEvidence}, story); got != want {
			t.Errorf("%s: got %q, want %q", story, got, want)
		}
	}
	if got := objection(health.Monitor{Kind: health.ByEvidence, AnySignature: true, MostFailing: 10}, "r y*"); got != "" {
		t.Errorf("lenient: got %q", got)
	}
	for story, want := range map[string]string{
		"r . x . y":     "",
		"x . r y":       "its proven flakes failed in other ways",
		"r . x . x . x": "it failed 2 of its last 10 executions",
	} {
		if got := objection(health.Monitor{Kind: health.ByEvidence, TrustRecord: true}, story); got != want {
			t.Errorf("by record, %s: got %q, want %q", story, got, want)
		}
	}
}

func TestHealth(t *testing.T) {
	for story, want := range map[string]string{
		". .":             "healthy: no proven flake in 30 days",
		". x":             "healthy: failed its last execution on main, on commit c1",
		"x .=":            "flaky: failed then passed on commit c0, once in 30 days",
		". x= x x":        "flaky: passed then failed on commit c0, once in 30 days",
		"r . x . r":       "flaky: failed then passed on a retry on commit c4, the latest of 3 flakes in 30 days",
		". x .":           "flaky: failed on commit c1 between two passes, once in 30 days",
		"r .+":            "healthy: no proven flake in 30 days",
		"r x1 x1 x1 x1 .": "broken: failed its last 4 executions on main in 1, first on commit c1",
		"x! x! x! x!":     "healthy: no proven flake in 30 days",
		"xq xq xq xq":     "healthy: no proven flake in 30 days",
		"x1 x1 x1 x1 .2w": "healthy: no proven flake in 30 days",
	} {
		runs := play(story)
		if h, _ := logOf(runs).Health(0, runs[len(runs)-1].Started); string(h.Status)+": "+h.Evidence != want {
			t.Errorf("%s: got %v, want %q", story, h, want)
		}
	}
}

// Each case gives whether the monitor is alarmed after each run.
func TestAlarmsAndRecoveries(t *testing.T) {
	rate := health.Monitor{Kind: health.ByFailureRate, Alarm: new(40.0), Recover: new(25.0), LeastExecutions: 3}
	for _, c := range []struct {
		health.Monitor
		story, want string
	}{
		{health.Monitor{Kind: health.ByEvidence}, ". x . .w .+", "--AA-"},
		{health.Monitor{Kind: health.ByEvidence, Alarm: new(2.0)}, "r rw .w .w .w .w", "-AAAA-"},
		{health.Monitor{Kind: health.ByPassOnRetry}, ". x . x .= .w", "----A-"},
		{health.Monitor{Kind: health.ByTransitions}, ". x . x1 " + strings.Repeat(". ", 49), "--A" + strings.Repeat("A", 49) + "-"},
		{health.Monitor{Kind: health.ByTransitions}, ".1 x2 .1 xo .", "-----"},
		{health.Monitor{Kind: health.ByBreakage}, "x x x x - r", "---AA-"},
		{rate, "x x . . . . . .", "--AAAAA-"},
		{rate, "x x x -w", "--A-"},
		{rate, "x x x xow", "--AA"},
		{rate, "xo xo xq xq .", "-----"},
		{rate, "x x x .aw . xa", "--AA--"},
		{rate, "x x x xaw .", "--AAA"},
	} {
		var log health.Log
		got, alarmed := "", false
		for _, run := range play(c.story) {
			log.Add(run)
			alarmed = c.WithDefaults().Step(&log, 0, run.Started, alarmed).Alarmed
			got += map[bool]string{true: "A", false: "-"}[alarmed]
		}
		if got != c.want {
			t.Errorf("%s, %s: got %s, want %s", c.Kind, c.story, got, c.want)
		}
	}
}

func TestEnvironmentsThatTakeTurnsMakeNoTransitions(t *testing.T) {
	runs := play("x . x . x .")
	for i, run := range runs {
		run.Labels = []string{"py31" + strconv.Itoa(i%2)}
	}
	monitor := health.Monitor{Kind: health.ByTransitions}.WithDefaults()
	if reading := monitor.Step(logOf(runs), 0, runs[len(runs)-1].Started, false); reading.Alarmed {
		t.Errorf("it is alarmed, since %s", reading.Evidence)
	}
}

func TestAFailureInHalfOfManyLegsIsNoFlake(t *testing.T) {
	for failedLegs, want := range map[int]health.Status{1: health.Flaky, 2: health.Healthy, 4: health.Healthy} {
		runs := play(". x .")
		for range failedLegs - 1 {
			runs[1].Fail(runs[1].Failures[0])
		}
		for _, run := range runs {
			for range 3 {
				run.AddLeg(0)
			}
		}
		if got, _ := logOf(runs).Health(0, runs[2].Started); got.Status != want {
			t.Errorf("with %d of 4 legs failed, it is %s", failedLegs, got.Status)
		}
	}
}

func TestBranchFilter(t *testing.T) {
	for _, c := range []struct{ include, exclude, want string }{
		{"", "", "main"},
		{"*", "", "main release/2/rc wip/x"},
		{"*", "wip/*", "main release/2/rc"},
		{"release/*", "", "release/2/rc"},
	} {
		var got []string
		for _, branch := range []string{"main", "release/2/rc", "wip/x"} {
			if (health.Monitor{Branches: strings.Fields(c.include), ExceptBranches: strings.Fields(c.exclude)}).Reads(health.NewRun(result.Origin{Branch: branch}, "main")) {
				got = append(got, branch)
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%v: got %v", c, got)
		}
	}
}
