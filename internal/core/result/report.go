package result

import "slices"

// A Report is what a runner said about a run.
type Report struct {
	Results []*Result
	// Errors belong to no test, so no rule can excuse them.
	Errors []Error
	// Unrecorded says what sickbay could not see of a run, as on a version of a runner that it cannot hook.
	// It is no sign of a failure, so it blocks only where the runner's own exit code cannot be believed.
	Unrecorded []Error
	// Empty names reports that hold no test where some were to be expected.
	// An empty shard writes such a file, and so does a runner that failed to load.
	Empty []string
	// Fragment marks a format that is written one file per class, where a file
	// with no test is ordinary.
	Fragment bool

	// Orderings say how the tests were ordered, where that is known.
	Orderings []Ordering

	// FailureCodes are the exit codes, besides 1, by which this runner says
	// that tests failed and nothing else did.
	FailureCodes []int
	// CountsFailures marks a runner whose exit code is the number of failed tests.
	CountsFailures bool
}

// BlockOnUnrecorded makes errors of what went unrecorded, for a run that is of use only if it is whole.
func (r *Report) BlockOnUnrecorded() {
	r.Errors = append(r.Errors, r.Unrecorded...)
	r.Unrecorded = nil
}

// An Ordering is the order in which some tests ran, with what it takes to replay it.
type Ordering struct {
	Name    string // of the runner, or of the package or module
	Seed    string // if the tests were shuffled
	Workers int
	// Replay holds the runner's flags that ask for the same seed and workers.
	Replay string
	// Versions are those that the runner reports of itself and its runtime, as a fingerprint has them.
	Versions map[string]string
	// LoadsAllFiles means that each worker loaded all the files of tests, before it ran any.
	LoadsAllFiles bool
	// Order holds each worker's tests, in the order in which they ran.
	Order map[string][]*Result
}

// Troubled reports whether an attempt failed among the ordered tests, so that someone may want to replay them.
func (o Ordering) Troubled() bool {
	for _, results := range o.Order {
		if slices.ContainsFunc(results, (*Result).FailedAnAttempt) {
			return true
		}
	}
	return false
}

// An Error is something that went wrong outside any test's own code: a build,
// a shared hook, a crash, or tests that never ran.
type Error struct {
	Scope   string `json:"scope,omitempty"` // where, if known
	Message string `json:"message"`         // one line
	Detail  string `json:"detail,omitempty"`
}

// String returns the error's line, with its scope if that is known.
func (e Error) String() string {
	if e.Scope == "" {
		return e.Message
	}
	return e.Scope + ": " + e.Message
}

// Merge joins reports into one, with one result for each test and project.
// It takes over their results.
func Merge(reports ...Report) Report {
	if len(reports) == 1 {
		return reports[0]
	}
	var merged Builder
	for _, report := range reports {
		for _, r := range report.Results {
			if r.HasGeneratedName() {
				if earlier := merged.FindLike(r); earlier != nil {
					earlier.nameAfterFailure(r)
				}
			}
			merged.Repeat(r)
		}
		merged.Errors = append(merged.Errors, report.Errors...)
		merged.Unrecorded = append(merged.Unrecorded, report.Unrecorded...)
		merged.Orderings = append(merged.Orderings, report.Orderings...)
		merged.Empty = append(merged.Empty, report.Empty...)
		merged.FailureCodes = append(merged.FailureCodes, report.FailureCodes...)
		merged.CountsFailures = merged.CountsFailures || report.CountsFailures
	}
	return merged.Report
}
