package replication

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/session/ddl/subscriptions"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var errRestored = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "this data directory is a copy of the one that the subscription's slot belongs to").
	Hint("To take the slot over, use ALTER SUBSCRIPTION ... ENABLE. To follow beside the original, " +
		"SET another slot_name, and then REFRESH PUBLICATION WITH (resync = true).")

// follower is one connection of a subscriber.
type follower struct {
	*subscriber
	worker *session.Worker
	// ctx ends with the worker, or when the watch of the source fails or sees a change.
	ctx   context.Context
	began time.Time
	// sub is a clone of the subscription, whose tables are as the open transaction will leave them.
	sub *catalog.Subscription

	source *publisher.Source
	// queries belongs to the watch once that has started.
	queries *publisher.Conn
	stream  *publisher.Stream
	// described is the source's tables, or nil if nothing needed them.
	described *publisher.Description
	// schemaErr is why the local tables could not be altered to match. The changes that come before it are still applied.
	schemaErr error
	// sourceChanged is set by the watch, for the next boundary between batches.
	sourceChanged atomic.Bool
	// These tell the subscriber what kind of failure it has met.
	hasCopied, isRestored bool

	// committed is the durable position, and reached the one up to which the stream has been read.
	committed, reached types.LSN
	committedAt        time.Time
}

// run ends only with an error.
func (f *follower) run(ctx context.Context) (err error) {
	defer pgerr.Recover(&err)
	f.began = time.Now()
	if f.worker, err = f.newWorker(ctx); err != nil {
		return err
	}
	defer f.worker.Close()
	f.ctx = f.worker.Context()
	// A statement that locks the subscription after this finds the worker, and one that did before keeps it waiting.
	f.updateStatus(func(status *guard.SubscriptionStatus) { status.PID = f.worker.PID() })
	defer f.updateStatus(func(status *guard.SubscriptionStatus) { status.PID = 0 })
	defer f.disconnect()
	err = f.follow()
	return cmp.Or(context.Cause(f.ctx), err)
}

func (f *follower) follow() error {
	for _, step := range []func() error{f.load, f.connect, f.synchronize, f.startStream} {
		if err := step(); err != nil {
			return err
		}
	}
	stopWatch := f.startWatch()
	defer stopWatch()
	for {
		if err := f.applyNextBatch(); err != nil {
			return err
		}
	}
}

func (f *follower) load() error {
	err := f.worker.Transact("starting a subscription", func(fr *frame.Frame) error {
		now, err := f.lockCurrent(fr)
		if err != nil {
			return err
		}
		f.sub = catalog.Clone(now)
		f.source, err = publisher.Of(fr.Txn().Catalog(), now)
		return err
	})
	if err != nil {
		return err
	}
	f.committed = f.engine.Store().Position(f.sub.OID)
	f.reached = f.committed
	identity, err := f.engine.Store().Identity()
	if err == nil && identity != f.sub.Home {
		f.isRestored = true
		return errRestored
	}
	return err
}

// connect makes sure that the slot still has every change since the position.
func (f *follower) connect() (err error) {
	if f.queries, err = f.source.Connect(f.ctx); err != nil {
		return err
	}
	slot, err := f.queries.Slot(f.ctx, f.sub.Slot)
	if err != nil {
		return err
	}
	end, err := f.queries.LogEnd(f.ctx)
	if err != nil {
		return err
	}
	f.updateStatus(func(status *guard.SubscriptionStatus) { status.SourceEnd = end })
	needsPosition := f.committed != 0 && slices.ContainsFunc(f.sub.Tables, isFollowed)
	if err := f.checkHistory(end, needsPosition); err != nil {
		return err
	}
	var problem string
	switch {
	case slot == nil:
		problem = "does not exist"
	case slot.Lost:
		problem = "has lost changes that it had yet to send"
	case needsPosition && slot.Confirmed > f.committed:
		problem = fmt.Sprintf("is at %s, past the changes after %s that are missing here", slot.Confirmed, f.committed)
	case needsPosition && end < f.committed:
		problem = fmt.Sprintf("is on a server whose log ends at %s, before the changes that are here already", end)
	case f.sub.Diverged:
		problem = "is on a server that has lost changes which are here already"
	default:
		return nil
	}
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `replication slot "%s" %s`, f.sub.Slot, problem).
		Hint("Copy the tables again with %s.", subscriptions.ResyncStatement(f.sub))
}

