package render

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/wording"
)

// Health lists tests' health and cost.
func Health(tests []api.TestHealth) Table {
	return newTable(tests, "TEST ID\tHEALTH\tBUILDS BLOCKED\tTIME LOST\tTEST\tSCOPE\tPROJECT\tOWNERS\tEVIDENCE", func(t api.TestHealth) []string {
		lost := time.Duration(t.SecondsLost * float64(time.Second)).Round(100 * time.Millisecond)
		return []string{
			t.ID, string(t.Status), wording.IfSo(t.Flakes > 0, strconv.Itoa(t.BuildsBlocked)), wording.IfSo(t.Flakes > 0, lost.String()),
			t.Name, t.Scope, t.Project, wording.Join(t.Owners), t.Evidence + wording.IfSo(t.Failing != "" && t.Failing != t.Evidence, "; "+t.Failing),
		}
	})
}

// Causes lists failures by signature.
func Causes(causes []api.Cause) Table {
	return newTable(causes, "CAUSE\tFAILURES\tFLAKES\tLAST SEEN\tTESTS\tSIGNATURE", func(c api.Cause) []string {
		tests := c.Tests[0].Name + wording.IfSo(len(c.Tests) > 1, fmt.Sprintf(" and %d more", len(c.Tests)-1))
		return []string{c.ID, strconv.Itoa(c.Failures), strconv.Itoa(c.Flakes), when(c.LastSeen), tests, cmp.Or(brief(string(c.Signature)), "(no message)")}
	})
}

// Alarms lists the tests that automations are alarmed at.
func Alarms(alarms []api.Alarm) Table {
	return newTable(api.Models(alarms), "AUTOMATION\tSINCE\tTEST ID\tTEST\tPROJECT\tOWNERS\tEVIDENCE", func(a model.Alarm) []string {
		return []string{a.Automation, when(a.Since), a.ID, a.Name, a.Project, wording.Join(a.Owners), a.Evidence}
	})
}

// Channels lists where notices can go.
func Channels(channels []api.Channel) Table {
	return newTable(api.Models(channels), "NAME\tKIND\tHOST\tREPOSITORY\tSET\tBY\tSTATUS", func(c model.Channel) []string {
		status := cmp.Or(wording.IfSo(c.NeedsSecrets, "needs its secrets"), wording.IfSo(c.Gone, "gone"), wording.IfSo(c.Unencrypted, "unencrypted"))
		return []string{c.Name, string(c.Kind), c.Host, c.Repository, when(c.Created.At), c.Created.By, status}
	})
}

func lastError(d model.Delivery) string {
	if len(d.Attempts) == 0 {
		return ""
	}
	return d.Attempts[len(d.Attempts)-1].Error
}

// Deliveries lists the log of them.
func Deliveries(deliveries []api.Delivery) Table {
	return newTable(api.Models(deliveries), "ID\tCREATED\tCHANNEL\tSTATUS\tATTEMPTS\tNEXT\tNOTICES\tERROR", func(d model.Delivery) []string {
		return []string{d.ID, when(d.Created), d.Channel, d.Status, strconv.Itoa(len(d.Attempts)), when(d.Due), d.Summary(), lastError(d)}
	})
}

// Evaluation says in lines what a pass of automations did.
func Evaluation(e api.Evaluation) (lines []string) {
	for _, n := range e.Notices {
		lines = append(lines, n.Model().String())
	}
	for _, d := range e.Deliveries {
		outcome := map[string]string{model.DeliverySent: "sent", model.DeliveryFailed: "gave up sending", model.DeliveryPending: "will try again to send"}[d.Status]
		lines = append(lines, fmt.Sprintf("%s %s to %s%s", outcome, d.Model().Summary(), d.Channel, wording.IfSo(d.Status != model.DeliverySent, ": "+lastError(d.Model()))))
	}
	if e.Automations == 0 && lines == nil {
		return append(lines, `the suite has no automation; "sickbay suite set --auto-quarantine evidence" makes one`)
	}
	return append(lines, fmt.Sprintf("evaluated %s: %s created, %d ended", wording.Count(e.Automations, "automation", "automations"), wording.Count(len(e.Created), "rule", "rules"), len(e.Ended)))
}
