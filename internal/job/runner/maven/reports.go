package maven

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sickbay/internal/core/result"
	"sickbay/internal/report/junit"
)

// readRun makes a unit of the files that a run wrote, its output and its exit code. It also returns what it could not record.
func (s *session) readRun(files []output, log *console, exitCode int) (*result.Unit, []result.Error) {
	// This build has passed, so any failures of goals were those of a build that a test ran.
	if exitCode == 0 && !s.neverFails() {
		log.failures = nil
	}

	reader := &reportReader{session: s, classes: newClasspath(s.modules), log: log, isConcurrent: map[string]bool{}}
	reader.problems.Errors = log.errors()
	reports := slices.DeleteFunc(slices.Clone(files), func(file output) bool { return !isReport(file.path) })
	for _, report := range inRunningOrder(reports) {
		reader.read(report)
	}
	reader.noteMissingReports(reports)

	unit := &result.Unit{Name: unitName, Results: s.sources.merge(reader.results), Errors: reader.problems.Errors}
	// The exit code alone will not do, since -fn and maven.test.failure.ignore make it 0.
	failed := len(log.failures) > 0 || unit.Errors != nil || hasFailure(unit.Results)
	unit.Clean = exitCode == 0 && !failed
	return unit, reader.problems.Unrecorded
}

// A reportReader gathers the reports of one run.
type reportReader struct {
	session *session
	classes *classpath
	log     *console
	// isConcurrent holds, for the modules that have been asked about, whether each runs methods at once.
	isConcurrent map[string]bool

	results []moduleResult
	// problems takes the errors and what could not be recorded, and no results.
	problems result.Builder
}

// noteUnrecorded notes that the results in a file or folder are lost. The path is "" if it is not known.
func (rr *reportReader) noteUnrecorded(path, message string) {
	if path != "" {
		path = rr.session.task.Repo.Locate(path)
	}
	rr.problems.Unrecorded = append(rr.problems.Unrecorded, result.Error{Scope: path, Message: message})
}

// read takes in one report. One that cannot be read to its end still gives the results before the damage.
func (rr *reportReader) read(file output) {
	report, err := readReport(file.path)
	wouldBlock := err != nil || report.Errors != nil || hasFailure(report.Results)
	if wouldBlock && !rr.isOfThisBuild(file) {
		return
	}
	if err != nil {
		rr.noteUnrecorded(file.path, "the report could not be read: "+err.Error())
	}
	rr.problems.Errors = append(rr.problems.Errors, report.Errors...)

	reasons := sync.OnceValue(func() map[method]string { return skipReasons(file.path) })
	for _, r := range report.Results {
		r.FlakyFails = rr.log.flakesFail
		r.Concurrent = rr.runsMethodsAtOnce(file.module)
		rr.annotate(r, file.module, reasons)

		// The result for a whole class is no test, and a confirming run need not repeat it.
		// But that for a nested class may be all that shows its skip.
		showsNestedSkip := r.SelfSkipped && isNested(r.Scope)
		if showsNestedSkip || !standsForClass(r) {
			rr.results = append(rr.results, moduleResult{Result: r, module: file.module})
		}
	}
}

// annotate adds from a test's class what reports do not hold: its tags,
// whether its failure was its teardown's, and whether its skip came about at run time.
func (rr *reportReader) annotate(r *result.Result, module string, reasons func() map[method]string) {
	if r.Outcome == result.Passed && len(rr.session.task.Rules) == 0 {
		return // The class can tell nothing that matters.
	}
	home := testClassesDir(module)
	declared := rr.classes.find(home, methodOf(r.Test))
	r.Tags = append(r.Tags, declared.tags...)

	if failure, found := teardownFailure(r, declared); found {
		rr.problems.Fail(r.Scope, r.Name()+" was followed by a teardown error", failure.Detail)
	}
	if r.Outcome == result.Skipped {
		all := append(rr.classes.enclosingAnnotations(home, r.Scope), declared.annotations)
		reason := func() string { return reasons()[method{class: r.Scope, name: r.Name()}] }
		r.SelfSkipped = !isDeclaredSkip(all, reason)
	}
}

var parallelSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`junit\.jupiter\.execution\.parallel\.enabled\s*[=>:]\s*true|` +
		`(<parallel>|-Dparallel=)\s*(all|both|\w*[mM]ethods)`)
})

// runsMethodsAtOnce reports whether a module's tests may overlap, so that their order in a report says nothing.
func (rr *reportReader) runsMethodsAtOnce(module string) bool {
	if answer, known := rr.isConcurrent[module]; known {
		return answer
	}
	rr.isConcurrent[module] = rr.session.setsParallelMethods(module)
	return rr.isConcurrent[module]
}

// setsParallelMethods reports whether any of a module's settings has its methods run at once.
func (s *session) setsParallelMethods(module string) bool {
	settings := []string{
		textOf(testClassesDir(module), junitPropertiesFile),
		textOf(module, pomFile),
		textOf(s.modules[0], pomFile),
		s.allOptions(),
	}
	return parallelSetting().MatchString(strings.Join(settings, "\n"))
}

// isOfThisBuild reports whether a report with a failure is this build's. Tests and nested builds write such files too.
// Surefire and Failsafe have their usual folders, and name any other when a test has failed.
func (rr *reportReader) isOfThisBuild(file output) bool {
	// The usual path is like "target/surefire-reports/TEST-shop.CartTest.xml".
	inModule, _ := filepath.Rel(file.module, file.path)
	parts := strings.Split(filepath.ToSlash(inModule), "/")
	if len(parts) > 2 && isUsualReportDir(parts[1]) {
		return true
	}
	return slices.ContainsFunc(rr.log.failedReportDirs, func(dir string) bool { return isInside(file.path, dir) })
}

// isInside reports whether a file is in a folder, at any depth, even if one of the two paths has had its links resolved.
func isInside(file, dir string) bool {
	for path := file; filepath.Dir(path) != path; path = filepath.Dir(path) {
		if sameFolder(dir, filepath.Dir(path)) {
			return true
		}
	}
	return false
}

// noteMissingReports notes the tests whose reports are turned off, or are written where sickbay does not look.
func (rr *reportReader) noteMissingReports(found []output) {
	const advice = "; have Surefire write XML reports within the module's folder"
	failedDirs := slices.Compact(slices.Sorted(slices.Values(rr.log.failedReportDirs)))
	if rr.log.ranTests && len(found) == 0 && len(failedDirs) == 0 {
		rr.noteUnrecorded("", "tests ran, but no report of them was found"+advice)
	}

	for _, dir := range failedDirs {
		hasReport := slices.ContainsFunc(found, func(report output) bool { return isInside(report.path, dir) })
		if !hasReport {
			rr.noteUnrecorded(dir, "tests failed, but no report of them was found"+advice)
		}
	}
}

func readReport(path string) (result.Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return result.Report{}, err
	}
	defer file.Close()
	return junit.Read(file)
}

// inRunningOrder sorts reports by when they were written. The exception is a class with nested
// classes in reports of their own: its report comes after theirs, but its methods ran first.
func inRunningOrder(reports []output) []output {
	written := map[string]int64{}
	for _, report := range reports {
		if info, err := os.Stat(report.path); err == nil {
			written[report.path] = info.ModTime().UnixNano()
		}
	}

	// A class takes the time of the earliest report of any class in it. Of two with one time, the outer comes first.
	started := maps.Clone(written)
	for _, report := range reports {
		dir, name := filepath.Split(report.path)
		for _, outerName := range enclosingNames(name) {
			if outer := dir + outerName + ".xml"; written[outer] != 0 {
				started[outer] = min(started[outer], written[report.path])
			}
		}
	}
	return slices.SortedStableFunc(slices.Values(reports), func(a, b output) int {
		if byTime := cmp.Compare(started[a.path], started[b.path]); byTime != 0 {
			return byTime
		}
		return cmp.Compare(strings.Count(a.path, "$"), strings.Count(b.path, "$"))
	})
}
