package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// A job that never reached the history leaves no trace in its own build. Only the user's word, or earlier builds, can show it.

// A Slot is a place in a build that some job fills. The two lanes of a variant are two jobs.
type Slot struct {
	Variant        string `json:"variant"`
	QuarantineLane bool   `json:"quarantineLane,omitzero"`
}

// Slots returns those that some parts fill, in order.
func Slots(parts []*RecordedPart) (slots []Slot) {
	for _, e := range parts {
		slot := Slot{Variant: e.Origin.Variant, QuarantineLane: e.Lane == result.LaneQuarantine}
		if !slices.Contains(slots, slot) {
			slots = append(slots, slot)
		}
	}
	return slots
}

func (s Slot) String() string {
	if s.QuarantineLane {
		return "the quarantine lane of " + s.Variant
	}
	return "the variant " + s.Variant
}

// An EarlierBuild is a trusted build of the same suite and workflow as one that is being judged.
type EarlierBuild struct {
	Key   string         `json:"key"`
	Slots []Slot         `json:"slots"`
	Legs  map[string]int `json:"legs,omitempty" doc:"How many legs each variant had, if it had several"`
	// Definition stands for all that says which jobs the build has. While it is the same, no job was removed.
	Definition string `json:"definition,omitempty" doc:"A digest of its CI files, or else its commit"`
	// Partial marks a build that is seen to lack something, so that the absence of a job from it means nothing.
	Partial bool `json:"partial,omitzero" doc:"It has a gap, or was meant to run only some tests"`
}

// RequireVariants blocks on each of some variants that a build lacks.
func (v *Verdict) RequireVariants(parts []*RecordedPart, variants []string) {
	filled := Slots(parts)
	for _, variant := range variants {
		if !slices.Contains(filled, Slot{Variant: variant}) {
			v.Block(KindIncomplete, "the variant %s has no results, outside any quarantine lane", variant)
		}
	}
}

// RequireSuccess blocks unless each word of --jobs, which is RESULT or VARIANT=RESULT, says that its job succeeded.
func (v *Verdict) RequireSuccess(jobs string) {
	words := strings.Fields(jobs)
	didNotSucceed := func(word string) bool { return word != "success" && !strings.HasSuffix(word, "=success") }
	if len(words) == 0 || slices.ContainsFunc(words, didNotSucceed) {
		v.Block(KindIncomplete, "not every job that this one needs succeeded: %s", jobs)
	}
}

// RequireJobs blocks on each variant that a word of --jobs names, and that a build lacks.
func (v *Verdict) RequireJobs(parts []*RecordedPart, jobs string) {
	for word := range strings.FieldsSeq(jobs) {
		end := strings.LastIndex(word, "=")
		if end < 0 {
			continue
		}
		name := word[:end]
		if !slices.ContainsFunc(Slots(parts), func(s Slot) bool { return s.isCalled(name) }) {
			v.Block(KindIncomplete, "the variant %s, which --jobs names, has no results", name)
		}
	}
}

// defaultVariant picks the job's name and the system out of one such as "test linux/amd64 go1.26".
var defaultVariant = regexp.MustCompile(`^(?:(.*) )?([a-z0-9]+/[a-z0-9]+)(?: [a-z]+[0-9.]+)*$`)

// isCalled reports whether a word of --jobs means this slot. A default variant has spaces, so its job's name stands for it.
func (s Slot) isCalled(name string) bool {
	match := defaultVariant.FindStringSubmatch(s.Variant)
	return s.Variant == name || match != nil && match[1] == name
}

// RequireAsBefore blocks on each job that a suite's earlier builds had, and that its parts in this build lack.
// The earlier builds are newest first.
func (v *Verdict) RequireAsBefore(parts []*RecordedPart, earlier []EarlierBuild) {
	filled := Slots(parts)
	// A branch that has not caught up with a new job is held against the builds that had its own CI files.
	definition := parts[0].Origin.Definition
	if i := slices.IndexFunc(earlier, func(b EarlierBuild) bool { return b.Definition == definition }); i > 0 && definition != "" {
		earlier = earlier[i:]
	}
	binding, superseded := splitAtLastChange(earlier)
	var lacking []Slot
	for _, build := range binding {
		for _, slot := range unfilled(build.Slots, filled) {
			if slices.Contains(lacking, slot) {
				continue
			}
			lacking = append(lacking, slot)
			reason := v.Block(KindIncomplete, "%s has no results, though the trusted build %s had it", slot, build.Key)
			reason.Advice = "Its job may have failed before it reached the history, so run it again. " +
				"If it was removed or is not meant to run here, name what the build must have with --variant or --jobs, or pass --subset."
		}
	}
	v.requireLegs(parts, binding)
	// The first build that is held to a lower bar says so, in case the job was lost just as the definition changed.
	if len(binding) != 1 {
		return
	}
	formerlyBinding, _ := splitAtLastChange(superseded)
	for _, build := range formerlyBinding {
		for _, slot := range unfilled(build.Slots, binding[0].Slots) {
			warning := fmt.Sprintf("%s is taken to be removed, since the trusted build %s did without it", slot, binding[0].Key)
			if !slices.Contains(filled, slot) && !slices.Contains(v.Warnings, warning) {
				v.Warnings = append(slices.Clip(v.Warnings), warning)
			}
		}
	}
}

// splitAtLastChange returns the builds whose jobs are still expected, and the older ones.
//
// A build that lost a job must not lower the bar for the next. So the last whole build binds, and so do those before
// it that have its definition. A job is taken to be removed once a whole build with a new definition has done without it.
func splitAtLastChange(earlier []EarlierBuild) (binding, superseded []EarlierBuild) {
	last := slices.IndexFunc(earlier, func(b EarlierBuild) bool { return !b.Partial })
	if last < 0 {
		return earlier, nil
	}
	definition := earlier[last].Definition
	end := last + 1
	for end < len(earlier) && definition != "" && earlier[end].Definition == definition {
		end++
	}
	return earlier[:end], earlier[end:]
}

// unfilled returns the expected slots that a build does not fill.
//
// A new release of a runtime changes a default variant's name. That is the same job, if neither build has it for several releases.
func unfilled(expected, filled []Slot) (lacking []Slot) {
	for _, slot := range expected {
		upgraded := countOfJob(slot, expected) == 1 && countOfJob(slot, filled) == 1
		if !upgraded && !slices.Contains(filled, slot) {
			lacking = append(lacking, slot)
		}
	}
	return lacking
}

// countOfJob returns how many of some slots differ from one in no more than their runtimes.
func countOfJob(slot Slot, slots []Slot) (count int) {
	for _, other := range slots {
		if other.WithoutRuntimes() == slot.WithoutRuntimes() {
			count++
		}
	}
	return count
}

// WithoutRuntimes leaves only the job's name and the system in a default variant. Any other stays as it is.
func (s Slot) WithoutRuntimes() Slot {
	s.Variant = defaultVariant.ReplaceAllString(s.Variant, "$1 $2")
	return s
}
