package buildkite

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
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

// An execution is one item of the collectors' own format.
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

// A namedResult has the key that it came with.
type namedResult struct {
	*result.Result
	key alias.Key
}

func readExecutions(data []byte, place alias.WorkingFolder) (_ result.Report, named []namedResult, _ error) {
	var executions []execution
	if err := compat.Decode(data, &executions); err != nil {
		return result.Report{}, nil, err
	}
	var b result.Builder
	for i, x := range executions {
		if x.Name == "" {
			return result.Report{}, nil, refusal.Invalid("result %d of the upload has no name", i+1)
		}
		attempt, before := x.attempt(), len(b.Results)
		r := &result.Result{Outcome: attempt.Outcome, Attempts: []result.Attempt{attempt}}
		if unique := x.identify(r, place); unique {
			b.Repeat(r)
		} else {
			b.Add(r)
		}
		if len(b.Results) > before {
			named = append(named, namedResult{r, x.Key})
		}
	}
	return b.Report, named, nil
}

func (x *execution) attempt() result.Attempt {
	a := result.Attempt{Duration: x.History.Seconds.Of(time.Second)}
	switch x.Result {
	case "passed":
		a.Outcome = result.Passed
	case "skipped", "pending":
		a.Outcome = result.Skipped
	default:
		var lines []string
		for _, e := range x.Expanded {
			lines = slices.Concat(lines, e.Expanded, e.Backtrace)
		}
		message := cmp.Or(x.Reason, fmt.Sprintf("result: %.40q", x.Result))
		a.Failures = []result.Failure{{Message: scan.Clip(message), Detail: scan.Clip(strings.Join(lines, "\n")), QuotesSource: true}}
	}
	return a
}

var position = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`) })

// identify gives r the identity that "sickbay run" would, but for nested groups, which arrive
// as one. It reports whether a repeated name is a repeated test, as a function's is.
func (x *execution) identify(r *result.Result, place alias.WorkingFolder) (unique bool) {
	file := cmp.Or(x.File, x.Location)
	if m := position().FindStringSubmatch(x.Location); m != nil {
		line, _ := strconv.ParseInt(m[2], 10, 32)
		file, r.Line = cmp.Or(x.File, m[1]), int32(line)
	}
	// Some collectors have put the prefix on already.
	r.File = place.Path(strings.TrimPrefix(result.CleanPath(file), result.CleanPath(place.Prefix)+"/"))
	r.Scope, r.Path, r.Style = r.File, []string{x.Name}, result.StyleSpace

	module, rest, _ := strings.Cut(x.Scope+"::"+x.Name, "::")
	project, groups, isPlaywright := x.playwright(r.File)
	switch {
	case strings.HasSuffix(module, ".py"): // the file in the node ID is the one that ran it, and the other is the one that defines it
		titles, params, found := strings.Cut(rest, "[")
		if r.Path, r.Style = strings.Split(titles, "::"), result.StylePython; found {
			r.Params = "[" + params
		}
		r.File = place.Path(module)
		r.Scope = r.File
		return true
	case isPlaywright:
		if r.Project, r.Style = project, result.StyleArrow; groups != "" {
			r.Path = []string{groups, x.Name}
		}
		return true
	case r.File == "":
		r.Scope, r.Style = x.Scope, result.StyleArrow
		r.Path[0], r.Params = result.SplitParams(x.Name)
	case x.Scope != "":
		r.Path = []string{x.Scope, x.Name}
	}
	return false
}

// playwright reads a scope of the form " PROJECT FILE GROUPS TITLE", whose file is some end of the whole path.
func (x *execution) playwright(file string) (project, groups string, ok bool) {
	scope, titled := strings.CutSuffix(x.Scope, x.Name)
	for more := titled && file != "" && strings.HasPrefix(scope, " "); more; _, file, more = strings.Cut(file, "/") {
		if project, groups, ok = strings.Cut(scope[1:], " "+file+" "); ok {
			return project, strings.TrimSuffix(groups, " "), true
		}
	}
	return "", "", false
}
