package gate

import (
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// explainVariant gives each failure its variant, and names that in the advice if a rule would have excused it in another.
func (v *Verdict) explainVariant(snapshot rule.Snapshot, match matcher) {
	if !v.has(KindFailure) {
		return
	}
	matches := match(snapshot.OtherVariants)
	for i := range v.Reasons {
		reason := &v.Reasons[i]
		if reason.Kind != KindFailure {
			continue
		}
		reason.Variant = snapshot.Variant
		if q, _ := matches.For(reason.Result); q != nil {
			reason.Advice = strings.TrimSpace(reason.Advice + " " + explainOtherVariant(q, snapshot.Variant))
		}
	}
}

// explainOtherVariant says why a rule was set aside in a job's variant.
func explainOtherVariant(q *rule.Rule, variant string) string {
	limit := fmt.Sprintf("%s is only for variants that match %q", nameOfRule(q), q.Variant)
	switch {
	case variant == "":
		return limit + ", and this job's variant is not known."
	case rule.FitsVariant(q.Variant, variant):
		return fmt.Sprintf("%s. This job's variant is %q, but it ran tests on another runtime than that names.", limit, variant)
	default:
		return fmt.Sprintf("%s, and this job's variant is %q.", limit, variant)
	}
}

// warnOfTestsInNoLane warns of each rule that keeps a test out of the required lane, and fits no quarantine lane of the build.
// The two lanes are often jobs with different names, and so different variants. Such a test then runs nowhere.
func (v *Verdict) warnOfTestsInNoLane(parts []*RecordedPart) {
	var lanes []string
	for _, part := range parts {
		if part.Lane == result.LaneQuarantine {
			lanes = append(lanes, part.Origin.Variant)
		}
	}
	if len(lanes) == 0 {
		return
	}

	for _, held := range v.Quarantined {
		q := held.Rule
		isLeftToLane := held.Result.Withheld && q.Action == rule.Mute
		if isLeftToLane && !fitsAnyVariant(q.Variant, lanes) {
			const message = "%s keeps its tests out of the required lane, and no quarantine lane runs them: " +
				"it is for variants that match %q, and a lane's is %q. Choose a pattern that both jobs match"
			v.warn(fmt.Sprintf(message, nameOfRule(q), q.Variant, lanes[0]))
		}
	}
}

func fitsAnyVariant(pattern string, variants []string) bool {
	for _, variant := range variants {
		if rule.FitsVariant(pattern, variant) {
			return true
		}
	}
	return false
}

// NarrowOffers limits each offered quarantine to the variants to which its test's history confines it, if there are such.
// historyOf returns a failed test's executions in other runs. No decision changes.
func (v *Verdict) NarrowOffers(historyOf func(*result.Result) []rule.VariantTally) {
	byOffer := map[rule.Selector][]*Reason{}
	for i := range v.Reasons {
		if reason := &v.Reasons[i]; reason.Kind == KindFailure && reason.Quarantine != nil {
			byOffer[*reason.Quarantine] = append(byOffer[*reason.Quarantine], reason)
		}
	}
	for _, reasons := range byOffer {
		narrowOffer(reasons, historyOf)
	}
}

// narrowOffer narrows the one offer that some failures share, if the same pattern fits them all.
func narrowOffer(reasons []*Reason, historyOf func(*result.Result) []rule.VariantTally) {
	var failingNow []string
	for _, reason := range reasons {
		if !slices.Contains(failingNow, reason.Variant) {
			failingNow = append(failingNow, reason.Variant)
		}
	}

	confinements := make([]rule.Confinement, len(reasons))
	for i, reason := range reasons {
		var found bool
		confinements[i], found = rule.Confine(failingNow, historyOf(reason.Result))
		if !found || confinements[i].Pattern != confinements[0].Pattern {
			return
		}
	}

	narrowed := *reasons[0].Quarantine
	narrowed.Variant = confinements[0].Pattern
	for i, reason := range reasons {
		reason.Quarantine = &narrowed
		reason.History = strings.TrimSpace(reason.History + " " + confinements[i].String())
	}
}
