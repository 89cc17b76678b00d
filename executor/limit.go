package executor

import (
	"math"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() { register((*worker).newLimit) }

// limitBounds returns the rows to skip, and the number of the last row to keep.
func (w *worker) limitBounds(count, offset logical.Expr) (skip, last int64, err error) {
	value := func(e logical.Expr, absent int64, code pgerr.Code, clause string) (int64, error) {
		if e == nil {
			return absent, nil
		}
		v, err := eval.Value(w.eval, e)
		switch {
		case err != nil || v.Null:
			return absent, err
		case v.Word < 0:
			return 0, pgerr.New(code, "%s must not be negative", clause)
		}
		return v.Word, nil
	}
	if skip, err = value(offset, 0, pgerr.InvalidRowCountInResultOffsetClause, "OFFSET"); err != nil {
		return 0, 0, err
	}
	kept, err := value(count, math.MaxInt64, pgerr.InvalidRowCountInLimitClause, "LIMIT")
	return skip, skip + min(kept, math.MaxInt64-skip), err
}

type limit struct {
	input            operator
	skip, last, seen int64
	ties             *changes
	out              *vector.Batch
}

func (w *worker) newLimit(n *plan.Limit) (operator, outputColumns) {
	columns := n.Input.Head().Columns
	l := &limit{input: w.open(n.Input), out: vector.NewBatch(len(columns))}
	if len(n.Ties) > 0 {
		l.ties = w.newChanges(columns, n.Ties)
	}
	return deferred(func() (_ operator, err error) {
		l.skip, l.last, err = w.limitBounds(n.Count, n.Offset)
		if l.skip == l.last {
			return nil, err
		}
		if n.Partial {
			l.skip = 0
		}
		return generator(l.next), err
	}, l.input.close), columns
}

func (l *limit) next() (*vector.Batch, error) {
	for l.seen < l.last || l.ties != nil {
		b, err := l.input.next()
		if b == nil {
			return nil, err
		}
		clamp := func(row int64) int { return int(min(max(row-l.seen, 0), int64(b.Rows))) }
		from := clamp(l.skip)
		to := clamp(l.last)
		l.seen += int64(b.Rows)
		if l.ties != nil {
			for changed := l.ties.find(b); to < b.Rows && !changed[to]; {
				to++
			}
			if to < b.Rows {
				l.ties = nil
			}
		}
		if from < to {
			l.out.Slice(b, from, to)
			return l.out, nil
		}
	}
	return nil, nil
}
