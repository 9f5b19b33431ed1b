// Package demo fills an empty history with a generated one. It goes through the use cases, so verdicts and rules are real.
package demo

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
	"sickbay/internal/server/access"
	"sickbay/internal/server/services"
	"sickbay/internal/server/store"
)

const (
	day  = 24 * time.Hour
	days = 36
)

// A world plays one suite's story, on its own clock.
type world struct {
	story
	services services.Services
	ctx      context.Context
	random   *rand.Rand
	now      time.Time
	// ago is how many days before the end it is.
	ago, builds int
	entries     []*rule.Rule
	err         error
}

// Fill stores the history of the weeks before a time.
func Fill(ctx context.Context, db *store.Store, end time.Time) error {
	for _, s := range stories() {
		w := &world{story: s, ctx: ctx, random: rand.New(rand.NewPCG(7, uint64(len(s.suite))))}
		w.services = services.New(db, func() time.Time { return w.now })
		for w.ago = days - 1; w.ago >= 0 && w.err == nil; w.ago-- {
			w.live(end.UTC().Add(-time.Duration(w.ago+1) * day))
		}
		if w.err != nil {
			return w.err
		}
	}
	return nil
}

func (w *world) as(name string) context.Context { return access.As(w.ctx, access.Owner(name)) }

func (w *world) in() api.InSuite { return api.InSuite{Suite: w.suite} }

// call runs a use case, and keeps the first error.
func call[In, Out any](w *world, by string, useCase func(context.Context, In) (Out, error), in In) Out {
	out, err := useCase(w.as(by), in)
	w.err = cmp.Or(w.err, err)
	return out
}

func (w *world) live(from time.Time) {
	if w.now = from; w.events[w.ago] != nil {
		w.events[w.ago](w)
	}
	for n := range w.buildsPerDay {
		w.now = from.Add(day*time.Duration(n+1)/time.Duration(w.buildsPerDay) - time.Duration(10+w.random.IntN(60))*time.Minute)
		w.build(n%3 == 1)
	}
	if w.ago%2 == 0 {
		call(w, "demo", w.services.Automations.Evaluate, w.in())
	}
}

func (w *world) build(pullRequest bool) {
	w.builds++
	o := result.Origin{
		Suite: w.suite, Run: fmt.Sprint(4100 + w.builds), Variant: w.variant, Attempt: 1, Platform: "github", Event: result.EventPush,
		Commit: fmt.Sprintf("%016x%016x", w.random.Uint64(), w.random.Uint64()), Branch: "main", DefaultBranch: "main",
	}
	if o.URL = "https://ci.example.com/runs/" + o.Run; pullRequest {
		topics := []string{"gift-cards", "faster-search", "fix-tax-rounding", "update-dependencies"}
		o.Event, o.Branch, o.Target, o.PullRequest = result.EventPullRequest, topics[w.builds%len(topics)], "main", fmt.Sprint(700+w.builds/3)
	}
	for shard := range w.shards {
		o.Shard, o.Attempt = result.NewShard(shard+1, w.shards), 1
		if !w.job(o, shard) && w.random.IntN(4) == 0 {
			o.Attempt, w.now = 2, w.now.Add(4*time.Minute)
			w.job(o, shard)
		}
	}
}

// job runs a shard under the rules in force, and reports whether it passed.
func (w *world) job(o result.Origin, shard int) bool {
	o.Started = w.now
	snapshot := call(w, "demo", w.services.Ingest.Snapshot, api.NewSnapshotIn(o, false))
	seed := fmt.Sprint(w.random.IntN(1e6))
	e := &gate.RecordedPart{Origin: o, Snapshot: rule.Snapshot{Rules: slices.Concat(w.entries, snapshot.Grants(nil))}}
	e.Proof, e.Orderings = result.Muted, []result.Ordering{{Name: w.runner, Seed: seed, Workers: 4}}
	owners, muted := map[string][]string{}, rule.Match(e.Snapshot.Rules, nil)
	for i := shard; i < len(w.tests); i += w.shards {
		for _, project := range w.projects {
			e.Results = append(e.Results, w.run(w.tests[i], project, muted))
		}
		owners[w.tests[i].Scope] = []string{w.tests[i].owner}
	}
	e.ExitCode = new(map[gate.Decision]int{gate.Block: 1}[gate.Judge(e.Part, e.Snapshot).Decision])
	p := partfile.New(fmt.Sprint("p-", o.Run, "-", shard, "-", o.Attempt), e)
	p.Owners, p.Fingerprint = owners, map[string]string{
		"os": "linux", "arch": "amd64", "cpus": "4", "memory": "15990 MiB", "timeZone": "UTC", "locale": "C.UTF-8", "image": "ubuntu24", "env.CI": "true",
	}
	return call(w, "demo", w.services.Ingest.Upload, api.UploadIn{InSuite: w.in(), Body: p}).Verdict == gate.Pass
}

func (w *world) run(t test, project string, muted *rule.Matches) *result.Result {
	r, f := &result.Result{Test: t.Test, Project: project, File: t.Scope, Outcome: result.Passed}, w.faults[t.Title()]
	afflicted := f.until <= w.ago && w.ago <= cmp.Or(f.from, days) && cmp.Or(f.project, project) == project
	for len(r.Attempts) == 0 || len(r.Attempts) <= w.retries && !r.PassedOnce() && !muted.Covers(r) {
		a := result.Attempt{Outcome: result.Passed, Duration: time.Duration(float64(t.usual) * (0.8 + w.random.ExpFloat64()/4)).Round(time.Millisecond)}
		if afflicted && w.random.Float64() < f.rate {
			message := fmt.Sprintf(f.messages[w.random.IntN(4)/3%len(f.messages)], 1000+w.random.IntN(9000))
			a.Outcome, a.Duration, a.Failures = result.Failed, 4*a.Duration, []result.Failure{{Message: message}}
			if project != "" {
				a.Attachments = []string{fmt.Sprintf("test-results/%s-%s/trace.zip", t.ID()[3:9], project)}
			}
		}
		r.Attempts = append(r.Attempts, a)
	}
	r.Outcome = result.Retried(r.Attempts)
	return r
}
