package guard

import (
	"context"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/viewstate"
)

// Size is how large a table is. As in PostgreSQL, everyone in its database may know.
type Size struct {
	Bytes int64
	Rows  float64
}

// Size measures a table. Anything else has the zero Size.
func (g *Guard) Size(oid catalog.OID) Size {
	table := g.catalog().Table(oid)
	if table == nil {
		return Size{}
	}
	snapshot := g.session.Txn.Latest()
	defer snapshot.Close()
	return Size{Bytes: snapshot.Size(table), Rows: snapshot.Stats(table).Rows}
}

// DeletedRows counts the rows that a table's files still hold although they are deleted. Everyone may know that too.
func (g *Guard) DeletedRows(oid catalog.OID) (rows int64) {
	table := g.catalog().Table(oid)
	if table == nil {
		return 0
	}
	snapshot := g.session.Txn.Latest()
	defer snapshot.Close()
	for _, file := range snapshot.Files(table) {
		rows += file.Rows - file.LiveRows
	}
	return rows
}

// UncompressedSize estimates the bytes of the values in a table, all of which the role may read.
func (g *Guard) UncompressedSize(oid catalog.OID) (bytes int64, allowed bool) {
	table := g.readable(oid, catalog.SegmentID)
	if table == nil {
		return 0, false
	}
	snapshot := g.session.Txn.Latest()
	defer snapshot.Close()
	stats := snapshot.Stats(table)
	for _, c := range table.Columns {
		column := stats.Column(c.ID)
		if c.Type.Len > 0 {
			column.Width = float64(c.Type.Len)
		}
		bytes += int64(stats.Rows * (1 - column.NullFraction) * column.Width)
	}
	return bytes, true
}

// IndexSize returns the bytes of an index, or of all of a table's. Anything else has none.
func (g *Guard) IndexSize(oid catalog.OID) int64 {
	index := catalog.Get[*catalog.Index](g.catalog(), oid)
	if index != nil {
		oid = index.Table
	}
	table := g.catalog().Table(oid)
	if table == nil {
		return 0
	}
	snapshot := g.session.Txn.Latest()
	defer snapshot.Close()
	return snapshot.IndexSize(table, index)
}

// DatabaseSize returns the bytes of the tables, indexes and definitions in a database to which the role may connect.
func (g *Guard) DatabaseSize(oid catalog.OID) (bytes int64, _ error) {
	database := catalog.Get[*catalog.Database](g.catalog(), oid)
	if database == nil {
		return 0, pgerr.New(pgerr.UndefinedObject, "database with OID %d does not exist", oid)
	}
	if err := g.catalog().Require(g.session.Role, database, catalog.PrivConnect, nil); err != nil {
		return 0, err
	}
	snapshot := g.session.Txn.Latest()
	defer snapshot.Close()
	for _, o := range append(catalog.Dependents[catalog.Object](g.session.Txn.Catalog(), oid), database) {
		definition, err := catalog.Encode(o)
		if err != nil {
			return 0, err
		}
		bytes += int64(len(definition))
		if table, ok := o.(*catalog.Table); ok {
			bytes += snapshot.Size(table) + snapshot.IndexSize(table, nil)
		}
	}
	return bytes, nil
}

// readable returns a table of which the role may read the given columns, or nil.
func (g *Guard) readable(oid catalog.OID, columns ...catalog.ColumnID) *catalog.Table {
	if table := g.catalog().Table(oid); table != nil && g.session.MayRead(table, columns) {
		return table
	}
	return nil
}

// ColumnStats returns what the planner knows of a column that the role may read.
func (g *Guard) ColumnStats(oid catalog.OID, column catalog.ColumnID) (_ storage.ColumnStats, allowed bool) {
	table := g.readable(oid, column)
	if table == nil {
		return storage.ColumnStats{}, false
	}
	snapshot := g.session.Txn.Latest()
	defer snapshot.Close()
	return snapshot.Stats(table).Column(column), true
}

// SegmentRows counts a table's rows on each segment. It returns nil unless the role may read the whole table.
func (g *Guard) SegmentRows(ctx context.Context, oid catalog.OID, segments int) ([]int64, error) {
	table := g.readable(oid, catalog.SegmentID)
	if table == nil {
		return nil, nil
	}
	snapshot := g.session.Txn.Latest()
	defer snapshot.Close()
	rows := make([]int64, segments)
	return rows, snapshot.Scan(table, []catalog.ColumnID{catalog.KeyGroup}, func(batch *vector.Batch) error {
		for _, group := range batch.Columns[0].Words {
			rows[distribution.Group(group).Segment(segments)]++
		}
		return ctx.Err()
	})
}

// ViewInfo returns the figures of an incremental view on which the role has SELECT.
func (g *Guard) ViewInfo(oid catalog.OID) (_ viewstate.Info, allowed bool) {
	view := g.catalog().Table(oid)
	if view == nil || !view.IsIncremental() || g.catalog().Require(g.session.Role, view, catalog.PrivSelect, nil) != nil {
		return viewstate.Info{}, false
	}
	return g.session.Txn.Store().ViewInfo(view), true
}
