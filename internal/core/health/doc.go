// Package health tells flakes from breakage by a suite's history.
//
// A [Log] holds a suite's runs. Each failure of a test in it is an [Incident], and an incident that other runs prove
// to be chance is a [Flake]. From those come a test's [Health], and the alarms of a [Monitor].
// All of them are pure functions of the log, so a backtest and a server share them. The package does no I/O.
//
// A failure is "hard" if no retry passed. An "execution" is a run that really ran the test. A "leg" is one of several
// jobs that run the same tests under one variant's name, as in a CI matrix whose legs were not told apart.
package health

import (
	"time"

	"sickbay/internal/core/rule"
)

const (
	day  = 24 * time.Hour
	week = 7 * day

	// Window is how long evidence counts.
	Window = rule.ProofDays * day
	// proofDelay is how long after a failure the run that proves it a flake may come.
	proofDelay = week
	// Span is how far back runs matter, since a failure may be proven a flake some days later.
	Span = Window + proofDelay
)
