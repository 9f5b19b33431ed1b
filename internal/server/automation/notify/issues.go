package notify

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"

	"sickbay/internal/core/model"
	"sickbay/internal/tracker"
	"sickbay/internal/tracker/trackers"
)

const (
	mostAlarmsInIssue  = 25
	longestNameInTitle = 200
)

// keepIssues brings the issue of each notice's cause in line with the alarms of now, so a second attempt does no harm.
func keepIssues(ctx context.Context, client *http.Client, e model.Endpoint, m Message) error {
	kind, found := trackers.Named(string(e.Kind))
	if !found {
		return &RetryError{Cause: fmt.Errorf("this sickbay knows no channel of the kind %s", e.Kind), Final: true}
	}

	alarmsByCause := map[string][]model.Alarm{}
	for _, alarm := range m.Alarms {
		alarmsByCause[alarm.Cause] = append(alarmsByCause[alarm.Cause], alarm)
	}
	var issues []tracker.Issue
	hasIssue := map[string]bool{}
	for _, notice := range m.Notices {
		if notice.Cause != "" && !hasIssue[notice.Cause] {
			hasIssue[notice.Cause] = true
			issues = append(issues, issueOf(m.Suite, notice.Cause, alarmsByCause[notice.Cause]))
		}
	}

	conn := tracker.Account{API: e.URL, Project: e.Repository, Token: e.Secret, HTTP: client, Now: m.Now}
	_, err := kind.Open(conn).KeepIssues(ctx, issues...)
	return err
}

// issueOf returns the issue that lists the alarms of a cause. With no alarms it is closed, and keeps its last text.
func issueOf(suite, cause string, alarms []model.Alarm) tracker.Issue {
	marker := fmt.Sprintf("<!-- sickbay cause %.4x %s -->", sha256.Sum256([]byte(suite)), cause)
	if len(alarms) == 0 {
		return tracker.Issue{Marker: marker, Open: false}
	}
	return tracker.Issue{Marker: marker, Title: issueTitle(alarms), Body: issueBody(suite, alarms), Open: true}
}

// issueTitle names the first alarm's test, and counts the alarms of other tests.
func issueTitle(alarms []model.Alarm) string {
	first := alarms[0]
	others := 0
	for _, alarm := range alarms {
		if alarm.ID != first.ID {
			others++
		}
	}
	nameAsCode := "`" + cut(strings.ReplaceAll(first.Name, "`", "'"), longestNameInTitle) + "`"
	if others == 0 {
		return "Failing test: " + nameAsCode
	}
	return fmt.Sprintf("Failing tests: %s and %d more", nameAsCode, others)
}

// issueBody lists some alarms. Names and messages stand only in indented blocks, where they format nothing and mention no one.
func issueBody(suite string, alarms []model.Alarm) string {
	var body strings.Builder
	indented := func(text string) {
		oneLine := strings.Join(strings.Fields(text), " ")
		body.WriteString("    " + cut(oneLine, longestNotice) + "\n")
	}

	body.WriteString("sickbay is alarmed at these tests, and closes this issue when all have recovered.\n\n")
	indented("Suite: " + suite)
	for _, alarm := range alarms[:min(len(alarms), mostAlarmsInIssue)] {
		body.WriteString("\n")
		indented(alarm.String())
		indented(fmt.Sprintf("%s, since %s: %s", alarm.Automation, alarm.Since.Format(time.DateOnly), alarm.Evidence))
		if alarm.Signature != "" {
			indented("Fails with: " + string(alarm.Signature))
		}
		if len(alarm.Owners) > 0 {
			indented("Owners: " + strings.Join(alarm.Owners, " "))
		}
	}
	if more := len(alarms) - mostAlarmsInIssue; more > 0 {
		fmt.Fprintf(&body, "\nAnd %d more, which `sickbay suite alarms` lists.\n", more)
	}
	return body.String()
}
