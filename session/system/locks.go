package system

import (
	"fmt"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	liveRows["pg_locks"] = (*lister).locks
	define("pg_blocking_pids", "The sessions that hold, or are ahead in the queue for, a lock that a session waits for.",
		kernel.F2("int4 -> int4[]", func(r *kernel.Row, pid int64) []byte {
			var pids []types.Value
			for _, blocker := range envOf(r.Call).Txn().Store().BlockingPIDs(uint32(pid)) {
				pids = append(pids, types.IntValue(int64(blocker)))
			}
			return types.ArrayValue(types.Int4, pids...).Bytes
		}, kernel.Volatile))
}

var lockModeNames = []string{"", "AccessShare", "RowShare", "RowExclusive", "ShareUpdateExclusive", "Share", "ShareRowExclusive", "Exclusive", "AccessExclusive"}

func (l *lister) locks() {
	for _, e := range l.Txn().Store().Locks().List() {
		r := row{"pid": e.PID, "mode": lockModeNames[e.Mode] + "Lock", "granted": e.Granted, "virtualtransaction": fmt.Sprint(e.PID, "/0")}
		switch o := l.scope.Object(e.Resource.Object); {
		case e.Transaction || e.Row:
			r["locktype"], r["mode"] = "transactionid", "ShareLock"
		case e.Resource.KeyParts != 0:
			r["locktype"], r["database"], r["objsubid"] = "advisory", e.Resource.Object, e.Resource.KeyParts
			r["classid"], r["objid"] = uint32(e.Resource.Key>>32), uint32(e.Resource.Key)
		case o != nil && relationKind(o) != 0:
			r["locktype"], r["database"], r["relation"] = "relation", o.Head().Database, o.Head().OID
		default:
			r["locktype"], r["objid"] = "object", e.Resource.Object
		}
		l.add(r)
	}
}
