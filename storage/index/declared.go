package index

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/datadir"
)

// Declared is the keys for which a table's files have index files.
type Declared struct {
	// Plain are the keys of columns, whose indexes are written with each file.
	Plain []*Key
	// Computed are the objects whose keys take expressions, which storage cannot evaluate.
	Computed []catalog.OID

	catalog *catalog.Catalog
	// onDemand are the keys whose indexes are written once something is looked up by them.
	onDemand []*Key
}

// DeclaredBy returns the keys that a catalog declares for a table.
func DeclaredBy(c *catalog.Catalog, def *catalog.Table) *Declared {
	d := &Declared{catalog: c, onDemand: []*Key{RowIDKey}}
	add := func(owner catalog.OID, columns []catalog.ColumnID) {
		if columns == nil {
			d.Computed = append(d.Computed, owner)
		} else {
			d.Plain = append(d.Plain, ColumnKey(def, columns...))
		}
	}
	if def.Keyed != nil {
		add(def.OID, def.Keyed.KeyColumns())
	}
	for _, index := range catalog.IndexesOf(c, def.OID) {
		if index.HasFiles() {
			add(index.OID, index.Columns())
		}
	}
	if len(d.Plain)+len(d.Computed) > 0 {
		d.Plain = append(d.Plain, RowIDKey) // since rows that are found by key are changed by id
	}
	for _, constraint := range catalog.Dependents[*catalog.Constraint](c, def.OID) {
		if constraint.Type == catalog.ForeignKey && constraint.Table == def.OID {
			d.onDemand = append(d.onDemand, ColumnKey(def, constraint.Columns...))
		}
	}
	for _, key := range catalog.KeysReferencing(c, def) {
		columns := catalog.MapColumns(c.Table(key.RefTable), def).All(key.RefColumns)
		d.onDemand = append(d.onDemand, ColumnKey(def, columns...))
	}
	return d
}

// ColumnKeys returns all the keys that are just columns.
func (d *Declared) ColumnKeys() []*Key {
	keys := slices.Clone(d.Plain)
	for _, key := range d.onDemand {
		if !slices.ContainsFunc(keys, func(other *Key) bool { return other.Name == key.Name }) {
			keys = append(keys, key)
		}
	}
	return keys
}

// Has reports whether an index is of a declared key.
func (d *Declared) Has(id datadir.IndexID) bool {
	if id.Owner != 0 {
		return d.catalog.Object(id.Owner) != nil
	}
	isIt := func(key *Key) bool { return key.ID() == id }
	return slices.ContainsFunc(d.Plain, isIt) || slices.ContainsFunc(d.onDemand, isIt)
}
