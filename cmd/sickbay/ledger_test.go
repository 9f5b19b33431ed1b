package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"sync"
	"testing"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/core/gate"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/result"
)

const partSize = 200

// patience only turns a hang into a failure. It is far beyond what a slow machine takes.
const patience = 5 * time.Minute

// A ledger makes uploads, remembers which were acknowledged, and holds a history to that.
type ledger struct {
	*testing.T
	mu           sync.Mutex
	acknowledged map[string]bool
	made         int
	// acks gets a value for each receipt, if someone is waiting.
	acks chan struct{}
}

func newLedger(t *testing.T) *ledger {
	return &ledger{T: t, acknowledged: map[string]bool{}, acks: make(chan struct{})}
}

func (l *ledger) serve(location string, env ...string) (served, *client.Client) {
	l.Helper()
	env = append(env, "SICKBAY_DB="+location, "SICKBAY_ADMIN_TOKEN="+adminToken, "SICKBAY_SECRET_KEY=the key that all servers of a test share")
	s, err := startServer(l.TempDir(), env, io.Discard)
	if err != nil {
		l.Fatal(err)
	}
	l.Cleanup(s.kill)
	return s, client.New(s.URL, adminToken)
}

// part returns a new one, with a real failure, a test of its own that passed on a retry, and some tests that are new to the suite.
func (l *ledger) part() *partfile.Part {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.made++
	id := fmt.Sprint(l.made)
	p := &partfile.Part{Version: partfile.Version, Head: partfile.Head{ID: id, Origin: result.Origin{Suite: "shop", Run: id, Branch: "main", Event: result.EventPush, Started: today}}}
	p.Results = []partfile.Result{{Case: result.Case{Path: []string{"broken"}}}, {Case: result.Case{Path: []string{"flaky " + id}}, Outcome: result.Flaky}}
	for n := range partSize - len(p.Results) {
		p.Results = append(p.Results, partfile.Result{Case: result.Case{Path: []string{fmt.Sprint(n + 3*l.made)}}, Outcome: result.Passed, Micros: int64(n)})
	}
	return p
}

func (l *ledger) upload(c *client.Client, p *partfile.Part) error {
	_, err := client.Call(l.Context(), c, api.UploadPart, api.UploadIn{InSuite: shop, Body: p})
	if err == nil {
		l.mu.Lock()
		l.acknowledged[p.ID] = true
		l.mu.Unlock()
		select {
		case l.acks <- struct{}{}:
		default:
		}
	}
	return err
}

// load has four jobs upload until it is stopped. Each sends a part again until it has a receipt, to the servers in turn.
func (l *ledger) load(servers ...*client.Client) (stop func()) {
	ctx, cancel := context.WithCancel(l.Context())
	var jobs sync.WaitGroup
	for job := range 4 {
		jobs.Go(func() {
			for p, turn := l.part(), job; ctx.Err() == nil; turn++ {
				if l.upload(servers[turn%len(servers)], p) == nil {
					p = l.part()
				}
				time.Sleep(20 * time.Millisecond)
			}
		})
	}
	return func() { cancel(); jobs.Wait() }
}

func (l *ledger) await(acks int) {
	l.Helper()
	for range acks {
		select {
		case <-l.acks:
		case <-time.After(patience):
			l.Fatal("no upload is being acknowledged")
		}
	}
}

// poll waits until something holds.
func (l *ledger) poll(what string, holds func() bool) {
	l.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			l.Fatal("gave up waiting until " + what)
		}
	}
}

func (l *ledger) receipts() map[string]bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.acknowledged)
}

// audit checks that each acknowledged part is there once, that no part is there in part, and that no run passes.
func (l *ledger) audit(c *client.Client, acknowledged map[string]bool) {
	l.Helper()
	runs, err := client.List(l.Context(), c, api.ListRuns, api.ListRunsIn{InSuite: shop}, 0)
	if err != nil || len(acknowledged) == 0 {
		l.Fatalf("with %d receipts: %v", len(acknowledged), err)
	}
	for _, run := range runs {
		p, err := client.Call(l.Context(), c, api.GetPart, api.PartIn{InSuite: shop, ID: run.Key})
		if err != nil {
			l.Fatal(err)
		}
		verdict := gate.JudgeShare(p.Evidence())
		if parts := len(run.Parts) + len(run.Replaced); parts != 1 || verdict.Counts.Tests != partSize || verdict.Decision != gate.Block || run.Verdict != gate.Block {
			l.Errorf("run %s has %d parts and %d results, and the verdict %s", run.Key, parts, verdict.Counts.Tests, verdict.Decision)
		}
		delete(acknowledged, run.Key)
	}
	if len(acknowledged) > 0 {
		l.Errorf("these were acknowledged, and are lost: %v", acknowledged)
	}
}
