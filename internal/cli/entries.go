package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/manifest"

	"github.com/spf13/cobra"
)

type addFlags struct {
	draft   manifest.Draft
	reports []string
}

func (a *app) addCommand() *cobra.Command {
	var f addFlags
	cmd := &cobra.Command{
		Use:   "add TEST|@TAG",
		Short: "Quarantine a test",
		Long: `Add an entry to the manifest. TEST is a test's ID, its full name or its own last
title. Its scope is given with --scope, or found in a --report, or is the file of
a pytest node ID. At a terminal, a missing owner, issue or reason is asked for.`,
		Example: `  sickbay manifest add TestCart/applies_coupon --scope example.com/shop/cart \
    --owner @shop/cart --issue SHOP-412 --reason "Depends on map order"
  sickbay manifest add tests/test_cart.py::test_total --failure TimeoutError
  sickbay manifest add tests/test_cart.py::test_lock --variant '*windows*'
  sickbay manifest add "adds an item" --report jest.json
  sickbay manifest add @flake-77 --expires-on 2027-02-03`,
		Args: oneTestOrTag,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(a, cmd, args[0]) },
	}

	entryFlags(cmd, &f.draft.Selector)
	termFlags(cmd, &f.draft)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.reports, "report", nil, "find the test's scope in this `REPORT`")
	flags.StringVar(&f.draft.Owner, "owner", "", "the person or `TEAM` who will fix the test")
	flags.StringVar(&f.draft.Issue, "issue", "", "the `LINK` or key of the issue that tracks the fix")
	flags.StringVar(&f.draft.Action, "action", "", "the `ACTION`: mute, to run it and excuse its failure (default), or skip")
	completeWith(cmd, "action", string(rule.Mute), string(rule.Skip))
	flags.StringVar(&f.draft.Failure, "failure", "", "excuse only failures that match this `REGEXP`")
	return cmd
}

func (f addFlags) run(a *app, cmd *cobra.Command, testOrTag string) error {
	d := f.draft
	d.Selector = selector(testOrTag, d.Selector)
	d.Suite = cmp.Or(a.suite, a.lookup().SuiteForEntries())
	if d.Test != "" && !cmd.Flags().Changed("scope") {
		scoped, err := a.findScope(cmd, d.Selector, f.reports)
		if err != nil {
			return err
		}
		d.Selector = scoped
	}

	err := a.ask(cmd,
		question{flag: "owner", prompt: "Who will fix it?", answer: &d.Owner},
		question{flag: "issue", prompt: "Which issue tracks the fix?", answer: &d.Issue},
		question{flag: "reason", prompt: "What is known of why it fails?", answer: &d.Reason},
	)
	if err != nil {
		return err
	}

	entry, err := a.manifestFile().Update(manifest.Add(d), a.Now())
	if err != nil {
		return err
	}
	if lasting := result.LastingText(d.Test); lasting != d.Test {
		a.notify(fmt.Sprintf("the entry holds only for this very seed or address; for any, name the test %q", lasting))
	}
	return showEdit(a, entry, describeEdit("added", entry)+describeExpiry(entry))
}

func (a *app) renewCommand() *cobra.Command {
	var d manifest.Draft
	cmd := &cobra.Command{
		Use:               "renew TEST|@TAG",
		Short:             "Give an entry, expired or not, a new expiry and reason",
		Example:           `  sickbay manifest renew TestCart/applies_coupon --reason "The fix waits for the cache rewrite"`,
		Args:              oneTestOrTag,
		ValidArgsFunction: a.completeEntries,
		RunE: func(cmd *cobra.Command, args []string) error {
			reason := question{flag: "reason", prompt: "Why does it still need to be quarantined?", answer: &d.Reason}
			if err := a.ask(cmd, reason); err != nil {
				return err
			}

			renewal := manifest.Renew(selector(args[0], d.Selector), a.suite, d.Reason, d.ExpiresOn)
			entry, err := a.manifestFile().Update(renewal, a.Now())
			if err != nil {
				return err
			}
			return showEdit(a, entry, describeEdit("renewed", entry)+describeExpiry(entry))
		},
	}
	entryFlags(cmd, &d.Selector)
	termFlags(cmd, &d)
	return cmd
}

func (a *app) removeCommand() *cobra.Command {
	var which rule.Selector
	cmd := &cobra.Command{
		Use:               "remove TEST|@TAG",
		Short:             "Return a test to the gate",
		Example:           "  sickbay manifest remove TestCart/applies_coupon",
		Args:              oneTestOrTag,
		ValidArgsFunction: a.completeEntries,
		RunE: func(_ *cobra.Command, args []string) error {
			entry, err := a.manifestFile().Update(manifest.Remove(selector(args[0], which), a.suite), a.Now())
			if err != nil {
				return err
			}
			return showEdit(a, entry, describeEdit("removed", entry))
		},
	}
	entryFlags(cmd, &which)
	return cmd
}

