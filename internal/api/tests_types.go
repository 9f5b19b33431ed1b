package api

import "sickbay/internal/core/model"

// Named is a test's ID and name.
type Named struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Scope string `json:"scope"`
}

// NamedOf returns the API's form of a model.Named.
func NamedOf(n model.Named) Named {
	return Named(n)
}

// Model returns the model.Named that n stands for.
func (n Named) Model() model.Named {
	return model.Named(n)
}

// Described is a test with what people have said of it.
type Described struct {
	Named
	Owners []string `json:"owners"`
	Labels []string `json:"labels"`
}

// DescribedOf returns the API's form of a model.Described.
func DescribedOf(d model.Described) Described {
	return Described{
		Named:  NamedOf(d.Named),
		Owners: d.Owners,
		Labels: d.Labels,
	}
}

// Model returns the model.Described that d stands for.
func (d Described) Model() model.Described {
	return model.Described{
		Named:  d.Named.Model(),
		Owners: d.Owners,
		Labels: d.Labels,
	}
}

// InProject is a test in one project.
type InProject struct {
	Described
	Project string `json:"project,omitempty"`
}

// InProjectOf returns the API's form of a model.InProject.
func InProjectOf(i model.InProject) InProject {
	return InProject{
		Described: DescribedOf(i.Described),
		Project:   i.Project,
	}
}

// Model returns the model.InProject that i stands for.
func (i InProject) Model() model.InProject {
	return model.InProject{
		Described: i.Described.Model(),
		Project:   i.Project,
	}
}

// String returns the test for use in a sentence.
func (i InProject) String() string { return i.Model().String() }
