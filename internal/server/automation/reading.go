package automation

import (
	"time"

	"sickbay/internal/core/health"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
)

// A subject is one automation's view of one test in one project.
type subject struct{ automation, test, project string }

// A reading is the state of a subject that is alarmed now, or was until now.
type reading struct {
	model.Alarm
	automation model.Automation
	alarmed    bool
	earlier    *model.Alarm
	// forms has the test as it is now, in each of its projects. It is protected if any of them is.
	forms []*result.Result
}

func (r *reading) subject() subject { return subject{r.Automation, r.ID, r.Project} }

// step asks the monitor. A daily one is asked only if daily is set.
func (r *reading) step(log *health.Log, test health.TestNumber, now time.Time, daily bool) {
	m, was := r.automation.Monitor, r.earlier
	if m.Daily() && !daily {
		if r.alarmed = was != nil; r.alarmed {
			r.Alarm = *was
		}
		return
	}
	read := m.Step(log, test, now, was != nil && was.Monitor == m.Kind)
	r.alarmed, r.Evidence, r.Proofs = read.Alarmed, read.Evidence, read.Proofs
	if was != nil { // its issue stays the same
		r.Since, r.Signature, r.Cause = was.Since, was.Signature, was.Cause
		return
	}
	if n := len(read.Flakes); n > 0 {
		r.Signature = read.Flakes[n-1].Signatures[0]
	} else if incidents := log.Incidents(test, time.Time{}); len(incidents) > 0 {
		r.Signature = incidents[len(incidents)-1].Signatures[0]
	}
	if r.alarmed {
		r.Since, r.Cause = now, r.Signature.Cause(r.ID)
	}
}
