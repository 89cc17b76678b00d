package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// keyedTable returns the keyed table whose rows an item has, or nil.
func (it *item) keyedTable() *catalog.Table {
	if it.past != nil {
		return it.past.query.Table
	}
	if table, ok := it.object.(*catalog.Table); ok && table.Keyed != nil {
		return table
	}
	return nil
}

// metaField finds one of the columns that a keyed table has besides its own.
func (b *binder) metaField(it *item, name string) (_ column, ok bool) {
	at := slices.IndexFunc(catalog.MetaFields, func(f catalog.NamedColumn) bool { return f.Name == name })
	if at < 0 || it.keyedTable() == nil {
		return column{}, false
	}
	stored := catalog.MetaFields[at].ID
	if it.scan == nil && it.past == nil {
		return column{name: name, computed: b.metaFieldOfWritten(it, stored, name)}, true
	}
	c := column{name: name, uses: []columnUse{{it.use, stored}}}
	if it.past != nil {
		c.id = it.past.read(b, it.name, name, stored, types.Text)
		b.owners[c.id] = it.level
	} else {
		c.id = b.hiddenColumn(it, stored, name, types.Text)
	}
	return c, true
}

// metaFieldOfWritten computes a meta field of the rows that a statement writes, as RETURNING sees them.
func (b *binder) metaFieldOfWritten(it *item, id catalog.ColumnID, name string) logical.Expr {
	switch {
	case it.keyedTable().Keyed.VirtualKeys:
		return logical.Null(types.Text)
	case id == catalog.RecordKey:
		return b.keyText(it, "record_key")
	case id == catalog.PartitionPath:
		return b.keyText(it, "partition_path")
	}
	panic(pgerr.Unsupported("%s of a row that is being written", name).Detail("A row gets its instant and its file when it is committed."))
}

// keyFunction binds record_key(t) or partition_path(t), or returns nil if the call is neither.
func (b *binder) keyFunction(name catalog.QualifiedName, n *pg.FuncCall) logical.Expr {
	if !isSystem(name) || name.Name != "record_key" && name.Name != "partition_path" || len(n.Args) != 1 || n.Args[0].GetColumnRef() == nil {
		return nil
	}
	_, it := b.resolveColumn(n.Args[0].GetColumnRef())
	if it == nil {
		return nil
	}
	if it.keyedTable() == nil {
		panic(errNotKeyed(it.name).At(n.Location))
	}
	return b.keyText(it, name.Name)
}

// keyText prints an item's record_key or partition_path.
func (b *binder) keyText(it *item, name string) logical.Expr {
	table := it.keyedTable()
	ids, print := table.Keyed.RecordKey, func(c *function.Call, args []*vector.Vector) *vector.Vector { return keyed.RecordKeys(table, args) }
	if name == "partition_path" {
		ids, print = table.Keyed.PartitionColumns(), func(c *function.Call, args []*vector.Vector) *vector.Vector {
			return keyed.PartitionPaths(table, args, c.Rows)
		}
	}
	fn := b.overloadFor(tableFunction{table.OID, name}, func() *function.Overload {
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
		call.Args = append(call.Args, b.read(it.columns[slices.IndexFunc(it.columns, func(c column) bool { return c.number == id })]))
	}
	return b.unlessPadded(it, call)
}

// tableFunction names a function that is made for one table.
type tableFunction struct {
	table catalog.OID
	name  string
}

func errNotKeyed(name string) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `"%s" is not a keyed table`, name).Hint("A table is keyed if it was created WITH (record_key = ...).")
}

// recordKey returns the unique key that says which rows of a keyed table are the same.
func (r ruleBinder) recordKey(t *logical.Target) logical.UniqueKey {
	k := t.Table.Keyed
	key := logical.UniqueKey{Index: &catalog.Index{Header: catalog.Header{OID: t.Table.OID, Name: t.Table.Name + "_record_key"}, NullsNotDistinct: true}}
	add := func(id catalog.ColumnID, e logical.Expr) {
		key.Exprs, key.Labels = append(key.Exprs, e), append(key.Labels, parse.Quote(t.Table.Column(id).Name))
	}
	for _, id := range k.RecordKey {
		add(id, r.ref(t, id))
	}
	for _, field := range k.Partition {
		switch e := r.ref(t, field.Column); {
		case k.Global || slices.Contains(k.RecordKey, field.Column):
		case field.Timestamp:
			add(field.Column, &logical.Call{Args: []logical.Expr{e}, T: types.Text, Fn: &function.Overload{
				Name: "partition_path", Result: types.Text, CalledOnNull: true,
				Kernel: func(c *function.Call, out *vector.Vector, args []*vector.Vector) error {
					keyed.TimeFields(out, k, c.Args[0], args[0])
					return nil
				},
			}})
		default:
			add(field.Column, e)
		}
	}
	return key
}

// upsert makes an insert into a keyed table replace the rows that have its keys.
func (b *binder) upsert(n *logical.Modify) {
	n.Target = b.rules(n.Table, true)
	stored, proposed := n.Target.Row, b.tableColumns(n.Table)
	replace := &logical.Assignment{Reads: slices.Concat(stored, proposed)}
	for _, id := range proposed {
		replace.Values = append(replace.Values, b.columns.Ref(id))
	}
	if at := n.Table.Position(n.Table.Keyed.Ordering); at >= 0 {
		old := b.columns.Ref(stored[at])
		replace.Where = or(&logical.IsNull{Arg: old}, &logical.Compare{Op: function.GreaterEqual, Left: replace.Values[at], Right: old})
	}
	n.OnConflict = &logical.OnConflict{Arbiters: []int{0}, Update: replace, Keyed: true}
}

// noteKeyedNeeds lists the privileges that a change of a keyed table needs only if it replaces a row or deletes one.
func (b *binder) noteKeyedNeeds(n *logical.Modify, d *destination) {
	if n.Table.Keyed == nil {
		return
	}
	needs := func(privilege catalog.Privilege, positions []int) (list []logical.Need) {
		for _, use := range d.uses(privilege, positions) {
			list = append(list, logical.Need{Object: use.Object, Role: use.Role, Privilege: privilege, Columns: use.Columns[privilege]})
		}
		return list
	}
	// A replacement sets every column but those of the key, whichever the statement lists.
	var replaced []int
	for i, c := range n.Table.Columns {
		if !c.Generated && !slices.Contains(n.Table.Keyed.RecordKey, c.ID) {
			replaced = append(replaced, i)
		}
	}
	n.ToReplace, n.ToDelete = needs(catalog.PrivUpdate, replaced), needs(catalog.PrivDelete, nil)
}
