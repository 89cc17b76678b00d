package ddl

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage"
)

// part is what a drop can remove: an object, one of its columns, or a column's default.
type part struct {
	oid       catalog.OID
	column    catalog.ColumnID
	isDefault bool
}

// link says that a part cannot stay without another. An automatic one goes without CASCADE.
type link struct {
	part, needs part
	auto        bool
}

// dependentsOf returns the parts that need p.
func dependentsOf(c *catalog.Catalog, p part) (links []link) {
	if p.isDefault {
		return nil
	}
	on := func(d catalog.Dependency) bool { return d.On == p.oid && (p.column == 0 || d.Column == p.column) }
	reads := func(e *catalog.Expr) bool { return e != nil && slices.ContainsFunc(e.Depends, on) }
	covers := func(table catalog.OID, columns []catalog.ColumnID) bool {
		return table == p.oid && (p.column == 0 || slices.Contains(columns, p.column))
	}
	dependents := catalog.Dependents[catalog.Object](c, p.oid)
	switch o := c.Object(p.oid).(type) {
	case *catalog.Constraint:
		if o.Type == catalog.PrimaryKey || o.Type == catalog.Unique {
			links = append(links, link{part{oid: o.Index}, p, true})
		}
	case *catalog.Table:
		dependents = append(dependents, o)
	}
	for _, o := range dependents {
		h := o.Head()
		own := slices.ContainsFunc(h.Depends, func(d catalog.Dependency) bool { return d.Auto && on(d) })
		needed := slices.ContainsFunc(catalog.Dependencies(o), on)
		// What is a part of something else goes with that, and not with its schema.
		contained := (h.Schema == p.oid || h.Database == p.oid) && parentOf(o) == 0
		switch o := o.(type) {
		case *catalog.Index:
			own = covers(o.Table, columnsNeeded(o))
		case *catalog.Constraint:
			own = covers(o.Table, o.Columns)
			needed = needed || o.Index == p.oid || covers(o.RefTable, o.RefColumns)
		case *catalog.Table:
			for _, column := range o.Columns {
				if !o.IsMaterializedView() && p.column == 0 && catalog.UserType(column.Type) == p.oid || column.Generated && reads(column.Default) {
					links = append(links, link{part: part{oid: h.OID, column: column.ID}, needs: p})
				} else if reads(column.Default) {
					links = append(links, link{part: part{h.OID, column.ID, true}, needs: p})
				}
			}
			needed = needed && o.IsMaterializedView()
		}
		if own || needed || contained {
			links = append(links, link{part{oid: h.OID}, p, own})
		}
	}
	return links
}

// parentOf returns the table that o is a part of, or zero.
func parentOf(o catalog.Object) catalog.OID {
	switch o := o.(type) {
	case *catalog.Index:
		return o.Table
	case *catalog.Constraint:
		return o.Table
	case *catalog.Sequence:
		if len(o.Depends) > 0 {
			return o.Depends[0].On
		}
	}
	return 0
}

func columnsNeeded(index *catalog.Index) []catalog.ColumnID {
	columns := slices.Clone(index.Include)
	for _, key := range index.Keys {
		columns = append(columns, key.Column)
	}
	for _, e := range catalog.Exprs(index) {
		columns = append(columns, columnsRead(e, index.Table)...)
	}
	return columns
}

func columnsRead(e *catalog.Expr, table catalog.OID) (columns []catalog.ColumnID) {
	for _, d := range e.Depends {
		if d.On == table && d.Column > 0 {
			columns = append(columns, d.Column)
		}
	}
	return columns
}

// removal is all that a drop takes away.
type removal struct {
	ctx   context.Context
	txn   *storage.Txn
	parts []part
	has   map[part]bool
	// cascades are the links that need CASCADE.
	cascades []link
}

// planRemoval locks the given parts and all that go with them.
func planRemoval(ctx context.Context, txn *storage.Txn, parts ...part) *removal {
	r := &removal{ctx: ctx, txn: txn, has: map[part]bool{}}
	var links []link
	for _, p := range parts {
		links = r.add(p, links)
	}
	r.cascade(links)
	r.cascades = slices.DeleteFunc(r.cascades, func(l link) bool {
		o := txn.Catalog().Object(l.part.oid)
		return o == nil || l.part.column != 0 && r.has[part{oid: l.part.oid}] || r.has[part{oid: parentOf(o)}]
	})
	return r
}

func (r *removal) covers(p part) bool {
	return r.has[p] || r.has[part{oid: p.oid}] || r.has[part{oid: p.oid, column: p.column}]
}

// cascade follows the links that lead to parts which do not go anyway.
func (r *removal) cascade(links []link) {
	for _, l := range links {
		if !r.covers(l.part) {
			r.cascades = append(r.cascades, l)
			r.cascade(r.add(l.part, nil))
		}
	}
}

// add takes in a part and those that go with it, and appends the links to all that need them.
func (r *removal) add(p part, links []link) []link {
	if r.covers(p) {
		return links
	}
	if o := r.txn.Catalog().Object(p.oid); o != nil {
		// A table's writers must not see its indexes and constraints change.
		tables := []catalog.OID{parentOf(o)}
		if key, ok := o.(*catalog.Constraint); ok {
			tables = append(tables, key.RefTable)
		}
		for _, oid := range append(tables, p.oid) {
			if oid != 0 {
				check(r.txn.LockTable(r.ctx, oid, storage.AccessExclusive, storage.Wait))
			}
		}
	}
	r.has[p], r.parts = true, append(r.parts, p)
	own := dependentsOf(r.txn.Catalog(), p)
	links = append(links, own...)
	for _, l := range own {
		if l.auto {
			links = r.add(l.part, links)
		}
	}
	return links
}

func (r *removal) dropObjects() {
	for _, p := range slices.Backward(r.parts) {
		if p.column == 0 && r.txn.Catalog().Object(p.oid) != nil {
			check(r.txn.Drop(r.ctx, p.oid))
		}
	}
}
