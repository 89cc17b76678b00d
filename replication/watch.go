package replication

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// watchInterval is how often the source is asked where its log ends.
const watchInterval = time.Second

// startWatch looks for what the stream does not tell: how far behind it is, and DDL on tables that nobody writes.
func (f *follower) startWatch() (stop func()) {
	ctx, cancel := context.WithCancel(f.ctx)
	var done sync.WaitGroup
	done.Go(func() {
		// A failure too is left to the next connection, which meets it again if it lasts.
		f.watch(ctx)
		f.sourceChanged.Store(true)
	})
	return func() {
		cancel()
		done.Wait()
	}
}

// watch returns once the tables must be fitted again, or it cannot tell.
func (f *follower) watch(ctx context.Context) {
	// Describing many tables takes at most this share of one of the source's cores.
	const restPerWork = 100
	var nextLook time.Time
	var lookedAt types.LSN
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(watchInterval):
		}
		end, err := f.queries.LogEnd(ctx)
		if err != nil {
			return
		}
		f.updateStatus(func(status *guard.SubscriptionStatus) { status.SourceEnd = end })
		if !f.started.CreateTables {
			continue
		}
		if f.lacksTable() {
			return
		}
		if end == lookedAt || time.Now().Before(nextLook) {
			continue
		}
		began := time.Now()
		now, err := f.queries.Describe(ctx, f.started.Publications)
		if pgerr.Is(err, pgerr.LockNotAvailable) {
			continue
		}
		if err != nil || !now.HasShapeOf(f.described) {
			return
		}
		lookedAt = end
		nextLook = began.Add(restPerWork * time.Since(began))
	}
}

// lacksTable reports whether one that the subscription feeds has been dropped here.
func (f *follower) lacksTable() bool {
	c := f.engine.Store().Catalog()
	sub := catalog.Get[*catalog.Subscription](c, f.started.OID)
	isDropped := func(t catalog.SubscribedTable) bool { return c.Table(t.Table) == nil }
	return sub != nil && f.schemaErr == nil && slices.ContainsFunc(sub.Tables, isDropped)
}
