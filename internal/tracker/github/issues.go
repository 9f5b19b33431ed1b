package github

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"sickbay/internal/tracker"
)

// issueLabel narrows the list of issues, which would otherwise hold all of a repository's issues and pull requests.
const issueLabel = "sickbay"

// GitHub refuses more characters than these.
const (
	longestTitle = 256
	longestBody  = 65_536
)

// pauseBetweenWrites is what GitHub asks of its clients.
const pauseBetweenWrites = time.Second

// issueText is what can be changed of an issue.
type issueText struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	State string `json:"state,omitempty"`
}

// A remoteIssue is an issue as GitHub has it. Its Number is 0 until it is created.
type remoteIssue struct {
	issueText
	Number      int
	URL         string `json:"html_url"`
	User        user
	PullRequest *struct{} `json:"pull_request"`
}

// marker returns the first line of the issue's body.
func (r remoteIssue) marker() string {
	line, _, _ := strings.Cut(r.Body, "\n")
	return strings.TrimSpace(line)
}

// KeepIssues implements tracker.Tracker.
func (c Client) KeepIssues(ctx context.Context, issues ...tracker.Issue) (urls []string, err error) {
	if len(issues) == 0 {
		return nil, nil
	}
	existing, err := c.ownIssues(ctx)
	if err != nil {
		return make([]string, len(issues)), err
	}
	return c.reconcile(ctx, existing, issues)
}

// SweepIssues implements tracker.Tracker.
func (c Client) SweepIssues(ctx context.Context, obsolete func(string) bool, issues ...tracker.Issue) (urls []string, err error) {
	existing, err := c.ownIssues(ctx)
	if err != nil {
		return make([]string, len(issues)), err
	}

	wanted := slices.Clone(issues)
	for _, remote := range existing {
		marker := remote.marker()
		isListed := slices.ContainsFunc(wanted, func(issue tracker.Issue) bool { return issue.Marker == marker })
		if obsolete(marker) && !isListed {
			wanted = append(wanted, tracker.Issue{Marker: marker, Open: false})
		}
	}
	urls, err = c.reconcile(ctx, existing, wanted)
	return urls[:len(issues)], err
}

// ownIssues returns the issues, open and closed, that the client's token wrote.
func (c Client) ownIssues(ctx context.Context) ([]remoteIssue, error) {
	self, err := c.self(ctx)
	if err != nil {
		return nil, err
	}
	labelled, err := list[remoteIssue](ctx, c, "/issues", "state=all", "labels="+issueLabel)
	if err != nil {
		return nil, err
	}

	var own []remoteIssue
	for _, remote := range labelled {
		if remote.PullRequest == nil && self.is(remote.User) {
			own = append(own, remote)
		}
	}
	return own, nil
}

// reconcile writes each wanted issue that differs from the existing one with its marker, and returns their addresses.
func (c Client) reconcile(ctx context.Context, existing []remoteIssue, wanted []tracker.Issue) ([]string, error) {
	urls := make([]string, len(wanted))
	hasWritten := false
	for n, issue := range wanted {
		i := slices.IndexFunc(existing, func(remote remoteIssue) bool { return remote.marker() == issue.Marker })
		if i < 0 && !issue.Open {
			continue
		}
		if i < 0 {
			i = len(existing)
			existing = append(existing, remoteIssue{})
		}

		remote := &existing[i]
		if text := textFor(issue, remote.issueText); text != remote.issueText {
			if hasWritten {
				if err := c.conn.Sleep(ctx, pauseBetweenWrites); err != nil {
					return urls, err
				}
			}
			if err := c.writeIssue(ctx, remote, text); err != nil {
				return urls, err
			}
			hasWritten = true
		}
		urls[n] = remote.URL
	}
	return urls, nil
}

// writeIssue creates or updates an issue, and fills it in from GitHub's reply.
func (c Client) writeIssue(ctx context.Context, remote *remoteIssue, text issueText) error {
	if remote.Number == 0 {
		body := map[string]any{"title": text.Title, "body": text.Body, "labels": []string{issueLabel}}
		_, err := c.call(ctx, http.MethodPost, c.inRepository("/issues"), body, remote)
		return err
	}
	_, err := c.call(ctx, http.MethodPatch, c.inRepository(fmt.Sprint("/issues/", remote.Number)), text, remote)
	return err
}

// textFor returns the text that replaces an issue's old one. The marker is the first line of the body.
func textFor(issue tracker.Issue, old issueText) issueText {
	text := old
	if title := strings.Join(strings.Fields(issue.Title), " "); title != "" {
		text.Title = asStored(title, longestTitle)
	}
	if issue.Body != "" || old.Body == "" {
		text.Body = asStored(issue.Marker+"\n"+issue.Body, longestBody)
	}
	text.State = "closed"
	if issue.Open {
		text.State = "open"
	}
	return text
}

// asStored returns text as GitHub would give it back, so that the two can be compared: valid, trimmed and not too long.
func asStored(text string, mostChars int) string {
	chars := []rune(strings.TrimSpace(text))
	if len(chars) > mostChars {
		chars = append(chars[:mostChars-1], '…')
	}
	return string(chars)
}
