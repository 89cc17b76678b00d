package executor

import (
	"errors"
	"slices"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

func init() { register((*worker).newIndexScan) }

// indexScan finds rows through an index, reads them and tests them.
type indexScan struct {
	w    *worker
	node *plan.IndexScan
	// read are the columns of the output, and then the others that the filter needs.
	read     outputColumns
	stored   []catalog.ColumnID
	snapshot *storage.Snapshot
	// These are made when they are first needed.
	keys   *soughtKeys
	filter func(*vector.Batch) (*vector.Batch, error)
}

func (w *worker) newIndexScan(n *plan.IndexScan) (operator, outputColumns) {
	s := &indexScan{w: w, node: n, read: n.Columns}
	for id := range logical.Reads(n.Filter...).All() {
		if !slices.Contains(s.read, id) {
			s.read = append(slices.Clip(s.read), id)
		}
	}
	s.stored = storedColumns(n.From, s.read)
	return w.rewinding(s.start, nil), n.Columns
}

func (s *indexScan) start() (operator, error) {
	s.snapshot = s.w.snapshotFor(s.node, s.node.Pruning, nil)
	n, snapshot := s.node, s.snapshot
	if s.keys == nil {
		s.keys = newSoughtKeys(s.w.eval, snapshot, n)
	}
	sought := s.keys
	err := sought.evaluate(s.w.eval, s.w.values, n)
	switch {
	case pgerr.IsRowError(err):
		return s.plainScan(), nil // where another condition may keep every row from that error
	case err != nil:
		return nil, err
	}
	snapshot.CountIndexScans(n.From.Table, n.Key.Index, 1)
	switch {
	case n.Top != nil:
		return s.top(sought.within)
	case n.IsLookup():
		matches, err := sought.lookUp(snapshot, n.From.Table)
		if err != nil {
			return nil, err
		}
		return s.passing(&matches.Selection), nil
	}
	entries, err := snapshot.ScanRange(n.From.Table, sought.within, index.Order{})
	return &sequence{more: func() (operator, error) {
		found, err := entries.Next(vector.BatchRows)
		if found == nil {
			return nil, err
		}
		return s.passing(found), nil
	}}, err
}

// plainScan yields the same rows without the index.
func (s *indexScan) plainScan() operator {
	n := s.node
	op, columns := s.w.newScan(&plan.Scan{Header: n.Header, From: n.From, Conditions: n.Conditions, Pruning: n.Pruning})
	return project(op, columns, n.Columns)
}

// storedColumns returns the table's column for each of a scan's.
func storedColumns(from *logical.Scan, columns outputColumns) []catalog.ColumnID {
	stored := make([]catalog.ColumnID, len(columns))
	for i, id := range columns {
		stored[i] = from.Stored[slices.Index(from.Columns, id)]
	}
	return stored
}

// reading yields some columns of selected rows.
func (w *worker) reading(found *table.Selection, columns []catalog.ColumnID) operator {
	return generator(func() (*vector.Batch, error) {
		if err := w.interrupted(); err != nil {
			return nil, err
		}
		return found.TakeBatch(columns)
	})
}

// passing yields those of some rows that pass the filter.
func (s *indexScan) passing(found *table.Selection) operator {
	n := s.node
	fetched := s.snapshot.CountFetched(n.Key.Index, found)
	rows := s.w.reading(found, s.stored)
	if len(n.Filter) == 0 {
		return rows
	}
	s.w.record(n, plan.Usage{Examined: fetched})
	if s.filter == nil {
		s.filter = s.w.newRowFilter(n, s.read, n.Filter)
	}
	return s.w.evaluating(n, rows, s.filter)
}

// top yields the rows that the top-N above may keep. It holds them back until
// it has enough, since it may yet give up on the index.
func (s *indexScan) top(within index.Range) (operator, error) {
	top := s.node.Top
	_, wanted, err := s.w.limitBounds(top.Count, top.Offset)
	if err != nil {
		return nil, err
	}
	if wanted > int64(top.MostEntries) || !within.CanSplitNulls() {
		return s.plainScan(), nil
	}
	rows := s.w.newRowStore(s.node)
	for _, part := range partsInOrder(within, top) {
		if err == nil {
			err = s.collect(rows, part, int(wanted))
		}
	}
	if err == nil {
		err = rows.seal()
	}
	if err == nil {
		return deferred(func() (operator, error) { return rows.reader(s.w), nil }, rows.close), nil
	}
	rows.close()
	if errors.Is(err, index.ErrTooManyEntries) {
		return s.plainScan(), nil
	}
	return nil, err
}

// partsInOrder splits the NULLs off a range if the sort does not take them for the greatest value, as an index does.
func partsInOrder(within index.Range, top *plan.IndexTop) []index.Range {
	if top.NullsFirst == top.Desc {
		return []index.Range{within}
	}
	nulls, others := within, within
	nulls.Null()
	others.NotNull()
	if top.NullsFirst {
		return []index.Range{nulls, others}
	}
	return []index.Range{others, nulls}
}

// collect adds the first rows of a range that pass the filter, until there are as many as wanted.
func (s *indexScan) collect(rows *rowStore, within index.Range, wanted int) error {
	if rows.rows >= wanted {
		return nil
	}
	top := s.node.Top
	order := index.Order{Values: len(s.node.Values) + len(top.Keys), Backward: top.Desc, MostEntries: top.MostEntries}
	entries, err := s.snapshot.ScanRange(s.node.From.Table, within, order)
	if err != nil {
		return err
	}
	// Steps grow, since the filter may drop most rows.
	const longestStep = 32 * vector.BatchRows
	for step := wanted - rows.rows; rows.rows < wanted; step = min(2*step, longestStep) {
		found, err := entries.Next(min(step, longestStep))
		if found == nil {
			return err
		}
		if err := drain(s.passing(found), func(b *vector.Batch) error { return rows.add(b, nil) }); err != nil {
			return err
		}
	}
	return nil
}
