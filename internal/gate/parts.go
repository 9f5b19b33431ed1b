package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sickbay/internal/result"
	"sickbay/internal/rule"
)

// Evidence is a part as it was recorded: what a job did, where, and under which rules.
type Evidence struct {
	result.Part
	Origin   result.Origin
	Snapshot rule.Snapshot
	Trusted  bool
	// Unfinished marks a job that started and has delivered no results.
	Unfinished bool
}

// Name says which of a CI run's jobs this was.
func (e *Evidence) Name() string {
	var words []string
	if e.Origin.Shard.Count > 0 {
		words = append(words, "shard "+e.Origin.Shard.String())
	}
	if e.Lane != "" {
		words = append(words, string(e.Lane)+" lane")
	}
	return strings.Join(append(words, cmp.Or(e.Origin.Variant, "the default variant")), " of ")
}

// A place is the share of a run that a part is for.
type place struct {
	shard result.Shard
	lane  result.Lane
}

func (e *Evidence) place() place { return place{e.Origin.Shard, e.Lane} }

// Deciding returns those of one run's parts that no re-run has replaced. Of two
// that started at once, the one given last is the later.
//
// It reads results only of parts that share a shard and a lane.
func Deciding(parts []*Evidence) (deciding []*Evidence) {
	if len(parts) == 1 { // as in most of the thousands of runs behind a page
		return parts[:1:1]
	}
	byPlace := map[place][]*Evidence{}
	for _, e := range slices.SortedStableFunc(slices.Values(parts), func(a, b *Evidence) int {
		return cmp.Or(cmp.Compare(a.Origin.Attempt, b.Origin.Attempt), a.Origin.Started.Compare(b.Origin.Started))
	}) {
		byPlace[e.place()] = append(byPlace[e.place()], e)
	}
	for _, e := range parts {
		if !replaced(e, byPlace[e.place()]) {
			deciding = append(deciding, e)
		}
	}
	return deciding
}

// replaced reports whether a part has been run again, given all parts of its place in order.
//
// Matrix legs that differ in nothing that sickbay can see are twins. A re-run
// of one could be of any, so it takes as many re-runs as there are twins.
func replaced(e *Evidence, all []*Evidence) bool {
	twins, position := 1, slices.Index(all, e)
	for _, other := range all {
		if other != e && e.Origin.Attempt > 0 && other.Origin.Attempt == e.Origin.Attempt && other.Origin.Step == e.Origin.Step {
			twins++
		}
	}
	reruns, otherSteps := map[int]int{}, map[string]bool{}
	for i, later := range all {
		// A re-run of one of its job's other steps does not stand for it, even with all its tests.
		ofAnother, o := otherSteps[later.Origin.Step], later.Origin
		if o.Step != e.Origin.Step && o.Attempt == e.Origin.Attempt && o.Job == e.Origin.Job {
			otherSteps[o.Step] = true
		}
		if i > position && !ofAnother && isRerun(later, e) {
			if reruns[later.Origin.Attempt]++; reruns[later.Origin.Attempt] == twins {
				return true
			}
		}
	}
	return false
}

// isRerun reports whether a later part of the same place does an earlier one's work again.
func isRerun(later, earlier *Evidence) bool {
	l, e := later.Origin, earlier.Origin
	switch {
	case earlier.Trusted && !later.Trusted, l.Run != e.Run, l.Commit != e.Commit:
		return false
	case e.Attempt > 0 && l.Attempt == e.Attempt, e.Attempt == 0 && e.Job != "" && l.Job == e.Job:
		return false // another step of the same job, or another leg
	case e.Attempt > 0 && l.Step == e.Step:
		return true
	case l.Step != e.Step && anonymous(e):
		return false // one suite may run against two databases
	case len(earlier.Results) == 0:
		return l.Step == e.Step || e.Shard.Count > 0 && e.Attempt == 0 && e.Job == ""
	}
	return repeats(later, earlier) // CI does not say, so the tests must
}

