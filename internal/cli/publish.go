package cli

import (
	"cmp"
	"context"
	"io"

	"sickbay/internal/cli/render"
	"sickbay/internal/core/gate"
	"sickbay/internal/job/ci"
	"sickbay/internal/job/publish"
)

// publish shows a verdict where CI puts it before people: as annotations on w, in the job's summary, and on the pull request.
// Nothing that goes wrong here changes the verdict.
func (a *app) publish(ctx context.Context, w io.Writer, j judgement) {
	ctx = context.WithoutCancel(ctx) // an interrupted run has a verdict too
	v := j.verdict
	options := j.options(a, nil)

	summary := a.summary
	if ci.Platform(a.Env) == ci.GitHub {
		locator := publish.NewSourceLocator(ctx, a.repo, a.manifestFile())
		_ = render.Annotations(w, v, locator, options) // the verdict itself went to the same stream
		summary = cmp.Or(summary, publish.StepSummary(a.Env))
	}
	if summary == "" && !a.comment {
		return
	}

	suite := a.suiteID(ctx)
	markdown := render.Markdown(v, render.MarkdownOptions{
		Options: options,
		Title:   suite,
		Now:     a.Now(),
		Since:   publish.EntryDates(ctx, a.repo, a.manifestFile()),
	})
	a.appendSummary(summary, markdown)

	if a.comment {
		noteworthy := v.Decision != gate.Pass || v.Excused() > 0
		comment := publish.VerdictComment{Suite: suite, Markdown: markdown, Noteworthy: noteworthy}
		if err := comment.Post(ctx, a.review(ctx)); err != nil {
			a.notify("the pull request's comment was not written: " + err.Error())
		}
	}
}

// appendSummary adds Markdown to a summary's file, if there is one. A failure is only a notice.
func (a *app) appendSummary(file, markdown string) {
	if file == "" {
		return
	}
	if err := publish.AppendSummary(a.repo.Abs(file), markdown); err != nil {
		a.notify(err.Error())
	}
}
