// Package replication keeps local tables equal to those that a PostgreSQL publishes.
//
// Each enabled subscription has a subscriber, which connects again and again. One connection
// is a follower: it fits the tables to the source, copies those that need it, and then applies
// batches of changes until something fails or the source's schema changes.
//
// Three things always hold:
//
//   - Every commit takes all tables from one boundary between the source's transactions to another.
//     A table that is copied later joins in the commit that brings the others up to its snapshot.
//   - The position commits with the rows, and the source hears of it only afterwards.
//   - After any failure, all that is not committed is read again from the slot.
//
// This package is part of the engine's inside and has no stable API.
package replication

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/sql/catalog"
)

// catalogInterval is how soon a change of a subscription takes effect.
const catalogInterval = 100 * time.Millisecond

// Start runs an engine's subscriptions until stop is called, which must come before the engine is closed.
func Start(engine *session.Engine, logger *slog.Logger) (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	s := &supervisor{engine: engine, logger: logger, running: map[catalog.OID]*subscriber{}}
	var done sync.WaitGroup
	done.Go(func() { s.run(ctx) })
	untrack := trackMetrics(engine)
	return func() error {
		untrack()
		cancel()
		done.Wait()
		return nil
	}
}

// supervisor has a subscriber running for each enabled subscription.
type supervisor struct {
	engine  *session.Engine
	logger  *slog.Logger
	running map[catalog.OID]*subscriber
}

func (s *supervisor) run(ctx context.Context) {
	ticker := time.NewTicker(catalogInterval)
	defer ticker.Stop()
	var seen *catalog.Catalog
	for ctx.Err() == nil {
		if now := s.engine.Store().Catalog(); now != seen {
			seen = now
			s.reconcile(ctx, now)
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
	}
	for _, each := range s.running {
		each.stop()
	}
}

func (s *supervisor) reconcile(ctx context.Context, c *catalog.Catalog) {
	for oid, each := range s.running {
		if !each.isCurrent(catalog.Get[*catalog.Subscription](c, oid)) {
			each.stop()
			delete(s.running, oid)
		}
	}
	s.engine.Subscriptions().ForgetDropped(c)
	for _, sub := range catalog.All[*catalog.Subscription](c) {
		if sub.Enabled && s.running[sub.OID] == nil {
			s.running[sub.OID] = startSubscriber(ctx, s.engine, sub, s.logger.With("subscription", sub.Name))
		}
	}
}
