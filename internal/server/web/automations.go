package web

import (
	"cmp"
	"strconv"

	"sickbay/internal/api"
	"sickbay/internal/core/health"
	"sickbay/internal/core/health/backtest"
	"sickbay/internal/core/model"
	"sickbay/internal/core/refusal"
)

type automationsPage struct {
	// On is automatic quarantine, if it is on. Tried is the one that the query asks for, and Trial its backtest.
	On, Tried *model.Automation
	Trial     trial
	Others    []trial
	Runs      int
	// Rate is the threshold to offer.
	Rate string

	Alarms     map[string]int
	Channels   []model.Channel
	Deliveries listing[model.Delivery]
}

type trial struct{ backtest.MonitorScore }

func (t trial) AvoidedShare() float64 { return float64(t.Avoided) / float64(max(t.Flaky, 1)) }
func (t trial) LeakedShare() float64  { return float64(t.Leaked) / float64(max(t.Regressed, 1)) }

// tried returns the suite's automations with the automatic quarantine that the query asks for last, or nil if it asks for none.
func (v *visit) tried() ([]model.Automation, error) {
	kind, err := v.choice("monitor", "", string(health.ByEvidence), string(health.ByFailureRate))
	if kind == "" {
		return nil, err
	}
	preset := v.Suite.PresetBy(health.MonitorKind(kind))
	if preset.Kind == health.ByFailureRate {
		rate, err := strconv.ParseFloat(v.rate(), 64)
		if err != nil {
			return nil, refusal.Invalid("the rate is a percentage, such as 5")
		}
		if preset.Alarm == nil || *preset.Alarm != rate {
			preset.Alarm, preset.Recover = &rate, nil
		}
	}
	if !preset.OnAlarm.Quarantines() {
		preset.OnAlarm.State = model.Muted
	}
	return append(v.Suite.AutomationsBut(model.AutoQuarantine), preset), nil
}

// rate returns the threshold that was typed, or else the one in force.
func (v *visit) rate() string {
	rate := 5.0
	if on := v.Suite.Automation(model.AutoQuarantine); on != nil && on.Kind == health.ByFailureRate {
		rate = *on.WithDefaults().Alarm
	}
	return cmp.Or(v.Field("rate"), strconv.FormatFloat(rate, 'f', -1, 64))
}

func showAutomations(v *visit) error {
	p := automationsPage{On: v.Suite.Automation(model.AutoQuarantine), Rate: v.rate(), Alarms: map[string]int{}}
	if p.On != nil && !p.On.OnAlarm.Quarantines() { // it only labels or notifies
		p.On = nil
	}
	if err := p.backtest(v); err != nil {
		return err
	}
	alarms, alarmsErr := v.services.Automations.Alarms(v.ctx, api.ListAlarmsIn{InSuite: v.in(), Paging: everything})
	channels, channelsErr := v.services.Automations.Channels(v.ctx, api.ListChannelsIn{InSuite: v.in(), Paging: everything})
	deliveries, err := v.services.Automations.Deliveries(v.ctx, api.ListDeliveriesIn{InSuite: v.in(), Paging: v.paging()})
	if err = cmp.Or(err, alarmsErr, channelsErr); err != nil {
		return err
	}
	for _, a := range alarms.Items {
		p.Alarms[a.Automation]++
	}
	p.Channels, p.Deliveries = channels.Items, streamed(v, deliveries)
	return v.render("automations", "Automations", p)
}

func (p *automationsPage) backtest(v *visit) error {
	automations, err := v.tried()
	if automations == nil {
		return err
	}
	trials := api.Trials{Options: backtest.Options{RatePercents: []float64{1, 5}}, Automations: api.Each(automations, api.AutomationOf)}
	c, err := v.services.Query.Backtest(v.ctx, api.BacktestIn{InSuite: v.in(), Body: trials})
	if err != nil {
		return err
	}
	for _, t := range c.Monitors {
		p.Others = append(p.Others, trial{t})
	}
	last := len(p.Others) - 1
	p.Tried, p.Runs, p.Trial, p.Others = &automations[len(automations)-1], c.Runs, p.Others[last], p.Others[:last]
	return nil
}

func turnAutomaticOn(v *visit) error {
	automations, err := v.tried()
	if automations == nil {
		return cmp.Or(err, refusal.Invalid("choose a monitor, and see its backtest first"))
	}
	return v.update(api.SuiteEdit{Settings: api.Settings{Automations: api.Each(automations, api.AutomationOf)}}, "automatic quarantine is on")
}

func removeAutomation(v *visit) error {
	return v.update(api.SuiteEdit{Settings: api.Settings{Automations: api.Each(v.Suite.AutomationsBut(v.Field("name")), api.AutomationOf)}}, "turned "+v.Field("name")+" off, and ended its rules")
}
