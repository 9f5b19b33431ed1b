package history

import (
	"slices"

	"sickbay/internal/detect"
	"sickbay/internal/gate"
	"sickbay/internal/result"
	"sickbay/internal/store"
	"sickbay/internal/wire"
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
func (t *Timeline) add(parts []*store.Part, trunk string, read func(*store.Part) (*store.Body, error)) error {
	head := parts[0].Head
	own, apart := detect.NewRun(head.Origin, trunk), detect.NewRun(head.Origin, trunk)
	var whole census
	for _, p := range parts {
		c, err := t.addPart(p, own, apart, read)
		if err != nil {
			return err
		}
		whole.ran, whole.failed = whole.ran+c.ran, whole.failed+c.failed
		// A job that is cancelled fails the tests that it cuts short.
		own.Outage = own.Outage || detect.IsOutage(c.failed, c.ran) || slices.Contains(p.Head.Reasons, gate.KindInterrupted)
	}
	if own.Outage = own.Outage || detect.IsOutage(whole.failed, whole.ran); head.Trusted {
		if t.Runs = append(t.Runs, own); apart.Apart {
			t.Runs = append(t.Runs, apart)
		}
	}
	return nil
}

// addPart reads a part's body only if one of the roll's tests failed in it.
func (t *Timeline) addPart(p *store.Part, own, apart *detect.Run, read func(*store.Part) (*store.Body, error)) (counts census, err error) {
	var body *store.Body
	t.each(p, func(test detect.Test, s *store.Span, position int) {
		run := own
		if s.Apart {
			run, apart.Apart = apart, true
		}
		if s.Outcome == result.Passed {
			run.Pass(test)
			return
		}
		if body == nil && err == nil {
			if body, err = read(p); err == nil {
				counts = takeCensus(p, body)
			}
		}
		if err != nil {
			return
		}
		r := (&wire.Result{Outcome: s.Outcome, Detail: body.Details[position]}).Result()
		if run.Add(test, r); !r.BySubtests && !t.lossesSince.IsZero() && !run.Started.Before(t.lossesSince) {
			t.losses[test] = append(t.losses[test], counts.loss(p, s, r, run.Failures[len(run.Failures)-1]))
		}
	})
	if body == nil {
		counts = takeCensus(p, &store.Body{})
	}
	return counts, err
}

// A census counts a part's results, without those that are muted outright, and the Go tests that only failed with their subtests.
type census struct{ ran, failed, blocking int }

func takeCensus(p *store.Part, body *store.Body) (c census) {
	for _, s := range p.Spans {
		if s.Rule != "" && !slices.ContainsFunc(body.Rules.Rules, func(g wire.Grant) bool { return g.Source == s.Rule && g.Evidence != nil }) {
			continue
		}
		n := s.To - s.From
		for position := s.Position; s.Detailed && position < s.Position+s.To-s.From; position++ {
			if d := body.Details[position]; d != nil && d.BySubtests {
				n--
			}
		}
		if s.Outcome != result.Skipped {
			c.ran += n
		}
		if s.Outcome < result.Passed {
			c.failed += n
		}
		if blocks(&s) {
			c.blocking += n
		}
	}
	return c
}

func blocks(s *store.Span) bool { return s.Outcome == result.Failed && s.Rule == "" }

func (c census) loss(p *store.Part, s *store.Span, r *result.Result, f detect.Failure) loss {
	l := loss{signature: f.Signatures[0].ID()}
	if blocks(s) {
		l.blocked, l.micros = p.Run, p.Head.Micros/int64(max(c.blocking, 1))
		return l
	}
	for _, a := range r.Attempts {
		if a.Outcome == result.Failed {
			l.micros += a.Duration.Microseconds()
		}
	}
	return l
}
