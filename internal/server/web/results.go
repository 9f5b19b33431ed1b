package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

// A track is a test's results in one variant and project.
type track struct {
	Variant, Project      string
	Passed, Failed, Flaky int
	// Latest are newest first.
	Latest []api.Sample
	// Total is how many it has, shown or not.
	Total int
}

func timeline(results []api.Sample) (tracks []track) {
	const shown = 90
	for _, r := range results {
		i := slices.IndexFunc(tracks, func(t track) bool { return t.Variant == r.Variant && t.Project == r.Project })
		if i < 0 {
			i, tracks = len(tracks), append(tracks, track{Variant: r.Variant, Project: r.Project})
		}
		t := &tracks[i]
		if t.Total++; len(t.Latest) < shown {
			t.Latest = append(t.Latest, r)
		}
		if count := map[result.Outcome]*int{result.Passed: &t.Passed, result.Failed: &t.Failed, result.Flaky: &t.Flaky}[r.Outcome]; count != nil && !r.Cached {
			*count++
		}
	}
	slices.SortFunc(tracks, func(a, b track) int {
		return cmp.Or(strings.Compare(a.Variant, b.Variant), strings.Compare(a.Project, b.Project))
	})
	return tracks
}

// durations plots each day's passes, since a failure's duration is mostly a timeout's. It returns nil if none took any time.
func durations(results []api.Sample) *chart {
	byDay, top := map[time.Time][]float64{}, 0.0
	var days []time.Time
	for _, r := range slices.Backward(results) {
		if date := r.Time.UTC().Truncate(day); r.Outcome == result.Passed && !r.Cached {
			if byDay[date] == nil {
				days = append(days, date)
			}
			byDay[date], top = append(byDay[date], float64(r.Micros)), max(top, float64(r.Micros))
		}
	}
	if top == 0 {
		return nil
	}
	label := func(micros float64) string { return length(time.Duration(micros) * time.Microsecond) }
	var medians, slowest []point
	for _, date := range days {
		middle, most := median(byDay[date]), slices.Max(byDay[date])
		title := fmt.Sprintf("%s: median %s, slowest %s", date.Format("2 Jan"), label(middle), label(most))
		medians, slowest = append(medians, point{date, middle, title}), append(slowest, point{date, most, title})
	}
	summary := fmt.Sprintf("Duration by day: the median went from %s to %s", label(medians[0].value), label(medians[len(days)-1].value))
	c := newChart(summary, days[0], days[len(days)-1], roundUp(top), label)
	c.plot("second", slowest)
	c.plot("first", medians)
	return c
}

// A failureGroup is the failed attempts that share a signature.
type failureGroup struct {
	Signature result.Signature
	Count     int
	// Examples are the latest few.
	Examples []example
}

type example struct {
	api.Sample
	Attempt partfile.Attempt
}

func groupFailures(results []api.Sample) (groups []*failureGroup) {
	bySignature := map[result.Signature]*failureGroup{}
	for _, r := range results {
		for _, a := range r.Attempts {
			if a.Outcome != result.Failed {
				continue
			}
			signature := (&result.Result{Attempts: []result.Attempt{{Failures: a.Failures}}}).Signatures()[0]
			g := bySignature[signature]
			if g == nil {
				g = &failureGroup{Signature: signature}
				bySignature[signature], groups = g, append(groups, g)
			}
			if g.Count++; len(g.Examples) < 3 && !slices.ContainsFunc(g.Examples, func(e example) bool { return e.Part == r.Part }) {
				g.Examples = append(g.Examples, example{r, a})
			}
		}
	}
	slices.SortStableFunc(groups, func(a, b *failureGroup) int { return b.Count - a.Count })
	return groups[:min(len(groups), mostGroups)]
}
