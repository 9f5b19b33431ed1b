package notify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/tracker"
	"sickbay/internal/tracker/trackers"
)

// keepIssues brings the issue of each notice's cause in line with the alarms of now, so a second attempt does no harm.
func keepIssues(ctx context.Context, client *http.Client, e model.Endpoint, m Message) error {
	var causes []string
	var issues []tracker.Issue
	for _, n := range m.Notices {
		if n.Cause != "" && !slices.Contains(causes, n.Cause) {
			causes = append(causes, n.Cause)
			issues = append(issues, newIssue(m.Suite, n.Cause, slices.DeleteFunc(slices.Clone(m.Alarms), func(a model.Alarm) bool { return a.Cause != n.Cause })))
		}
	}
	kind, found := trackers.Named(string(e.Kind))
	if !found {
		return &RetryError{Cause: fmt.Errorf("this sickbay knows no channel of the kind %s", e.Kind), Final: true}
	}
	conn := tracker.Connection{API: e.URL, Project: e.Repository, Token: e.Secret, HTTP: client, Now: m.Now}
	_, err := kind.Open(conn).KeepIssues(ctx, issues...)
	return err
}

// newIssue returns an open one that lists some alarms. With none it is closed, and keeps its last text.
func newIssue(suite, cause string, alarms []model.Alarm) tracker.Issue {
	issue := tracker.Issue{Marker: fmt.Sprintf("<!-- sickbay cause %.4x %s -->", sha256.Sum256([]byte(suite)), cause), Open: len(alarms) > 0}
	if !issue.Open {
		return issue
	}
	// Names and messages stand only in indented blocks, where they format nothing and mention no one.
	var body strings.Builder
	line := func(text string) {
		body.WriteString("    " + cut(strings.Join(strings.Fields(text), " "), longestNotice) + "\n")
	}
	body.WriteString("sickbay is alarmed at these tests, and closes this issue when all have recovered.\n\n")
	line("Suite: " + suite)
	const mostInIssue = 25
	for _, a := range alarms[:min(len(alarms), mostInIssue)] {
		body.WriteString("\n")
		line(a.String())
		line(fmt.Sprintf("%s, since %s: %s", a.Automation, a.Since.Format(time.DateOnly), a.Evidence))
		if a.Signature != "" {
			line("Fails with: " + string(a.Signature))
		}
		if len(a.Owners) > 0 {
			line("Owners: " + strings.Join(a.Owners, " "))
		}
	}
	if more := len(alarms) - mostInIssue; more > 0 {
		fmt.Fprintf(&body, "\nAnd %d more, which `sickbay suite alarms` lists.\n", more)
	}
	name := "`" + cut(strings.ReplaceAll(alarms[0].Name, "`", "'"), 200) + "`" // as code
	issue.Body, issue.Title = body.String(), "Failing test: "+name
	if others := slices.DeleteFunc(slices.Clone(alarms), func(a model.Alarm) bool { return a.ID == alarms[0].ID }); len(others) > 0 {
		issue.Title = fmt.Sprintf("Failing tests: %s and %d more", name, len(others))
	}
	return issue
}
