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

// DependentsOf returns the links from an address to all that need it.
func DependentsOf(c *catalog.Catalog, at Address) (links []Link) {
	if at.IsDefault {
		return nil
	}
	dependents := catalog.Dependents[catalog.Object](c, at.OID)
	switch o := c.Object(at.OID).(type) {
	case *catalog.Constraint:
		if o.OwnsIndex() {
			links = append(links, Link{Dependent: Address{OID: o.Index}, Needed: at, auto: true})
		}
	case *catalog.Extension:
		return append(linksByExtensionTypes(c, o), linksTo(at, dependents)...)
	case *catalog.Table:
		dependents = append(dependents, o) // its generated columns read its others
	}
	return slices.Concat(links, linksTo(at, dependents), partitionLinks(c, at))
}

// partitionLinks returns the links from an address within its tree of partitions.
func partitionLinks(c *catalog.Catalog, at Address) (links []Link) {
	table := c.Table(at.OID)
	for _, p := range catalog.Partitions[catalog.Object](c, at.OID) {
		same := Address{OID: p.Head().OID}
		if at.Column != 0 {
			same.Column = catalog.MapColumns(table, p.(*catalog.Table)).Of(at.Column)
		}
		links = append(links, Link{Dependent: same, Needed: at, auto: true})
	}
	switch {
	case table == nil:
	case at.Column != 0 && table.Partitioning.Reads(table.OID, at.Column):
		links = append(links, Link{Dependent: Address{OID: table.OID}, Needed: at, auto: true})
	case at.Column == 0:
		for _, key := range catalog.KeysReferencing(c, table) {
			if key.RefTable != table.OID {
				links = append(links, Link{Dependent: Address{OID: key.OID}, Needed: at})
			}
		}
	}
	return links
}

// keysNeed reports whether an expression that a table is partitioned by needs an address outside it.
func keysNeed(table *catalog.Table, at Address) bool {
	for _, level := range table.Partitioning.Levels() {
		for _, key := range level.Keys {
			if key.Expr != nil && at.OID != table.OID && slices.ContainsFunc(key.Expr.Depends, at.isTargetOf) {
				return true
			}
		}
	}
	return false
}

// linksByExtensionTypes returns the links from an extension to what has one of its types, whose OIDs are the same in every database.
func linksByExtensionTypes(c *catalog.Catalog, x *catalog.Extension) (links []Link) {
	at := Address{OID: x.OID}
	for _, o := range catalog.Dependents[catalog.Object](c, x.Database) {
		table, isTable := o.(*catalog.Table)
		switch {
		case !slices.Contains(catalog.ExtensionsUsed(o), x.Name):
		case !isTable || table.IsMaterializedView():
			links = append(links, Link{Dependent: Address{OID: o.Head().OID}, Needed: at})
		default:
			for _, column := range table.Columns {
				if column.Type.Extension == x.Name {
					links = append(links, Link{Dependent: Address{OID: table.OID, Column: column.ID}, Needed: at})
				}
			}
		}
	}
	return links
}

func linksTo(at Address, dependents []catalog.Object) (links []Link) {
	for _, o := range dependents {
		if table, ok := o.(*catalog.Table); ok {
			links = append(links, columnLinks(table, at)...)
		}
		if needed, auto := needs(o, at); needed {
			links = append(links, Link{Dependent: Address{OID: o.Head().OID}, Needed: at, auto: auto})
		}
	}
	return links
}

// needs reports whether the whole of o must go with an address, and whether it does without CASCADE.
func needs(o catalog.Object, at Address) (needed, auto bool) {
	h := o.Head()
	auto = slices.ContainsFunc(h.Depends, func(d catalog.Dependency) bool { return d.Auto && at.isTargetOf(d) })
	needed = slices.ContainsFunc(catalog.Dependencies(o), at.isTargetOf)
	switch o := o.(type) {
	case *catalog.Index:
		auto = at.takesAny(o.Table, columnsNeeded(o))
	case *catalog.Constraint:
		auto = auto || at.takesAny(o.Table, o.Columns)
		needed = needed || o.Index == at.OID || at.takesAny(o.RefTable, o.RefColumns)
	case *catalog.Table:
		isOnServer := o.Foreign != nil && o.Foreign.Server == at.OID
		needed = needed && (o.IsMaterializedView() || o.OfType == at.OID || isOnServer) || keysNeed(o, at) // any other loses only a column or a default
	}
	// What belongs to a table goes with that, and not with its schema.
	contained := (h.Schema == at.OID || h.Database == at.OID) && object.ParentOf(o) == 0
	return auto || needed || contained, auto
}

// columnLinks returns the links from an address to a table's columns and defaults.
func columnLinks(table *catalog.Table, at Address) (links []Link) {
	for _, column := range table.Columns {
		hasType := !table.IsMaterializedView() && at.Column == 0 && (catalog.UserType(column.Type) == at.OID || column.Type.CollationOID() == at.OID)
		reads := column.Default != nil && slices.ContainsFunc(column.Default.Depends, at.isTargetOf)
		switch {
		case hasType || reads && column.Generated:
			links = append(links, Link{Dependent: Address{OID: table.OID, Column: column.ID}, Needed: at})
		case reads:
			links = append(links, Link{Dependent: Address{OID: table.OID, Column: column.ID, IsDefault: true}, Needed: at})
		}
	}
	return links
}

// isTargetOf reports whether a dependency is on the address, or on something within it.
func (at Address) isTargetOf(d catalog.Dependency) bool {
	return d.On == at.OID && (at.Column == 0 || d.Column == at.Column)
}

// takesAny reports whether the address is a whole table, or one of some of its columns.
func (at Address) takesAny(table catalog.OID, columns []catalog.ColumnID) bool {
	return table == at.OID && (at.Column == 0 || slices.Contains(columns, at.Column))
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

// ColumnsRead returns the columns of a table that a stored expression reads.
func ColumnsRead(e *catalog.Expr, table catalog.OID) (columns []catalog.ColumnID) {
	for _, d := range e.Depends {
		if d.On == table && d.Column > 0 {
			columns = append(columns, d.Column)
		}
	}
	return columns
}
