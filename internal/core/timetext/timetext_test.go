package timetext_test

import (
	"testing"
	"time"

	"sickbay/internal/core/timetext"
)

var now = time.Date(2030, 1, 10, 12, 0, 0, 0, time.UTC)

func TestAgoAndAhead(t *testing.T) {
	for _, test := range []struct{ text, ago, ahead string }{
		{"90m", "2030-01-10T10:30:00Z", "2030-01-10T13:30:00Z"},
		{"7d", "2030-01-03T12:00:00Z", "2030-01-17T12:00:00Z"},
		{"2027-01-20", "2027-01-20T00:00:00Z", "2027-01-20T00:00:00Z"},
		{"2027-01-20T17:00:00+01:00", "2027-01-20T16:00:00Z", "2027-01-20T16:00:00Z"},
	} {
		if got, err := timetext.Ago(test.text, now); err != nil || got.Format(time.RFC3339) != test.ago {
			t.Errorf("Ago(%q) = %v, %v; want %s", test.text, got, err, test.ago)
		}
		if got, err := timetext.Ahead(test.text, now); err != nil || got.Format(time.RFC3339) != test.ahead {
			t.Errorf("Ahead(%q) = %v, %v; want %s", test.text, got, err, test.ahead)
		}
	}
}

func TestWhatIsNoTime(t *testing.T) {
	for _, text := range []string{"", "7", "d", "-1h", "-1d", "1.5d", "999999d", "2027-01-20T17:00:00", "yesterday"} {
		if got, err := timetext.Ago(text, now); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
