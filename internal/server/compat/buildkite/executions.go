package buildkite

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"sickbay/internal/core/refusal"
	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
	"sickbay/internal/server/compat"
	"sickbay/internal/server/compat/alias"
)

// An execution is one item of the collectors' own format: one attempt of one test.
type execution struct {
	alias.Key
	Result   string `json:"result"`
	File     string `json:"file_name"`
	Location string `json:"location"`
	Reason   string `json:"failure_reason"`
	Expanded []struct {
		Expanded  []string `json:"expanded"`
		Backtrace []string `json:"backtrace"`
	} `json:"failure_expanded"`
	History struct {
		Seconds scan.Number `json:"duration"`
	} `json:"history"`
}

// A keyedResult is a result with the key that its client sent it under.
type keyedResult struct {
	*result.Result
	key alias.Key
}

// readExecutions reads an upload in the collectors' format. It also returns each of the report's results with its key.
func readExecutions(data []byte, folder alias.WorkingFolder) (result.Report, []keyedResult, error) {
	var executions []execution
	if err := compat.Decode(data, &executions); err != nil {
		return result.Report{}, nil, err
	}

	var report result.Builder
	var keyed []keyedResult
	for i, x := range executions {
		if x.Name == "" {
			return result.Report{}, nil, refusal.Invalid("result %d of the upload has no name", i+1)
		}
		attempt := x.attempt()
		r := &result.Result{Outcome: attempt.Outcome, Attempts: []result.Attempt{attempt}}
		nameIsUnique := x.identify(r, folder)

		countBefore := len(report.Results)
		if nameIsUnique {
			report.KeepApart(r)
			report.Repeat(r)
		} else {
			report.Add(r)
		}
		isNewTest := len(report.Results) > countBefore
		if isNewTest {
			keyed = append(keyed, keyedResult{Result: r, key: x.Key})
		}
	}
	return report.Report, keyed, nil
}

// attempt returns how an execution went. A result that is not known here counts as a failure.
func (x *execution) attempt() result.Attempt {
	attempt := result.Attempt{Duration: x.History.Seconds.Of(time.Second)}
	switch x.Result {
	case "passed":
		attempt.Outcome = result.Passed
	case "skipped", "pending":
		attempt.Outcome = result.Skipped
	default:
		attempt.Outcome = result.Failed
		attempt.Failures = []result.Failure{x.failure()}
	}
	return attempt
}

func (x *execution) failure() result.Failure {
	var lines []string
	for _, detail := range x.Expanded {
		lines = append(lines, detail.Expanded...)
		lines = append(lines, detail.Backtrace...)
	}
	message := cmp.Or(x.Reason, fmt.Sprintf("result: %.40q", x.Result))
	return result.Failure{Message: scan.Clip(message), Detail: scan.Clip(strings.Join(lines, "\n")), QuotesSource: true}
}

// identify gives r the identity that "sickbay run" would, but for nested groups, which arrive as one title.
// It reports whether the runner's names are unique, so that a repeated name is the same test again.
func (x *execution) identify(r *result.Result, folder alias.WorkingFolder) (nameIsUnique bool) {
	r.File, r.Line = x.position(folder)
	r.Scope = r.File
	r.Path = []string{x.Name}

	module, nodePath, _ := strings.Cut(x.Scope+"::"+x.Name, "::")
	if strings.HasSuffix(module, ".py") {
		// The file in pytest's node ID is the one that ran the test. The other is the one that defines it.
		identifyPytest(r, folder.Path(module), nodePath)
		return true
	}

	if project, groups, isPlaywright := x.parsePlaywrightScope(r.File); isPlaywright {
		r.Style = result.StyleArrow
		r.Project = project
		if groups != "" {
			r.Path = []string{groups, x.Name}
		}
		return true
	}

	if r.File == "" {
		r.Style = result.StyleArrow
		r.Scope = x.Scope
		r.Path[0], r.Params = result.SplitParams(x.Name)
		return false
	}

	r.Style = result.StyleSpace
	if x.Scope != "" {
		r.Path = []string{x.Scope, x.Name}
	}
	return false
}

// identifyPytest gives r its identity from a file and the rest of a node ID, such as "TestCart::test_add[2]".
func identifyPytest(r *result.Result, file, nodePath string) {
	titles, params, hasParams := strings.Cut(nodePath, "[")
	r.Style = result.StylePython
	r.File = file
	r.Scope = file
	r.Path = strings.Split(titles, "::")
	if hasParams {
		r.Params = "[" + params
	}
}

// fileAndLine matches a location of the form FILE:LINE or FILE:LINE:COLUMN.
var fileAndLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`) })

// position returns an execution's file, from the repository's root, and its line if it has one.
func (x *execution) position(folder alias.WorkingFolder) (file string, line int32) {
	file = cmp.Or(x.File, x.Location)
	if match := fileAndLine().FindStringSubmatch(x.Location); match != nil {
		file = cmp.Or(x.File, match[1])
		number, _ := strconv.ParseInt(match[2], 10, 32) // A number that is too large gives the largest.
		line = int32(number)
	}

	// Some collectors have put the prefix on already.
	file = strings.TrimPrefix(result.CleanPath(file), result.CleanPath(folder.Prefix)+"/")
	return folder.Path(file), line
}

// parsePlaywrightScope reads a scope of the form " PROJECT FILE GROUPS TITLE", whose file is some end of the whole path.
func (x *execution) parsePlaywrightScope(file string) (project, groups string, ok bool) {
	scope, endsWithTitle := strings.CutSuffix(x.Scope, x.Name)
	scope, startsWithSpace := strings.CutPrefix(scope, " ")
	if !endsWithTitle || !startsWithSpace || file == "" {
		return "", "", false
	}

	for _, suffix := range alias.PathSuffixes(file) {
		if project, groups, found := strings.Cut(scope, " "+suffix+" "); found {
			return project, strings.TrimSuffix(groups, " "), true
		}
	}
	return "", "", false
}
