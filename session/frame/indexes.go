package frame

import (
	"github.com/gpgo/gpgo/executor"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/storage"
)

// plannedIndexes is the optimizer.Indexes of one statement.
type plannedIndexes struct {
	frame    *Frame
	snapshot *storage.Snapshot
	// counts are those that may be others the next time.
	counts []indexCount
}

// indexCount is what an index had for a scan, with the parameters of the run that it was planned for.
type indexCount struct {
	scan  *plan.IndexScan
	rows  float64
	known bool
}

func (x *plannedIndexes) Of(table *catalog.Table) []*catalog.Index {
	return catalog.IndexesOf(x.frame.Scope().Catalog, table.OID)
}

func (x *plannedIndexes) Bind(table *catalog.Table) *logical.Target {
	target, err := bind.Keys(x.frame, table)
	if err != nil {
		return nil // a query needs no index
	}
	return target
}

func (x *plannedIndexes) Count(scan *plan.IndexScan) (rows float64, known bool) {
	count := x.frame.countIndexScan(x.snapshot, scan)
	for _, e := range scan.Operands() {
		if _, isConstant := e.(*logical.Const); !isConstant {
			x.counts = append(x.counts, count)
			break
		}
	}
	return count.rows, count.known
}

func (f *Frame) countIndexScan(snapshot *storage.Snapshot, scan *plan.IndexScan) indexCount {
	count := indexCount{scan: scan}
	lacksValue := func(e logical.Expr) bool {
		param, ok := e.(*logical.Param)
		return ok && param.Index >= len(f.args.Values)
	}
	if !logical.Contains(&logical.And{Args: scan.Operands()}, lacksValue) {
		c := f.EvalContext()
		c.Params = f.args.Values
		count.rows, count.known = executor.CountIndexScan(c, snapshot, scan)
	}
	return count
}

// countsHold reports whether a plan's ranges have about as many rows with the frame's parameters as they had.
// So a prepared statement takes an index for a narrow range, and a parallel scan for a wide one.
func (f *Frame) countsHold(p *Plan, snapshot *storage.Snapshot) bool {
	const factor, slack = 4, 1000
	for _, then := range p.indexCounts {
		now := f.countIndexScan(snapshot, then.scan)
		if now.known != then.known || now.rows > factor*then.rows+slack || then.rows > factor*now.rows+slack {
			return false
		}
	}
	return true
}
