package history

import (
	"slices"

	"sickbay/internal/detect"
	"sickbay/internal/gate"
	"sickbay/internal/result"
	"sickbay/internal/store"
)

// An attemptKey names one attempt of a variant.
type attemptKey struct {
	run, variant string
	attempt      int
	trusted      bool
}

// attempts sorts parts, which are newest first, into attempts, oldest first. Matrix legs that share a variant may differ in
// ways that sickbay cannot see, so one's pass must not answer another's failure. Where CI counts no attempts, a shard
// that comes again starts the next.
func attempts(parts []*store.Part) (all [][]*store.Part) {
	open := map[attemptKey]int{}
	for _, p := range slices.Backward(parts) {
		key := attemptKey{p.Run, p.Variant, p.Attempt, p.Head.Trusted}
		i, known := open[key]
		if !known || p.Attempt == 0 && slices.ContainsFunc(all[i], func(e *store.Part) bool { return e.Head.Origin.Shard == p.Head.Origin.Shard }) {
			i, open[key], all = len(all), len(all), append(all, nil)
		}
		all[i] = append(all[i], p)
	}
	return all
}

// add takes in the parts of one attempt.
func (t *Timeline) add(parts []*store.Part, trunk string) {
	head := parts[0].Head
	own, apart := detect.NewRun(head.Origin, trunk), detect.NewRun(head.Origin, trunk)
	var whole census
	for _, p := range parts {
		c := takeCensus(p)
		t.addPart(p, c, own, apart)
		whole.ran, whole.failed = whole.ran+c.ran, whole.failed+c.failed
		// A job that is cancelled fails the tests that it cuts short.
		own.Outage = own.Outage || detect.IsOutage(c.failed, c.ran) || slices.Contains(p.Head.Reasons, gate.KindInterrupted)
	}
	if own.Outage = own.Outage || detect.IsOutage(whole.failed, whole.ran); head.Trusted {
		if t.Runs = append(t.Runs, own); apart.Apart {
			t.Runs = append(t.Runs, apart)
		}
	}
}

func (t *Timeline) addPart(p *store.Part, counts census, own, apart *detect.Run) {
	t.each(p, func(test detect.Test, s *store.Span, position int) {
		run := own
		if s.Apart {
			run, apart.Apart = apart, true
		}
		if s.Outcome == result.Passed {
			run.Pass(test)
			return
		}
		f := p.FailureAt(position)
		if f.BySubtests { // which are the evidence
			return
		}
		run.Fail(detect.Failure{Test: test, Signatures: f.Signatures, Hard: s.Outcome == result.Failed})
		if !t.lossesSince.IsZero() && !run.Started.Before(t.lossesSince) {
			t.losses[test] = append(t.losses[test], counts.loss(p, s, f))
		}
	})
}

// A census counts a part's results, without those that are muted outright, and the Go tests that only failed with their subtests.
type census struct{ ran, failed, blocking int }

func takeCensus(p *store.Part) (c census) {
	for i := range p.Spans {
		s := &p.Spans[i]
		if s.Outcome == result.Passed && s.Rule == "" {
			c.ran += s.To - s.From
		}
		for position := s.Position; s.Outcome < result.Passed && position < s.Position+s.To-s.From; position++ {
			if f := p.FailureAt(position); !f.BySubtests && (s.Rule == "" || f.OnEvidence) {
				if c.ran, c.failed = c.ran+1, c.failed+1; blocks(s) {
					c.blocking++
				}
			}
		}
	}
	return c
}

func blocks(s *store.Span) bool { return s.Outcome == result.Failed && s.Rule == "" }

func (c census) loss(p *store.Part, s *store.Span, f store.Failure) loss {
	if blocks(s) {
		return loss{f.Signatures[0], p.Run, p.Head.Micros / int64(max(c.blocking, 1))}
	}
	return loss{signature: f.Signatures[0], micros: f.Micros}
}
