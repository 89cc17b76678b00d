package executor

import "github.com/gpgo/gpgo/optimizer/plan"

// newExport gives the rows of an INSERT to a foreign table's sink. It yields none.
func (w *worker) newExport(n *plan.Modify) operator {
	input := w.openAs(n.Input, n.From.Values)
	return deferred(func() (operator, error) {
		writer, err := n.From.Sink.Open(w.ctx)
		if err != nil {
			return nil, err
		}
		defer writer.Close()
		for {
			b, err := input.next()
			if err != nil {
				return nil, err
			}
			if b == nil {
				return nil, writer.Commit()
			}
			if err := writer.Write(b); err != nil {
				return nil, err
			}
			if n.Counted {
				w.run.affected.Add(int64(b.Rows))
			}
		}
	}, input.close)
}
