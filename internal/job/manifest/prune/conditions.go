package prune

import (
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/core/trackrecord"
	"sickbay/internal/job/manifest"
)

// A condition is what a quarantined test's owner is told of it.
type condition uint8

// These go from the best news to the worst. Of a test's subtests, parameter sets and projects, the worst counts.
const (
	recovered condition = iota
	// unproven means that no failure is known, and too few passes, as when a history was lost. It is no news.
	unproven
	failing
	broken
)

// A quarantinedTest is one test with its subtests and parameter sets, in all projects. It gets at most one issue.
type quarantinedTest struct {
	test  result.Test
	suite string
	// entry is the first that picks the test.
	entry     manifest.Entry
	records   []trackrecord.Record
	condition condition
	// counted holds what each record is of, since several entries may bring the same one.
	counted map[recordKey]bool
}

// A recordKey is a test in a project, and the pattern of the variants that its record covers.
type recordKey struct{ id, project, variants string }

type testKey struct{ suite, id string }

// quarantinedTests returns each test that the entries pick, once.
func quarantinedTests(proposals []proposal, policy trackrecord.Requirements) []*quarantinedTest {
	var all []*quarantinedTest
	byKey := map[testKey]*quarantinedTest{}
	for _, p := range proposals {
		picked := map[testKey]bool{}
		for _, record := range p.tests {
			picked[testKey{suite: record.Suite, id: record.Case.Test().ID()}] = true
		}

		for _, record := range p.tests {
			whole := outermostPicked(record, picked)
			key := testKey{suite: record.Suite, id: whole.ID()}
			if byKey[key] == nil {
				byKey[key] = &quarantinedTest{test: whole, suite: record.Suite, entry: p.entry, counted: map[recordKey]bool{}}
				all = append(all, byKey[key])
			}
			byKey[key].add(record, p.entry.Variant, policy)
		}
	}
	return all
}

// outermostPicked returns the test that a record counts toward. A parameter set counts toward its test, and a subtest toward
// its parent if the same entry picks that.
func outermostPicked(record trackrecord.Record, picked map[testKey]bool) result.Test {
	test := record.Case.Test()
	for {
		parent, hasParent := test.Parent()
		if !hasParent {
			return test
		}
		isParameterSet := test.Params != ""
		if !isParameterSet && !picked[testKey{suite: record.Suite, id: parent.ID()}] {
			return test
		}
		test = parent
	}
}

// add counts a record toward the test's condition, unless another entry has brought the same record.
func (q *quarantinedTest) add(record trackrecord.Record, variants string, policy trackrecord.Requirements) {
	key := recordKey{id: record.Case.Test().ID(), project: record.Case.Project, variants: variants}
	if q.counted[key] {
		return
	}
	q.counted[key] = true
	q.records = append(q.records, record)
	q.condition = max(q.condition, conditionOf(record, policy))
}

// conditionOf judges one record. It heeds each variant in which the test failed, which the passes of others must not hide.
func conditionOf(record trackrecord.Record, policy trackrecord.Requirements) condition {
	isBroken := func(r trackrecord.Record) bool { return r.Broken(policy) }
	failedItsLast := func(r trackrecord.Record) bool { return r.FailedInARow > 0 }
	failedVariants := record.Failing()

	switch {
	case isBroken(record) || slices.ContainsFunc(failedVariants, isBroken):
		return broken
	case slices.ContainsFunc(failedVariants, failedItsLast):
		return failing
	case record.PassedInARow >= policy.MinExecutions: // after one pass, a flaky test's issue would close and reopen daily
		return recovered
	case len(failedVariants) > 0:
		return failing
	}
	return unproven
}
