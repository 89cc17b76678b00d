package scope

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// KeyedTable returns the keyed table whose rows an item has, or nil.
func (it *Item) KeyedTable() *catalog.Table {
	if it.Past != nil {
		return it.Past.Query.Table
	}
	if table, ok := it.Object.(*catalog.Table); ok && table.Keyed != nil {
		return table
	}
	return nil
}

// metaField finds one of the columns that a keyed table has besides its own.
func (s *State) metaField(it *Item, name string) (_ Column, ok bool) {
	at := slices.IndexFunc(catalog.MetaFields, func(f catalog.NamedColumn) bool { return f.Name == name })
	if at < 0 || it.KeyedTable() == nil {
		return Column{}, false
	}
	stored := catalog.MetaFields[at].ID
	if it.Scan == nil && it.Past == nil {
		return Column{Name: name, Computed: s.metaFieldOfWritten(it, stored, name)}, true
	}
	c := Column{Name: name, Uses: []ColumnUse{{it.Use, stored}}}
	if it.Past != nil {
		c.ID = it.Past.Read(s, it.Name, name, stored, types.Text)
		s.Owners[c.ID] = it.level
	} else {
		c.ID = s.hiddenColumn(it, stored, name, types.Text)
	}
	return c, true
}

// metaFieldOfWritten computes a meta field of the rows that a statement writes, as RETURNING sees them.
func (s *State) metaFieldOfWritten(it *Item, id catalog.ColumnID, name string) logical.Expr {
	switch {
	case it.KeyedTable().Keyed.VirtualKeys:
		return logical.Null(types.Text)
	case id == catalog.RecordKey:
		return s.KeyText(it, "record_key")
	case id == catalog.PartitionPath:
		return s.KeyText(it, "partition_path")
	}
	panic(pgerr.Unsupported("%s of a row that is being written", name).Detail("A row gets its instant and its file when it is committed."))
}

// KeyText prints an item's record_key or partition_path.
func (s *State) KeyText(it *Item, name string) logical.Expr {
	table := it.KeyedTable()
	ids, print := table.Keyed.RecordKey, func(c *function.Call, args []*vector.Vector) *vector.Vector { return keyed.RecordKeys(table, args) }
	if name == "partition_path" {
		ids, print = table.Keyed.PartitionColumns(), func(c *function.Call, args []*vector.Vector) *vector.Vector {
			return keyed.PartitionPaths(table, args, c.Rows)
		}
	}
	fn := s.OverloadFor(tableFunction{table.OID, name}, func() *function.Overload {
		return &function.Overload{
			Name: name, Result: types.Text, CalledOnNull: true, Infallible: true,
			Kernel: func(c *function.Call, out *vector.Vector, args []*vector.Vector) error {
				*out = *print(c, args)
				return nil
			},
		}
	})
	call := &logical.Call{Fn: fn, T: types.Text}
	for _, id := range ids {
		call.Args = append(call.Args, s.Read(it.Columns[slices.IndexFunc(it.Columns, func(c Column) bool { return c.Number == id })]))
	}
	return s.UnlessPadded(it, call)
}

// tableFunction names a function that is made for one table.
type tableFunction struct {
	table catalog.OID
	name  string
}

// PastScan is a call of a function that reads a keyed table's past. Its outputs grow as meta fields are named.
type PastScan struct {
	Query  *keyed.Query
	Expand *logical.Expand
}

// Output adds a column to the call's result.
func (p *PastScan) Output(s *State, qualifier, name string, t types.T) logical.ColumnID {
	call := &p.Expand.Calls[0]
	call.Columns = append(call.Columns, s.NewColumn(qualifier, name, t))
	return call.Columns[len(call.Columns)-1]
}

// Read returns the output for a column of the table, and adds it if need be.
func (p *PastScan) Read(s *State, qualifier, name string, stored catalog.ColumnID, t types.T) logical.ColumnID {
	if at := slices.Index(p.Query.Columns, stored); at >= 0 {
		return p.Expand.Calls[0].Columns[at]
	}
	p.Query.Columns = append(p.Query.Columns, stored)
	return p.Output(s, qualifier, name, t)
}
