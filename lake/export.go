package lake

import (
	"context"
	"io"
	"slices"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/table"
)

// export is one attempt to publish: a table as one commit left it, and the location that it goes to.
type export struct {
	committed *storage.Committed
	table     *catalog.Table
	settings  catalog.Publishing
	location  *location
	// tree is the table and its partitions, and fragments are those of them all.
	tree      []*catalog.Table
	fragments []*fragment
}

// fragment reads by the columns of the export's table, whichever partition it is of.
type fragment struct {
	table.Reader
	commit uint64
}

func treeOf(c *catalog.Catalog, root *catalog.Table) []*catalog.Table {
	return append([]*catalog.Table{root}, catalog.Descendants(c, root)...)
}

func (pub *publication) newExport(committed *storage.Committed, oid catalog.OID, takeOver bool) (_ *export, err error) {
	c := committed.Catalog()
	e := &export{committed: committed, table: c.Table(oid)}
	if e.table == nil {
		return nil, errNotPublished()
	}
	e.settings, _ = e.table.Publishing()
	if e.settings.Format == "" || e.settings.Location != pub.location {
		return nil, errNotPublished()
	}
	if e.table.Unpopulated {
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `materialized view "%s" has not been populated`, e.table.Name)
	}
	e.tree = treeOf(c, e.table)
	for _, each := range e.tree {
		if each.TableKind == catalog.ForeignTable {
			return nil, pgerr.Unsupported("publishing a table with an external partition")
		}
		if !each.HasStorage() {
			continue
		}
		columns := catalog.MapColumns(e.table, each)
		for _, r := range committed.Readers(each) {
			r.Through = columns
			e.fragments = append(e.fragments, &fragment{Reader: r, commit: committed.Number()})
		}
	}
	e.location, err = pub.publisher.openLocation(c, e.table.Owner, pub.location, takeOver)
	return e, err
}

func (f *fragment) id() uint64 { return f.Fragment.ID }

// deleted returns the deleted rows among its first ones.
func (f *fragment) deleted(rows int) table.Bitmap { return f.Fragment.DeletedBy(f.commit, rows) }

// liveFrom lists its live rows from a position on.
func (f *fragment) liveFrom(first int) []int32 {
	if first >= f.Inserted {
		return nil
	}
	live := f.Live(f.commit)
	at, _ := slices.BinarySearch(live, int32(first))
	return live[at:]
}

// read shows visit some columns of some rows, as they are stored.
func (f *fragment) read(ctx context.Context, columns []*column, rows []int32, visit func(*vector.Batch) error) error {
	ids := sliceutil.Map(columns, func(c *column) catalog.ColumnID { return f.Through.Of(c.id) })
	return f.Each(ids, rows, func(b *vector.Batch) error {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return visit(b)
	})
}

// readPublished is read for the values as they are published.
func (f *fragment) readPublished(ctx context.Context, columns []*column, rows []int32, visit func(*vector.Batch) error) error {
	converted := &vector.Batch{Columns: make([]*vector.Vector, len(columns))}
	return f.read(ctx, columns, rows, func(b *vector.Batch) error {
		converted.Rows = b.Rows
		for i, c := range columns {
			converted.Columns[i] = c.convert(b.Columns[i])
		}
		return visit(converted)
	})
}

// parquetFile is some rows of a fragment, to be written as one file.
type parquetFile struct {
	name     string
	fragment *fragment
	rows     []int32
	columns  []*column
	// notes go to its footer, and observe, if it is set, sees its rows.
	notes   map[string]string
	observe func(*vector.Batch)
}

// write writes a data file, and returns its size.
func (e *export) write(ctx context.Context, f parquetFile) (int64, error) {
	p := e.location.publisher
	select {
	case p.writing <- struct{}{}:
		defer func() { <-p.writing }()
	case <-ctx.Done():
		return 0, context.Cause(ctx)
	}
	return e.location.stream(ctx, f.name, func(out io.Writer) error {
		w := parquet.NewWriter(out, sliceutil.Map(f.columns, func(c *column) *parquet.Output { return c.output }), "snappy")
		defer w.Abandon()
		// A writer holds three row groups, so all together keep within a twentieth of the limit.
		w.GroupBytes = min(w.GroupBytes, p.MemoryLimit/(20*3*writers))
		for key, value := range f.notes {
			w.Note(key, value)
		}
		err := f.fragment.readPublished(ctx, f.columns, f.rows, func(b *vector.Batch) error {
			if f.observe != nil {
				f.observe(b)
			}
			return w.Write(b)
		})
		if err != nil {
			return err
		}
		return w.Close()
	})
}
