package gate

import (
	"maps"
	"slices"
)

// Legs returns how many legs each variant of a build has, for those that have several.
// Legs are jobs with the same command in one attempt. Where attempts are not counted, they could be re-runs.
// A vendor's upload names no command, and several of them are usually nodes that share the tests out.
func Legs(parts []*RecordedPart) map[string]int {
	type key struct {
		place
		variant, step string
		attempt       int
	}
	legs := map[string]int{}
	keyOf := func(e *RecordedPart) key { return key{e.place(), e.Origin.Variant, stepOf(e), e.Origin.Attempt} }
	for k, alike := range groupBy(parts, keyOf) {
		if k.attempt > 0 && k.step != "" && len(alike) > 1 {
			legs[k.variant] = max(legs[k.variant], len(alike))
		}
	}
	return legs
}

// requireLegs blocks on each variant that has fewer legs than in the last whole one of some earlier builds.
func (v *Verdict) requireLegs(parts []*RecordedPart, earlier []EarlierBuild) {
	last := slices.IndexFunc(earlier, func(b EarlierBuild) bool { return !b.Partial })
	if last < 0 {
		return
	}
	build := earlier[last]
	byVariant := groupBy(parts, func(e *RecordedPart) string { return e.Origin.Variant })
	for _, variant := range slices.Sorted(maps.Keys(build.Legs)) {
		// A variant with no parts is missed as a whole. The legs of any other may have come by different commands this time.
		has := countLegsAtMost(byVariant[variant])
		if had := build.Legs[variant]; has > 0 && has < had {
			const message = "the variant %s has %d of the %d legs that the trusted build %s had"
			reason := v.Block(KindIncomplete, message, variant, has, had, build.Key)
			reason.Advice = "A leg may have failed before it reached the history, so run it again. " +
				"If it was removed, name what the build must have with --variant or --jobs, or pass --subset."
		}
	}
}

// countLegsAtMost returns how many legs one variant's parts could be of.
// A later attempt counts, since a re-run of the leg that was lost looks like one of any other.
func countLegsAtMost(parts []*RecordedPart) int {
	return sizeOfLargest(groupBy(parts, (*RecordedPart).place))
}
