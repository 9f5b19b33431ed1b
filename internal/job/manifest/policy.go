package manifest

import (
	"cmp"
	"regexp"
	"strings"

	"sickbay/internal/core/rule"
	"sickbay/internal/core/trackrecord"

	"github.com/bmatcuk/doublestar/v4"
)

// A Policy bounds the entries. A limit of 0 is no limit.
type Policy struct {
	// Label is what a pull request needs for entries to apply: for all, or with ChangesOnly for those that it adds or changes.
	Label       string
	ChangesOnly bool
	// Suites, if set, are those of a repository that has several. Each entry must name one.
	Suites        []string
	TagPattern    *regexp.Regexp // nil if it is invalid
	MaxExpiryDays int
	Capacity      int
	Protected     rule.Protection
	Prune         trackrecord.Requirements
}

var policyKeys = []string{"label", "labelFor", "suites", "tagPattern", "maxExpiryDays", "capacity", "protected", "prune"}

func parsePolicy(o *object) Policy {
	p := Policy{
		Label:         o.text("label"),
		MaxExpiryDays: o.number("maxExpiryDays"),
		Capacity:      o.number("capacity"),
		Suites:        o.texts("suites"),
		ChangesOnly:   parseLabelFor(o),
		TagPattern:    parseTagPattern(o),
		Prune:         parsePruning(o.object("prune", "days", "protectedDays", "minExecutions")),
	}
	if o.has("protected") {
		p.Protected = parseProtection(o.object("protected", "tags", "paths", "maxExpiryDays"), p.MaxExpiryDays)
	}
	return p
}

// parseLabelFor reports whether a policy asks for its label only where entries are added or changed.
func parseLabelFor(o *object) (changesOnly bool) {
	if !o.has("labelFor") {
		return false
	}
	value := o.text("labelFor")
	if value != "" && value != "all" && value != "changes" {
		o.fault("labelFor", `%q is not a value of labelFor; write "all" or "changes"`, value)
	}
	o.require("label", `the label that "labelFor" is about`)
	return value == "changes"
}

// defaultTagPattern admits "@flake-77" and "@flake-SHOP-412", and keeps a tag
// such as "@smoke" from muting half a suite.
const defaultTagPattern = `@flake-([A-Za-z][A-Za-z0-9]*-)?[0-9]+`

// parseTagPattern returns the pattern that the whole of an entry's tag must match, or nil if the policy's is invalid.
func parseTagPattern(o *object) *regexp.Regexp {
	source := defaultTagPattern
	if o.has("tagPattern") {
		own := o.pattern("tagPattern")
		if own == nil {
			return nil
		}
		source = own.String()
	}
	whole, _ := regexp.Compile(`^(?:` + source + `)$`)
	return whole
}

// parsePruning reads how long a test must pass before its entry is pruned. By default, a protected one takes twice as long.
func parsePruning(o *object) trackrecord.Requirements {
	p := trackrecord.Requirements{
		Days:          cmp.Or(o.number("days"), trackrecord.DefaultDays),
		MinExecutions: cmp.Or(o.number("minExecutions"), trackrecord.DefaultExecutions),
	}
	p.ProtectedDays = cmp.Or(o.number("protectedDays"), 2*p.Days)
	if p.ProtectedDays < p.Days {
		o.fault("protectedDays", "protected tests would have to pass for less time than others; make it %d or more", p.Days)
	}
	return p
}

// parseProtection reads which tests have a shorter limit on expiry than generalDays, which holds for all others.
func parseProtection(o *object, generalDays int) rule.Protection {
	p := rule.Protection{Tags: o.texts("tags"), Paths: o.texts("paths")}
	o.require("maxExpiryDays", "how many days ahead a protected test's entry may expire")
	p.Days = o.number("maxExpiryDays")
	if generalDays > 0 && p.Days > generalDays {
		o.fault("maxExpiryDays", "protected tests may be quarantined for longer than others; make it %d or less", generalDays)
	}

	for _, tag := range p.Tags {
		if !strings.HasPrefix(tag, "@") {
			o.fault("tags", "the tag %q does not start with @; write %q", tag, "@"+tag)
		}
	}
	for _, path := range p.Paths {
		if !doublestar.ValidatePattern(path) || strings.Contains(path, `\`) {
			o.fault("paths", `%q is not a path pattern; write one such as "payments/**"`, path)
		}
	}
	return p
}
