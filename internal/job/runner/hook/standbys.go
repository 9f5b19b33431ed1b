package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"sickbay/internal/job/runner"
	"sickbay/internal/job/runner/relay"
)

// mostIdleStandbys bounds the memory of runners that wait. A series of trials has a usual environment, and tries others.
const mostIdleStandbys = 3

// standbys are the runners that wait for a request, each under the key of the command and surroundings that it serves.
type standbys struct {
	mu sync.Mutex
	// idle has the one that was used last at its end.
	idle []keyedStandby
	// refused holds the keys whose runner would not stand by.
	refused map[string]bool
}

type keyedStandby struct {
	*standby
	key string
}

// standbyKey returns a text that is the same for requests which one process can serve.
func standbyKey(spec runner.Spec) string {
	return fmt.Sprintf("%q %q %q %q %q", spec.Command, spec.Env, spec.Repo, spec.Origin, spec.Lasting)
}

// mayFork reports whether a fork could serve a request. The runner has the last word.
func (r *Runner) mayFork(spec runner.Spec, asked request) bool {
	isOfSeries := asked.needsRunner() && spec.Lasting != "" && !spec.Fresh
	hasWorkers := asked.Trial != nil && asked.Trial.Workers > 1
	isSelfContained := spec.Stdin == nil && !spec.Untended && !r.Indirect
	// Elsewhere the system's own libraries do not survive a fork, or its threads cannot be counted.
	if runtime.GOOS != "linux" || !isOfSeries || hasWorkers || !isSelfContained {
		return false
	}
	canStandBy := func(h Hook) bool { return h.CanStandBy != nil && h.CanStandBy(spec) }
	return slices.ContainsFunc(r.Hooks, canStandBy) && !r.standbys.hasRefused(standbyKey(spec))
}

// fork has a standby serve a request, and starts one if none is idle.
func (r *Runner) fork(ctx context.Context, spec runner.Spec, asked request, instruction relay.Instruction) (reports, error) {
	if err := context.Cause(ctx); err != nil {
		return reports{}, runner.NotStarted(err)
	}
	key := standbyKey(spec)
	s, err := r.askStandby(key, spec, asked, instruction)
	if err != nil {
		return reports{}, runner.NotStarted(err)
	}

	code, err := s.await(ctx, spec)
	if err != nil {
		return reports{}, runner.NotStarted(errors.Join(err, s.close()))
	}
	if !s.hasAnswered && ctx.Err() == nil {
		r.standbys.noteRefusal(key)
	}
	starts, err := r.readStarts(s.folder, nil, asked, instruction)
	return reports{exitCode: &code, starts: starts}, errors.Join(err, r.standbys.keep(key, s))
}

// askStandby returns a standby that has a request in hand.
func (r *Runner) askStandby(key string, spec runner.Spec, asked request, instruction relay.Instruction) (*standby, error) {
	if s := r.standbys.take(key); s != nil {
		if !s.hasEnded() && s.ask(asked) == nil {
			return s, nil
		}
		_ = s.close() // A new one takes its place, in another folder.
	}

	folder, err := os.MkdirTemp(spec.Lasting, "standby-")
	if err != nil {
		return nil, err
	}
	spec.Scratch = folder
	cmd, err := r.arm(spec, asked, instruction)
	if err != nil {
		return nil, err
	}
	return startStandby(folder, cmd)
}

// Close ends the runners that stand by. It is for the end of a series of trials, when none is under way.
func (r *Runner) Close() error { return r.standbys.trim(0) }

func (p *standbys) hasRefused(key string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refused[key]
}

func (p *standbys) noteRefusal(key string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refused == nil {
		p.refused = map[string]bool{}
	}
	p.refused[key] = true
}

// take returns an idle standby, which is then the caller's alone, or nil.
func (p *standbys) take(key string) *standby {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.idle, func(s keyedStandby) bool { return s.key == key })
	if at < 0 {
		return nil
	}
	taken := p.idle[at].standby
	p.idle = slices.Delete(p.idle, at, at+1)
	return taken
}

// keep takes back a standby that has served a request.
func (p *standbys) keep(key string, s *standby) error {
	if s.hasEnded() {
		return s.close()
	}
	p.mu.Lock()
	p.idle = append(p.idle, keyedStandby{standby: s, key: key})
	p.mu.Unlock()
	return p.trim(mostIdleStandbys)
}

// trim closes the standbys that have been idle longest, until only some number are left.
func (p *standbys) trim(most int) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	var errs []error
	for len(p.idle) > most {
		errs = append(errs, p.idle[0].close())
		p.idle = p.idle[1:]
	}
	return errors.Join(errs...)
}
