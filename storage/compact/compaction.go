package compact

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

// Compaction carries out a Plan, in three steps. For example:
//
//	commit 10  Start: the input has the rows 1, 2 and 3, and 1 is deleted.
//	           Copy writes 2 and 3 to a new file. Meanwhile:
//	commit 11  A transaction deletes row 3, in the input.
//	commit 12  Finish deletes row 3 in the new file too, as of commit 11,
//	           and the caller commits that file in place of the input.
//
// No commit to the table may be under way during Start, or from Finish until
// the caller's own commit is visible.
type Compaction struct {
	Plan
	target Target
	writer table.Writer
	// columns are those of the new files of live rows, and columnIDs has their ids.
	columns   []datafile.Column
	columnIDs []catalog.ColumnID
	outputs   []*table.Fragment
}

// Start picks the inputs, and seals those of the tail. It returns nil if there
// is nothing to do; otherwise Close must follow.
func Start(target Target, effort Effort) *Compaction {
	plan := Pick(target, effort)
	if plan.Empty() {
		return nil
	}
	for _, f := range plan.Inputs {
		f.Seal()
	}
	def := target.Table
	c := &Compaction{
		Plan:    plan,
		target:  target,
		writer:  table.Writer{Space: target.Space, Buffer: new(table.Buffer), Storage: def.Storage, Clustered: def.Keyed != nil && def.Keyed.ClusterBy != nil},
		columns: append(table.StoredColumns(def), datafile.Column{ID: table.InsertSeq, Type: types.Int8}),
	}
	c.writer.SetIndexer(target.Indexer)
	for _, column := range c.columns {
		c.columnIDs = append(c.columnIDs, column.ID)
	}
	return c
}

// Copy writes the rows that were live at the target's commit to durable files, and
// to history files the deleted ones that queries of the past may still ask for.
func (c *Compaction) Copy(ctx context.Context) (err error) {
	t := c.target
	meter := progress.Of(ctx)
	for _, input := range c.Inputs {
		meter.Expect(int64(input.LiveRows()))
	}
	write := func(b *vector.Batch) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		meter.Advance(int64(b.Rows))
		return c.writer.Append(t.Table, c.columns, b, t.Commit)
	}
	var sorter *clusterer
	if c.writer.Clustered {
		sorter = newClusterer(t.Table, len(c.columns), t.Space.BufferBytes/2, write)
		write = sorter.add
	}
	for _, input := range c.readers() {
		if err := c.copyHistory(ctx, &input); err != nil {
			return err
		}
		if input.Fragment.History {
			continue
		}
		if err := input.Each(c.columnIDs, input.Live(t.Commit), write); err != nil {
			return err
		}
	}
	if sorter != nil {
		if err := sorter.flush(); err != nil {
			return err
		}
	}
	c.outputs, err = c.writer.FinishAsFiles()
	if err != nil || len(c.outputs) == 0 {
		return err
	}
	return t.Space.Dir.SyncFiles()
}

func (c *Compaction) reader(f *table.Fragment, seq uint64) table.Reader {
	return c.target.Space.Reader(c.target.Table, f, seq)
}

// readers returns the input files group by group, within one near their rows' order of arrival, and then the tail.
func (c *Compaction) readers() []table.Reader {
	var files, tail []table.Reader
	for _, f := range c.Inputs {
		r := c.reader(f, c.target.Commit)
		if r.File() != nil {
			files = append(files, r)
		} else {
			tail = append(tail, r)
		}
	}
	slices.SortStableFunc(files, func(a, b table.Reader) int {
		firstOfA, _ := a.WordRange(catalog.RowID)
		firstOfB, _ := b.WordRange(catalog.RowID)
		return cmp.Or(
			cmp.Compare(a.Fragment.Partition, b.Fragment.Partition),
			cmp.Compare(a.Groups().First, b.Groups().First),
			cmp.Compare(firstOfA, firstOfB))
	})
	return append(files, tail...)
}

func (c *Compaction) copyHistory(ctx context.Context, input *table.Reader) error {
	positions, commits, err := input.DeletedWithin(table.Span{After: c.target.HistoryFloor, UpTo: c.target.Commit})
	if err != nil || len(positions) == 0 {
		return err
	}
	columns := append(slices.Clip(c.columns), datafile.Column{ID: table.DeleteSeq, Type: types.Int8})
	return input.Each(c.columnIDs, positions, func(b *vector.Batch) error {
		deleteSeqs := &vector.Vector{Words: commits[:b.Rows]}
		commits = commits[b.Rows:]
		rows := &vector.Batch{Rows: b.Rows, Columns: append(slices.Clip(b.Columns), deleteSeqs)}
		c.writer.AppendHistory(columns, rows, c.target.Commit)
		return context.Cause(ctx)
	})
}

// lateDeletes is the rows that were deleted from the inputs while they were copied.
type lateDeletes struct {
	ids      idset.Set
	commitOf map[int64]uint64
}

// Finish returns the files that replace the inputs, having deleted from them
// what has been deleted from the inputs since Start.
func (c *Compaction) Finish() ([]*table.Fragment, error) {
	late, err := c.lateDeletes()
	if err != nil {
		return nil, err
	}
	for _, output := range c.outputs {
		if output.History {
			continue
		}
		if err := c.repeatDeletes(output, late); err != nil {
			return nil, err
		}
	}
	return c.outputs, nil
}

func (c *Compaction) lateDeletes() (*lateDeletes, error) {
	late := &lateDeletes{commitOf: map[int64]uint64{}}
	for _, f := range c.Inputs {
		input := c.reader(f, c.target.Commit)
		positions, commits, err := input.DeletedWithin(table.Span{After: c.target.Commit, UpTo: table.Future})
		if err != nil {
			return nil, err
		}
		ids, err := input.Words(catalog.RowID, positions)
		if err != nil {
			return nil, err
		}
		for i, id := range ids {
			late.ids.Add(id)
			late.commitOf[id] = uint64(commits[i])
		}
	}
	return late, nil
}

func (c *Compaction) repeatDeletes(output *table.Fragment, late *lateDeletes) error {
	r := c.reader(output, table.Future)
	positions, err := index.FindIDs(&r, &late.ids, table.Future)
	if err != nil {
		return err
	}
	ids, err := r.Words(catalog.RowID, positions)
	if err != nil {
		return err
	}
	byCommit := map[uint64][]int32{}
	for i, id := range ids {
		commit := late.commitOf[id]
		byCommit[commit] = append(byCommit[commit], positions[i])
	}
	for _, commit := range slices.Sorted(maps.Keys(byCommit)) {
		output.Delete(byCommit[commit], commit)
	}
	return nil
}

// Close removes the new files, unless they were committed.
func (c *Compaction) Close(committed bool) { c.writer.Close(committed) }
