package csvhistory

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// timeParts splits a time into its date, its hour and minute, its seconds, its AM or PM, and its zone.
var timeParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d[\d./-]+)(?:T|,? +)(\d\d?:\d\d)(:\d\d(?:[.,]\d+)?)? *([AP]M)? *(.*)$`)
})

// yearLast matches a date whose day and month come in an order that depends on the country.
var yearLast = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d\d?[/-]\d\d?[/-]\d{2,4}\b`) })

// offsetForm matches an offset from UTC. A zone's name may follow it, as where Go has printed the time.
var offsetForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:UTC|GMT)?([+-]\d\d)(?::?(\d\d))?(?: [A-Z]+)?$`)
})

// dateLayouts are the dates that can be read in only one way. Every country that writes dots puts the day first.
var dateLayouts = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006"}

// parseTime reads a time as people, spreadsheets and databases write it. One with no offset is in UTC.
func parseTime(text string) (time.Time, error) {
	if parsed, err := time.Parse(time.RFC3339, text); err == nil {
		return parsed, nil
	}

	// Even 13/04/2027 is refused, or a file would be taken or not by the days that it happens to have.
	if yearLast().MatchString(text) {
		const ambiguous = "the time %.40q is ambiguous, since such dates may have the day or the month first; " +
			"format the column as YYYY-MM-DD hh:mm:ss"
		return time.Time{}, fmt.Errorf(ambiguous, text)
	}
	parts := timeParts().FindStringSubmatch(strings.ToUpper(text))
	if parts == nil {
		return time.Time{}, unreadableTime(text)
	}
	date, minute, seconds, halfOfDay, zone := parts[1], parts[2], parts[3], parts[4], parts[5]

	offset, isKnown := offsetOf(zone)
	if !isKnown {
		const ambiguous = "the time %.40q ends in %.20q, and a zone's name can be ambiguous; write an offset like +01:00"
		return time.Time{}, fmt.Errorf(ambiguous, text, zone)
	}
	clockLayout := "15:04:05"
	if halfOfDay != "" {
		clockLayout = "3:04:05PM"
	}
	whole := date + " " + minute + cmp.Or(seconds, ":00") + halfOfDay + " " + offset
	for _, dateLayout := range dateLayouts {
		if parsed, err := time.Parse(dateLayout+" "+clockLayout+" -0700", whole); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, unreadableTime(text)
}

// offsetOf returns a zone in the form +0100, and reports whether it could tell.
func offsetOf(zone string) (string, bool) {
	if zone == "" || zone == "Z" || zone == "UTC" || zone == "GMT" {
		return "+0000", true
	}
	parts := offsetForm().FindStringSubmatch(zone)
	if parts == nil {
		return "", false
	}
	return parts[1] + cmp.Or(parts[2], "00"), true
}

func unreadableTime(text string) error {
	return fmt.Errorf("the time %.40q is not a date with a time of day, like 2027-01-20 17:00:00 or 2027-01-20T17:00:00Z", text)
}
