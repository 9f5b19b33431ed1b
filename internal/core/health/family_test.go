package health_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/result"
)

// familiesOver returns the name and size of each family, given the one-offs of each of some builds.
func familiesOver(builds int, trusted bool, titlesOf func(build int) []string) (found []string) {
	var oneOffs []health.OneOff
	for build := range builds {
		for _, title := range titlesOf(build) {
			oneOffs = append(oneOffs, health.OneOff{Test: result.Test{Path: []string{title}}, Build: build, Trusted: trusted})
		}
	}
	for _, family := range health.Families(oneOffs) {
		found = append(found, fmt.Sprint(family.Name, " ×", len(family.Members)))
	}
	return found
}

func TestFamilies(t *testing.T) {
	each := func(formats ...string) func(int) []string {
		return func(build int) (titles []string) {
			for i, format := range formats {
				titles = append(titles, fmt.Sprintf(format, 7919*(build-2)*(i+1)+i))
			}
			return titles
		}
	}
	timed := func(layout string) func(int) []string {
		return func(build int) []string {
			return []string{"at " + time.Date(2027, 1, 29, 9, 0, build, 0, time.UTC).AddDate(0, 0, build).Format(layout)}
		}
	}
	for _, c := range []struct {
		titles func(int) []string
		want   []string
	}{
		{each("listens on %d"), []string{"listens on … ×6"}},
		{each("v1 takes %d", "v2 takes %d"), []string{"v1 takes … ×6", "v2 takes … ×6"}},
		{each("row %d", "row %d"), []string{"row … ×12"}},
		{timed(time.RFC3339), []string{"at … ×6"}},
		{timed("Mon Jan 02 2006 15:04:05"), []string{"at … ×6"}},
		{func(b int) []string { return []string{fmt.Sprint("user", b), fmt.Sprint("order", b)} }, []string{"user… ×6", "order… ×6"}},
		{func(b int) []string { return []string{fmt.Sprintf("[%08x-e29b-41d4-a716-44665544000%d]", b*b, b)} }, []string{"[…] ×6"}},
		{func(b int) []string { return []string{"adds " + string(rune('a'+b))} }, nil},
	} {
		if got := familiesOver(6, true, c.titles); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.titles(0), got, c.want)
		}
	}
}

func TestFamilyNeedsEnoughTrustedBuilds(t *testing.T) {
	ports := func(build int) []string { return []string{fmt.Sprint("port ", build), fmt.Sprint("port 9", build)} }
	if got := familiesOver(health.LeastBuildsOfFamily-1, true, ports); got != nil {
		t.Errorf("too few builds gave %q", got)
	}
	if got := familiesOver(20, false, ports); got != nil {
		t.Errorf("untrusted builds gave %q", got)
	}
}

func TestNewStableTestJoinsNoFamily(t *testing.T) {
	got := familiesOver(6, true, func(build int) []string {
		if build == 5 {
			return []string{"port 5", "port 443"}
		}
		return []string{fmt.Sprint("port ", build)}
	})
	if want := []string{"port … ×5"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
