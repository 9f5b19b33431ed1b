package health

import (
	"fmt"
	"iter"
	"slices"
	"time"
)

// A Flake is a failure that has been proven to be chance.
type Flake struct {
	*Incident
	// Proven is the start of the first run that showed the failure to be a flake.
	Proven time.Time
	// OnSameCode means that the test passed on a retry or on the same commit, and not only in the runs around it.
	OnSameCode bool
	// Hunted means that a hunt provoked the failure. Its incident then has only a signature and a run.
	Hunted bool
}

// Flakes are the flakes of one test, oldest first.
type Flakes []Flake

// Flakes returns the flakes of a test that were proven within some time before now.
func (l *Log) Flakes(test TestNumber, now time.Time, within time.Duration) Flakes {
	var flakes Flakes
	for _, incident := range l.Incidents(test, now.Add(-within-proofDelay)) {
		flake, isFlake := incident.prove()
		if isFlake && now.Sub(flake.Proven) <= within {
			flakes = append(flakes, flake)
		}
	}
	return l.withFinds(flakes, test, now, within)
}

// prove reports whether the log shows a failure to be a flake. If it has several proofs, the earliest dates the flake.
func (in *Incident) prove() (flake Flake, isFlake bool) {
	if in.isWidespread() {
		return Flake{}, false
	}

	flake = Flake{Incident: in}
	flake.Proven, flake.OnSameCode = in.provenOnSameCode()

	if nextPass := in.passAfterIsolatedFailure(); nextPass != nil {
		if flake.Proven.IsZero() || nextPass.Started.Before(flake.Proven) {
			flake.Proven = nextPass.Started
		}
	}
	return flake, !flake.Proven.IsZero()
}

// fewestJobsToCompare is how many jobs of a build must run a test, for the share that failed it to mean something.
const fewestJobsToCompare = 4

// isWidespread reports whether a failure is too wide to be chance: its run was an outage,
// or the test failed hard in at least half of the build's jobs.
func (in *Incident) isWidespread() bool {
	if in.Run.Outage {
		return true
	}
	ran, hard := in.InBuild()
	return ran >= fewestJobsToCompare && 2*hard >= ran
}

// provenOnSameCode reports whether the code that failed has also passed, and from when both were known.
func (in *Incident) provenOnSameCode() (when time.Time, proven bool) {
	if !in.Hard {
		return in.Run.Started, true // It passed on a retry.
	}

	pass := in.PassOnCommit()
	switch {
	case pass == nil:
		return time.Time{}, false
	case pass.Started.Before(in.Run.Started):
		return in.Run.Started, true
	default:
		return pass.Started, true
	}
}

// passAfterIsolatedFailure returns the test's next execution, if the failure lies between two passes on the default
// branch, and otherwise nil. On another branch or in a merge queue, a change may well break a test for a single run.
func (in *Incident) passAfterIsolatedFailure() *Run {
	if !in.Run.OnDefaultBranch || in.Run.Queued {
		return nil
	}
	if in.nearestIfPassed(in.Before()) == nil {
		return nil
	}
	return in.nearestIfPassed(in.After())
}

// nearestIfPassed returns the first of some executions, or nil if it was a hard failure or may lack the leg that failed.
func (in *Incident) nearestIfPassed(executions iter.Seq2[*Run, bool]) *Run {
	for run, hard := range executions {
		if !hard && in.isRepeatedBy(run) {
			return run
		}
		break
	}
	return nil
}

// Signatures returns, for the ID of each signature, when a flake with that signature was last proven.
func (flakes Flakes) Signatures() map[string]time.Time {
	lastProven := map[string]time.Time{}
	for _, flake := range flakes {
		for _, id := range flake.signatureIDs {
			if flake.Proven.After(lastProven[id]) {
				lastProven[id] = flake.Proven
			}
		}
	}
	return lastProven
}

// String says what the latest flake did, and how many flakes there were in the time for which they count.
func (flakes Flakes) String() string { return flakes.describe(Window) }

// describe says what the latest flake did, and how many flakes there were within some time.
func (flakes Flakes) describe(within time.Duration) string {
	days := int(within / day)
	if len(flakes) == 0 {
		return fmt.Sprintf("no proven flake in %d days", days)
	}

	latest := flakes[len(flakes)-1].describe()
	if len(flakes) == 1 {
		return fmt.Sprintf("%s, once in %d days", latest, days)
	}
	return fmt.Sprintf("%s, the latest of %d flakes in %d days", latest, len(flakes), days)
}

// describe says what the test did that shows the failure to be a flake.
func (f Flake) describe() string {
	where := f.Run.where()
	switch {
	case f.Hunted:
		return "both failed and passed in a hunt " + where
	case !f.Hard:
		return "failed then passed on a retry " + where
	case !f.OnSameCode:
		return "failed " + where + " between two passes"
	case f.passedFirst():
		return "passed then failed " + where
	default:
		return "failed then passed " + where
	}
}

// passedFirst reports whether the pass on the same commit came before the failure.
func (f Flake) passedFirst() bool {
	return slices.Index(f.commit.runs, f.PassOnCommit()) < slices.Index(f.commit.runs, f.Run)
}
