package query

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// sampleFailing returns a result with an attempt for each message. One that is "ok" passes, and an empty one leaves no failure.
func sampleFailing(part string, messages ...string) api.Sample {
	sample := api.Sample{Part: part}
	for _, message := range messages {
		attempt := partfile.Attempt{Outcome: result.Failed}
		if message == "ok" {
			attempt.Outcome = result.Passed
		} else if message != "" {
			attempt.Failures = []result.Failure{{Message: message}}
		}
		sample.Attempts = append(sample.Attempts, attempt)
	}
	return sample
}

func TestGroupFailures(t *testing.T) {
	one := sampleFailing
	for name, c := range map[string]struct {
		results []api.Sample
		// want has, for each group, its count and the parts of its examples.
		want []string
	}{
		"a pass is no failure":    {[]api.Sample{one("a", "boom", "ok")}, []string{"1 a"}},
		"commonest first":         {[]api.Sample{one("a", "rare"), one("b", "boom"), one("c", "boom")}, []string{"2 bc", "1 a"}},
		"then latest first":       {[]api.Sample{one("a", "zap"), one("b", "boom")}, []string{"1 a", "1 b"}},
		"a duration is no cause":  {[]api.Sample{one("a", "late by 1200ms"), one("b", "late by 3400ms")}, []string{"2 ab"}},
		"no message is a group":   {[]api.Sample{one("a", ""), one("b", "boom"), one("c", "")}, []string{"2 ac", "1 b"}},
		"one example from a part": {[]api.Sample{one("a", "boom", "boom"), one("b", "boom")}, []string{"3 ab"}},
		"three examples at most":  {[]api.Sample{one("a", "x"), one("b", "x"), one("c", "x"), one("d", "x")}, []string{"4 abc"}},
	} {
		var got []string
		for _, group := range groupFailures(c.results) {
			var parts []string
			for _, example := range group.Examples {
				parts = append(parts, example.Part)
			}
			got = append(got, fmt.Sprint(group.Count, " ", strings.Join(parts, "")))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestGroupOutcomes(t *testing.T) {
	results := []api.Sample{
		{Variant: "mac", Outcome: result.Failed},
		{Variant: "linux", Project: "webkit", Outcome: result.Flaky},
		{Variant: "linux", Outcome: result.Passed},
		{Variant: "linux", Outcome: result.Passed, Cached: true},
		{Variant: "linux", Outcome: result.Skipped},
	}
	var got []string
	for _, o := range groupOutcomes(results) {
		got = append(got, fmt.Sprintf("%s/%s: %d %d %d of %d", o.Variant, o.Project, o.Passed, o.Flaky, o.Failed, len(o.Results)))
	}
	if want := []string{"linux/: 1 0 0 of 3", "linux/webkit: 0 1 0 of 1", "mac/: 0 0 1 of 1"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDurationsByDay(t *testing.T) {
	monday := time.Date(2030, 1, 7, 0, 0, 0, 0, time.UTC)
	pass := func(hours int, micros int64) api.Sample {
		return api.Sample{Outcome: result.Passed, Time: monday.Add(time.Duration(hours) * time.Hour), Micros: micros}
	}
	timeout := api.Sample{Outcome: result.Failed, Time: monday, Micros: 9000}
	cached := api.Sample{Outcome: result.Passed, Time: monday, Micros: 9000, Cached: true}

	for name, c := range map[string]struct {
		results []api.Sample
		want    []DayOfPasses
	}{
		"no pass took any time": {[]api.Sample{pass(0, 0), timeout}, nil},
		"only real passes":      {[]api.Sample{pass(0, 5), timeout, cached}, []DayOfPasses{{monday, 5, 5}}},
		"oldest day first": {
			[]api.Sample{pass(24, 7), pass(23, 10), pass(0, 20)},
			[]DayOfPasses{{monday, 15, 20}, {monday.AddDate(0, 0, 1), 7, 7}},
		},
	} {
		if got := durationsByDay(c.results); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestATestHasTheHealthOfItsWorstProject(t *testing.T) {
	var unwell []api.TestHealth
	for _, text := range []string{"a broken", "a flaky", "b flaky", "b broken", "c flaky"} {
		var test api.TestHealth
		id, status, _ := strings.Cut(text, " ")
		test.ID = id
		test.Status = health.Status(status)
		unwell = append(unwell, test)
	}

	wanted := map[string]health.Status{"a": health.Broken, "b": health.Broken, "c": health.Flaky, "d": health.Healthy}
	for id, want := range wanted {
		if got := worstStatuses(unwell).Of(id); got != want {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}
