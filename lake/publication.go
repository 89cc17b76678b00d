package lake

import (
	"context"
	"slices"
	"time"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// mirror is a published table in one format. It belongs to whoever holds its publication's mirrorLock, and is dropped after a failure.
type mirror interface {
	// publish shows readers an export, unless they have it already.
	publish(ctx context.Context, e *export) (Version, error)
	// clean removes the files that no snapshot needs. Its failure loses nothing.
	clean(ctx context.Context, l *location) error
}

// publication is the publishing to one location.
type publication struct {
	publisher *Publisher
	location  string

	// mirrorLock guards mirror, which may be nil, and format. It is a channel so that a wait for it can be cancelled.
	mirrorLock chan struct{}
	mirror     mirror
	format     string

	// The publisher's lock guards the rest.
	users int
	// cancel ends the last round in the background.
	cancel   context.CancelFunc
	table    *catalog.Table
	settings catalog.Publishing
	progress
}

// progress is what has become of one table.
type progress struct {
	version Version
	// tree and commit say what the mirror has: the table and its partitions as that commit left them.
	tree   []*catalog.Table
	commit uint64
	// currentAt is when the mirror was last known to lack nothing.
	currentAt time.Time

	attempted time.Time
	err       error
	failures  int
}

func (pub *publication) follow(table *catalog.Table) {
	if table == pub.table {
		return
	}
	settings, _ := table.Publishing()
	if pub.table == nil || pub.table.OID != table.OID || pub.settings.Format != settings.Format {
		pub.progress = progress{currentAt: time.Now()}
	}
	pub.table = table
	pub.settings = settings
}

// isDue tries again sooner after a failure, and less soon after each further one.
func (pub *publication) isDue() bool {
	wait := pub.settings.Every
	if pub.failures > 0 {
		wait = min(wait, time.Second<<min(pub.failures, 10))
	}
	return time.Since(pub.attempted) >= wait
}

func (pub *publication) isCurrent(c *catalog.Catalog) bool {
	hasChanged := func(t *catalog.Table) bool { return pub.publisher.Store.ChangedAfter(pub.commit, t) }
	return pub.tree != nil && !slices.ContainsFunc(pub.tree, hasChanged) && slices.Equal(pub.tree, treeOf(c, pub.table))
}

func (pub *publication) status(c *catalog.Catalog) Status {
	status := Status{Version: pub.version, Err: pub.err}
	if !pub.isCurrent(c) {
		status.Lag = time.Since(pub.currentAt)
	}
	return status
}

func (pub *publication) publish(ctx context.Context, table catalog.OID, takeOver bool) (Version, error) {
	select {
	case pub.mirrorLock <- struct{}{}:
		defer func() { <-pub.mirrorLock }()
	case <-ctx.Done():
		return Version{}, context.Cause(ctx)
	}
	began := time.Now()
	committed := pub.publisher.Store.PinCommitted()
	e, err := pub.newExport(committed, table, takeOver)
	var version Version
	if err == nil {
		version, err = pub.update(ctx, e)
	}
	committed.Close()
	if err != nil {
		pub.recordAttempt(ctx, table, began, err)
		return Version{}, err
	}
	pub.publisher.mu.Lock()
	if pub.table.OID == table && pub.settings.Format == e.settings.Format {
		pub.version = version
		pub.tree = e.tree
		pub.commit = committed.Number()
		pub.currentAt = began
	}
	pub.publisher.mu.Unlock()
	cleanErr := pub.mirror.clean(ctx, e.location)
	pub.recordAttempt(ctx, table, began, cleanErr)
	return version, nil
}

func (pub *publication) update(ctx context.Context, e *export) (_ Version, err error) {
	if pub.mirror == nil || pub.format != e.settings.Format || e.location.takeOver {
		pub.format = e.settings.Format
		pub.mirror = new(icebergMirror)
		if pub.format == catalog.Hudi {
			pub.mirror = new(hudiMirror)
		}
	}
	defer func() {
		if r := recover(); r != nil {
			err = pgerr.Recovered(r)
		}
		if err != nil {
			pub.mirror = nil
			e.location.removeUncommitted(ctx)
		}
	}()
	return pub.mirror.publish(ctx, e)
}

// recordAttempt notes how an attempt ended, unless it was cancelled.
func (pub *publication) recordAttempt(ctx context.Context, table catalog.OID, began time.Time, err error) {
	pub.publisher.mu.Lock()
	defer pub.publisher.mu.Unlock()
	if pub.table.OID != table || err != nil && ctx.Err() != nil {
		return
	}
	if err == nil {
		pub.attempted = began
		pub.err = nil
		pub.failures = 0
		return
	}
	metrics.PublishErrors.Inc()
	if pub.err == nil || pub.err.Error() != err.Error() {
		pub.publisher.Logger.Warn("could not publish a table", "table", pub.table.Name, "location", pub.location, "error", err)
	}
	pub.attempted = time.Now()
	pub.err = err
	pub.failures++
}
