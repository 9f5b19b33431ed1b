package rules

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/query"
)

// previewIn returns what a target matches in a build. A test counts only if it ran in a variant that the target covers.
func previewIn(build query.CompletedBuild, target model.Target) api.Preview {
	preview := api.Preview{Run: build.Key}
	var all, covered testList
	for _, variant := range slices.Sorted(maps.Keys(build.Results)) {
		ran := testList(build.Results[variant])
		picked := ran.matching(target)
		all = append(all, ran...)
		if target.InVariant(variant) {
			covered = append(covered, picked...)
		}
		if target.Variant != "" {
			preview.Variants = append(preview.Variants, previewOfVariant(variant, target, picked))
		}
	}

	preview.Total = len(all.distinct())
	preview.Matches = covered.distinct()
	return preview
}

func previewOfVariant(variant string, target model.Target, picked testList) api.VariantPreview {
	preview := api.VariantPreview{Variant: variant, Covered: target.InVariant(variant), Results: len(picked)}
	for _, r := range picked {
		if r.FailedAnAttempt() {
			preview.Failed++
		}
	}
	return preview
}

// mostVariantsNamed is how many of a suite's variants a warning gives as examples.
const mostVariantsNamed = 5

// warningsOfVariant warns of a pattern that fits none of a suite's recent variants. That is allowed, since a job may be new.
func (s Service) warningsOfVariant(ctx context.Context, suite, pattern string) ([]string, error) {
	if rule.FitsEveryVariant(pattern) {
		return nil, nil
	}
	_, known, err := s.store.Places(ctx, suite)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(known, func(variant string) bool { return rule.FitsVariant(pattern, variant) }) {
		return nil, nil
	}

	warning := fmt.Sprintf("the pattern %q fits no known variant of the suite %s. "+
		"It must match a whole name, where * is any text", pattern, suite)
	if len(known) > 0 {
		latest := api.Each(known[:min(len(known), mostVariantsNamed)], strconv.Quote)
		warning += "; the latest are " + strings.Join(latest, ", ")
	}
	return []string{warning}, nil
}
