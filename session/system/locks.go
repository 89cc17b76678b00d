package system

import (
	"fmt"

	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	liveRows["pg_locks"] = (*lister).locks
	define("pg_blocking_pids", "The sessions that hold, or are ahead in the queue for, a lock that a session waits for.",
		kernel.F2("int4 -> int4[]", func(r *kernel.Row, pid int64) []byte {
			var pids []types.Value
			for _, blocker := range envOf(r.Call).Guard().BlockingPIDs(uint32(pid)) {
				pids = append(pids, types.IntValue(int64(blocker)))
			}
			return types.ArrayValue(types.Int4, pids...).Bytes
		}, kernel.Volatile))
}

var lockModeNames = []string{"", "AccessShare", "RowShare", "RowExclusive", "ShareUpdateExclusive", "Share", "ShareRowExclusive", "Exclusive", "AccessExclusive"}

func (l *lister) locks() {
	for _, e := range l.Guard().Locks() {
		lockType := lockTypeOf(e)
		r := row{"locktype": lockType, "pid": e.PID, "mode": lockModeNames[e.Mode] + "Lock", "granted": e.Granted, "virtualtransaction": fmt.Sprint(e.PID, "/0")}
		r["mppsessionid"], r["mppiswriter"], r["gp_segment_id"] = e.PID, true, -1
		switch lockType {
		case "transactionid":
			r["mode"] = "ShareLock"
		case "advisory":
			r["database"], r["objsubid"] = e.Resource.Object, e.Resource.KeyParts
			r["classid"], r["objid"] = uint32(e.Resource.Key>>32), uint32(e.Resource.Key)
		case "relation":
			r["database"], r["relation"] = e.Database, e.Resource.Object
		default:
			r["objid"] = e.Resource.Object
		}
		l.add(r)
	}
}

func lockTypeOf(e guard.Lock) string {
	switch {
	case e.Transaction || e.Row:
		return "transactionid"
	case e.Resource.KeyParts != 0:
		return "advisory"
	case e.IsRelation:
		return "relation"
	}
	return "object"
}
