package replication

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// The bounds of the wait before another attempt. One that fails in a copy has cost the source more, and may wait longer.
const (
	minBackOff     = 100 * time.Millisecond
	maxBackOff     = 5 * time.Second
	maxCopyBackOff = 5 * time.Minute
)

var (
	// errAltered ends the work for a subscription that is no longer as it was.
	errAltered = pgerr.New(pgerr.AdminShutdown, "the subscription has been altered")
	// errStartOver asks for another connection, and is no failure.
	errStartOver = errors.New("the subscription must start over")
)

// subscriber follows one revision of a subscription, and holds what outlasts its connections.
type subscriber struct {
	engine *session.Engine
	logger *slog.Logger
	// started is the subscription as it was. Its tables are the only part that its own work changes.
	started *catalog.Subscription
	cancel  context.CancelFunc
	done    sync.WaitGroup

	backOff time.Duration
	// search narrows down the transaction that a batch has failed on.
	search culpritSearch
	// stale are tables that the stream cannot bring up to date.
	stale []catalog.OID
}

func startSubscriber(ctx context.Context, engine *session.Engine, sub *catalog.Subscription, logger *slog.Logger) *subscriber {
	s := &subscriber{engine: engine, logger: logger, started: sub}
	ctx, s.cancel = context.WithCancel(ctx)
	s.updateStatus(func(status *guard.SubscriptionStatus) { status.State = guard.Starting })
	s.done.Go(func() { s.run(ctx) })
	return s
}

func (s *subscriber) stop() {
	s.cancel()
	s.done.Wait()
}

// isCurrent reports whether a subscription, which may be nil, still asks for the subscriber's work.
func (s *subscriber) isCurrent(now *catalog.Subscription) bool {
	return now != nil && now.Enabled && now.Revision == s.started.Revision && now.Owner == s.started.Owner
}

func (s *subscriber) updateStatus(change func(*guard.SubscriptionStatus)) {
	s.engine.Subscriptions().Update(s.started.OID, change)
}

func (s *subscriber) run(ctx context.Context) {
	for {
		f := &follower{subscriber: s}
		err := f.run(ctx)
		if ctx.Err() != nil {
			return
		}
		longest := maxBackOff
		failure := pgerr.From(err)
		if !errors.Is(err, errStartOver) && failure.Code != pgerr.AdminShutdown {
			s.report(failure, f.hasCopied)
			if !isTransient(failure) && s.started.DisableOnError || f.isRestored {
				s.disable(ctx)
			}
			if !isTransient(failure) && f.hasCopied {
				longest = min(max(10*time.Since(f.began), maxBackOff), maxCopyBackOff)
			}
		}
		s.backOff = min(max(2*s.backOff, minBackOff), longest)
		select {
		case <-ctx.Done():
			return
		case <-time.After(s.backOff):
		}
	}
}

// isTransient reports whether an error may be gone at the next attempt, with nothing done about it.
func isTransient(err *pgerr.Error) bool {
	return errors.Is(err, errStartOver) || slices.Contains([]pgerr.Code{
		pgerr.ConnectionFailure, pgerr.SerializationFailure, pgerr.DeadlockDetected, pgerr.QueryCanceled,
		pgerr.AdminShutdown, pgerr.ObjectInUse, pgerr.LockNotAvailable,
	}, err.Code)
}

// report puts an error in the status, and logs it unless it only repeats the last.
func (s *subscriber) report(err *pgerr.Error, inCopy bool) {
	isRepeat := false
	s.updateStatus(func(status *guard.SubscriptionStatus) {
		isRepeat = status.State != guard.Streaming && status.LastError != nil && status.LastError.Message == err.Message
		status.LastError = err
		status.FailedAt = time.Now()
		status.State = guard.Stopped
		if isTransient(err) {
			status.State = guard.Retrying
		}
		if status.BehindSince.IsZero() {
			status.BehindSince = time.Now()
		}
		if inCopy {
			status.CopyErrors++
		} else {
			status.ApplyErrors++
		}
	})
	if !isRepeat {
		s.logger.Warn("subscription cannot go on", "error", err.Message, "hint", err.HintText, "stack", err.Stack)
	}
}

func (s *subscriber) newWorker(ctx context.Context) (*session.Worker, error) {
	return s.engine.NewWorker(ctx, session.WorkerSpec{
		Kind: "logical replication apply worker", Database: s.started.Database, Role: s.started.Owner,
		// No user's objects stand in for built-in ones, and no policy silently leaves a row out.
		Settings: [][2]string{{"session_replication_role", "replica"}, {"search_path", ""}, {"row_security", "off"}, {"timezone", "UTC"}},
	})
}

// lockCurrent keeps statements from the subscription until a transaction ends, and returns it unless one has altered it.
func (s *subscriber) lockCurrent(f *frame.Frame) (*catalog.Subscription, error) {
	if err := f.Txn().LockTable(f.Context(), s.started.OID, storage.AccessShare, storage.Wait); err != nil {
		return nil, err
	}
	now := catalog.Get[*catalog.Subscription](f.Txn().Catalog(), s.started.OID)
	if !s.isCurrent(now) {
		return nil, errAltered
	}
	return now, nil
}

// edit changes the subscription in a transaction that is about to commit.
func (s *subscriber) edit(f *frame.Frame, change func(*catalog.Subscription)) error {
	if err := f.Txn().LockTable(f.Context(), s.started.OID, storage.ShareUpdateExclusive, storage.Wait); err != nil {
		return err
	}
	now, err := s.lockCurrent(f)
	if err != nil {
		return err
	}
	edited := catalog.Clone(now)
	change(edited)
	if reflect.DeepEqual(edited, now) {
		return nil
	}
	return f.Txn().Put(f.Context(), edited)
}

func (s *subscriber) disable(ctx context.Context) {
	worker, err := s.newWorker(ctx)
	if err == nil {
		defer worker.Close()
		err = worker.Transact("disabling a subscription", func(f *frame.Frame) error {
			return s.edit(f, func(sub *catalog.Subscription) { sub.Enabled = false })
		})
	}
	if err != nil && !pgerr.Is(err, pgerr.AdminShutdown) {
		s.logger.Warn("could not disable subscription", "error", err)
	}
}
