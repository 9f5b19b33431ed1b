package prune

import (
	"fmt"
	"strings"
	"time"

	"sickbay/internal/core/rule"
	"sickbay/internal/core/trackrecord"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/manifest/entrycheck"
)

// A CleanUp is what "manifest prune" proposes, or has written.
type CleanUp struct {
	Written bool           `json:"written"`
	Entries []CleanUpEntry `json:"entries"`
	Edits   []TagEdit      `json:"edits"`
	ByHand  []TagPlace     `json:"byHand"`
	// Stranded are released tests that have the marker from a place that was not found.
	Stranded []string `json:"stranded,omitempty"`
	// Issues are the addresses of those that are open.
	Issues []string `json:"issues,omitempty"`
}

// A CleanUpEntry is the proposal for one entry.
type CleanUpEntry struct {
	rule.Selector
	Suite     string             `json:"suite,omitempty"`
	Source    string             `json:"source"`
	Owner     string             `json:"owner"`
	Issue     string             `json:"issue"`
	ExpiresOn string             `json:"expiresOn"`
	Expiring  bool               `json:"expiring"`
	Proposal  trackrecord.Advice `json:"proposal"`
	Why       string             `json:"why"`
}

// A TagEdit takes tags out of a file.
type TagEdit struct {
	File     string   `json:"file"`
	Tags     []string `json:"tags"`
	Retitled bool     `json:"retitled"`
}

// A TagPlace is a line that a person has to edit.
type TagPlace struct {
	File string `json:"file"`
	Line int    `json:"line"`
	Tag  string `json:"tag"`
}

// NewCleanUp returns a proposal. Its lines are those of the files as they now are, written or not.
func NewCleanUp(findings []Proposal, changes []source.TagRemoval, written bool) CleanUp {
	c := CleanUp{Written: written, Entries: []CleanUpEntry{}, Edits: []TagEdit{}, ByHand: []TagPlace{}}
	for _, f := range findings {
		e := f.Entry
		c.Entries = append(c.Entries, CleanUpEntry{e.Selector, e.Suite, e.Source, e.Owner, e.Issue, e.Expires.Format(time.DateOnly), f.Expiring, f.Action, f.Why})
	}
	for _, change := range changes {
		if len(change.Removed) > 0 {
			c.Edits = append(c.Edits, TagEdit{change.File, change.Removed, change.Retitled})
		}
		for _, p := range change.Left {
			place := TagPlace{change.File, p.Before, p.Tag}
			if written {
				place.Line = p.After
			}
			c.ByHand = append(c.ByHand, place)
		}
	}
	return c
}

func (c CleanUp) those(action trackrecord.Advice) (entries []CleanUpEntry) {
	for _, e := range c.Entries {
		if e.Proposal == action {
			entries = append(entries, e)
		}
	}
	return entries
}

func (e CleanUpEntry) name() string { return e.String() + wording.IfSo(e.Suite != "", " of "+e.Suite) }

const (
	retitled   = ". A title changes, so its tests get new IDs and start a new history"
	markerNote = ", if it is on a test that no longer has an entry"
)

// Lines returns the proposal for a terminal.
func (c CleanUp) Lines() (lines []string) {
	for _, e := range c.Entries {
		lines = append(lines, fmt.Sprintf("%s: %s %q: %s", e.Source, e.Proposal, e.name(), e.Why))
		if e.Expiring {
			lines = append(lines, fmt.Sprintf("%s: expiring %q: it blocks from %s, and its owner is %s", e.Source, e.name(), e.ExpiresOn, e.Owner))
		}
	}
	for _, e := range c.Edits {
		lines = append(lines, fmt.Sprintf("%s: remove %s%s", e.File, strings.Join(e.Tags, " and "), wording.IfSo(e.Retitled, retitled)))
	}
	for _, p := range c.ByHand {
		lines = append(lines, fmt.Sprintf("%s:%d: remove %s by hand%s", p.File, p.Line, p.Tag, wording.IfSo(p.Tag == entrycheck.Marker, markerNote)))
	}
	for _, test := range c.Stranded {
		lines = append(lines, fmt.Sprintf("find where %s gets %s, and remove it by hand", test, entrycheck.Marker))
	}
	for _, url := range c.Issues {
		lines = append(lines, "open: "+url)
	}
	switch removed := len(c.those(trackrecord.Remove)); {
	case removed == 0:
		return append(lines, "no entry is ready to go")
	case c.Written:
		return append(lines, fmt.Sprintf("removed %s; review the changes, and commit them", wording.Count(removed, "entry", "entries")))
	default:
		return append(lines, fmt.Sprintf("%s can go; --write makes these changes", wording.Count(removed, "entry", "entries")))
	}
}

// Markdown returns the proposal as the body of a pull request. All that comes from a test or an entry is in code.
func (c CleanUp) Markdown() string {
	var b strings.Builder
	fmt.Fprintf(&b, "### Quarantine clean-up\n\n%s can go, of %d. The evidence is from trusted runs of the default branch.\n",
		wording.Count(len(c.those(trackrecord.Remove)), "entry", "entries"), len(c.Entries))
	var byHand, rest []string
	for _, p := range c.ByHand {
		byHand = append(byHand, fmt.Sprintf("- [ ] %s: remove %s%s\n", wording.Code(fmt.Sprint(p.File, ":", p.Line)), wording.Code(p.Tag), wording.IfSo(p.Tag == entrycheck.Marker, markerNote)))
	}
	for _, test := range c.Stranded {
		byHand = append(byHand, fmt.Sprintf("- [ ] Find where %s gets %s, and remove it\n", wording.Code(test), wording.Code(entrycheck.Marker)))
	}
	row := func(e CleanUpEntry) string {
		return wording.TableRow(wording.Code(e.name()), wording.IfSo(e.Proposal == trackrecord.Defect, "**Defect:** ")+wording.Code(e.Why), wording.Code(e.Owner), wording.Link(e.Issue), e.ExpiresOn+wording.IfSo(e.Expiring, " ⚠️"))
	}
	for _, e := range append(c.those(trackrecord.Defect), c.those(trackrecord.Keep)...) {
		rest = append(rest, row(e))
	}
	const columns = " | Why | Owner | Issue | Expires |\n|---|---|---|---|---|\n"
	itself := func(text string) string { return text }
	wording.WriteSection(&b, "\n| Remove"+columns, c.those(trackrecord.Remove), row)
	wording.WriteSection(&b, "\nTags that go too:\n\n", c.Edits, func(e TagEdit) string {
		return fmt.Sprintf("- %s: %s%s\n", wording.Code(e.File), wording.Code(strings.Join(e.Tags, " ")), wording.IfSo(e.Retitled, retitled))
	})
	wording.WriteSection(&b, "\nTo edit by hand:\n\n", byHand, itself)
	wording.WriteSection(&b, "\n| Keep"+columns, rest, itself)
	return b.String()
}
