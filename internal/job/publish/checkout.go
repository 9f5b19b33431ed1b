package publish

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/checkout/source"
	"sickbay/internal/job/manifest"
)

// EntryDates returns a function that asks git when an entry came into a manifest.
// That gives the zero time where git cannot say, as in a shallow clone.
func EntryDates(ctx context.Context, repo checkout.Repo, file manifest.File) func(*rule.Rule) time.Time {
	shallow, _ := repo.Git(ctx, "rev-parse", "--is-shallow-repository")
	if shallow != "false" {
		return func(*rule.Rule) time.Time { return time.Time{} }
	}

	known := map[*rule.Rule]time.Time{}
	return func(q *rule.Rule) time.Time {
		if date, asked := known[q]; asked {
			return date
		}
		// This finds the last commit that changed how often the file has the entry's name in quotes.
		committed, _ := repo.Git(ctx, "log", "--format=%cI", "--max-count=1", `-S"`+q.String()+`"`, "--", file.Path)
		known[q], _ = time.Parse(time.RFC3339, committed)
		return known[q]
	}
}

// A SourceLocator finds the lines of the checkout that annotations are about. Its paths are from the repository's root.
type SourceLocator struct {
	ctx      context.Context
	root     string
	tree     *source.Tree
	manifest manifest.File
}

// NewSourceLocator returns a locator that asks git under ctx.
func NewSourceLocator(ctx context.Context, repo checkout.Repo, file manifest.File) SourceLocator {
	return SourceLocator{ctx: ctx, root: repo.Root, tree: source.New(repo), manifest: file}
}

// OfResult returns the line at which a test failed, or else the one at which it starts.
func (l SourceLocator) OfResult(r *result.Result) (file string, line int) {
	return l.tree.FailingLine(l.ctx, r)
}

// OfMessage returns the line of the manifest that a message starts with. It knows no place for any other message.
func (l SourceLocator) OfMessage(message string) (file string, line int) {
	rest, ok := strings.CutPrefix(message, l.manifest.Name+":")
	if !ok {
		return "", 0
	}

	number, _, _ := strings.Cut(rest, ":")
	line, _ = strconv.Atoi(number)                  // a fault of the whole file has none
	file, _ = filepath.Rel(l.root, l.manifest.Path) // both are absolute
	return filepath.ToSlash(file), line
}
