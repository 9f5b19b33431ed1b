package health

import (
	"fmt"
	"time"
)

// A failureRate counts a test's attempts, and the failures among them.
type failureRate struct{ failed, attempts int }

func (r failureRate) above(percent float64) bool {
	return 100*float64(r.failed) > percent*float64(r.attempts)
}

// failureRateIn counts a test's attempts in some runs, but for a merge queue's. A pass on a retry counts as two attempts.
func failureRateIn(runs []*Run, test TestNumber, countOutages bool) failureRate {
	var rate failureRate
	for _, run := range runs {
		if !run.Ran(test) || run.Queued {
			continue
		}
		if run.Outage && !countOutages {
			continue
		}

		rate.attempts++
		if run.failed.has(test) {
			rate.failed++
		}
		if run.passedOnRetry(test) {
			rate.attempts++
		}
	}
	return rate
}

// stepByRate is Step for the failure-rate monitor, which looks at the last week.
func (m Monitor) stepByRate(log *Log, test TestNumber, now time.Time, wasAlarmed bool) Reading {
	from := now.Add(-week)
	if !wasAlarmed && len(log.Incidents(test, from)) == 0 {
		return Reading{} // This spares counting for nearly all tests.
	}

	// An outage must neither raise an alarm nor end one, so it counts only while the test is alarmed.
	countOutages := wasAlarmed
	withSuite := failureRateIn(runsSince(log.runs, from), test, countOutages)

	reachesAlarm := withSuite.attempts >= m.LeastExecutions && withSuite.above(*m.Alarm)
	staysAlarmed := wasAlarmed && withSuite.above(*m.Recover)
	reading := Reading{
		Alarmed:  reachesAlarm || staysAlarmed,
		Evidence: fmt.Sprintf("failed %d of %d attempts in 7 days", withSuite.failed, withSuite.attempts),
	}
	wouldRecover := wasAlarmed && !reading.Alarmed
	if !wouldRecover {
		return reading
	}

	// In the quarantine lane, a muted test can show that it still fails, but not that it is well.
	apart := failureRateIn(runsSince(log.runsApart, from), test, countOutages)
	ranOnlyApart := apart.attempts > 0 && withSuite.attempts == 0
	if ranOnlyApart || apart.above(*m.Recover) {
		reading.Alarmed = true
		reading.Evidence += fmt.Sprintf(" with its suite, and %d of %d apart from it", apart.failed, apart.attempts)
	}
	return reading
}
