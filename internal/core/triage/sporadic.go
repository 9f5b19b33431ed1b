package triage

import (
	"reflect"
	"slices"
)

// A Sporadic failure is one that came too seldom for a cause to be named, with the conditions that it came under.
type Sporadic struct {
	Conditions Conditions `json:"conditions"`
	Baseline   Tally      `json:"baseline"`
}

// A sporadicLog counts the subject's runs in all checks, so that a failure which none of them explains still has a rate.
type sporadicLog struct {
	// bySelf counts the runs with no other test, whatever their seeds and settings, since none was shown to matter.
	bySelf Sporadic
	// inCompany has an entry for each order in which the subject has failed.
	inCompany []Sporadic
}

func (s *sporadicLog) add(c Conditions, observed Observation) {
	c = c.withoutInstruments()
	switch {
	case c.Typed != nil:
	case c.Suite || c.listsOthers():
		s.addInCompany(c, observed)
	default:
		s.bySelf.Baseline.count(c, observed)
		// Rounds are the cheapest way to make the many runs that a rare failure calls for.
		if observed.failed() && s.bySelf.Conditions.Rounds == 0 {
			s.bySelf.Conditions = c
		}
	}
}

func (s *sporadicLog) addInCompany(c Conditions, observed Observation) {
	i := slices.IndexFunc(s.inCompany, func(known Sporadic) bool { return reflect.DeepEqual(known.Conditions, c) })
	if i < 0 && observed.failed() {
		i = len(s.inCompany)
		s.inCompany = append(s.inCompany, Sporadic{Conditions: c})
	}
	if i >= 0 {
		s.inCompany[i].Baseline.count(c, observed)
	}
}

// mostTelling returns the conditions that gave the most failures. It reports false if the subject never failed.
func (s *sporadicLog) mostTelling() (Sporadic, bool) {
	sporadics := append([]Sporadic{s.bySelf}, s.inCompany...)
	most := slices.MaxFunc(sporadics, func(a, b Sporadic) int { return a.Baseline.Failed - b.Baseline.Failed })
	return most, most.Baseline.Failed > 0
}
