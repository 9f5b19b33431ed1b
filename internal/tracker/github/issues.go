package github

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// An Issue is how one should be. An empty Title or Body leaves what is there.
type Issue struct {
	// Marker is an HTML comment that tells it from all others. It is the first line of the body.
	Marker      string
	Title, Body string
	Open        bool
}

// issueLabel narrows the list, which would otherwise hold all of a repository's issues and pull requests.
const issueLabel = "sickbay"

// GitHub refuses more characters than these.
const longestTitle, longestBody = 256, 65_536

// issueText is what can be changed of an issue.
type issueText struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	State string `json:"state,omitempty"`
}

type keptIssue struct {
	issueText
	Number      int
	URL         string `json:"html_url"`
	User        user
	PullRequest *struct{} `json:"pull_request"`
}

func (k keptIssue) marker() string {
	line, _, _ := strings.Cut(k.Body, "\n")
	return strings.TrimSpace(line)
}

// KeepIssues keeps one issue for each marker: it updates, closes or reopens the token's own, and makes one only if it
// should be open. It returns an address for each, which is empty where there is no issue, or an error came first.
func (c Client) KeepIssues(ctx context.Context, issues ...Issue) (urls []string, err error) {
	if len(issues) == 0 {
		return nil, nil
	}
	kept, err := c.ownIssues(ctx)
	if err != nil {
		return make([]string, len(issues)), err
	}
	return c.keep(ctx, kept, issues)
}

// SweepIssues is KeepIssues, and also closes each other issue whose marker is obsolete.
func (c Client) SweepIssues(ctx context.Context, obsolete func(marker string) bool, issues ...Issue) (urls []string, err error) {
	kept, err := c.ownIssues(ctx)
	if err != nil {
		return make([]string, len(issues)), err
	}
	all := slices.Clone(issues)
	for _, k := range kept {
		if m := k.marker(); obsolete(m) && !slices.ContainsFunc(all, func(i Issue) bool { return i.Marker == m }) {
			all = append(all, Issue{Marker: m})
		}
	}
	urls, err = c.keep(ctx, kept, all)
	return urls[:len(issues)], err
}

func (c Client) ownIssues(ctx context.Context) ([]keptIssue, error) {
	self, err := c.self(ctx)
	if err != nil {
		return nil, err
	}
	all, err := list[keptIssue](ctx, c, "/issues", "state=all", "labels="+issueLabel)
	return slices.DeleteFunc(all, func(k keptIssue) bool { return k.PullRequest != nil || !self.is(k.User) }), err
}

func (c Client) keep(ctx context.Context, kept []keptIssue, issues []Issue) ([]string, error) {
	urls, wrote := make([]string, len(issues)), false
	for n, issue := range issues {
		i := slices.IndexFunc(kept, func(k keptIssue) bool { return k.marker() == issue.Marker })
		if i < 0 && !issue.Open {
			continue
		}
		if i < 0 {
			i, kept = len(kept), append(kept, keptIssue{})
		}
		if text := issue.over(kept[i].issueText); text != kept[i].issueText {
			if wrote { // GitHub asks for a second between writes
				if err := c.Sleep(ctx, time.Second); err != nil {
					return urls, err
				}
			}
			if err := c.writeIssue(ctx, &kept[i], text); err != nil {
				return urls, err
			}
			wrote = true
		}
		urls[n] = kept[i].URL
	}
	return urls, nil
}

func (c Client) writeIssue(ctx context.Context, k *keptIssue, text issueText) (err error) {
	if k.Number == 0 {
		_, err = c.call(ctx, http.MethodPost, c.inRepository("/issues"), map[string]any{"title": text.Title, "body": text.Body, "labels": []string{issueLabel}}, k)
	} else {
		_, err = c.call(ctx, http.MethodPatch, c.inRepository(fmt.Sprint("/issues/", k.Number)), text, k)
	}
	return err
}

// over returns the text that replaces an issue's old one.
func (i Issue) over(old issueText) issueText {
	text := issueText{Title: cmp.Or(cut(strings.Join(strings.Fields(i.Title), " "), longestTitle), old.Title), Body: old.Body, State: "closed"}
	if i.Body != "" || old.Body == "" {
		text.Body = cut(i.Marker+"\n"+i.Body, longestBody)
	}
	if i.Open {
		text.State = "open"
	}
	return text
}

// cut returns text as GitHub would give it back, so that the two can be compared: valid, trimmed and not too long.
func cut(text string, most int) string {
	chars := []rune(strings.TrimSpace(text))
	if len(chars) > most {
		chars = append(chars[:most-1], '…')
	}
	return string(chars)
}
