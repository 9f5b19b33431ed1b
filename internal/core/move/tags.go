package move

import (
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// splitTags returns the words of some titles without their tags, and those tags.
func splitTags(style result.Style, titles ...string) (words string, tags []string) {
	tags = slices.Collect(rule.Tags(&result.Result{Test: result.Test{Path: titles, Style: style}}))
	rest := strings.Join(titles, " \x00 ")
	for _, tag := range tags {
		rest = strings.Replace(rest, tag, "", 1)
	}
	isGap := func(c rune) bool { return strings.ContainsRune(" _,:()[]", c) }
	return strings.Join(strings.FieldsFunc(rest, isGap), " "), tags
}

// isFewerOf reports whether some tags are only some of others. That is not so for @mobile and @desktop.
func isFewerOf(fewer, more []string) bool {
	return len(fewer) < len(more) && !slices.ContainsFunc(fewer, func(tag string) bool { return !slices.Contains(more, tag) })
}

// MayHaveTitleTag is a quick test for the cases that are worth giving to Untagged.
func MayHaveTitleTag(c *result.Case) bool {
	return slices.ContainsFunc(c.Path, func(title string) bool { return strings.Contains(title, "@") })
}

// An Untagging is a test whose titles have lost tags, and are otherwise the same.
type Untagging struct{ Old, Present result.Test }

// Untagged returns those of some known tests that a run lacks, and that are each the only one that a test of the run can be
// with tags taken out. It needs no source, so it serves for titles that are made up at run time too.
func Untagged(known, ran []result.Test) (found []Untagging) {
	type bareName struct {
		scope, words, params string
		ordinal              int32
	}
	bare := func(t result.Test) bareName {
		words, _ := splitTags(t.Style, t.Path...)
		return bareName{scope: t.Scope, words: words, params: t.Params, ordinal: t.Ordinal}
	}
	byBareName := func(tests []result.Test) map[bareName][]result.Test {
		groups := map[bareName][]result.Test{}
		for _, t := range tests {
			if name := bare(t); !slices.ContainsFunc(groups[name], t.Equal) {
				groups[name] = append(groups[name], t)
			}
		}
		return groups
	}

	olds, presents := byBareName(known), byBareName(ran)
	for _, present := range ran {
		name := bare(present)
		others := slices.DeleteFunc(olds[name], present.Equal)
		delete(olds, name) // The run may have the test in several projects.
		if len(others) != 1 || len(presents[name]) != 1 {
			continue
		}
		_, oldTags := splitTags(others[0].Style, others[0].Path...)
		if _, tags := splitTags(present.Style, present.Path...); isFewerOf(tags, oldTags) {
			found = append(found, Untagging{Old: others[0], Present: present})
		}
	}
	return found
}
