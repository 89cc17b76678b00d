package dependency

import (
	"slices"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
)

// Link says that an address cannot stay without another. An automatic one goes without CASCADE.
type Link struct {
	Dependent, Needed Address
	auto              bool
}

// DependentsOf returns the addresses that need at.
func DependentsOf(c *catalog.Catalog, at Address) (links []Link) {
	if at.IsDefault {
		return nil
	}
	on := func(d catalog.Dependency) bool { return d.On == at.OID && (at.Column == 0 || d.Column == at.Column) }
	reads := func(e *catalog.Expr) bool { return e != nil && slices.ContainsFunc(e.Depends, on) }
	covers := func(table catalog.OID, columns []catalog.ColumnID) bool {
		return table == at.OID && (at.Column == 0 || slices.Contains(columns, at.Column))
	}
	dependents := catalog.Dependents[catalog.Object](c, at.OID)
	switch o := c.Object(at.OID).(type) {
	case *catalog.Constraint:
		if o.Type == catalog.PrimaryKey || o.Type == catalog.Unique {
			links = append(links, Link{Address{OID: o.Index}, at, true})
		}
	case *catalog.Table:
		dependents = append(dependents, o)
	}
	for _, o := range dependents {
		h := o.Head()
		own := slices.ContainsFunc(h.Depends, func(d catalog.Dependency) bool { return d.Auto && on(d) })
		needed := slices.ContainsFunc(catalog.Dependencies(o), on)
		// What is a part of something else goes with that, and not with its schema.
		contained := (h.Schema == at.OID || h.Database == at.OID) && object.ParentOf(o) == 0
		switch o := o.(type) {
		case *catalog.Index:
			own = covers(o.Table, columnsNeeded(o))
		case *catalog.Constraint:
			own = covers(o.Table, o.Columns)
			needed = needed || o.Index == at.OID || covers(o.RefTable, o.RefColumns)
		case *catalog.Table:
			for _, column := range o.Columns {
				if !o.IsMaterializedView() && at.Column == 0 && catalog.UserType(column.Type) == at.OID || column.Generated && reads(column.Default) {
					links = append(links, Link{Dependent: Address{OID: h.OID, Column: column.ID}, Needed: at})
				} else if reads(column.Default) {
					links = append(links, Link{Dependent: Address{h.OID, column.ID, true}, Needed: at})
				}
			}
			needed = needed && o.IsMaterializedView()
		}
		if own || needed || contained {
			links = append(links, Link{Address{OID: h.OID}, at, own})
		}
	}
	return links
}

func columnsNeeded(index *catalog.Index) []catalog.ColumnID {
	columns := slices.Clone(index.Include)
	for _, key := range index.Keys {
		columns = append(columns, key.Column)
	}
	for _, e := range catalog.Exprs(index) {
		columns = append(columns, ColumnsRead(e, index.Table)...)
	}
	return columns
}

func ColumnsRead(e *catalog.Expr, table catalog.OID) (columns []catalog.ColumnID) {
	for _, d := range e.Depends {
		if d.On == table && d.Column > 0 {
			columns = append(columns, d.Column)
		}
	}
	return columns
}
