package system

import (
	"errors"
	"sync"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/lock"
)

// AdvisoryLocks are the locks that a session holds beyond its transactions, with how often it has taken each.
type AdvisoryLocks struct {
	mu     sync.Mutex
	owner  *lock.Owner
	counts map[advisoryLock]int
}

type advisoryLock struct {
	resource lock.Resource
	mode     lock.Mode
}

// ReleaseAll gives back every lock.
func (a *AdvisoryLocks) ReleaseAll() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.owner != nil {
		a.owner.ReleaseAll()
	}
	a.owner, a.counts = nil, nil
}

func (a *AdvisoryLocks) take(r *kernel.Row, l advisoryLock, policy lock.WaitPolicy) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	env := envOf(r.Call)
	if a.owner == nil {
		a.owner, a.counts = env.Guard().NewLockOwner(), map[advisoryLock]int{}
	}
	a.owner.Timeout = env.Settings().LockTimeout
	err := a.owner.Lock(r.Ctx, l.resource, l.mode, policy)
	if errors.Is(err, lock.ErrBusy) {
		return false
	}
	pgerr.Check(err)
	a.counts[l]++
	return true
}

func (a *AdvisoryLocks) release(l advisoryLock) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.counts[l] == 0 {
		return false
	}
	if a.counts[l]--; a.counts[l] == 0 {
		delete(a.counts, l)
		a.owner.Unlock(l.resource, l.mode)
	}
	return true
}

// advisory returns the overloads of a function whose key is one bigint or two integers.
func advisory(result string, mode lock.Mode, run func(*kernel.Row, advisoryLock) bool) []function.Overload {
	call := func(r *kernel.Row) types.Value {
		resource := lock.Resource{Object: envOf(r.Call).Scope().Database.OID, Key: r.Int(0), KeyParts: uint8(len(r.Args))}
		if len(r.Args) == 2 {
			resource.Key = r.Int(0)<<32 | int64(uint32(r.Int(1)))
		}
		return types.BoolValue(run(r, advisoryLock{resource, mode}) && result == "bool")
	}
	return []function.Overload{kernel.F1("int8 -> "+result, call, kernel.Volatile), kernel.F1("int4, int4 -> "+result, call, kernel.Volatile)}
}

func init() {
	for suffix, mode := range map[string]lock.Mode{"": lock.Exclusive, "_shared": lock.Share} {
		for prefix, policy := range map[string]lock.WaitPolicy{"pg_": lock.Wait, "pg_try_": lock.NoWait} {
			result := pick(policy == lock.Wait, "void", "bool")
			define(prefix+"advisory_lock"+suffix, "Takes an advisory lock until it is released or the session ends.",
				advisory(result, mode, func(r *kernel.Row, l advisoryLock) bool { return envOf(r.Call).AdvisoryLocks().take(r, l, policy) })...)
			define(prefix+"advisory_xact_lock"+suffix, "Takes an advisory lock until the transaction ends.",
				advisory(result, mode, func(r *kernel.Row, l advisoryLock) bool {
					return pgerr.Must(envOf(r.Call).Guard().TryLock(r.Ctx, l.resource, l.mode, policy))
				})...)
		}
		define("pg_advisory_unlock"+suffix, "Releases an advisory lock once, and tells whether the session held it.",
			advisory("bool", mode, func(r *kernel.Row, l advisoryLock) bool { return envOf(r.Call).AdvisoryLocks().release(l) })...)
	}
	define("pg_advisory_unlock_all", "Releases the session's advisory locks.", kernel.F1("-> void", func(r *kernel.Row) types.Value {
		envOf(r.Call).AdvisoryLocks().ReleaseAll()
		return types.Value{}
	}, kernel.Volatile))
	define("pg_export_snapshot", "Names the transaction's snapshot, for SET TRANSACTION SNAPSHOT in other sessions.",
		kernel.F1("-> text", func(r *kernel.Row) string { return envOf(r.Call).ExportSnapshot() }, kernel.Volatile))
}
