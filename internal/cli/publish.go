package cli

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/ci"
	"sickbay/internal/tracker"
)

// publish shows a verdict where CI puts it before people. Nothing that goes wrong here changes it.
func (a *app) publish(ctx context.Context, w io.Writer, v gate.Verdict) {
	ctx, job := context.WithoutCancel(ctx), ci.Platform(a.Env)
	summary := a.summary
	if job == ci.GitHub {
		_ = render.Annotations(w, v, locator{ctx, a, source.New(a.repo)}, a.renderOptions(nil)) // the verdict itself went to the same stream
		summary = cmp.Or(summary, a.Env.Get("GITHUB_STEP_SUMMARY"))
	}
	if summary == "" && !a.comment {
		return
	}
	page := render.MarkdownOptions{Options: a.renderOptions(nil), Title: a.suiteID(ctx), Now: a.Now(), Since: a.entryDates(ctx)}
	text := render.Markdown(v, page)
	if summary != "" {
		if err := appendTo(a.repo.Abs(summary), text+"\n"); err != nil {
			a.notify("the summary was not written: " + err.Error())
		}
	}
	if a.comment {
		// A pull request with nothing to say gets no comment, but one that is there must not go stale.
		if err := a.postComment(ctx, page.Title, text, v.Decision != gate.Pass || v.Excused() > 0); err != nil {
			a.notify("the pull request's comment was not written: " + err.Error())
		}
	}
}

func appendTo(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

func (a *app) postComment(ctx context.Context, suite, text string, create bool) error {
	r := a.review(ctx)
	c, canAsk := r.GitHub()
	switch {
	case r.Job.PullRequest == "":
		return nil
	case !canAsk:
		return errors.New("it needs GitHub Actions, and SICKBAY_GITHUB_TOKEN in the step's env")
	}
	marker := fmt.Sprintf("<!-- sickbay %.6x -->", sha256.Sum256([]byte(suite)))
	err := c.Comment(ctx, r.Job.PullRequest, marker, text+"\n[The run]("+r.Job.URL+")\n", create)
	if _, refused := errors.AsType[tracker.DeniedError](err); refused {
		return fmt.Errorf(`%w; it needs the permission "pull-requests: write", which a fork's job never has`, err)
	}
	return err
}

// entryDates returns a function that asks git when an entry came. A shallow clone cannot say.
func (a *app) entryDates(ctx context.Context) func(*rule.Rule) time.Time {
	dates := map[*rule.Rule]time.Time{}
	shallow, _ := a.repo.Git(ctx, "rev-parse", "--is-shallow-repository")
	return func(q *rule.Rule) time.Time {
		if _, known := dates[q]; !known && shallow == "false" {
			log, _ := a.repo.Git(ctx, "log", "--format=%cI", "--max-count=1", `-S"`+q.String()+`"`, "--", a.manifestFile().Path)
			dates[q], _ = time.Parse(time.RFC3339, log)
		}
		return dates[q]
	}
}

type locator struct {
	ctx context.Context
	*app
	tree *source.Tree
}

func (l locator) OfResult(r *result.Result) (file string, line int) {
	return l.tree.FailingLine(l.ctx, r)
}

// OfMessage knows the messages that start with a line of the manifest.
func (l locator) OfMessage(message string) (file string, line int) {
	manifest := l.manifestFile()
	rest, ok := strings.CutPrefix(message, manifest.Name+":")
	if !ok {
		return "", 0
	}
	number, _, _ := strings.Cut(rest, ":")
	line, _ = strconv.Atoi(number)
	file, _ = filepath.Rel(l.repo.Root, manifest.Path)
	return filepath.ToSlash(file), line
}
