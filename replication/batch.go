package replication

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gpgo/gpgo/session/ddl/subscriptions"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const (
	// commitInterval is the least time between two batches, unless there is a backlog.
	commitInterval = 100 * time.Millisecond
	// idleCommitInterval is that between commits which only move the position, so that the source can free its log.
	idleCommitInterval = 900 * time.Millisecond
	// maxPendingBytes is how much of a batch is held before it is written to the open transaction.
	maxPendingBytes = 8 << 20
)

// batch applies some of the source's transactions in one local transaction.
type batch struct {
	*follower
	frame *frame.Frame
	// entries and targets have what has been found out about the relations that have been met.
	entries map[*publisher.Relation]*catalog.SubscribedTable
	targets map[*publisher.Relation]*target
	// pending are those that hold changes, and pendingBytes is their size.
	pending      []*target
	pendingBytes int

	// current is where the transaction that is being read commits. It is zero between transactions.
	current types.LSN
	// suspects are the transactions that a failure could now be owed to.
	suspects suspects
	// lastCommitTime is that of the last transaction at the source. It is zero if the source has since had no more to send.
	lastCommitTime time.Time
	hasChanges     bool
}

func (f *follower) newBatch(fr *frame.Frame) *batch {
	return &batch{follower: f, frame: fr, targets: map[*publisher.Relation]*target{}}
}

// applyNextBatch waits for changes, and commits those that have gathered.
func (f *follower) applyNextBatch() error {
	switch {
	case f.schemaErr != nil && f.committed >= f.described.After:
		return f.schemaErr
	case f.sourceChanged.Load():
		return errStartOver
	}
	if err := f.stream.Gather(f.ctx, f.committedAt.Add(commitInterval)); err != nil {
		return err
	}
	var b *batch
	commits := false
	err := f.worker.Transact("applying a publisher's changes", func(fr *frame.Frame) error {
		b = f.newBatch(fr)
		if err := b.read(func(isDrained bool) bool { return isDrained || f.search.endsBatch(b.suspects) }); err != nil {
			return err
		}
		commits = b.hasChanges || f.isPositionDue()
		if !commits {
			return nil
		}
		return f.prepareCommit(fr)
	})
	if err != nil && b != nil {
		return b.blame(err)
	}
	if err != nil {
		return err
	}
	if commits {
		f.noteCommit()
	}
	isHealthy := f.schemaErr == nil && f.committed > f.search.last
	if isHealthy && commits {
		f.backOff = 0
	}
	f.updateStatus(func(status *guard.SubscriptionStatus) {
		if isHealthy {
			status.State = guard.Streaming
			status.BehindSince = b.lastCommitTime
		}
	})
	return nil
}

// isPositionDue reports whether to commit only to move the position. A schemaErr makes it due at once,
// since that error is reported only when the changes before it have been committed.
func (f *follower) isPositionDue() bool {
	return f.reached > f.committed && (f.schemaErr != nil || time.Since(f.committedAt) > idleCommitInterval)
}

// catchUp applies the changes up to a position in a transaction that has other work too.
func (f *follower) catchUp(fr *frame.Frame, position types.LSN) error {
	if err := f.startStream(); err != nil {
		return err
	}
	for f.reached < position {
		b := f.newBatch(fr)
		if err := b.read(func(bool) bool { return f.reached >= position || f.search.endsBatch(b.suspects) }); err != nil {
			return b.blame(err)
		}
	}
	return nil
}

// read applies changes until isEnough returns true, which it is asked only between the source's transactions.
// isDrained says that every message which had been gathered has been read.
func (b *batch) read(isEnough func(isDrained bool) bool) error {
	isDrained := false
	var sentAt time.Time
	for {
		m, err := b.stream.Next(b.frame.Context())
		if err != nil {
			return err
		}
		if err := b.handle(m); err != nil {
			return err
		}
		sentAt = cmp.Or(m.Time, sentAt)
		isDrained = isDrained || b.stream.IsDrained()
		if b.current == 0 && isEnough(isDrained) {
			break
		}
	}
	b.updateStatus(func(status *guard.SubscriptionStatus) {
		status.Received = b.reached
		status.SourceEnd = max(status.SourceEnd, b.reached)
		status.SentAt = sentAt
		status.ReceivedAt = time.Now()
	})
	return b.flush()
}

