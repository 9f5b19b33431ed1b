package result

// Reruns are what became of a failed test when sickbay ran it again in its usual company.
type Reruns struct {
	Failed int  `json:"failed" doc:"How many of the reruns it failed"`
	Passed bool `json:"passed" doc:"It passed after the tests that had shared its process"`
	// Doubt ends a sentence that says why the failure stands.
	Doubt string `json:"doubt,omitempty" doc:"Why the reruns, or the experiment on the base commit, settled nothing"`
}