// checkHistory notes the source's timeline, or that a restore or a failover has taken it back. Once
// its log has grown again, no position would show that. A standby may only be behind, and changes its timeline unseen.
func (f *follower) checkHistory(end types.LSN, needsPosition bool) error {
	isStandby, err := f.queries.IsStandby(f.ctx)
	if err != nil {
		return err
	}
	timeline, continues, err := f.source.Timeline(f.ctx, f.sub.Timeline, f.committed)
	if err != nil {
		return err
	}
	diverged := f.sub.Diverged || needsPosition && !isStandby && (!continues || end < f.committed)
	if isStandby {
		timeline = catalog.SourceTimeline{}
	}
	if timeline == f.sub.Timeline && diverged == f.sub.Diverged {
		return nil
	}
	f.sub.Timeline = timeline
	f.sub.Diverged = diverged
	return f.worker.Transact("noting a publisher's timeline", func(fr *frame.Frame) error {
		return f.edit(fr, func(s *catalog.Subscription) { s.Timeline, s.Diverged = timeline, diverged })
	})
}

// isFollowed reports whether changes are applied to a table.
func isFollowed(t catalog.SubscribedTable) bool { return t.Copy == catalog.CopyNothing }

// startStream does nothing if a copy has had to start it.
func (f *follower) startStream() error {
	if f.stream == nil {
		c, err := f.source.ConnectForReplication(f.ctx)
		if err != nil {
			return err
		}
		if f.stream, err = c.Stream(f.ctx, f.sub, f.committed); err != nil {
			c.Close()
			return err
		}
	}
	f.stream.Confirm(f.committed)
	return nil
}

func (f *follower) disconnect() {
	if f.stream != nil {
		f.stream.Close()
	}
	if f.queries != nil {
		f.queries.Close()
	}
}

// prepareCommit adds the position to a transaction, unless the subscription has been altered.
func (f *follower) prepareCommit(fr *frame.Frame) error {
	if f.sub.Skip != 0 && f.sub.Skip < f.reached {
		f.sub.Skip = 0
		if err := f.edit(fr, func(s *catalog.Subscription) { s.Skip = 0 }); err != nil {
			return err
		}
	}
	fr.Txn().SetPosition(f.sub.OID, f.reached)
	_, err := f.lockCurrent(fr)
	return err
}

// noteCommit follows the commit of a transaction that prepareCommit has seen.
func (f *follower) noteCommit() {
	f.committed = f.reached
	f.committedAt = time.Now()
	if f.stream != nil {
		f.stream.Confirm(f.committed)
	}
}

// asWriterOf returns a frame for changing a table. Its owner's functions, such as triggers, get no more than that role's privileges.
func (f *follower) asWriterOf(fr *frame.Frame, table *catalog.Table) (*frame.Frame, error) {
	c := fr.Txn().Catalog()
	if f.sub.RunAsOwner || table.Owner == f.sub.Owner {
		return fr, nil
	}
	if !c.MayBecome(f.sub.Owner, table.Owner) {
		return nil, pgerr.New(pgerr.InsufficientPrivilege, `role "%s" cannot SET ROLE to "%s"`,
			c.Object(f.sub.Owner).Head().Name, c.Object(table.Owner).Head().Name).
			Hint("Grant it that role, or SET (run_as_owner = true) on the subscription.")
	}
	return fr.AsRole(table.Owner), nil
}
