// Package csvhistory reads a history that has a row for each attempt. docs/reference/history.md gives the form.
package csvhistory

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sickbay/internal/core/gate"
	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
)

var columns = []string{"run", "time", "commit", "branch", "test", "attempt", "outcome", "message"}

type row struct {
	run, time, commit, branch, test, attempt, outcome, message string
}

// Read yields the runs of a file. Those that name no branch get the given one.
func Read(r io.Reader, branch string) iter.Seq2[*gate.RecordedPart, error] {
	return func(yield func(*gate.RecordedPart, error) bool) {
		in, h := csv.NewReader(r), history{branch: branch, variants: map[string]*roster{}, seen: map[string]bool{}}
		in.ReuseRecord = true
		positions, err := readHeader(in)
		for err == nil {
			var cells []string
			if cells, err = in.Read(); err != nil {
				break
			}
			cell := func(i int) string { return cells[positions[i]] }
			next := row{cell(0), cell(1), cell(2), cell(3), cell(4), cell(5), cell(6), cell(7)}
			if h.run != nil && next.run != h.name && !yield(h.finish(), nil) {
				return
			}
			if err = h.add(next); err != nil {
				line, _ := in.FieldPos(0)
				err = fmt.Errorf("line %d: %w", line, err)
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(nil, err)
		} else if h.run != nil {
			yield(h.finish(), nil)
		}
	}
}

func readHeader(in *csv.Reader) (positions []int, _ error) {
	header, _ := in.Read()
	for _, name := range columns {
		i := slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.TrimSpace(cell), name) })
		if i < 0 {
			return nil, fmt.Errorf("its first line has no column %q; a history in CSV has %s, with commas between them", name, strings.Join(columns, ","))
		}
		positions = append(positions, i)
	}
	return positions, nil
}

// A roster is a variant's tests, in the order in which they came, and which of them still run.
type roster struct {
	tests  []string
	active map[string]bool
}

type history struct {
	branch   string
	variants map[string]*roster
	seen     map[string]bool

	name   string
	run    *gate.RecordedPart
	own    map[string]*result.Result
	sparse bool
}

func (h *history) begin(r row) error {
	started, err := time.Parse(time.RFC3339, r.time)
	switch {
	case r.run == "":
		return errors.New("the run is empty")
	case h.seen[r.run]:
		return fmt.Errorf("the run %.100q comes again after another; keep each run's rows together", r.run)
	case err != nil:
		return fmt.Errorf("the time %.40q is not like 2027-01-20T17:00:00Z", r.time)
	}
	o := result.Origin{Run: r.run, Commit: r.commit, Branch: cmp.Or(r.branch, h.branch), Started: started.UTC()}
	if i := strings.LastIndex(r.run, "@"); 0 <= i && i < len(r.run)-1 {
		o.Variant, o.Run = r.run[:i], r.run[i+1:]
	}
	if h.variants[o.Variant] == nil {
		h.variants[o.Variant] = &roster{active: map[string]bool{}}
	}
	h.name, h.seen[r.run], h.own, h.sparse = r.run, true, map[string]*result.Result{}, false
	h.run = &gate.RecordedPart{Part: result.Part{Proof: result.ReportsAlone}, Origin: o, Trusted: true}
	return nil
}

var outcomes = map[string]result.Outcome{
	"pass": result.Passed, "fail": result.Failed, "skip": result.Skipped,
	"passed": result.Passed, "failed": result.Failed, "skipped": result.Skipped,
}

func (h *history) add(r row) error {
	if !utf8.ValidString(r.run + "," + r.branch + "," + r.test) {
		return errors.New(`a name is not in UTF-8; save the file as "CSV UTF-8"`)
	}
	if h.run == nil {
		if err := h.begin(r); err != nil {
			return err
		}
	}
	if r.test == "*" {
		h.sparse = true
		return nil
	}
	own := cmp.Or(h.own[r.test], &result.Result{Test: result.Test{Path: []string{r.test}}})
	outcome, known := outcomes[strings.ToLower(r.outcome)]
	switch attempt := strconv.Itoa(len(own.Attempts) + 1); {
	case r.test == "":
		return errors.New("the test is empty")
	case !known:
		return fmt.Errorf("the outcome is %.40q, and not pass, fail or skip", r.outcome)
	case r.attempt != attempt && (r.attempt != "" || attempt != "1"):
		return fmt.Errorf("attempt %.10q of %.100q stands where attempt %s should", r.attempt, r.test, attempt)
	}
	attempt := result.Attempt{Outcome: outcome}
	if outcome == result.Failed && r.message != "" {
		attempt.Failures = []result.Failure{{Message: scan.Clip(r.message)}}
	}
	own.Attempts, h.own[r.test] = append(own.Attempts, attempt), own
	own.Outcome = result.Retried(own.Attempts)

	v := h.variants[h.run.Origin.Variant]
	if _, listed := v.active[r.test]; !listed {
		v.tests = append(v.tests, r.test)
	}
	v.active[r.test] = own.Outcome != result.Skipped
	return nil
}

func (h *history) finish() *gate.RecordedPart {
	run, v := h.run, h.variants[h.run.Origin.Variant]
	for i, name := range v.tests {
		if own := h.own[name]; own != nil {
			run.Results = append(run.Results, own)
		} else if h.sparse && v.active[name] {
			run.Results = append(run.Results, &result.Result{Test: result.Test{Path: v.tests[i : i+1 : i+1]}, Outcome: result.Passed})
		}
	}
	h.run = nil
	return run
}
