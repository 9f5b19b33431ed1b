package ci

import (
	"cmp"
	"strconv"
	"strings"
)

// This file reads the kinds of value that several platforms' variables hold.

// SplitLabels reads labels with commas between them. It never returns nil.
func SplitLabels(text string) []string {
	labels := []string{}
	for label := range strings.SplitSeq(text, ",") {
		labels = append(labels, strings.TrimSpace(label))
	}
	return labels
}

// parseCount reads a whole number. What is negative, or no number, is 0.
func parseCount(text string) int {
	n, _ := strconv.Atoi(text)
	return max(n, 0)
}

// countFromOne turns a count from 0, such as of retries, into one from 1. It returns 0 if there is none.
func countFromOne(count string) int {
	if count == "" {
		return 0
	}
	return parseCount(count) + 1
}

// branchOf returns the name of the branch that a git reference stands for.
func branchOf(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

// forkBranch returns the name of a fork's branch, "owner:branch". No branch of the repository itself can have it.
func forkBranch(owner, branch string) string {
	if strings.Contains(branch, ":") {
		return branch
	}
	return cmp.Or(owner, "fork") + ":" + branch
}

// ownerOf returns the segment before the name in a repository's address, in any of git's forms.
func ownerOf(address string) string {
	segments := strings.FieldsFunc(address, func(c rune) bool { return c == '/' || c == ':' })
	if len(segments) < 2 {
		return ""
	}
	return segments[len(segments)-2]
}
