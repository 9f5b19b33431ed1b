package web

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/refusal"
)

// A window is the days and the branch that a page is of.
type window struct {
	api.Window
	Days int
	// Last is its last day, if that is not today.
	Last time.Time
	// Moved means that it ends with the latest run, since it would have had none.
	Moved bool
	// Empty means that the suite has no run at all.
	Empty bool

	Lengths            []int
	Branches, Variants []string
}

// window reads the fields days, until and branch.
func (v *visit) window(days int) (w window, err error) {
	w.Branch = v.Field("branch")
	if w.Days, err = strconv.Atoi(cmp.Or(v.Field("days"), strconv.Itoa(days))); err != nil || w.Days < 1 || w.Days > 3650 {
		return w, refusal.Invalid("days is a number from 1 to 3650, and not %.40q", v.Field("days"))
	}
	if until := v.Field("until"); until != "" {
		if w.Last, err = time.Parse(time.DateOnly, until); err != nil {
			return w, refusal.Invalid("until is a date such as 2027-01-20, and not %.40q", until)
		}
	}
	latest, err := v.services.Query.Runs(v.ctx, api.ListRunsIn{InSuite: v.in(), Paging: api.Paging{Limit: 1}})
	if err != nil {
		return w, err
	}
	w.Since, w.Empty = v.now().AddDate(0, 0, -w.Days), len(latest.Items) == 0
	if w.Moved = !w.Empty && w.Last.IsZero() && latest.Items[0].Started.Before(w.Since); w.Moved {
		w.Last = latest.Items[0].Started.UTC().Truncate(day)
	}
	if !w.Last.IsZero() {
		w.Until = w.Last.Add(day)
		w.Since = w.Until.AddDate(0, 0, -w.Days)
	}
	w.Lengths = slices.Compact(slices.Sorted(slices.Values([]int{1, 7, 14, 30, 90, 365, w.Days})))
	w.Branches, w.Variants, err = v.services.Query.Places(v.ctx, v.Suite.ID)
	return w, err
}

// asOf returns the time at which to judge health, or the zero time for now.
func (w window) asOf(now time.Time) time.Time {
	if w.Until.After(now) {
		return time.Time{}
	}
	return w.Until
}
