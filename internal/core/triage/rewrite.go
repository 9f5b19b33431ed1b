package triage

// Rewrite passes all of a note's text through a function, and the words of its findings' commands through another.
// It leaves each Ref and the findings' conditions, which verify needs as they are to find the tests again.
func (n *Note) Rewrite(text func(string) string, command func([]string) []string) {
	fields := []*string{&n.Failure.Message, &n.Failure.Question, &n.Action, &n.Reproduce, &n.Verify, &n.Quarantine, &n.Stopped, &n.Earlier}
	for _, list := range [][]string{n.Polluters, n.SeedReplay, n.Environment, n.FailedCases, n.Failure.Open} {
		for i := range list {
			fields = append(fields, &list[i])
		}
	}
	for i := range n.Differences {
		fields = append(fields, &n.Differences[i].Failing, &n.Differences[i].Passing)
	}
	for i := range n.Findings {
		f := &n.Findings[i]
		fields = append(fields, &f.Summary)
		f.Command = command(f.Command)
	}
	for _, field := range fields {
		*field = text(*field)
	}
}
