package render

import (
	"fmt"
	"strings"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/redact"
	"sickbay/internal/core/rule"
	"sickbay/internal/core/wording"

	"al.essio.dev/pkg/shellescape"
)

// A shownReason is a reason with the commands that would excuse it. A command that an earlier reason has is left out.
type shownReason struct {
	gate.Reason
	// command adds an entry to the manifest, and ruleCommand stores a rule.
	command, ruleCommand string
	// reach says which other failures the entry is for, if it is for any.
	reach string
}

// withCommands gives each command to the first of the reasons that it would excuse.
func (o Options) withCommands(reasons []gate.Reason) []shownReason {
	covered := map[rule.Selector]int{}
	for _, r := range reasons {
		if r.Quarantine != nil {
			covered[*r.Quarantine]++
		}
	}

	given := map[string]bool{}
	once := func(command string) string {
		if given[command] {
			return ""
		}
		given[command] = true
		return command
	}

	shown := make([]shownReason, len(reasons))
	for i, r := range reasons {
		shown[i].Reason = r
		if r.Quarantine == nil {
			continue
		}
		shown[i].command = once(o.quarantineCommand(*r.Quarantine))
		shown[i].ruleCommand = once(o.ruleCommand(r))
		shown[i].reach = shown[i].describeReach(covered[*r.Quarantine])
	}
	return shown
}

// describeReach says that the reason shares its entry with others, given how many failures the entry covers.
func (r shownReason) describeReach(failures int) string {
	switch {
	case failures == 1:
		return ""
	case r.command == "":
		return "The entry that is offered above covers this too."
	case r.Parent != nil:
		return fmt.Sprintf("One entry for all of %s covers %d of these failures.", r.Parent.Name(), failures)
	}
	return fmt.Sprintf("One entry for this test covers %d of these failures.", failures)
}

// quarantineCommand returns the command that adds an entry, with what only a person can know left in capitals.
func (o Options) quarantineCommand(s rule.Selector) string {
	args := []string{"sickbay", "manifest", "add", s.Test, "--scope", s.Scope}
	args = append(args, wording.VariantFlag(s.Variant)...)
	args = append(args, o.ManifestFlags...)
	return shellescape.QuoteCommand(args) + " --owner OWNER --issue ISSUE --reason REASON"
}

// ruleCommand returns the command that stores a short-lived rule for a failure, if there is a server to keep it.
func (o Options) ruleCommand(r gate.Reason) string {
	if o.Suite == "" {
		return ""
	}
	test, project := r.Result.Test, r.Result.Project
	// A runner cannot find a test by an ID that comes from its redacted name.
	if strings.Contains(test.String()+project, redact.Mark) {
		return ""
	}
	if r.Parent != nil {
		test = *r.Parent
	}

	args := []string{"sickbay", "quarantine", "create", "--suite-id", o.Suite, "--test-id", test.ID()}
	if project != "" {
		args = append(args, "--project", project)
	}
	args = append(args, wording.VariantFlag(r.Quarantine.Variant)...)
	return shellescape.QuoteCommand(args) + " --ends-at 24h --reason REASON"
}
