// Package timetext reads times as people type them. It does no I/O.
package timetext

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Ago reads a time, or a length of time before now.
func Ago(text string, now time.Time) (time.Time, error) { return parse(text, now, -1) }

// Ahead reads a time, or a length of time after now.
func Ahead(text string, now time.Time) (time.Time, error) { return parse(text, now, 1) }

func parse(text string, now time.Time, direction time.Duration) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), nil
		}
	}
	d, err := Duration(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("%.60q is not a date (2027-01-20, which is 00:00 UTC), a time with its zone (2027-01-20T17:00:00+01:00), or a length of time (90m, 24h, 7d)", text)
	}
	return now.Add(direction * d).UTC(), nil
}

// Duration reads a length of time as Go writes them, or a whole number of days, such as "7d".
func Duration(text string) (time.Duration, error) {
	number, inDays := strings.CutSuffix(text, "d")
	if days, err := strconv.ParseUint(number, 10, 16); inDays && err == nil {
		return time.Duration(days) * 24 * time.Hour, nil
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, fmt.Errorf("%.60q is not a length of time, such as 250ms, 1.5s or 7d", text)
	}
	return d, nil
}
