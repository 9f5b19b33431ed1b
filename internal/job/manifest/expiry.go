package manifest

import (
	"fmt"
	"time"

	"sickbay/internal/core/rule"
)

const (
	day         = 24 * time.Hour
	daysPerWeek = 7
	// warningDays is how long before its expiry an entry is warned of.
	warningDays = 7
	// maxDefaultDays is how far ahead an entry's expiry may lie if its author gives none.
	maxDefaultDays = 20
)

// daysLeft counts the days until expires, which is a midnight in UTC.
func daysLeft(expires, now time.Time) int {
	seconds := expires.Unix() - now.Truncate(day).Unix() // A time.Duration holds only 292 years.
	return int(seconds / int64(day/time.Second))
}

// Expiring reports whether it is time to warn of the entry's expiry, or that has passed.
func (e Entry) Expiring(now time.Time) bool { return daysLeft(e.Expires, now) <= warningDays }

// checkExpiry gives a snapshot a fault if an entry has expired, or a warning if it is about to.
func checkExpiry(s *rule.Snapshot, e Entry, now time.Time) {
	if !e.Expiring(now) {
		return
	}

	subject := fmt.Sprintf("%s: the entry for %q, owned by %s,", e.Source, e.Selector, e.Owner)
	date := e.Expires.Format(time.DateOnly)
	if daysLeft(e.Expires, now) > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s expires on %s, and will block from 00:00 UTC that day", subject, date))
		return
	}
	const advice = `if the test is fixed run "sickbay manifest remove", and if not "sickbay manifest renew"`
	s.Faults = append(s.Faults, rule.Fault{Expired: true, Message: fmt.Sprintf("%s expired on %s; %s", subject, date, advice)})
}

// expiryLimit returns how many days ahead an entry may expire, and the setting that says so. 0 is no limit.
func (p *Policy) expiryLimit(s rule.Selector) (days int, setting string) {
	if p.Protected.Days > 0 && (p.Protected.HasTag(s.Tag) || p.Protected.HasScope(s.Scope)) {
		return p.Protected.Days, "policy.protected.maxExpiryDays"
	}
	return p.MaxExpiryDays, "policy.maxExpiryDays"
}

// defaultExpiry returns the last Wednesday within three weeks, or within the
// policy's limit. An entry starts to block at midnight, and someone should be
// at work that day, in any time zone.
func (p *Policy) defaultExpiry(s rule.Selector, now time.Time) time.Time {
	days := maxDefaultDays
	if limit, _ := p.expiryLimit(s); limit > 0 {
		days = min(days, limit)
	}

	// A short limit may hold no Wednesday, or even no day beside one.
	latest := now.UTC().Truncate(day).AddDate(0, 0, days)
	for _, weekday := range []time.Weekday{time.Wednesday, time.Thursday, time.Tuesday} {
		daysBack := int(latest.Weekday()-weekday+daysPerWeek) % daysPerWeek
		if daysBack < days {
			return latest.AddDate(0, 0, -daysBack)
		}
	}
	return latest
}
