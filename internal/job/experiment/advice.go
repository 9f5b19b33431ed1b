package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/triage"
	"sickbay/internal/job/checkout/source"

	"al.essio.dev/pkg/shellescape"
)

// advisedQuarantineDays is how long the quarantine lasts that a note proposes.
const advisedQuarantineDays = 14

// ownersFor returns who fills the role that a note is addressed to.
// Where CODEOWNERS gives that role nobody, it returns the subject's own owners.
func (l *Lab) ownersFor(ctx context.Context, note *triage.Note) []string {
	tree := source.New(l.Repo)
	declaringFile := func(test *result.Result) string {
		file, _ := tree.FailingLine(ctx, test)
		return file
	}

	var files []string
	switch note.Owner.Role {
	case triage.PolluterOwner:
		for _, finding := range note.Findings {
			for _, culprit := range l.testsBehind(finding.Culprits) {
				files = append(files, declaringFile(culprit))
			}
		}
	case triage.ProductOwner:
		files = tree.Product(ctx, l.subject, note.Failure.Message)
	case triage.PipelineOwner:
		files = tree.Pipelines(ctx)
	case triage.TestOwner:
		files = nil
	}

	if owners := tree.OwnersOf(ctx, files...); owners != nil {
		return owners
	}
	return tree.OwnersOf(ctx, declaringFile(l.subject))
}

// addCommands gives a note the commands that reproduce its first finding, and that verify a fix.
func (l *Lab) addCommands(note *model.Triage) {
	if len(note.Findings) == 0 {
		return
	}
	if first := note.Findings[0]; first.Baseline.Failed > 0 {
		note.Reproduce = l.reproduceCommand(first)
	}
	// Where verify is also the way to reproduce the failure, the note gives it only once.
	if verify := l.verifyCommand(); verify != note.Reproduce {
		note.Verify = verify
	}
}

// reproduceCommand returns the runner's own command for a finding, or else sickbay's, which replays the note.
func (l *Lab) reproduceCommand(finding triage.Finding) string {
	if finding.Command == nil {
		return l.verifyCommand()
	}

	var launcher []string
	settings := triage.Conditions{Env: finding.Conditions.Env, Seeds: finding.Conditions.Seeds}
	if assignments := variables(settings, nil); assignments != nil {
		launcher = append([]string{"env"}, assignments...)
	}
	if cpus := finding.Conditions.CPUs; cpus > 0 {
		launcher = append(launcher, "taskset", "-c", fmt.Sprint("0-", cpus-1))
	}
	command := l.commandLine(launcher, finding.Command)
	if finding.Tries > 1 {
		return fmt.Sprintf("(for try in $(seq %d); do %s || exit; done)", finding.Tries, command)
	}
	return command
}

// verifyCommand returns the command that proves a fix of the subject.
func (l *Lab) verifyCommand() string {
	words := []string{"sickbay", "verify", l.selector.Test, "--scope", l.selector.Scope}
	if l.subject.Project != "" {
		words = append(words, "--project", l.subject.Project)
	}
	words = append(words, "--")
	return l.commandLine(words, l.spec.Command)
}

// ruleInForce returns the rule that quarantines the subject outright, from the manifest or else the history, or nil.
func (l *Lab) ruleInForce(ctx context.Context, manifest []*rule.Rule) *rule.Rule {
	// If the history fails, storing the note will say what is wrong.
	snapshot, _ := client.Call(ctx, l.Client, api.GetSnapshot, api.SnapshotIn{InSuite: l.Suite})
	stored := snapshot.Model()
	// A test is often triaged on another machine than the one where it is quarantined, so a rule for any variant counts.
	return l.RuleFor(slices.Concat(manifest, stored.Grants(nil), stored.GrantsInOtherVariants(nil)))
}

// addQuarantineAdvice tells in a note of the rule that quarantines the subject, which may be nil. Unless that
// rule has an end, it adds the command for a quarantine that has one. A test that is just broken gets no such command.
func (l *Lab) addQuarantineAdvice(note *model.Triage, inForce *rule.Rule) {
	if inForce != nil {
		note.Quarantined = true
		note.Issue = inForce.Issue
		if !inForce.Expires.IsZero() {
			note.Expiry = inForce.Expires.Format(time.DateOnly)
			return
		}
	}
	if note.Classification == triage.Broken {
		return
	}

	expiry := l.Now().UTC().AddDate(0, 0, advisedQuarantineDays).Format(time.DateOnly)
	if !note.Quarantined {
		note.Expiry = expiry
	}
	note.Quarantine = shellescape.QuoteCommand([]string{
		"sickbay", "manifest", "add", l.selector.Test,
		"--scope", l.selector.Scope,
		"--owner", cmp.Or(strings.Join(note.Owner.Names, " "), "OWNER"),
		"--issue", cmp.Or(note.Issue, "ISSUE"),
		"--reason", "Triage: " + string(note.Classification),
		"--expires-on", expiry,
	})
}
