package skips_test

import (
	"slices"
	"strings"
	"testing"

	"sickbay/internal/core/result"
	"sickbay/internal/job/followup/skips"
)

func TestInquiry(t *testing.T) {
	const (
		skipsAgain = "a/create:pass a/refund:self"
		runs       = "a/create:pass a/refund:pass"
		failsAgain = "a/create:fail a/refund:self"
	)
	for _, c := range []struct {
		name string
		// reruns are of the same code, and history is newest first.
		reruns, history []string
		// blocks holds some words of the one error's detail, or is "" if the doubt is cleared.
		blocks string
	}{
		{name: "no other run", blocks: "No run shows"},
		{name: "a rerun clears it", reruns: []string{failsAgain, skipsAgain}},
		{name: "a rerun shows that it depends", reruns: []string{runs, skipsAgain}, blocks: "so it depends on it"},
		{name: "the history clears it", history: []string{failsAgain, skipsAgain, runs}},
		{name: "only by its newest answer", history: []string{runs, skipsAgain}, blocks: "No run shows"},
	} {
		t.Run(c.name, func(t *testing.T) {
			inquiry := skips.Inquiry{Open: skips.Doubts(run(failsAgain))}
			for _, text := range c.reruns {
				inquiry.Learn(run(text))
			}
			var history [][]*result.Result
			for _, text := range c.history {
				history = append(history, run(text))
			}
			for _, cause := range inquiry.FirstCauses() {
				inquiry.LearnFromHistory(cause, slices.Values(history))
			}

			detail := ""
			if found := inquiry.Errors(); len(found) > 0 {
				detail = found[0].Detail
			}
			if (detail == "") != (c.blocks == "") || !strings.Contains(detail, c.blocks) {
				t.Errorf("got %q, want %q", detail, c.blocks)
			}
		})
	}
}
