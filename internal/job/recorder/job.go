// Package recorder is a job's side of a history: it says where the job runs, fetches
// its rules, and delivers its part. A history that fails never stops a verdict.
package recorder

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"sickbay/internal/api/client"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/model"
	"sickbay/internal/core/result"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/ci"
	"sickbay/internal/job/ci/fingerprint"
	"sickbay/internal/job/process"
)

// A Connection is one that a command in a repository can reach.
type Connection struct {
	Client *client.Client
	// Absent marks a local history that has not been made yet, so there is nothing to ask it.
	Absent bool
	Repo   checkout.Repo
	Env    process.Env
	Now    func() time.Time
	Notify func(message string)
}

// A Recording is one command's work, from its start to its part.
type Recording struct {
	Connection
	ID     string
	Origin result.Origin
	// Out is where to write the part as a file, if anywhere.
	Out string

	name     string
	runtimes func() fingerprint.Runtimes
	// fingerprint is taken while the tests run.
	fingerprint func() map[string]string
	started     bool
	stored      model.Snapshot
	// startErr is why the history did not hear of the job's start.
	startErr error
}

// NewJob returns a job whose origin is what the user has given of it, and else what CI and git say.
// Its step is the words that tell it from a CI job's other commands. Own means that it will make a part of its own.
func (h Connection) NewJob(ctx context.Context, given result.Origin, step []string, own bool) *Recording {
	j := &Recording{Connection: h, ID: model.NewID("p-", 12)}
	j.runtimes = sync.OnceValue(func() fingerprint.Runtimes { return fingerprint.FindRuntimes(ctx, h.Repo, h.Env) })
	j.fingerprint = sync.OnceValue(func() map[string]string { return fingerprint.Take(ctx, h.Repo, h.Env, j.runtimes(), step...) })
	if own && given.Variant == "" {
		go j.runtimes() // while git answers
	}
	found := ci.Find(ctx, h.Env, h.Repo, given.Commit)
	j.name, j.Origin = found.Name, found.Origin

	o := &j.Origin
	dir, _ := filepath.Rel(h.Repo.Root, h.Repo.Dir)
	o.Suite, o.Subset, o.Started = given.Suite, given.Subset, h.Now().UTC()
	o.Run = cmp.Or(given.Run, o.Run, model.NewID(result.LocalRun, 6))
	o.Attempt = cmp.Or(given.Attempt, o.Attempt)
	o.Definition = ci.Definition(o.Platform, h.Repo.Root)
	o.Commit = result.FullCommit(cmp.Or(given.Commit, o.Commit), slices.Values([]string{o.Commit}))
	o.Branch = cmp.Or(given.Branch, found.TestedBranch())
	o.Variant = given.Variant
	o.Shard, o.Event = cmp.Or(given.Shard, ci.ShardOf(step), o.Shard), cmp.Or(given.Event, o.Event)
	words := strings.Join(step, "\x00")
	if o.Shard.Count > 0 { // so that a step is the same in each shard, whatever their numbers are part of
		words = strings.Join(strings.FieldsFunc(words, unicode.IsDigit), "")
	}
	o.Step = digest(4, dir, words)
	return j
}

// settle gives the job its default variant, which takes a process for each runtime to learn.
func (j *Recording) settle() result.Origin {
	if j.Origin.Variant == "" {
		j.Origin.Variant = j.runtimes().Variant(j.name)
	}
	return j.Origin
}

// digest returns so many bytes of a hash of some values, in hex.
func digest(bytes int, values ...any) string {
	data, _ := jsoncodec.Marshal(values) // they are plain data
	return fmt.Sprintf("%.*x", bytes, sha256.Sum256(data))
}
