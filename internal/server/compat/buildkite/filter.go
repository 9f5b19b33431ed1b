package buildkite

import (
	"cmp"
	"context"

	"sickbay/internal/api"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/compat"
)

// A filterRequest comes before a request for a plan. It asks which files to send as their examples, and not whole.
type filterRequest struct {
	Files          []unit `json:"files"`
	MaxParallelism int    `json:"max_parallelism"`
	Env            struct {
		Runner    string `json:"BUILDKITE_TEST_ENGINE_TEST_RUNNER"`
		ByExample bool   `json:"BUILDKITE_TEST_ENGINE_SPLIT_BY_EXAMPLE"`
		Nodes     int    `json:"BUILDKITE_PARALLEL_JOB_COUNT"`
	} `json:"env"`
}

// filterFiles names the files for bktec to break into examples:
// those with a skipped test, and those that are too slow to balance.
func (e edge) filterFiles(c compat.Call) (any, error) {
	ctx := c.Context()
	suite := c.PathValue("suite")
	return e.WithBody(c, suite, func(body []byte) (any, error) {
		var in filterRequest
		if err := compat.Decode(body, &in); err != nil {
			return nil, err
		}
		planner, err := e.loadPlanner(ctx, suite, plan{Runner: in.Env.Runner}, in.Files)
		if err != nil {
			return nil, err
		}
		if err := e.estimate(ctx, suite, planner, in.Files); err != nil {
			return nil, err
		}
		// bktec does not say here which branch it is on, so the rules of all branches count.
		skipRules, err := e.skipRulesOfAllBranches(ctx, suite)
		if err != nil {
			return nil, err
		}
		return map[string][]unit{"tests": in.filesToBreakUp(planner, skipRules)}, nil
	})
}

// filesToBreakUp picks from the request's files, which must have their durations.
func (in filterRequest) filesToBreakUp(p planner, skipRules []*rule.Rule) []unit {
	hasSkippedTest := map[string]bool{}
	matches := rule.Match(skipRules, p.directory.Tests)
	for _, test := range p.directory.Tests {
		if matches.Covers(test) {
			hasSkippedTest[p.sources.sourceOf(test)] = true
		}
	}

	nodes := int64(cmp.Or(in.MaxParallelism, in.Env.Nodes))
	balancesByExample := in.Env.ByExample && nodes > 1
	total := totalMillis(in.Files)

	files := []unit{}
	for _, file := range in.Files {
		takesOverHalfOfANode := 2*file.Millis*nodes > total
		isTooSlow := balancesByExample && takesOverHalfOfANode
		if isTooSlow || hasSkippedTest[p.plan.sourceOf(file)] {
			files = append(files, file)
		}
	}
	return files
}

func (e edge) skipRulesOfAllBranches(ctx context.Context, suite string) ([]*rule.Rule, error) {
	var skipRules []*rule.Rule
	in := api.ListRulesIn{InSuite: api.InSuite{Suite: suite}}
	for {
		page, err := e.Services.Rules.List(ctx, in)
		if err != nil {
			return nil, err
		}
		for _, stored := range page.Items {
			// A plan's request names no variant, so a rule for some variants skips nothing in it.
			if stored.Action == rule.Skip && rule.FitsEveryVariant(stored.Variant) {
				skipRules = append(skipRules, stored.Grant())
			}
		}
		if page.Next == "" {
			return skipRules, nil
		}
		in.Cursor = page.Next
	}
}
