package system

import (
	"maps"
	"strings"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
)

// streamingLetters has the values of pg_subscription.substream.
var streamingLetters = map[string]byte{"off": 'f', "on": 't', "parallel": 'p'}

func init() {
	definitionRows["pg_subscription"] = func(l *lister) {
		for _, s := range objects[*catalog.Subscription](l) {
			l.add(row{
				"oid": s.OID, "subdbid": s.Database, "subskiplsn": s.Skip.Value().Word, "subname": s.Name, "subowner": s.Owner, "subenabled": s.Enabled,
				"subbinary": s.Binary, "substream": streamingLetters[s.Streaming], "subtwophasestate": 'd',
				"subdisableonerr": s.DisableOnError, "subpasswordrequired": s.PasswordRequired, "subrunasowner": s.RunAsOwner, "subfailover": s.Failover,
				"subconninfo": s.Connection, "subslotname": orNull(s.Slot), "subsynccommit": s.SynchronousCommit,
				"subpublications": s.Publications, "suborigin": s.Origin,
			})
		}
	}
	liveRows["pg_subscription_rel"] = eachSubscription((*lister).subscribedTables)
	liveRows["pg_stat_subscription"] = eachSubscription(func(l *lister, s *catalog.Subscription, status guard.SubscriptionStatus) {
		r := row{"subid": s.OID, "subname": s.Name}
		if status.PID != 0 {
			maps.Copy(r, row{
				"worker_type": "apply", "pid": status.PID, "received_lsn": lsnOrNull(status.Received), "latest_end_lsn": lsnOrNull(status.Applied),
				"last_msg_send_time": status.SentAt, "last_msg_receipt_time": status.ReceivedAt, "latest_end_time": status.SentAt,
			})
		}
		l.add(r)
	})
	liveRows["pg_stat_subscription_stats"] = eachSubscription(func(l *lister, s *catalog.Subscription, status guard.SubscriptionStatus) {
		l.add(row{"subid": s.OID, "subname": s.Name, "apply_error_count": status.ApplyErrors, "sync_error_count": status.CopyErrors})
	})
	liveRows["gpgo_subscriptions"] = eachSubscription((*lister).subscriptionStatus)
}

func eachSubscription(add func(*lister, *catalog.Subscription, guard.SubscriptionStatus)) func(*lister) {
	return func(l *lister) {
		for _, s := range objects[*catalog.Subscription](l) {
			add(l, s, l.Guard().Subscription(s))
		}
	}
}

func lsnOrNull(lsn types.LSN) *int64 { return pick(lsn == 0, nil, new(lsn.Value().Word)) }

func (l *lister) subscribedTables(s *catalog.Subscription, status guard.SubscriptionStatus) {
	for _, t := range s.Tables {
		if t.Left || l.scope.Catalog.Table(t.Table) == nil {
			continue
		}
		state := 'r'
		if t.Copy != catalog.CopyNothing {
			state = pick(status.State == guard.Copying, 'd', 'i')
		}
		l.add(row{"srsubid": s.OID, "srrelid": t.Table, "srsubstate": state, "srsublsn": lsnOrNull(t.CopiedAt)})
	}
}

func (l *lister) subscriptionStatus(s *catalog.Subscription, status guard.SubscriptionStatus) {
	r := row{
		"oid": s.OID, "name": s.Name, "state": status.State, "create_tables": s.CreateTables, "history": s.History, "applied_lsn": lsnOrNull(status.Applied),
		"copying": orNull(status.Copy.Table), "tables_to_copy": status.Copy.Tables, "tables_copied": status.Copy.TablesDone,
		"rows_copied": status.Copy.Rows, "bytes_copied": status.Copy.Bytes,
	}
	if bytes, duration, known := status.Lag(); known {
		r["lag_bytes"], r["lag_seconds"] = bytes, duration.Seconds()
	}
	if err := status.LastError; err != nil {
		r["last_error"] = err.Message
		r["last_error_code"] = err.Code
		r["last_error_at"] = status.FailedAt
		r["last_error_detail"] = orNull(strings.TrimSpace(err.DetailText + "\n" + err.Context))
		r["last_error_hint"] = orNull(err.HintText)
	}
	l.add(r)
}
