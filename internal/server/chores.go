package server

import (
	"context"
	"sync"
	"time"

	"sickbay/internal/server/access"
	"sickbay/internal/server/services"
	"sickbay/internal/server/store"
)

// startChores does what no request asks for, until ctx ends. Servers that share a database may all do so.
func (s Server) startChores(ctx context.Context, all services.Services) *sync.WaitGroup {
	ctx = access.As(ctx, access.Owner("sickbay serve"))
	var chores sync.WaitGroup
	repeat := func(name string, pause time.Duration, chore func(context.Context) error) {
		chores.Go(func() {
			for ctx.Err() == nil {
				if err := chore(store.InOneHistory(ctx)); err != nil && ctx.Err() == nil {
					s.Log.ErrorContext(ctx, name+" failed", "error", err)
				}
				select {
				case <-ctx.Done():
				case <-time.After(pause):
				}
			}
		})
	}
	repeat("retention", time.Hour, all.Ingest.Prune) // for suites that get no uploads
	repeat("judging builds", 10*time.Second, all.Ingest.JudgeArrivals)
	repeat("an evaluation", 5*time.Second, all.Automations.EvaluateDue)
	repeat("a delivery", 5*time.Second, all.Automations.DeliverDue)
	return &chores
}