// anonymous reports whether only its command says which job a part is of.
func anonymous(o result.Origin) bool { return o.Attempt == 0 && o.Job == "" && o.Shard.Count == 0 }

// repeats reports whether a later part ran all of an earlier one's tests again. Only a rule may skip one that failed.
func repeats(later, earlier *Evidence) bool {
	var ran result.Builder
	for _, r := range later.Results {
		ran.Repeat(&result.Result{Test: r.Test, Project: r.Project, Outcome: r.Outcome, Withheld: r.Withheld})
	}
	return !slices.ContainsFunc(earlier.Results, func(r *result.Result) bool {
		again := ran.Find(r.Test, r.Project)
		return again == nil || r.Outcome == result.Failed && again.Outcome == result.Skipped && !again.Withheld
	})
}

// outlived says why a part still decides beside what may be its re-run, or returns "".
func outlived(e *Evidence, deciding []*Evidence) string {
	for _, later := range deciding {
		l, o := later.Origin, e.Origin
		switch {
		case later.place() != e.place() || l.Attempt <= o.Attempt && (o.Attempt > 0 || !l.Started.After(o.Started)):
		case e.Trusted && !later.Trusted:
			return "a later part is untrusted, so it replaced no trusted one"
		case l.Step != o.Step && e.Unfinished:
			return "a later part has another command line, so it did not replace the one that delivered nothing"
		case l.Step != o.Step && anonymous(o) && len(e.Results) > 0 && repeats(later, e):
			return "a later part has the same tests, from another command line or other reports, so it counts as another step and replaced none"
		case l.Attempt > o.Attempt && l.Step == o.Step && isRerun(later, e):
			return "a re-run could be of several jobs with the same variant and command, so it replaced none; give each matrix leg its own --variant"
		}
	}
	return ""
}

// Gaps says what keeps the deciding parts of one run from being the whole of it.
func Gaps(deciding []*Evidence) (gaps []string) {
	delivered := map[place]int{}
	for _, e := range deciding {
		delivered[e.place()]++
		if e.Unfinished {
			gaps = append(gaps, e.Name()+" started and delivered no results: it crashed, is still running, or its upload failed or was refused")
		}
	}
	seen := map[place]bool{}
	for _, e := range deciding {
		split := place{result.Shard{Count: e.Origin.Shard.Count}, e.Lane}
		if !seen[split] {
			gaps, seen[split] = append(gaps, missingShards(e, delivered)...), true
		}
	}
	if i := slices.IndexFunc(deciding, func(e *Evidence) bool { return e.Origin.Commit != deciding[0].Origin.Commit }); i > 0 {
		gaps = append(gaps, fmt.Sprintf("%s tested commit %q, and %s tested %q", deciding[0].Name(), deciding[0].Origin.Commit, deciding[i].Name(), deciding[i].Origin.Commit))
	}
	return append(gaps, disagreement(deciding)...)
}

// missingShards names the siblings of a part that were not delivered.
func missingShards(e *Evidence, delivered map[place]int) (gaps []string) {
	count, expected := e.Origin.Shard.Count, 1
	// In CI every shard does the same steps, and one leg's or step's must not stand in for another's.
	for i := 1; i <= count && (e.Origin.Attempt > 0 || e.Origin.Job != ""); i++ {
		expected = max(expected, delivered[place{result.Shard{Index: i, Count: count}, e.Lane}])
	}
	sibling := Evidence{Part: result.Part{Lane: e.Lane}, Origin: e.Origin}
	for sibling.Origin.Shard.Index = 1; sibling.Origin.Shard.Index <= count; sibling.Origin.Shard.Index++ {
		switch n := delivered[sibling.place()]; {
		case n == 0:
			gaps = append(gaps, sibling.Name()+" is missing")
		case n < expected:
			gaps = append(gaps, fmt.Sprintf("%s has %d of %d parts; if legs or steps differ in their shards, give each its own --variant", sibling.Name(), n, expected))
		}
	}
	return gaps
}