func selectorFlags(cmd *cobra.Command, s *rule.Selector) {
	cmd.Flags().StringVar(&s.Scope, "scope", "", "the test's file, class or package, as the verdict gives it (`SCOPE`)")
	cmd.Flags().StringVar(&s.Project, "project", "", "only in this Playwright or TestNG `PROJECT`")
}

// entryFlags adds the flags that narrow an entry.
func entryFlags(cmd *cobra.Command, s *rule.Selector) {
	selectorFlags(cmd, s)
	variantPatternFlag(cmd, &s.Variant)
}

func variantPatternFlag(cmd *cobra.Command, pattern *string) {
	cmd.Flags().StringVar(pattern, "variant", "", "only in variants that match this `PATTERN`, where * is any text")
}

func termFlags(cmd *cobra.Command, d *manifest.Draft) {
	cmd.Flags().StringVar(&d.Reason, "reason", "", "why the test needs to be quarantined, as `TEXT`")
	cmd.Flags().StringVar(&d.ExpiresOn, "expires-on", "",
		"the `YYYY-MM-DD` from which the entry blocks (default a Wednesday, two to three weeks ahead)")
}

func oneTestOrTag(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || strings.TrimSpace(args[0]) == "" {
		return usage(cmd, "name one test or tag, in quotes if it has spaces")
	}
	return refuseEmptyLimits(cmd, "variant")
}

// selector completes s with what an argument names: a tag, a pytest node ID with its file, or any other name of a test.
func selector(arg string, s rule.Selector) rule.Selector {
	isTag := strings.HasPrefix(arg, "@") && !strings.Contains(arg, " ")
	file, test, found := strings.Cut(arg, ".py::")
	isNodeID := found && !strings.Contains(file, "[") // after a bracket, ".py::" is in a parameter

	switch {
	case isTag:
		s.Tag = arg
	case isNodeID && s.Scope == "":
		s.Test = test
		s.Scope = file + ".py"
	default:
		s.Test = arg
	}
	return s
}

// findScope gives a test the scope without which a namesake could share its entry.
func (a *app) findScope(cmd *cobra.Command, s rule.Selector, reports []string) (rule.Selector, error) {
	if s.Scope != "" { // a node ID's file, which is relative to the working directory
		s.Scope = a.repo.Locate(s.Scope)
		return s, nil
	}
	if len(reports) == 0 {
		return s, usage(cmd, "give the test's package, file or class with --scope, or a report that has the test with --report")
	}
	in, err := a.loadInputs(reports)
	if err != nil {
		return s, err
	}
	switch fits := rule.Resolve(s, in.results()); len(fits) {
	case 0:
		return s, fmt.Errorf("no test in the reports is named %q; give its full name or its own last title, exactly", s.Test)
	case 1:
		s.Scope = fits[0].Scope
		return s, nil
	default:
		tests := api.Each(fits, func(fit rule.NameFit) result.Test { return fit.Test })
		return s, fmt.Errorf("%q fits several tests, so give one's scope or ID: %s", s.Test, rule.ListChoices(tests))
	}
}

func describeEdit(did string, entry manifest.Entry) string {
	return fmt.Sprintf("%s: %s %q%s", entry.Source, did, entry.Selector, rule.InVariants(entry.Variant))
}

func describeExpiry(entry manifest.Entry) string {
	return fmt.Sprintf(", which expires on %s %s", entry.Expires.Weekday(), entry.Expires.Format(time.DateOnly))
}

// showEdit says what was done to an entry, and warns of what is wrong with the manifest now.
func showEdit(a *app, entry manifest.Entry, message string) error {
	_, _ = fmt.Fprintln(a.textOutput(), "sickbay:", wording.Line(message)) // the edit is made, whatever becomes of this

	if m, err := a.loadManifest(); err == nil {
		snapshot := m.Snapshot("", a.Now())
		for _, warning := range snapshot.Warnings {
			a.notify("warning: " + warning)
		}
		if len(snapshot.Faults) > 0 {
			a.notify(`warning: the manifest still blocks; "sickbay manifest check" says why`)
		}
	}
	return a.showJSON(render.NewRule(&entry.Rule))
}

// completeEntries has a shell offer the manifest's entries as a command's one argument.
func (a *app) completeEntries(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	_ = a.findRepo() // the flags are parsed only now; with no repository there is no manifest
	m, err := a.loadManifest()
	if err != nil || len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}

	var names []string
	for _, e := range m.Entries {
		names = append(names, wording.Line(e.String()))
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
