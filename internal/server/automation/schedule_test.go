package automation

import (
	"errors"
	"testing"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/server/automation/notify"
)

var noon = time.Date(2030, 1, 7, 12, 0, 0, 0, time.UTC)

func TestIsDue(t *testing.T) {
	for name, c := range map[string]struct {
		received, now time.Duration // after the last evaluation
		want          bool
	}{
		"news, within the minute":       {received: time.Second, now: 59 * time.Second},
		"news, a minute later":          {received: time.Second, now: time.Minute, want: true},
		"a part that was being stored":  {received: -10 * time.Second, now: time.Minute, want: true},
		"no news, within the hour":      {received: -time.Minute, now: 59 * time.Minute},
		"no news, in the following one": {received: -time.Minute, now: time.Hour, want: true},
	} {
		if isDue(noon, noon.Add(c.received), noon.Add(c.now)) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

func TestRecordAttempt(t *testing.T) {
	refused := errors.New("refused")
	for name, c := range map[string]struct {
		earlier int
		fault   error
		status  string
		wait    time.Duration
		gone    bool
	}{
		"sent":             {status: model.DeliverySent},
		"a first fault":    {fault: refused, status: model.DeliveryPending, wait: pauses[0]},
		"the last pause":   {earlier: len(pauses) - 1, fault: refused, status: model.DeliveryPending, wait: 18 * time.Hour},
		"no pause is left": {earlier: len(pauses), fault: refused, status: model.DeliveryFailed},
		"asked to wait":    {fault: &notify.RetryError{Cause: refused, Wait: 9 * day}, status: model.DeliveryPending, wait: day},
		"gone":             {fault: &notify.RetryError{Cause: refused, Final: true, Gone: true}, status: model.DeliveryFailed, gone: true},
	} {
		d := model.Delivery{Attempts: make([]model.Try, c.earlier), Due: noon}
		gone := recordAttempt(&d, c.fault, noon)
		var due time.Time
		if c.wait > 0 {
			due = noon.Add(c.wait)
		}
		if d.Status != c.status || !d.Due.Equal(due) || gone != c.gone || len(d.Attempts) != c.earlier+1 {
			t.Errorf("%s: got %+v, and gone is %t", name, d, gone)
		}
	}
}
