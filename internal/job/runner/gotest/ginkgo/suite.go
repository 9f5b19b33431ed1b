package ginkgo

import (
	"cmp"
	"slices"
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

// A SpecSuite is what a package's specs did in one run of "go test".
type SpecSuite struct {
	Description, Seed string
	// Results are in running order. A spec that another's failure kept from running has none.
	Results []*result.Result
	// Errors are the failures of no one spec.
	Errors []result.Error
	// Unfinished is the result of the spec that was running when the process died, if one was.
	Unfinished *result.Result
}

// newSuite joins a package's processes. There are several if gotestsum ran the suite again, which makes the later ones retries.
func newSuite(scope string, processes []*process, skipIsFixed func(node, place string) bool) *SpecSuite {
	if len(processes) == 0 {
		return nil
	}
	suite := &SpecSuite{Seed: processes[0].seed}
	var all result.Builder
	for _, p := range processes {
		r := reading{scope: scope, skipIsFixed: skipIsFixed}
		r.read(p)
		for _, res := range r.results {
			all.Retry(res)
		}
		suite.Errors = append(suite.Errors, r.errors...)
		suite.Unfinished = nil
		if r.unfinished != nil {
			suite.Unfinished = all.Find(r.unfinished.Test, "")
		}
		if p.report != nil {
			suite.Description = p.report.SuiteDescription
		}
	}
	suite.Results = all.Results
	return suite
}

// Failed reports whether a spec or a node of the suite's own failed.
func (s *SpecSuite) Failed() bool {
	return len(s.Errors) > 0 || slices.ContainsFunc(s.Results, (*result.Result).Fails)
}

// Withhold marks the specs that were left out. Ginkgo picks by text alone, so it returns an error for each that went with them.
func (s *SpecSuite) Withhold(specs []result.Test) (errors []result.Error) {
	for _, r := range s.Results {
		if r.Outcome != result.Skipped {
			continue
		}
		sameText := func(t result.Test) bool { return t.Name() == r.Name() }
		switch {
		case slices.ContainsFunc(specs, r.Equal):
			r.Withheld = true
		case slices.ContainsFunc(specs, sameText):
			errors = append(errors, result.Error{
				Scope:   r.Scope,
				Message: "two specs are called " + r.Name() + ", and Ginkgo cannot leave out one alone; rename one",
			})
		}
	}
	return errors
}

// A reading turns the specs of one process into results.
type reading struct {
	scope       string
	skipIsFixed func(node, place string) bool

	results    []*result.Result
	errors     []result.Error
	unfinished *result.Result
	// failed means that something has failed so far, which may be why a later spec did not run.
	failed bool
	// doubtfulSkip means that the latest call of Skip may depend on a spec, and suiteSkipped that it was in BeforeSuite.
	doubtfulSkip, suiteSkipped bool
}

// read takes in all the specs of a process.
func (r *reading) read(p *process) {
	specs := p.specs
	if p.unfinished != nil {
		specs = append(slices.Clip(specs), p.unfinished)
	}
	tests := identify(r.scope, specs)
	for _, s := range specs {
		res := &result.Result{Test: tests[s], Tags: s.tags()}
		switch {
		case s == p.unfinished:
			failures := []result.Failure{{Message: "the spec never ended"}}
			res.Attempts = []result.Attempt{{Outcome: result.Failed, Failures: failures}}
			r.results = append(r.results, res)
			r.unfinished = res
		case s.LeafNodeType != "It":
			r.readSuiteNode(s)
		case s.State == "skipped" || s.State == "pending":
			r.readSkip(s, res)
		default:
			r.readSpec(s, res)
		}
	}
	if p.report != nil && !p.report.SuiteSucceeded {
		for _, reason := range p.report.SpecialSuiteFailureReasons {
			r.errors = append(r.errors, result.Error{Scope: r.scope, Message: "the Ginkgo suite failed: " + reason})
		}
	}
}

// identify returns the test of each It.
// Those of one name are numbered by their places in the source, since their order is random.
func identify(scope string, specs []*spec) map[*spec]result.Test {
	inSourceOrder := slices.Clone(specs)
	slices.SortStableFunc(inSourceOrder, func(a, b *spec) int {
		here := a.LeafNodeLocation
		there := b.LeafNodeLocation
		return cmp.Or(cmp.Compare(here.FileName, there.FileName), cmp.Compare(here.LineNumber, there.LineNumber))
	})
	tests := map[*spec]result.Test{}
	namesakes := map[string]int32{}
	for _, s := range inSourceOrder {
		if s.LeafNodeType != "It" {
			continue
		}
		test := result.Test{Scope: scope, Path: s.path(), Style: result.StyleSpace}
		id := test.ID()
		test.Ordinal = namesakes[id]
		namesakes[id]++
		tests[s] = test
	}
	return tests
}

// path returns the titles that Ginkgo joins into a spec's text, which leaves out empty ones.
func (s *spec) path() []string {
	titles := slices.Concat(s.ContainerHierarchyTexts, []string{s.LeafNodeText})
	titles = slices.DeleteFunc(titles, func(title string) bool { return title == "" })
	if len(titles) == 0 {
		return []string{""}
	}
	return titles
}

func (s *spec) tags() (tags []string) {
	for _, label := range append(slices.Concat(s.ContainerHierarchyLabels...), s.LeafNodeLabels...) {
		tags = append(tags, result.Tag(label))
	}
	return tags
}

// readSuiteNode takes in a node of the suite's own, such as BeforeSuite, which has no result.
func (r *reading) readSuiteNode(s *spec) {
	switch s.State {
	case "passed":
		return
	case "skipped":
		r.noteSkip(s.Failure)
		r.suiteSkipped = true
	default:
		r.fail(s.LeafNodeType+" failed", s.Failure)
	}
}

// fail adds an error for a failure that is no one spec's.
func (r *reading) fail(message string, f failure) {
	r.failed = true
	r.errors = append(r.errors, result.Error{Scope: r.scope, Message: message, Detail: f.describe("").Text()})
}

// noteSkip takes in a call of Skip, which Ginkgo reports in the form of a failure.
func (r *reading) noteSkip(f failure) {
	r.doubtfulSkip = !r.skipIsFixed(f.FailureNodeLocation.String(), f.Location.String())
}

// readSkip takes in a spec that was skipped or is pending, and completes its result.
func (r *reading) readSkip(s *spec, res *result.Result) {
	calledSkip := s.NumAttempts > 0 // It began, and so it called Skip itself.
	followsSkip := r.suiteSkipped || strings.HasPrefix(s.Failure.Message, "Spec skipped because Skip() was called")
	switch {
	case s.State == "pending":
		res.SelfSkipped = false
	case calledSkip:
		r.noteSkip(s.Failure)
		res.SelfSkipped = r.doubtfulSkip
	case followsSkip:
		res.SelfSkipped = r.doubtfulSkip
	case r.failed:
		// Ordered containers and -ginkgo.fail-fast skip specs after a failure. A clean run will give this one its result.
		return
	}

	res.Outcome = result.Skipped
	res.Attempts = []result.Attempt{{Outcome: result.Skipped}}
	r.results = append(r.results, res)
}

// sharedNodes are those within containers whose failure is no one spec's.
var sharedNodes = []string{"BeforeAll", "AfterAll", "DeferCleanup (All)", "ReportBeforeEach", "ReportAfterEach"}

// readSpec takes in a spec that ran to an end, and completes its result.
func (r *reading) readSpec(s *spec, res *result.Result) {
	r.results = append(r.results, res)
	var failures []failure
	if s.State != "passed" {
		failures = append(failures, s.Failure)
	}
	for _, more := range s.AdditionalFailures {
		failures = append(failures, more.Failure)
	}
	failed := result.Attempt{Outcome: result.Failed}
	for _, f := range failures {
		failed.Failures = append(failed.Failures, f.describe(s.CapturedGinkgoWriterOutput))
	}

	if s.State == "passed" {
		// Further attempts are retries by FlakeAttempts, unless MustPassRepeatedly asked for them.
		if wasRetried := s.NumAttempts > 1 && s.MaxMustPassRepeatedly == 0; wasRetried {
			res.Attempts = append(res.Attempts, failed)
		}
		res.Attempts = append(res.Attempts, result.Attempt{Outcome: result.Passed, Duration: s.RunTime})
		res.Outcome = result.Retried(res.Attempts)
		return
	}

	r.failed = true
	failed.Duration = s.RunTime
	res.Outcome = result.Failed
	res.Attempts = []result.Attempt{failed}

	if s.State == "aborted" || s.State == "interrupted" {
		r.fail("the Ginkgo suite was "+s.State+" in "+res.Name(), s.Failure)
	}
	for _, f := range failures {
		if slices.Contains(sharedNodes, f.FailureNodeType) {
			r.fail(f.FailureNodeType+" failed around "+res.Name(), f)
		}
	}
}

// describe returns a failure as a result has it, with what the spec wrote to GinkgoWriter.
func (f failure) describe(output string) result.Failure {
	message := strings.TrimSpace(f.Message + "\n" + f.ForwardedPanic)
	where := cmp.Or(f.Location.FullStackTrace, f.Location.String())
	return result.Failure{Message: scan.Clip(message), Detail: scan.Clip(message + "\n" + where + "\n" + output)}
}
