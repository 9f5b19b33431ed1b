package triage

import (
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/result"
)

// advice returns who should act on one of the note's findings, and what they should do.
func (n *Note) advice(f Finding) (role OwnerRole, action string) {
	switch {
	case f.Needs:
		return TestOwner, n.adviceOnNeed()
	case f.Conditions.Twice:
		return TestOwner, n.adviceOnLeak("the test")
	case len(f.Culprits) > 0:
		return PolluterOwner, n.adviceOnLeak(listInWords(n.Polluters))
	}

	switch f.Class {
	case StateLeakage, OrderDependence:
		return TestOwner, "Find what the test shares with its suite, such as a file, a port or a database, and give it its own."
	case Randomness:
		return TestOwner, adviceOnChance(f.Source)
	case ProductRace:
		return ProductOwner, "Treat it as a bug in the product, and put the two accesses in order. A retry would hide it."
	case InternalRace:
		return adviceOnRace(f.Hint)
	case Environment:
		return PipelineOwner, "Pin that setting in the pipeline, or make the test independent of it."
	case Broken:
		return TestOwner, "Fix the test or the code. It is no flake, so a quarantine would hide a defect."
	default:
		return TestOwner, "If it keeps failing in CI, quarantine it with an owner and a date, " +
			"and triage it again once more failures are recorded."
	}
}

func adviceOnChance(source Lever) string {
	switch source {
	case HashSeed:
		return "Sort what comes from a set or a map before it is compared or printed, or compare it without regard to order."
	case IterationSeed:
		return "The order of a set, a map or reflection decides it, as it does that of the keys in serialized JSON. " +
			"Sort that before it is compared or printed, or compare it without regard to order."
	case RandomSeed:
		return "Find which random value makes it fail. Then fix the code for that value, or keep the test from drawing it."
	default:
		return "Make the outcome independent of the seed."
	}
}

func adviceOnRace(hint FailureKind) (role OwnerRole, action string) {
	switch hint {
	case WrongValue:
		return ProductOwner, "The race may be in the test or in the product. A wrong value suggests the product, " +
			"so rule that out before you add a retry or a wait."
	case DataRace:
		return TestOwner, "Put the accesses that the failure names in order, with a lock or by waiting for the other thread."
	default:
		return TestOwner, "Make the test wait for the event that it needs, and not for a length of time."
	}
}

// adviceOnNeed says what a test that needs others should set up by itself.
func (n *Note) adviceOnNeed() string {
	var steps []string
	for _, leak := range n.Leaks {
		if leak.Confirmed && len(leak.Sites) > 0 {
			site := leak.Sites[0]
			step := fmt.Sprintf("Make the test set up %s by itself, as %s does%s.", leak.SharedState, site.Polluter, site.at())
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return "Make the test set up what it needs by itself."
	}
	return strings.Join(steps, " ")
}

// adviceOnLeak says what the polluters should put back, and how.
func (n *Note) adviceOnLeak(polluters string) string {
	leak, found := n.confirmedLeak()
	if !found {
		return "Make " + polluters + " put back the state that it changes, or give each test its own."
	}
	first := leak.Sites[0]
	if first.Loading {
		return fmt.Sprintf("Loading %s changes %s%s. Move that into a set-up which is undone afterwards.",
			first.Polluter, leak.SharedState, first.at())
	}

	var others []string
	for _, site := range leak.Sites[1:] {
		others = append(others, site.Polluter)
	}
	action := fmt.Sprintf("%s leaves %s changed%s. %s", first.Polluter, leak.SharedState, first.at(), remedy(leak.Kind, n.Test))
	if len(others) > 0 {
		action += " Do the same in " + listInWords(others) + "."
	}
	if further := n.furtherLeaks(leak); len(further) > 0 {
		action += " Put back " + listInWords(further) + " too."
	}
	return action
}

// furtherLeaks names the confirmed leaks besides one. A fix of only that one would leave the test failing.
func (n *Note) furtherLeaks(first Leak) []string {
	var further []string
	for _, leak := range n.Leaks {
		if leak.Confirmed && leak.SharedState != first.SharedState {
			further = append(further, leak.SharedState.String())
		}
	}
	return further
}

func (n *Note) confirmedLeak() (leak Leak, found bool) {
	i := slices.IndexFunc(n.Leaks, func(leak Leak) bool { return leak.Confirmed && len(leak.Sites) > 0 })
	if i < 0 {
		return Leak{}, false
	}
	return n.Leaks[i], true
}

// remedies say how to stop each kind of leak: in general, and with what Python's and Go's tests have for it.
var remedies = map[StateKind]struct{ general, python, golang string }{
	EnvVariable:      {"Restore the variable when the test ends", "monkeypatch.setenv or mock.patch.dict", "t.Setenv"},
	WorkingDirectory: {"Change back when the test ends", "monkeypatch.chdir or contextlib.chdir", "t.Chdir"},
	File:             {"Use a temporary folder of the test's own", "tmp_path or tempfile", "t.TempDir"},
	Global:           {"Restore its value when the test ends", "a fixture or addCleanup", "t.Cleanup"},
	Mock:             {"Restore the original when the test ends", "monkeypatch.setattr or a with block", "t.Cleanup"},
	Timer:            {"Stop it, or bring the real timers back, when the test ends", "a fixture or addCleanup", "t.Cleanup"},
}

func remedy(kind StateKind, test Ref) string {
	known := remedies[kind]
	switch {
	case strings.HasSuffix(test.Scope, ".py"):
		return known.general + ", as with " + known.python + "."
	case test.Style == result.StyleGo:
		return known.general + ", as with " + known.golang + "."
	default:
		return known.general + "."
	}
}

// listInWords returns some names as a phrase, such as "a, b and c".
func listInWords(all []string) string {
	if len(all) < 2 {
		return strings.Join(all, "")
	}
	last := len(all) - 1
	return strings.Join(all[:last], ", ") + " and " + all[last]
}
