package api

import "sickbay/internal/core/model"

// A Member is a person, a domain or a group, with a role.
type Member struct {
	Who   string     `json:"who"`
	Suite string     `json:"suiteId,omitempty" doc:"The suite that the role is for; left out if it is for all suites"`
	Role  model.Role `json:"role" enum:"read,upload,manage,admin"`
	Set   Change     `json:"set"`
}

// MemberOf returns the API's form of a model.Member.
func MemberOf(m model.Member) Member {
	return Member{
		Who:   m.Who,
		Suite: m.Suite,
		Role:  m.Role,
		Set:   ChangeOf(m.Set),
	}
}

// Model returns the model.Member that m stands for.
func (m Member) Model() model.Member {
	return model.Member{
		Who:   m.Who,
		Suite: m.Suite,
		Role:  m.Role,
		Set:   m.Set.Model(),
	}
}
