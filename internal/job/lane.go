package job

import (
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/runner"
)

// inLane returns the request that runs a lane, or the whole suite.
func (r Request) inLane(lane result.Lane, includeSkipped bool) runner.RunRequest {
	request := runner.RunRequest{Spec: r.Spec}
	if lane == result.LaneQuarantine {
		request.Others = runner.Omit
	}
	for _, q := range r.Snapshot.Rules {
		treatedAsAnyOther := q.OnlyExcusesFailures() && (lane == result.LaneQuarantine || r.Retries > 0)
		if !treatedAsAnyOther {
			request.Rules = append(request.Rules, withAction(q, actionIn(lane, q, includeSkipped)))
		}
	}
	return request
}

// actionIn returns what a runner is to do with a rule's tests in a lane.
func actionIn(lane result.Lane, q *rule.Rule, includeSkipped bool) rule.Action {
	switch {
	case q.OnlyExcusesFailures():
		return runner.Watch
	case lane == result.LaneRequired:
		return rule.Skip
	case includeSkipped:
		return rule.Mute
	default:
		return q.Action
	}
}

// withAction returns a rule itself if it has an action, and else a copy with that action.
func withAction(q *rule.Rule, action rule.Action) *rule.Rule {
	if action == q.Action {
		return q
	}
	changed := *q
	changed.Action = action
	changed.Evidence = nil // A runner gets no guards.
	changed.Inherited = nil
	return &changed
}

// runsNothing reports whether a request leaves out every test, as a quarantine lane does when nothing is muted.
func runsNothing(request runner.RunRequest) bool {
	for _, q := range request.Rules {
		if q.Action == rule.Mute {
			return false
		}
	}
	return request.Others == runner.Omit
}
