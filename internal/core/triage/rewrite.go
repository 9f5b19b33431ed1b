package triage

// Rewrite passes all of a note's text through one function, and the words of its findings' commands through another.
// It leaves each Ref and the findings' conditions as they are, because Verify needs them to find the tests again.
func (n *Note) Rewrite(text func(string) string, command func([]string) []string) {
	fields := []*string{
		&n.Failure.Message, &n.Failure.Question, &n.Action, &n.Reproduce, &n.Verify, &n.Quarantine, &n.Stopped, &n.Earlier,
	}
	for _, field := range fields {
		*field = text(*field)
	}

	for _, list := range [][]string{n.Polluters, n.SeedReplay, n.Environment, n.FailedCases, n.Failure.Open} {
		for i := range list {
			list[i] = text(list[i])
		}
	}

	for i := range n.Differences {
		difference := &n.Differences[i]
		difference.Failing = text(difference.Failing)
		difference.Passing = text(difference.Passing)
	}

	if n.Since != nil {
		n.Since.Summary = text(n.Since.Summary)
	}

	for i := range n.Leaks {
		n.Leaks[i].rewrite(text)
	}

	for i := range n.Findings {
		finding := &n.Findings[i]
		finding.Summary = text(finding.Summary)
		finding.Command = command(finding.Command)
	}
}

func (l *Leak) rewrite(text func(string) string) {
	l.Name = text(l.Name)
	for i := range l.Sites {
		site := &l.Sites[i]
		site.Polluter = text(site.Polluter)
		site.File = text(site.File)
	}
	for i := range l.Victims {
		l.Victims[i] = text(l.Victims[i])
	}
}
