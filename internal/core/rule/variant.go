package rule

import (
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/core/refusal"
)

// anyText is what stands for any text in a pattern of variants.
const anyText = "*"

// FitsVariant reports whether a pattern matches the whole of a variant's name. A star is any text, and nothing else is special.
//
// A rule with no pattern holds everywhere. A variant that is not known is "", which only a pattern for all variants fits.
func FitsVariant(pattern, variant string) bool {
	if pattern == "" {
		return true
	}
	prefix, afterPrefix, hasStar := strings.Cut(pattern, anyText)
	if !hasStar {
		return variant == pattern
	}
	rest, fits := strings.CutPrefix(variant, prefix)
	if !fits {
		return false
	}

	// Taking each piece at its first place leaves the most room for those that follow.
	pieces := strings.Split(afterPrefix, anyText)
	last := len(pieces) - 1
	for _, piece := range pieces[:last] {
		_, rest, fits = strings.Cut(rest, piece)
		if !fits {
			return false
		}
	}
	return strings.HasSuffix(rest, pieces[last])
}

// FitsEveryVariant reports whether a pattern narrows nothing, so that a job need not know its variant to apply it.
func FitsEveryVariant(pattern string) bool {
	return FitsVariant(pattern, "")
}

// VariantsMayOverlap reports whether some variant could match both of two patterns.
func VariantsMayOverlap(a, b string) bool {
	if a == "" || b == "" {
		return true
	}
	if !strings.Contains(a, anyText) {
		return FitsVariant(b, a)
	}
	if !strings.Contains(b, anyText) {
		return FitsVariant(a, b)
	}

	// A name can hold the middles of both, one after the other, so only their ends can clash.
	startA, endA := endsOf(a)
	startB, endB := endsOf(b)
	startsAgree := strings.HasPrefix(startA, startB) || strings.HasPrefix(startB, startA)
	endsAgree := strings.HasSuffix(endA, endB) || strings.HasSuffix(endB, endA)
	return startsAgree && endsAgree
}

// endsOf returns the text before a pattern's first star, and that after its last.
func endsOf(pattern string) (start, end string) {
	pieces := strings.Split(pattern, anyText)
	return pieces[0], pieces[len(pieces)-1]
}

// CheckVariantPattern refuses a pattern that no variant's name could match.
func CheckVariantPattern(pattern string) error {
	if pattern != strings.TrimSpace(pattern) {
		return refusal.Invalid("the pattern %.60q starts or ends with a space, which no variant does; take that out", pattern)
	}
	return refusal.CheckName("a variant", pattern)
}

// DependsOnVariant reports whether some of the snapshot's rules hold only in some variants.
func (s Snapshot) DependsOnVariant() bool {
	return slices.ContainsFunc(s.Rules, (*Rule).isForSomeVariants) || slices.ContainsFunc(s.Dormant, (*Rule).isForSomeVariants)
}

func (q *Rule) isForSomeVariants() bool { return !FitsEveryVariant(q.Variant) }

// InVariant returns the snapshot of a job in a variant, with the rules for other variants set aside.
// This is the one place where a rule's variant takes effect, so runners, lanes and shards never see such rules.
func (s Snapshot) InVariant(variant string) Snapshot {
	s.Variant = variant
	if !s.DependsOnVariant() {
		return s
	}

	s.OtherVariants = slices.Clip(s.OtherVariants)
	keepFitting := func(rules []*Rule) (fitting []*Rule) {
		for _, q := range rules {
			if FitsVariant(q.Variant, variant) {
				fitting = append(fitting, q)
			} else {
				s.OtherVariants = append(s.OtherVariants, q)
			}
		}
		return fitting
	}
	s.Rules = keepFitting(s.Rules)
	s.Dormant = keepFitting(s.Dormant)
	return s
}

// InVariants returns the words that follow a rule's name to give its pattern of variants, or "" if it has none.
func InVariants(pattern string) string {
	if pattern == "" {
		return ""
	}
	return fmt.Sprintf(" in the variants %q", pattern)
}
