package gate

// JudgeJob returns the verdict that a job gives on its own part, before the rest of its build is known.
func JudgeJob(job *RecordedPart, facts Facts) (Verdict, Needs) {
	v := Judge(job.Part, job.Snapshot)

	// A shard lacks tests by design. The verdict on its build checks the whole.
	var needs Needs
	if v.OnReportsAlone() && job.Origin.Shard.Count == 0 {
		question := BaselineQuestion{Origin: job.Origin}
		needs.Baselines = v.requireTestsOf([]BaselineQuestion{question}, facts)

		// The job's part keeps what its checkout has accounted for, since the history cannot see that.
		if len(v.Missing) == 0 {
			v.Absences = absencesOf(facts.Baselines[question.Key()], v.Results)
		}
	}

	v.requireNothingLost(nil, facts.Local)
	v.adopt(judgeJobResults(facts.Local.Jobs))
	return v, needs
}
