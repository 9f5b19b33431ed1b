package automation

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"sickbay/internal/core/model"
)

// remind gives one notice for each rule and entry that is about to expire, unless its owner has been told.
func (p *plan) remind() {
	r := p.suite.Reminders
	if len(r.Notify) == 0 {
		return
	}
	soon := p.now.AddDate(0, 0, cmp.Or(r.Days, 3))
	add := func(key string, ends time.Time, test model.InProject, owner, what string) {
		if !ends.After(p.now) || ends.After(soon) {
			return
		}
		key += " " + ends.Format(time.RFC3339) // so that an entry that is renewed gets another
		if _, told := p.watch.Reminded[key]; !told {
			p.watch.Reminded[key], test.Owners = ends, strings.Fields(owner)
			p.notify(model.Notice{Kind: model.NoticeExpiry, InProject: test, Evidence: fmt.Sprintf(what, ends.UTC().Format("2006-01-02 15:04 UTC"))}, r.Notify)
		}
	}
	named := func(id, name, scope, project string) model.InProject {
		return model.InProject{Described: model.Described{Named: model.Named{ID: id, Name: name, Scope: scope}}, Project: project}
	}
	for _, q := range p.active {
		test := named(q.TestID, cmp.Or(q.Name, q.Selector().String()), q.Scope, q.Project)
		add(q.ID, q.EndsAt, test, cmp.Or(q.Owner, q.CreatedBy), "the rule "+q.ID+" ends at %s")
	}
	for _, e := range p.entries {
		test := named("", e.String(), e.Scope, e.Project)
		add(test.String(), e.EndsAt, test, e.Owner, "its entry in the manifest expires at %s, and then blocks every run")
	}
}
