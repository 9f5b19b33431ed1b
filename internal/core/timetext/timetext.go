// Package timetext reads times as people type them. It does no I/O.
package timetext

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A length of time is multiplied by one of these directions before it is added to the present.
const (
	intoPast   = -1
	intoFuture = 1
)

// Ago reads a date or a time, or a length of time before now. The result is in UTC.
func Ago(text string, now time.Time) (time.Time, error) {
	return parse(text, now, intoPast)
}

// Ahead reads a date or a time, or a length of time after now. The result is in UTC.
func Ahead(text string, now time.Time) (time.Time, error) {
	return parse(text, now, intoFuture)
}

func parse(text string, now time.Time, direction time.Duration) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), nil
		}
	}

	length, err := Duration(text)
	if err != nil {
		return time.Time{}, fmt.Errorf("%.60q is not a date (2027-01-20, which is 00:00 UTC), "+
			"a time with its zone (2027-01-20T17:00:00+01:00), or a length of time (90m, 24h, 7d)", text)
	}
	return now.Add(direction * length).UTC(), nil
}

// Duration reads a length of time as Go writes it, such as "90m", or a whole number of days, such as "7d".
func Duration(text string) (time.Duration, error) {
	if number, inDays := strings.CutSuffix(text, "d"); inDays {
		const dayBits = 16 // A number of days that fits in so many bits cannot overflow a Duration.
		if days, err := strconv.ParseUint(number, 10, dayBits); err == nil {
			return time.Duration(days) * 24 * time.Hour, nil
		}
	}

	length, err := time.ParseDuration(text)
	if err != nil || length < 0 {
		return 0, fmt.Errorf("%.60q is not a length of time, such as 250ms, 1.5s or 7d", text)
	}
	return length, nil
}
