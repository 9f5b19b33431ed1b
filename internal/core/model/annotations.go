package model

// Annotations are what people have said of a suite's tests.
type Annotations struct {
	Owners map[string][]string // by scope
	Labels map[string][]string // by ID
}

// Describe gives a test its owners and labels.
func (n Annotations) Describe(test Named) Described {
	return Described{Named: test, Owners: n.Owners[test.Scope], Labels: n.Labels[test.ID]}
}
