package gate

// JudgeJob returns the verdict that a job gives on its own part, before the rest of its build is known.
func JudgeJob(job *RecordedPart, facts Facts) (Verdict, Needs) {
	v := Judge(job.Part, job.Snapshot)

	// A shard lacks tests by design. The verdict on its build checks the whole.
	var needs Needs
	if v.OnReportsAlone() && job.Origin.Shard.Count == 0 {
		needs.Baselines = v.requireTestsOf([]BaselineQuestion{{Origin: job.Origin}}, facts)
	}

	v.requireNothingLost(nil, facts.Local)
	v.adopt(judgeJobResults(facts.Local.Jobs))
	return v, needs
}
