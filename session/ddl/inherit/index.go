package inherit

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// copyIndex names the copy as PostgreSQL would name such an index, ending in the label.
func copyIndex(e *object.Env, index *catalog.Index, table *catalog.Table, label string) *catalog.Index {
	own, columns := newCopy(e, index, table)
	own.Table = table.OID
	own.Incomplete = false
	own.Include = columns.All(own.Include)
	var names []string
	for i := range own.Keys {
		own.Keys[i].Column = columns.Of(own.Keys[i].Column)
		names = append(names, keyName(table, own.Keys[i]))
	}
	for _, id := range own.Include {
		names = append(names, table.Column(id).Name)
	}
	if label == "pkey" {
		names = nil
	}
	own.Name = object.ChooseName(e, &table.Header, strings.Join(names, "_"), label)
	e.Create(own)
	return own
}

func keyName(table *catalog.Table, key catalog.IndexKey) string {
	if key.Expr == nil {
		return table.Column(key.Column).Name
	}
	expr := syntax.OnlyTarget(pgerr.Must(parse.One(key.Expr.SQL)).Node.GetSelectStmt())
	return cmp.Or(syntax.ColumnName(expr), "expr")
}

// matchingIndex returns an index of a table that can be the partition of the given one, or nil.
func matchingIndex(e *object.Env, index *catalog.Index, table *catalog.Table) *catalog.Index {
	for _, own := range catalog.IndexesOf(e.Catalog(), table.OID) {
		if own.PartitionOf == 0 && !own.Incomplete && sameIndex(e, own, index) {
			return own
		}
	}
	return nil
}

// sameIndex compares the indexes of two tables whose columns have the same names.
func sameIndex(e *object.Env, a, b *catalog.Index) bool {
	sameOperators := slices.EqualFunc(a.Keys, b.Keys, func(a, b catalog.IndexKey) bool { return a.Operator == b.Operator })
	return a.Unique == b.Unique && sameOperators && pgerr.Must(system.IndexBody(e, a)) == pgerr.Must(system.IndexBody(e, b))
}

// MarkIfIncomplete is for a new index that ONLY keeps from a table's partitions. It serves nothing until each has one attached.
func MarkIfIncomplete(e *object.Env, index *catalog.Index) {
	if !isComplete(e, index) {
		index = catalog.Clone(index)
		index.Incomplete = true
		e.Put(index)
	}
}

func isComplete(e *object.Env, index *catalog.Index) bool {
	tables := catalog.Partitions[*catalog.Table](e.Catalog(), index.Table)
	if !index.Constrains() {
		tables = slices.DeleteFunc(tables, func(t *catalog.Table) bool { return t.TableKind == catalog.ForeignTable })
	}
	children := catalog.Partitions[*catalog.Index](e.Catalog(), index.OID)
	return len(children) == len(tables) && !slices.ContainsFunc(children, func(child *catalog.Index) bool { return child.Incomplete })
}

// AttachIndex is ALTER INDEX … ATTACH PARTITION.
func AttachIndex(e *object.Env, index *catalog.Index, name *pg.RangeVar) {
	if !e.Catalog().Table(index.Table).IsPartitioned() {
		panic(pgerr.New(pgerr.WrongObjectType, `ALTER action ATTACH PARTITION cannot be performed on relation "%s"`, index.Name).
			Detail("%s", object.NotSupportedFor(catalog.KindIndex)))
	}
	child := e.Open(object.Ref{Type: pg.ObjectType_OBJECT_INDEX, Relation: name}, storage.AccessExclusive, e.MustOwn).(*catalog.Index)
	if child.PartitionOf == index.OID {
		return
	}
	checkAttachable(e, index, child)
	adopt(e, child, index.OID)
	if key := e.KeyOf(index); key != nil {
		adopt(e, e.KeyOf(child), key.OID)
	}
	for _, above := range append([]*catalog.Index{index}, catalog.Ancestors(e.Catalog(), index)...) {
		if !above.Incomplete || !isComplete(e, above) {
			break
		}
		above = catalog.Clone(above)
		above.Incomplete = false
		e.Put(above)
	}
	ValidateAcross(e, catalog.Get[*catalog.Index](e.Catalog(), child.OID))
}

func checkAttachable(e *object.Env, index, child *catalog.Index) {
	refuse := func(code pgerr.Code, detail string, args ...any) {
		panic(pgerr.New(code, `cannot attach index "%s" as a partition of index "%s"`, child.Name, index.Name).Detail(detail, args...))
	}
	parent, table := e.Catalog().Table(index.Table), e.Catalog().Table(child.Table)
	isTaken := func(other *catalog.Index) bool { return other.PartitionOf == index.OID }
	switch {
	case slices.ContainsFunc(catalog.IndexesOf(e.Catalog(), table.OID), isTaken):
		refuse(pgerr.ObjectNotInPrerequisiteState, `Another index is already attached for partition "%s".`, table.Name)
	case child.PartitionOf != 0:
		refuse(pgerr.ObjectNotInPrerequisiteState, `Index "%s" is already attached to another index.`, child.Name)
	case table.PartitionOf != parent.OID:
		refuse(pgerr.ObjectNotInPrerequisiteState, `Index "%s" is not an index on any partition of table "%s".`, child.Name, parent.Name)
	case !sameIndex(e, index, child):
		refuse(pgerr.InvalidObjectDefinition, "The index definitions do not match.")
	case e.KeyOf(index) != nil && e.KeyOf(child) == nil:
		refuse(pgerr.InvalidObjectDefinition,
			`The index "%s" belongs to a constraint in table "%s" but no constraint exists for index "%s".`, index.Name, parent.Name, child.Name)
	}
}

// ValidateAcross checks the rows of an index that has joined others, if its keys must differ from those in other partitions.
func ValidateAcross(e *object.Env, index *catalog.Index) {
	for _, each := range append([]*catalog.Index{index}, catalog.Descendants(e.Catalog(), index)...) {
		if each.Constrains() && e.Catalog().Table(each.Table).HasStorage() && catalog.UniqueAcross(e.Catalog(), each) != nil {
			object.Validate(e, each.Table, each.OID)
		}
	}
}
