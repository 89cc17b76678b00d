package executor

import (
	"errors"
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// An operator whose expression fails on a row first yields the rows before it, and
// raises the error only if it is asked for more. So the size of a batch changes no
// answer, and a row past a LIMIT or beyond a cursor's last FETCH raises nothing.

// postponedError is the error of a row that may never be asked for. A motion
// delivers all its other senders' rows before it.
type postponedError struct{ error }

func (e postponedError) Unwrap() error { return e.error }

func isPostponed(err error) bool {
	_, ok := errors.AsType[postponedError](err)
	return ok
}

// mayStopBefore reports whether n's reader may stop before n's last row.
func (w *worker) mayStopBefore(n plan.Node) bool {
	demand := n.Head().Demand
	return demand == plan.FirstRows || demand == plan.FetchedRows && w.run.paced.Load()
}

// postponed marks the error of one of n's rows, if that row may never be asked for.
func (w *worker) postponed(n plan.Node, err error) error {
	if w.mayStopBefore(n) && pgerr.IsRowError(err) {
		return postponedError{err}
	}
	return err
}

// canRetry reports whether err is worth a search for its row, by evaluating exprs again.
func canRetry(err error, exprs ...logical.Expr) bool {
	return pgerr.IsRowError(err) && !slices.ContainsFunc(exprs, func(e logical.Expr) bool { return !logical.CanRepeat(e) })
}

// beforeFailure returns the rows of b before the first that attempt fails on, and
// that row's error. attempt has failed on all of b with the given one.
func beforeFailure(b *vector.Batch, failure error, attempt func(*vector.Batch) error) (*vector.Batch, error) {
	part := vector.NewBatch(len(b.Columns))
	good, bad := 0, b.Rows // the first failing row is in [good, bad)
	for good < bad {
		middle := (good + bad + 1) / 2
		part.Slice(b, good, middle)
		err := attempt(part)
		if err == nil {
			good = middle
			continue
		}
		failure, bad = err, middle
		if part.Rows == 1 || !pgerr.IsRowError(err) {
			break
		}
	}
	part.Slice(b, 0, good)
	return part, failure
}

// salvage returns the result of the rows before the failing one.
func (e *evaluator) salvage(b *vector.Batch, err error) (*vector.Batch, error) {
	if exprs, _ := e.node.Reads(); !canRetry(err, exprs...) {
		return nil, err
	}
	good, err := beforeFailure(b, err, func(part *vector.Batch) error {
		_, err := e.f(part)
		return err
	})
	if eval.FittingRows(err) > 0 {
		return nil, err
	}
	e.failure = e.w.postponed(e.node, err)
	if good.Rows == 0 {
		return nil, nil
	}
	return e.f(good)
}
