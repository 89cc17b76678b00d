package session

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

const (
	indexerInterval = time.Second
	// indexerRetry is how long a table is left alone after a failure, such as a full disk.
	indexerRetry = time.Minute
)

// indexer writes missing index files before a lookup has to, and removes those of dropped
// indexes. It belongs to the engine since storage cannot evaluate an index's expressions.
type indexer struct {
	cancel context.CancelFunc
	done   sync.WaitGroup
}

func (x *indexer) start(e *Engine) {
	ctx, cancel := context.WithCancel(context.Background())
	x.cancel = cancel
	x.done.Go(func() { e.maintainIndexes(ctx) })
}

func (x *indexer) stop() {
	if x.cancel != nil {
		x.cancel()
		x.done.Wait()
	}
}

func (e *Engine) maintainIndexes(ctx context.Context) {
	ticker := time.NewTicker(indexerInterval)
	defer ticker.Stop()
	failedAt := map[catalog.OID]time.Time{}
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		maps.DeleteFunc(failedAt, func(_ catalog.OID, at time.Time) bool { return time.Since(at) > indexerRetry })
		for _, table := range catalog.StoredTables(e.store.Catalog()) {
			if _, failed := failedAt[table.OID]; failed {
				continue
			}
			if err := e.maintainIndexesOf(ctx, table); err != nil && ctx.Err() == nil {
				e.store.Logger.Warn("could not write index files", "table", table.Name, "error", err)
				failedAt[table.OID] = time.Now()
			}
		}
	}
}

func (e *Engine) maintainIndexesOf(ctx context.Context, table *catalog.Table) (err error) {
	defer pgerr.Recover(&err)
	return e.store.MaintainIndexes(ctx, table.OID, func() error { return e.buildIndexes(ctx, table) })
}

// buildIndexes acts as the table's owner, whose functions it may call. It takes no lock on the
// table, since what it writes changes no answer.
func (e *Engine) buildIndexes(ctx context.Context, seen *catalog.Table) error {
	database := catalog.Get[*catalog.Database](e.store.Catalog(), seen.Database)
	if database == nil {
		return nil
	}
	return e.inBackgroundSession(ctx, database, seen.Owner, nil, func(_ *Session, f *frame.Frame) error {
		table := f.Scope().Catalog.Table(seen.OID)
		if table == nil {
			return nil
		}
		target, err := bind.Keys(f, table)
		if err != nil {
			return err
		}
		c := f.EvalContext()
		return f.Txn().BuildIndexes(c.Ctx, table, modify.ComputedKeys(c, target))
	})
}
