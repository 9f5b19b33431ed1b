package backtest

// A Score counts the runs that had a failure, by what hindsight makes of them.
type Score struct {
	// Flaky counts the runs that had only flakes, and Avoided those of them that would have passed.
	Flaky   int `json:"flakyRuns"`
	Avoided int `json:"avoided"`
	// Regressed counts the runs that had a regression, and Leaked those of them that would have passed.
	Regressed int `json:"regressionRuns"`
	Leaked    int `json:"leaked"`
}

// Score scores a monitor's decisions. They must be as Replay returns them: one for each failure, run by run.
func (h Hindsight) Score(decisions []FailureOutcome) Score {
	var score Score
	for len(decisions) > 0 {
		failures := len(decisions[0].Run.Failures)
		h.scoreRun(&score, decisions[:failures])
		decisions = decisions[failures:]
	}
	return score
}

// scoreRun adds the decisions on one run's failures to a score.
// A run that has no regression, but a failure that hindsight cannot label, counts for nothing.
func (h Hindsight) scoreRun(score *Score, decisions []FailureOutcome) {
	var flakes, regressions, excused int
	for _, decision := range decisions {
		switch h.Of(decision) {
		case Flake:
			flakes++
		case Regression:
			regressions++
		}
		if decision.Objection == "" {
			excused++
		}
	}
	wouldHavePassed := excused == len(decisions)

	switch {
	case regressions > 0:
		score.Regressed++
		if wouldHavePassed {
			score.Leaked++
		}
	case flakes == len(decisions):
		score.Flaky++
		if wouldHavePassed {
			score.Avoided++
		}
	}
}
