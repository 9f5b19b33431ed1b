package prune

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/trackrecord"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/manifest"
	"sickbay/internal/tracker"
)

// ReminderIssues are the issues that a manifest's entries call for.
type ReminderIssues struct {
	Manifest *manifest.Manifest
	// File is its path in the repository, which may have several.
	File string
}

// A marker is the manifest's prefix, a key of the entry, and what the issue is about.
func (r ReminderIssues) prefix() string { return "<!-- sickbay manifest " + digest(r.File) + " " }

func (r ReminderIssues) ofEntry(e manifest.Entry) string {
	return r.prefix() + digest(e.Test, e.Tag, e.Scope, e.Project, e.Suite) + " "
}

// ofExpiry has the date, so that each renewal ends one warning, and the next mentions the owner afresh.
func (r ReminderIssues) ofExpiry(e manifest.Entry) string {
	return r.ofEntry(e) + "expires " + e.Expires.Format(time.DateOnly) + " -->"
}

func digest(fields ...string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.Join(fields, "\x00"))))
}

// Obsolete reports whether a marker is that of an entry that has gone, or of an expiry that has been put off.
func (r ReminderIssues) Obsolete(marker string) bool {
	return strings.HasPrefix(marker, r.prefix()) && !slices.ContainsFunc(r.Manifest.Entries, func(e manifest.Entry) bool {
		return marker == r.ofExpiry(e) || strings.HasPrefix(marker, r.ofEntry(e)+"fails ")
	})
}

// Issues returns a warning of each expiry, an issue for each failing test, and the closing of each that has recovered.
func (r ReminderIssues) Issues(findings []Proposal) (issues []tracker.Issue) {
	for _, f := range findings {
		if f.Expiring && !slices.ContainsFunc(issues, func(i tracker.Issue) bool { return i.Marker == r.ofExpiry(f.Entry) }) {
			issues = append(issues, r.warning(f))
		}
	}
	for _, p := range Patients(findings, r.Manifest.Policy.Prune) {
		issue := tracker.Issue{Marker: r.ofEntry(p.Entry) + "fails " + digest(p.Suite, p.ID()) + " -->", Open: p.Status >= Failing}
		if issue.Open {
			issue.Title, issue.Body = r.failing(p)
		}
		if p.Status != Unproven {
			issues = append(issues, issue)
		}
	}
	return issues
}

func (r ReminderIssues) warning(f Proposal) tracker.Issue {
	e, date := f.Entry, f.Entry.Expires.Format(time.DateOnly)
	advice := "Fix its tests and run `sickbay manifest remove`, or run `sickbay manifest renew`."
	if f.Action == trackrecord.Remove {
		advice = "It is ready to go: merge the clean-up, or run `sickbay manifest prune --write`."
	}
	return tracker.Issue{
		Marker: r.ofExpiry(e), Open: true, Title: wording.Line(fmt.Sprintf("Quarantine expires on %s: %s", date, e.Selector)),
		Body: fmt.Sprintf("%s: from 00:00 UTC on %s, this entry blocks every build. %s\n\n%s\n%s", mention(e.Owner), date, advice, wording.Code(f.Why), r.terms(e)),
	}
}

func (r ReminderIssues) failing(p *Patient) (title, body string) {
	var b strings.Builder
	title, news := "Quarantined test is failing: ", "is quarantined, and still fails"
	if p.Status == Broken {
		title, news = "Quarantined test fails every time: ", "fails every time. That is **a defect, not a flake**, and its quarantine hides it"
	}
	fmt.Fprintf(&b, "%s: %s, of the suite %s, %s.\n", mention(p.Entry.Owner), wording.Code(p.String()), wording.Code(p.Suite), news)
	var failed []trackrecord.Record
	for _, t := range p.Parts {
		failed = append(failed, t.Failing()...)
	}
	wording.WriteSection(&b, "\n| Test | Failed | Passed on a retry | Executions | In days | Last failure |\n|---|---|---|---|---|---|\n", failed, func(t trackrecord.Record) string {
		return wording.TableRow(wording.Code(t.String()), fmt.Sprint(t.Failed), fmt.Sprint(t.Flaky), fmt.Sprint(t.Executions()), fmt.Sprint(t.Days), t.LastFailed.Format(time.DateOnly)+" "+wording.Link(t.FailedAt))
	})
	fmt.Fprintf(&b, "%s\nThis closes when the test has passed %s in a row and no variant still fails it, or its entry is removed.\n", r.terms(p.Entry), wording.Count(r.Manifest.Policy.Prune.MinExecutions, "time", "times"))
	return wording.Line(title + p.String()), b.String()
}

func (r ReminderIssues) terms(e manifest.Entry) string {
	return "\n| Entry | In | Reason | Issue | Expires |\n|---|---|---|---|---|\n" +
		wording.TableRow(wording.Code(e.String()), wording.Code(r.File), wording.Code(e.Reason), wording.Link(e.Issue), e.Expires.Format(time.DateOnly))
}

// mention returns an owner so that GitHub tells them, if it is nothing but users and teams.
func mention(owner string) string {
	const one = `@[A-Za-z0-9][\w-]*(/[A-Za-z0-9][\w.-]*)?`
	if regexp.MustCompile(`^` + one + `(,? ` + one + `){0,9}$`).MatchString(owner) {
		return owner
	}
	return wording.Code(owner)
}
