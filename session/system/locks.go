package system

import (
	"fmt"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/lock"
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
		lockType := l.lockType(e)
		r := row{"locktype": lockType, "pid": e.PID, "mode": lockModeNames[e.Mode] + "Lock", "granted": e.Granted, "virtualtransaction": fmt.Sprint(e.PID, "/0")}
		switch lockType {
		case "transactionid":
			r["mode"] = "ShareLock"
		case "advisory":
			r["database"], r["objsubid"] = e.Resource.Object, e.Resource.KeyParts
			r["classid"], r["objid"] = uint32(e.Resource.Key>>32), uint32(e.Resource.Key)
		case "relation":
			r["database"], r["relation"] = l.scope.Object(e.Resource.Object).Head().Database, e.Resource.Object
		default:
			r["objid"] = e.Resource.Object
		}
		l.add(r)
	}
}

func (l *lister) lockType(e lock.Entry) string {
	switch {
	case e.Transaction || e.Row:
		return "transactionid"
	case e.Resource.KeyParts != 0:
		return "advisory"
	case relationKind(l.scope.Object(e.Resource.Object)) != 0:
		return "relation"
	}
	return "object"
}
