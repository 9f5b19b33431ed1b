package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/cli/render"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/manifest"

	"github.com/spf13/cobra"
)

func (a *app) addCommand() *cobra.Command {
	var d manifest.Draft
	var reports []string
	cmd := &cobra.Command{
		Use:   "add TEST|@TAG",
		Short: "Quarantine a test",
		Long: `Add an entry to the manifest. TEST is a test's ID, its full name or its own last
title. Its scope is given with --scope, or found in a --report, or is the file of
a pytest node ID. At a terminal, a missing owner, issue or reason is asked for.`,
		Example: `  sickbay manifest add TestCart/applies_coupon --scope example.com/shop/cart \
    --owner @shop/cart --issue SHOP-412 --reason "Depends on map order"
  sickbay manifest add tests/test_cart.py::test_total --failure TimeoutError
  sickbay manifest add "adds an item" --report jest.json
  sickbay manifest add @flake-77 --expires-on 2027-02-03`,
		Args: oneTestOrTag,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			d.Selector, d.Suite = selector(args[0], d.Selector), a.suite
			if m, err := a.loadManifest(); err == nil && len(m.Policy.Suites) > 0 {
				d.Suite = a.namedSuite()
			}
			if d.Test != "" && !cmd.Flags().Changed("scope") {
				if d.Selector, err = a.findScope(cmd, d.Selector, reports); err != nil {
					return err
				}
			}
			err = a.ask(cmd,
				question{"owner", "Who will fix it?", &d.Owner},
				question{"issue", "Which issue tracks the fix?", &d.Issue},
				question{"reason", "What is known of why it fails?", &d.Reason})
			if err != nil {
				return err
			}
			return a.edit(manifest.Add(d), "added", true)
		},
	}
	selectorFlags(cmd, &d.Selector)
	flags := cmd.Flags()
	flags.StringArrayVar(&reports, "report", nil, "find the test's scope in this `REPORT`")
	flags.StringVar(&d.Owner, "owner", "", "the person or `TEAM` who will fix the test")
	flags.StringVar(&d.Issue, "issue", "", "the `LINK` or key of the issue that tracks the fix")
	flags.StringVar(&d.Action, "action", "", "the `ACTION`: mute, to run it and excuse its failure (default), or skip")
	flags.StringVar(&d.Failure, "failure", "", "excuse only failures that match this `REGEXP`")
	termFlags(cmd, &d)
	_ = cmd.RegisterFlagCompletionFunc("action", cobra.FixedCompletions([]string{string(rule.Mute), string(rule.Skip)}, cobra.ShellCompDirectiveNoFileComp))
	return cmd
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
			if err := a.ask(cmd, question{"reason", "Why does it still need to be quarantined?", &d.Reason}); err != nil {
				return err
			}
			return a.edit(manifest.Renew(selector(args[0], d.Selector), a.suite, d.Reason, d.ExpiresOn), "renewed", true)
		},
	}
	selectorFlags(cmd, &d.Selector)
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
			return a.edit(manifest.Remove(selector(args[0], which), a.suite), "removed", false)
		},
	}
	selectorFlags(cmd, &which)
	return cmd
}

func selectorFlags(cmd *cobra.Command, s *rule.Selector) {
	cmd.Flags().StringVar(&s.Scope, "scope", "", "the test's file, class or package, as the verdict gives it (`SCOPE`)")
	cmd.Flags().StringVar(&s.Project, "project", "", "only in this Playwright or TestNG `PROJECT`")
}

func termFlags(cmd *cobra.Command, d *manifest.Draft) {
	cmd.Flags().StringVar(&d.Reason, "reason", "", "why the test needs to be quarantined, as `TEXT`")
	cmd.Flags().StringVar(&d.ExpiresOn, "expires-on", "", "the `YYYY-MM-DD` from which the entry blocks (default a Wednesday, two to three weeks ahead)")
}

func oneTestOrTag(cmd *cobra.Command, args []string) error {
	if len(args) != 1 || strings.TrimSpace(args[0]) == "" {
		return usage(cmd, "name one test or tag, in quotes if it has spaces")
	}
	return nil
}

// selector completes s with what an argument names.
func selector(arg string, s rule.Selector) rule.Selector {
	switch file, test, isNodeID := strings.Cut(arg, ".py::"); {
	case strings.HasPrefix(arg, "@") && !strings.Contains(arg, " "):
		s.Tag = arg
	case isNodeID && s.Scope == "" && !strings.Contains(file, "["):
		s.Test, s.Scope = test, file+".py"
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

type question struct {
	flag, prompt string
	answer       *string
}

// ask gets the answers that flags did not give, if there is someone to ask.
func (a *app) ask(cmd *cobra.Command, questions ...question) error {
	var missing []string
	var pasted string
	typed := bufio.NewScanner(a.Stdin)
	for _, q := range questions {
		if *q.answer == strings.ToUpper(q.flag) { // the placeholder of a command that sickbay printed
			*q.answer, pasted = "", " in place of the words in capitals"
		}
		if *q.answer == "" && isTerminal(a.Stdin) {
			_, _ = fmt.Fprint(a.Stderr, q.prompt, " ")
			typed.Scan()
			*q.answer = typed.Text()
		}
		if *q.answer = strings.TrimSpace(*q.answer); *q.answer == "" {
			missing = append(missing, fmt.Sprintf("--%s (%s)", q.flag, q.prompt))
		}
	}
	if missing != nil {
		return usage(cmd, "give %s%s", strings.Join(missing, ", "), pasted)
	}
	return nil
}

// edit changes the manifest and says what it did.
func (a *app) edit(edit manifest.Edit, did string, remains bool) error {
	entry, err := a.manifestFile().Update(edit, a.Now())
	if err != nil {
		return err
	}
	message := fmt.Sprintf("%s: %s %q", entry.Source, did, entry.Selector)
	if remains {
		message += entry.Expires.Format(", which expires on Monday " + time.DateOnly)
	}
	_, _ = fmt.Fprintln(a.textOutput(), "sickbay:", wording.Line(message))
	if m, err := a.loadManifest(); err == nil {
		s := m.Snapshot("", a.Now())
		for _, warning := range s.Warnings {
			a.notify("warning: " + warning)
		}
		if len(s.Faults) > 0 {
			a.notify(`warning: the manifest still blocks; "sickbay manifest check" says why`)
		}
	}
	if a.json {
		return render.JSON(a.Stdout, render.NewRule(&entry.Rule))
	}
	return nil
}

func (a *app) completeEntries(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	a.repo, _ = checkout.Find(cmp.Or(a.dir, ".")) // the flags are parsed only now
	if m, err := a.loadManifest(); err == nil && len(args) == 0 {
		for _, e := range m.Entries {
			names = append(names, wording.Line(e.String()))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
