// Package recorder is a job's side of a history: it says where the job runs, fetches its rules,
// gathers the facts for its verdict, and delivers its part. A history that fails never stops a verdict.
package recorder

import (
	"context"
	"net/http"
	"time"

	"sickbay/internal/api"
	"sickbay/internal/api/client"
	"sickbay/internal/job/checkout"
	"sickbay/internal/job/process"
)

// A Connection is to the history that a command in a repository can reach.
type Connection struct {
	Client *client.Client
	// Absent marks a local history that has not been made yet, so there is nothing to ask it.
	Absent bool
	Repo   checkout.Repo
	Env    process.Env
	Now    func() time.Time
	Notify func(message string)
}

// briefly is how long a job waits for a server to answer a question.
const briefly = 5 * time.Second

// within limits the wait for a server. A local history is waited for, since it can only be busy.
func (c Connection) within(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	if !c.Client.Remote {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, limit)
}

// callWithRetries makes a call, and a few more while a server's fault may pass.
func callWithRetries[In, Out any](ctx context.Context, c Connection, op api.Op[In, Out], in In) (Out, error) {
	var out Out
	err := c.retry(ctx, func() error {
		var err error
		out, err = client.Call(ctx, c.Client, op, in)
		return err
	})
	return out, err
}

// retry calls a function until it succeeds, fails for good, or has been given a few pauses that double.
func (c Connection) retry(ctx context.Context, call func() error) error {
	const (
		firstPause   = 250 * time.Millisecond
		longestPause = time.Second
	)
	for pause := firstPause; ; pause *= 2 {
		err := call()
		worthRetrying := err != nil && isTransient(err) && c.Client.Remote
		if !worthRetrying || pause > longestPause {
			return err
		}

		select {
		case <-ctx.Done():
			return err
		case <-time.After(pause):
		}
	}
}

// isTransient reports whether an error is of the kind that goes away by itself.
func isTransient(err error) bool {
	status := api.StatusOf(err)
	noAnswer := status == 0 || status == http.StatusRequestTimeout
	return noAnswer || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

// isDenial reports whether an error says that the job has no token, or one that lacks the right.
func isDenial(err error) bool {
	status := api.StatusOf(err)
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}
