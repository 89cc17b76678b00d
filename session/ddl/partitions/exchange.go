package partitions

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/subscriptions"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// exchange swaps a leaf for another table. Each takes the other's name, schema and privileges, and keeps its OID and its rows.
func (a action) exchange() {
	outgoing := a.requireLeaf(a.Which, "exchange")
	incoming := tables.OpenForAttach(a.Env, a.parent, a.Table)
	a.checkExchangeable(outgoing, incoming)
	inPlace := outgoing
	outside := a.Catalog().Table(incoming.OID)

	// The swap goes through a temporary name, since no two relations may have one at once.
	outgoing = tables.Detach(a.Env, outgoing)
	a.moveTo(outgoing.OID, inPlace.Schema, fmt.Sprint("pg_temp_", outgoing.OID))
	incoming = a.moveTo(incoming.OID, inPlace.Schema, inPlace.Name)
	outgoing = a.moveTo(outgoing.OID, outside.Schema, outside.Name)
	tables.TakeAccess(outgoing, outside)
	a.Put(outgoing)

	tables.TakeAccess(incoming, inPlace)
	incoming.Partition = inPlace.Partition
	tables.Attach(a.Env, a.parent, incoming)
	tables.CheckReferences(a.Env, a.parent)
	subscriptions.Exchange(a.Env, outgoing.OID, incoming.OID)
}

func (a action) checkExchangeable(leaf, table *catalog.Table) {
	own, other := a.parent.Distribution, table.Distribution
	switch {
	case table.IsPartitioned():
		panic(pgerr.New(pgerr.WrongObjectType, `cannot EXCHANGE table "%s" as it has child table(s)`, table.Name))
	case table.Owner != leaf.Owner:
		panic(pgerr.New(pgerr.InsufficientPrivilege, `owner of "%s" must be the same as that of "%s"`, table.Name, leaf.Name))
	case table.TableKind == catalog.ForeignTable && !a.WithoutValidation:
		panic(pgerr.Unsupported("validation of external tables").Hint("Use WITHOUT VALIDATION."))
	case table.TableKind == catalog.ForeignTable:
	case own.Kind != other.Kind || !slices.Equal(catalog.MapColumns(a.parent, table).All(own.Keys), other.Keys):
		panic(pgerr.New(pgerr.InvalidTableDefinition, `distribution policy for "%s" must be the same as that for "%s"`, table.Name, a.parent.Name))
	}
}

// moveTo gives a table a schema and a name, and returns a clone of it.
func (a action) moveTo(oid, schema catalog.OID, name string) *catalog.Table {
	table := catalog.Clone(a.Catalog().Table(oid))
	if table.Schema == schema {
		object.Rename(a.Env, table, name)
		return catalog.Clone(table)
	}
	object.ChangeWithChildren(a.Env, table, func(o catalog.Object) {
		h := o.Head()
		h.Schema = schema
		if h.OID == oid {
			h.Name = name
			return
		}
		// The tables that take turns in a partition have given their indexes the same names. A key has that of its index.
		index, _ := o.(*catalog.Index)
		if key, ok := o.(*catalog.Constraint); ok && key.Type != catalog.ForeignKey && key.Index != 0 {
			h.Name = a.Catalog().Object(key.Index).Head().Name
		} else if index != nil && a.Catalog().Relation(schema, index.Name) != nil {
			suffix := fmt.Sprint("_", index.OID)
			h.Name = types.Clip(index.Name, types.MaxNameLen-len(suffix)) + suffix
		}
	})
	return catalog.Clone(table)
}
