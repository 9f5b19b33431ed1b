package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sickbay/internal/core/result"
	"sickbay/internal/server/store"
)

// mostLineageParts bounds how many of a branch's latest parts are searched for the runs of some commits.
const mostLineageParts = 5000

// A Lineage is the trusted runs of one variant at a change's base commit, and at the commits before it.
type Lineage struct {
	store *store.Store
	base  string
	// commits are those that have such a run, nearest first.
	commits []testedCommit
	// later are the parts that the target branch has had since, newest first.
	later []*store.Part
	// labels holds, for the parts whose bodies have been read, the label of the result at each position.
	labels map[*store.Part]map[int]string

	// AnyRun means that the branches have a trusted run of the variant, at whatever commit.
	AnyRun bool
}

// A testedCommit is a commit with the finished parts of its trusted runs, newest first.
type testedCommit struct {
	hash     string
	distance int
	parts    []*store.Part
	// whole means that one of those runs was of the whole suite.
	whole bool
}

// Lineage reads the trusted runs that some branches have of a job's variant, at the job's base commit and its ancestors.
// The ancestors start with the base, and may be cut short.
func (r Reader) Lineage(
	ctx context.Context, suite string, branches []string, job result.Origin, ancestors []string,
) (*Lineage, error) {
	parts, err := r.trustedParts(ctx, suite, branches, job)
	if err != nil {
		return nil, err
	}

	lineage := &Lineage{store: r.store, base: job.Base, labels: map[*store.Part]map[int]string{}, AnyRun: len(parts) > 0}
	if job.Base == "" {
		return lineage, nil
	}
	if len(ancestors) == 0 {
		ancestors = []string{job.Base}
	}
	lineage.commits = testedAmong(ancestors, indexByCommit(parts))
	if len(lineage.commits) > 0 && len(branches) == 1 {
		lineage.later = partsAfter(lineage.commits, parts, job)
	}
	return lineage, nil
}

// HasRun reports whether the base commit or one of its ancestors has a trusted run.
func (l *Lineage) HasRun() bool { return len(l.commits) > 0 }

// trustedParts returns the latest trusted parts that some branches have of a job's variant, but for the job's own run.
func (r Reader) trustedParts(ctx context.Context, suite string, branches []string, job result.Origin) ([]*store.Part, error) {
	var parts []*store.Part
	for _, branch := range branches {
		query := store.Query{Suite: suite, Branch: branch, Variant: &job.Variant, Trusted: true, WithFailures: true}
		read := 0
		for p, err := range r.store.Parts(ctx, query) {
			if err != nil {
				return nil, err
			}
			if p.Run != job.Run && !p.Head.Unfinished {
				parts = append(parts, p)
			}
			read++
			if read == mostLineageParts {
				break
			}
		}
	}
	return parts, nil
}

// A commitIndex finds parts by their commit, whose hash may be shortened on either side.
type commitIndex map[string][]*store.Part

func commitKey(hash string) string { return fmt.Sprintf("%.7s", hash) }

func indexByCommit(parts []*store.Part) commitIndex {
	index := commitIndex{}
	for _, p := range parts {
		key := commitKey(p.Head.Origin.Commit)
		index[key] = append(index[key], p)
	}
	return index
}

// take returns a commit's parts, and leaves them out from then on. So no list of commits can go round in a circle.
func (x commitIndex) take(hash string) []*store.Part {
	var taken, others []*store.Part
	for _, p := range x[commitKey(hash)] {
		if result.SameCommit(p.Head.Origin.Commit, hash) {
			taken = append(taken, p)
		} else {
			others = append(others, p)
		}
	}
	x[commitKey(hash)] = others
	return taken
}

// testedAmong returns those of some ancestors that have parts. Where the ancestors end, as a shallow clone's soon do,
// it goes on through the base that each run names.
func testedAmong(ancestors []string, index commitIndex) []testedCommit {
	var tested []testedCommit
	add := func(hash string, distance int) bool {
		parts := index.take(hash)
		if len(parts) > 0 {
			tested = append(tested, testedCommit{hash: hash, distance: distance, parts: parts, whole: hasWholeRun(parts)})
		}
		return len(parts) > 0
	}
	for distance, hash := range ancestors {
		add(hash, distance)
	}

	for goesOn := len(tested) > 0; goesOn; {
		last := tested[len(tested)-1]
		goesOn = slices.ContainsFunc(last.parts, func(p *store.Part) bool { return add(p.Head.Origin.Base, last.distance+1) })
	}
	return tested
}

// hasWholeRun reports whether some parts, which are newest first, make up at least one run of the whole suite.
func hasWholeRun(parts []*store.Part) bool {
	byRun := map[string][]*store.Part{}
	for _, p := range slices.Backward(parts) {
		if !p.Head.Origin.Subset && p.Head.Counts.Tests > 0 {
			byRun[p.Run] = append(byRun[p.Run], p)
		}
	}
	for _, ofRun := range byRun {
		if assembleRun(ofRun).Complete() {
			return true
		}
	}
	return false
}

// partsAfter returns those of a branch's parts that are of commits which came after some tested ones, and after a job's own.
func partsAfter(tested []testedCommit, parts []*store.Part, job result.Origin) []*store.Part {
	earlier := map[*store.Part]bool{}
	for _, commit := range tested {
		for _, p := range commit.parts {
			earlier[p] = true
		}
	}

	// A commit came when it was first tested, and not when an old run of it was repeated.
	firstTested := map[string]int64{}
	for _, p := range parts {
		firstTested[commitKey(p.Head.Origin.Commit)] = p.Started
	}
	arrival := func(p *store.Part) int64 { return firstTested[commitKey(p.Head.Origin.Commit)] }
	baseArrival := arrival(tested[0].parts[0])

	later := slices.DeleteFunc(slices.Clone(parts), func(p *store.Part) bool {
		origin := p.Head.Origin
		mayNeverLand := origin.Event == result.EventMergeQueue
		return earlier[p] || mayNeverLand || arrival(p) < baseArrival || result.SameCommit(origin.Commit, job.Commit)
	})
	slices.SortStableFunc(later, func(a, b *store.Part) int { return cmp.Compare(arrival(b), arrival(a)) })
	return later
}
