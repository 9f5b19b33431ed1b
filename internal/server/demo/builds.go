package demo

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
	"sickbay/internal/core/rule"
)

// The numbers of runs and pull requests start from these, as in a project that has some years behind it.
const (
	firstRun         = 4100
	firstPullRequest = 700
)

var topicBranches = []string{"gift-cards", "faster-search", "fix-tax-rounding", "update-dependencies"}

var fingerprint = map[string]string{
	"os":       "linux",
	"arch":     "amd64",
	"cpus":     "4",
	"memory":   "15990 MiB",
	"timeZone": "UTC",
	"locale":   "C.UTF-8",
	"image":    "ubuntu24",
	"env.CI":   "true",
}

// playBuild runs each shard of the next build. Now and then, someone re-runs a shard that has blocked.
func (s *simulation) playBuild(isPullRequest bool) error {
	s.builds++
	origin := s.originOfBuild(isPullRequest)

	for shard := range s.shards {
		origin.Shard = result.NewShard(shard+1, s.shards)
		origin.Attempt = 1
		verdict, err := s.playJob(origin, shard)
		if err != nil {
			return err
		}

		if verdict != gate.Pass && s.oneIn(4) {
			origin.Attempt = 2
			s.now = s.now.Add(4 * time.Minute)
			if _, err := s.playJob(origin, shard); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *simulation) originOfBuild(isPullRequest bool) result.Origin {
	run := strconv.Itoa(firstRun + s.builds)
	origin := result.Origin{
		Suite:         s.suite,
		Run:           run,
		Variant:       s.variant,
		Platform:      "github",
		URL:           "https://ci.example.com/runs/" + run,
		Event:         result.EventPush,
		Commit:        fmt.Sprintf("%016x%016x", s.random.Uint64(), s.random.Uint64()),
		Branch:        "main",
		DefaultBranch: "main",
	}
	if isPullRequest {
		origin.Event = result.EventPullRequest
		origin.Branch = topicBranches[s.builds%len(topicBranches)]
		origin.Target = "main"
		origin.PullRequest = strconv.Itoa(firstPullRequest + s.builds/3)
	}
	return origin
}

// playJob runs a shard, counted from 0, under the rules in force. It uploads the part, and returns the verdict on it.
func (s *simulation) playJob(origin result.Origin, shard int) (gate.Decision, error) {
	origin.Started = s.now
	snapshot, err := s.services.Ingest.Snapshot(s.as("demo"), api.NewSnapshotIn(origin, false))
	if err != nil {
		return gate.Block, err
	}

	recorded := &gate.RecordedPart{Origin: origin, Snapshot: rule.Snapshot{Rules: slices.Concat(s.entries, snapshot.Grants(nil))}}
	recorded.Proof = result.Muted
	recorded.Orderings = []result.Ordering{{Name: s.runner, Seed: strconv.Itoa(s.random.IntN(1e6)), Workers: 4}}

	muted := rule.Match(recorded.Snapshot.Rules, nil)
	owners := map[string][]string{}
	for i := shard; i < len(s.tests); i += s.shards {
		t := s.tests[i]
		owners[t.Scope] = []string{t.owner}
		for _, project := range s.projects {
			recorded.Results = append(recorded.Results, s.runTest(t, project, muted))
		}
	}
	recorded.ExitCode = new(exitCodeOf(recorded))

	part := partfile.New(fmt.Sprintf("p-%s-%d-%d", origin.Run, shard, origin.Attempt), recorded)
	part.Owners = owners
	part.Fingerprint = fingerprint
	receipt, err := s.services.Ingest.Upload(s.as("demo"), api.UploadIn{InSuite: s.inSuite(), Body: part})
	if err != nil {
		return gate.Block, err
	}
	return receipt.Verdict, nil
}

// exitCodeOf returns the code of a runner whose hook mutes the quarantined tests.
func exitCodeOf(recorded *gate.RecordedPart) int {
	if gate.Judge(recorded.Part, recorded.Snapshot).Decision == gate.Block {
		return 1
	}
	return 0
}

// runTest makes a test's attempts as a runner would: it retries a failure as often as the story allows, unless that is muted.
func (s *simulation) runTest(t test, project string, muted *rule.Matches) *result.Result {
	r := &result.Result{Test: t.Test, Project: project, File: t.Scope, Outcome: result.Passed}
	for range 1 + s.retries {
		r.Attempts = append(r.Attempts, s.attempt(t, project))
		if r.PassedOnce() || muted.Covers(r) {
			break
		}
	}
	r.Outcome = result.Retried(r.Attempts)
	return r
}

func (s *simulation) attempt(t test, project string) result.Attempt {
	// Most attempts take about the usual time, and a few take much longer.
	slowness := 0.8 + s.random.ExpFloat64()/4
	duration := time.Duration(float64(t.usualDuration) * slowness).Round(time.Millisecond)

	f := s.faults[t.Title()]
	fails := f.isPresent(s.daysLeft, project) && s.random.Float64() < f.rate
	if !fails {
		return result.Attempt{Outcome: result.Passed, Duration: duration}
	}

	failure := result.Failure{Message: s.messageOf(f)}
	failed := result.Attempt{Outcome: result.Failed, Duration: 4 * duration, Failures: []result.Failure{failure}}
	if project != "" { // a browser's project leaves a trace
		failed.Attachments = []string{fmt.Sprintf("test-results/%s-%s/trace.zip", t.ID()[3:9], project)}
	}
	return failed
}

// messageOf returns a fault's usual message, or one time in four its rare one. A random number makes each failure's text differ.
func (s *simulation) messageOf(f fault) string {
	format := f.message
	if s.random.IntN(4) == 3 && f.rareMessage != "" {
		format = f.rareMessage
	}
	return fmt.Sprintf(format, 1000+s.random.IntN(9000))
}
