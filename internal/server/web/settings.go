package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"

	"sickbay/internal/api"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
	"sickbay/internal/server/access"
)

func showSettings(v *visit) error {
	shown := v.Suite
	if edit, _ := v.settings(); v.Posted("save") {
		shown.States, shown.RetentionDays, shown.DefaultBranch, shown.PublicSnapshot = edit.States, *edit.RetentionDays, *edit.DefaultBranch, *edit.PublicSnapshot
	}
	return v.render("settings", "Settings", struct {
		model.Suite
		Confirm bool
	}{shown, v.Problem != nil && v.Problem.Status == http.StatusConflict})
}

func (v *visit) settings() (api.SuiteEdit, error) {
	edit := api.SuiteEdit{Confirm: v.Field("confirm") != "", Why: api.Why{Reason: v.Field("reason")}}
	days, err := strconv.Atoi(v.Field("retentionDays"))
	if err != nil {
		days, err = v.Suite.RetentionDays, refusal.Invalid("the retention is a whole number of days")
	}
	edit.Settings = api.Settings{States: []model.State{}, RetentionDays: &days, DefaultBranch: new(v.Field("defaultBranch")), PublicSnapshot: new(v.Field("publicSnapshot") != "")}
	for _, state := range v.r.PostForm["states"] {
		edit.States = append(edit.States, model.State(state))
	}
	return edit, cmp.Or(err, check(edit))
}

func saveSettings(v *visit) error {
	if err := access.Require(v.ctx, model.RoleAdmin, v.Suite.ID); err != nil {
		return err
	}
	edit, err := v.settings()
	if err != nil {
		return err
	}
	if days, before := *edit.RetentionDays, v.Suite.RetentionDays; days > 0 && (days < before || before == 0) && !edit.Confirm {
		also := ""
		if slices.ContainsFunc(v.Suite.States, func(state model.State) bool { return !slices.Contains(edit.States, state) }) {
			also = ", and turning a state off ends its rules"
		}
		return refusal.Conflict("a shorter retention deletes runs that were recorded more than %d days ago%s, for good; it needs confirming", days, also)
	}
	return v.update(edit, "saved the settings")
}

func (v *visit) update(edit api.SuiteEdit, news string) error {
	if _, err := v.services.Suites.UpdateSuite(v.ctx, api.UpdateSuiteIn{InSuite: v.in(), Body: edit}); err != nil {
		return err
	}
	return v.done(v.r.URL.EscapedPath(), news)
}

func showAudit(v *visit) error {
	in := api.ListAuditIn{Suite: v.Suite.ID, Paging: v.paging()}
	if v.Field("of") == "all" {
		in.Suite = access.Everywhere
	}
	events, err := v.services.Access.Audit(v.ctx, in)
	if err != nil {
		return err
	}
	return v.render("audit", "Audit log", streamed(v, events))
}
