package modify

import (
	"context"
	"math"
	"slices"

	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/lock"
)

// locker is FOR UPDATE and its kin.
type locker struct {
	*Statement
	locks  []logical.RowLock
	rowIDs []int // places in the input
	// wanted counts the rows that LIMIT still lets through. No others are locked.
	wanted int64
}

var lockModes = [...]lock.Mode{
	logical.ForKeyShare: lock.ForKeyShare, logical.ForShare: lock.ForShare,
	logical.ForNoKeyUpdate: lock.ForNoKeyUpdate, logical.ForUpdate: lock.ForUpdate,
}

func newLocker(node *logical.Modify, input []logical.ColumnID, env Env) (*locker, error) {
	l := &locker{Statement: env.Statement, locks: node.Locks}
	for _, target := range node.Locks {
		l.rowIDs = append(l.rowIDs, slices.Index(input, target.RowID))
	}
	return l, l.evaluateLimit(node, env)
}

func (l *locker) evaluateLimit(node *logical.Modify, env Env) error {
	l.wanted = math.MaxInt64
	if node.Limit == nil {
		return nil
	}
	limit, err := eval.Value(env.Eval, node.Limit)
	if !limit.Null && limit.Word >= 0 {
		l.wanted = limit.Word
	}
	return err
}

// lock returns the rows of a batch whose stored rows are now locked.
func (l *locker) lock(ctx context.Context, input *vector.Batch) (locked []int32, err error) {
	for rest := vector.Sequence(nil, input.Rows); len(rest) > 0 && l.wanted > 0; {
		rows := rest[:min(int64(len(rest)), l.wanted)]
		rest = rest[len(rows):]
		for i, target := range l.locks {
			if rows, err = l.lockTable(ctx, target, input.Columns[l.rowIDs[i]].Words, rows); err != nil {
				return nil, err
			}
		}
		locked = append(locked, rows...)
		l.wanted -= int64(len(rows))
	}
	return locked, nil
}

func (l *locker) lockTable(ctx context.Context, target logical.RowLock, all []int64, rows []int32) ([]int32, error) {
	policy := lock.Wait
	if target.NoWait {
		policy = lock.NoWait
	} else if target.SkipLocked {
		policy = lock.SkipLocked
	}
	// The order is the input's, since programs use ORDER BY to avoid deadlocks.
	ids, err := l.lockRows(ctx, target.Table, pick(all, rows), lockModes[target.Strength], policy)
	if err != nil {
		return nil, err
	}
	changed, err := l.snapshot.Changed(target.Table, ids)
	if len(changed) > 0 {
		return nil, l.conflictOn(target.Table, ids[changed[0]])
	}
	return slices.DeleteFunc(rows, func(row int32) bool {
		got := len(ids) > 0 && ids[0] == all[row]
		if got {
			ids = ids[1:]
		}
		return !got
	}), err
}
