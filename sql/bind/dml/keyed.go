package dml

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// recordKey returns the unique key that says which rows of a keyed table are the same.
func (r ruleBinder) recordKey(t *logical.Target) logical.IndexKey {
	k := t.Table.Keyed
	key := logical.IndexKey{Index: t.Table.RecordKeyIndex()}
	add := func(id catalog.ColumnID, e logical.Expr) {
		key.Exprs = append(key.Exprs, e)
		key.Labels = append(key.Labels, parse.Quote(t.Table.Column(id).Name))
	}
	for _, id := range k.RecordKey {
		add(id, r.ref(t, id))
	}
	for _, field := range k.KeyFields() {
		switch e := r.ref(t, field.Column); {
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
func (b *Binder) upsert(n *logical.Modify) {
	n.Target = b.changeRules(n.Table, true)
	stored, proposed := n.Target.Row, b.TableColumns(n.Table)
	replace := &logical.Assignment{Reads: slices.Concat(stored, proposed)}
	for _, id := range proposed {
		replace.Values = append(replace.Values, b.Columns.Ref(id))
	}
	if at := n.Table.Position(n.Table.Keyed.Ordering); at >= 0 {
		old := b.Columns.Ref(stored[at])
		replace.Where = build.Or(&logical.IsNull{Arg: old}, &logical.Compare{Op: function.GreaterEqual, Left: replace.Values[at], Right: old})
	}
	n.OnConflict = &logical.OnConflict{Arbiters: []int{0}, Update: replace, Keyed: true}
}

// noteKeyedNeeds lists the privileges that a change of a keyed table needs only if it replaces a row or deletes one.
func (b *Binder) noteKeyedNeeds(n *logical.Modify, d *destination) {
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
