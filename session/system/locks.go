package system

import (
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	define("pg_blocking_pids", "The sessions that hold, or are ahead in the queue for, a lock that a session waits for.",
		kernel.F2("int4 -> int4[]", func(r *kernel.Row, pid int64) []byte {
			var pids []types.Value
			for _, blocker := range envOf(r.Call).Txn().Store().BlockingPIDs(uint32(pid)) {
				pids = append(pids, types.IntValue(int64(blocker)))
			}
			return types.ArrayValue(types.Int4, pids...).Bytes
		}, kernel.Volatile))
}