func (b *batch) handle(m *publisher.Message) error {
	switch m.Kind {
	case publisher.Progress:
		if b.current == 0 {
			b.reached = max(b.reached, m.LSN)
			b.lastCommitTime = time.Time{}
		}
	case publisher.Begin:
		if b.suspects.count == 0 {
			b.updateStatus(func(status *guard.SubscriptionStatus) { status.BehindSince = m.Time })
		}
		b.current = m.LSN
		b.hasChanges = true
		b.suspects = suspects{count: b.suspects.count + 1, last: m.LSN}
	case publisher.Commit:
		b.current = 0
		b.reached = m.LSN
		b.lastCommitTime = m.Time
	case publisher.Insert, publisher.Update, publisher.Delete:
		return b.change(m)
	case publisher.Truncate:
		return b.truncate(m.Relations)
	}
	return nil
}

// targetOf returns nil for a relation whose change in the current transaction is not to be applied.
func (b *batch) targetOf(r *publisher.Relation) (_ *target, err error) {
	if b.current == b.sub.Skip {
		return nil, nil
	}
	if t := b.targets[r]; t != nil {
		return t, nil
	}
	entry, err := b.entryOf(r)
	if entry == nil || b.current < entry.CopiedAt { // which has brought the change already
		return nil, err
	}
	// What is pending may be of the same table in an older shape.
	if slices.ContainsFunc(b.pending, func(t *target) bool { return t.table.OID == entry.Table }) {
		if err := b.flush(); err != nil {
			return nil, err
		}
	}
	b.targets[r], err = b.newTarget(r, entry)
	return b.targets[r], err
}

func (b *batch) change(m *publisher.Message) error {
	t, err := b.targetOf(m.Relation)
	if t == nil {
		return err
	}
	// A trigger sees every change, and all that came before it.
	if t.hasTriggers {
		if err := b.flush(); err != nil {
			return err
		}
	}
	if t.changes.isEmpty() {
		b.pending = append(b.pending, t)
	}
	size, isWhole := t.changes.add(m)
	if !isWhole {
		return b.recopyOrFail(t.entry, "has a change that lacks a large value", "Set its REPLICA IDENTITY to FULL there")
	}
	b.pendingBytes += size
	if t.hasTriggers || b.pendingBytes > maxPendingBytes {
		return b.flush()
	}
	return nil
}

func (b *batch) truncate(relations []*publisher.Relation) error {
	if err := b.flush(); err != nil {
		return err
	}
	for _, r := range relations {
		t, err := b.targetOf(r)
		if t != nil {
			err = t.truncate()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// flush writes the pending changes to the transaction.
func (b *batch) flush() error {
	for _, t := range b.pending {
		if err := t.flush(); err != nil {
			return pgerr.From(err).Within(fmt.Sprintf(`applying changes to table "%s"`, t.table.Name))
		}
	}
	b.pending = b.pending[:0]
	b.pendingBytes = 0
	return nil
}

// blame names the transaction that an error is owed to, or starts over with smaller batches to find it.
func (b *batch) blame(err error) error {
	failure := pgerr.From(err)
	if isTransient(failure) || b.suspects.count == 0 {
		return err
	}
	b.search.narrow(b.suspects)
	if b.suspects.count > 1 {
		b.backOff = 0
		return errStartOver
	}
	if failure.HintText == "" {
		failure = failure.Hint("Mend the cause here, and the subscription goes on by itself. Or leave the whole transaction out with "+
			"ALTER SUBSCRIPTION %s SKIP (lsn = '%s'), or replace the rows of all tables with %s.",
			parse.Quote(b.sub.Name), b.suspects.last, subscriptions.ResyncStatement(b.sub))
	}
	return failure.Within(fmt.Sprintf("the publisher's transaction that finished at %s", b.suspects.last))
}

// suspects are some transactions that follow each other.
type suspects struct {
	count int
	// last is where the last commits.
	last types.LSN
}

// culpritSearch keeps batches small up to the end of one that has failed. So the transactions
// before the culprit are applied, and that one ends up failing alone. The zero value limits none.
type culpritSearch struct {
	last     types.LSN
	perBatch int
}

func (s *culpritSearch) narrow(failed suspects) {
	const parts = 16 // each step costs a connection, and each part a commit
	*s = culpritSearch{last: failed.last, perBatch: failed.count/parts + 1}
}

func (s *culpritSearch) endsBatch(read suspects) bool {
	return read.count > 0 && read.last <= s.last && (read.count >= s.perBatch || read.last == s.last)
}
