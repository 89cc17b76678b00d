package scope

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// SystemColumn finds one of the columns that a table has besides its own.
func (s *State) SystemColumn(it *Item, name string) (_ Column, ok bool) {
	if at := slices.IndexFunc(it.Hidden, func(c Column) bool { return c.Name == name }); at >= 0 {
		return it.Hidden[at], true
	}
	switch {
	case it.Scan != nil && name == "gp_segment_id":
		// It tells of the distribution key, so a grant on other columns does not cover it.
		uses := []ColumnUse{{it.Use, catalog.SegmentID}}
		return Column{Name: name, ID: s.hiddenColumn(it, catalog.SegmentID, name, types.Int4), Uses: uses}, true
	case it.Scan != nil && name == "ctid":
		rowID := s.Columns.Ref(s.RowID(it))
		return Column{Name: name, Computed: &logical.Cast{Arg: rowID, T: types.Tid}, Uses: []ColumnUse{{it.Use, catalog.RowID}}}, true
	case it.Scan != nil && it.Scan.Partitions != nil && name == "tableoid":
		return Column{Name: name, ID: s.Leaf(it)}, true
	case it.Object != nil && name == "tableoid":
		oid := &logical.Const{Value: types.IntValue(int64(it.Object.Head().OID)), T: types.Oid}
		return Column{Name: name, Computed: s.UnlessPadded(it, oid)}, true
	}
	return s.metaField(it, name)
}

// RowID makes a table's scan read the ids of its rows.
func (s *State) RowID(it *Item) logical.ColumnID {
	return s.hiddenColumn(it, catalog.RowID, "row_id", types.Int8)
}

// Leaf makes a partitioned table's scan read the tableoid of its rows.
func (s *State) Leaf(it *Item) logical.ColumnID {
	return s.hiddenColumn(it, catalog.TableOID, "tableoid", types.Oid)
}

// hiddenColumn makes a table's scan read one of the columns that every table has.
func (s *State) hiddenColumn(it *Item, stored catalog.ColumnID, name string, t types.T) logical.ColumnID {
	if at := slices.Index(it.Scan.Stored, stored); at >= 0 {
		return it.Scan.Columns[at]
	}
	id := s.NewColumn(it.Name, name, t)
	s.Owners[id] = it.level
	it.Scan.Stored = append(it.Scan.Stored, stored)
	it.Scan.Columns = append(it.Scan.Columns, id)
	return id
}
