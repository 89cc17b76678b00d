package tables

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/copyopt"
	"github.com/gpgo/gpgo/session/ddl/bounds"
	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// asParent refuses a table that has no partitions to attach or detach. The verb is for the error.
func asParent(table *catalog.Table, verb string) *catalog.Table {
	if !table.IsPartitioned() {
		panic(pgerr.New(pgerr.WrongObjectType, `ALTER action %s PARTITION cannot be performed on relation "%s"`, verb, table.Name).
			Detail("%s", object.NotSupportedFor(table.Kind())))
	}
	return table
}

// attachPartition is ATTACH PARTITION.
func attachPartition(e *object.Env, parent *catalog.Table, n *pg.PartitionCmd) {
	table := OpenForAttach(e, parent, n.Name)
	table.Partition = &catalog.Partition{Bound: bounds.Of(e, parent, n.Bound)}
	inferClassicAttributes(e, table, parent)
	inherit.RequireChecks(e, parent, table)
	Attach(e, parent, table)
	checkDefault(e, parent)
}

// OpenForAttach returns a clone of a table that could become a partition of the given one.
func OpenForAttach(e *object.Env, parent *catalog.Table, name *pg.RangeVar) *catalog.Table {
	o := e.Edit(object.RelationRef(name), storage.AccessExclusive)
	table, ok := o.(*catalog.Table)
	switch {
	case !ok || table.IsMaterializedView():
		panic(pgerr.New(pgerr.WrongObjectType, `ALTER action ATTACH PARTITION cannot be performed on relation "%s"`, o.Head().Name).
			Detail("%s", object.NotSupportedFor(o.Kind())))
	case table.OfType != 0:
		panic(pgerr.New(pgerr.WrongObjectType, "cannot attach a typed table as partition"))
	case table.Partition != nil:
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is already a partition`, table.Name))
	case catalog.RootOf(e.Catalog(), parent).OID == table.OID:
		panic(pgerr.New(pgerr.DuplicateTable, "circular inheritance not allowed").Detail(`"%s" is already a child of "%s".`, parent.Name, table.Name))
	case table.IsExternal() && pgerr.Must(copyopt.ParseExternal(table.Foreign.Options)).Writable:
		panic(errWritablePartition(table))
	}
	for _, each := range e.Tree(table) {
		checkPlacement(e, parent, each, "attach")
	}
	checkColumns(parent, table)
	for _, t := range catalog.TriggersOf(e.Catalog(), table.OID) {
		if t.ForEachRow && t.HasTransitionTables() {
			panic(pgerr.New(pgerr.FeatureNotSupported, `trigger "%s" prevents table "%s" from becoming a partition`, t.Name, table.Name).
				Detail("ROW triggers with transition tables are not supported on partitions."))
		}
	}
	return table
}

func errMismatch(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.DatatypeMismatch, format, args...)
}

// checkColumns fails unless a table has just its parent's columns, in any order.
func checkColumns(parent, table *catalog.Table) {
	for _, own := range table.Columns {
		if own.Identity != 0 {
			panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `table "%s" being attached contains an identity column "%s"`, table.Name, own.Name).
				Detail("The new partition may not contain an identity column."))
		}
		if parent.ColumnNamed(own.Name) == nil {
			panic(errMismatch(`table "%s" contains column "%s" not found in parent "%s"`, table.Name, own.Name, parent.Name).
				Detail("The new partition may contain only the columns present in parent."))
		}
	}
	for _, c := range parent.Columns {
		switch own := table.ColumnNamed(c.Name); {
		case own == nil:
			panic(errMismatch(`child table is missing column "%s"`, c.Name))
		case !own.Type.Is(c.Type) || own.Type.Mod != c.Type.Mod:
			panic(errMismatch(`child table "%s" has different type for column "%s"`, table.Name, c.Name))
		case own.Type.CollationOID() != c.Type.CollationOID():
			panic(pgerr.New(pgerr.CollationMismatch, `child table "%s" has different collation for column "%s"`, table.Name, c.Name))
		case table.TableKind == catalog.ForeignTable:
		case c.NotNull && !own.NotNull:
			panic(errMismatch(`column "%s" in child table "%s" must be marked NOT NULL`, c.Name, table.Name))
		case c.Generated && !own.Generated:
			panic(errMismatch(`column "%s" in child table must be a generated column`, c.Name))
		case !c.Generated && own.Generated:
			panic(errMismatch(`column "%s" in child table must not be a generated column`, c.Name))
		}
	}
}

// Attach makes a table from OpenForAttach, which has been given its Partition, a partition. It checks the rows, and moves none.
func Attach(e *object.Env, parent, table *catalog.Table) {
	table.PartitionOf = parent.OID
	if table.IsPartitioned() {
		table.Partitioning.Below = nil // the new root's chain holds
	}
	checkInTree(e, table)
	bounds.Check(e, parent, table)
	e.Put(table)
	shareIdentity(e, table, parent)
	copies := inherit.FromParent(e, table)

	table = e.Catalog().Table(table.OID)
	if hasMisplacedRows(e, table) {
		panic(pgerr.New(pgerr.CheckViolation, `partition constraint of relation "%s" is violated by some row`, table.Name))
	}
	inherit.Validate(e, table, copies)
}

// shareIdentity gives a table and its partitions the identity columns of another, or none if that is nil.
func shareIdentity(e *object.Env, table, source *catalog.Table) {
	for _, each := range e.Tree(e.Catalog().Table(table.OID)) {
		own := catalog.Clone(each)
		for i := range own.Columns {
			column := &own.Columns[i]
			model := &catalog.Column{}
			if source != nil && own.TableKind != catalog.ForeignTable {
				model = source.ColumnNamed(column.Name)
			}
			column.Identity, column.Sequence = model.Identity, model.Sequence
		}
		if !slices.EqualFunc(own.Columns, each.Columns, func(a, b catalog.Column) bool { return a.Identity == b.Identity }) {
			e.Put(own)
		}
	}
}

// detachPartition is DETACH PARTITION. It has its lock at once, so CONCURRENTLY changes nothing.
func detachPartition(e *object.Env, parent *catalog.Table, n *pg.PartitionCmd) {
	table, ok := e.Open(object.RelationRef(n.Name), storage.AccessExclusive, object.Anyone).(*catalog.Table)
	if !ok || table.PartitionOf != parent.OID {
		panic(pgerr.New(pgerr.UndefinedTable, `relation "%s" is not a partition of relation "%s"`, n.Name.Relname, parent.Name))
	}
	Detach(e, table)
	CheckReferences(e, parent)
}

// Detach makes a partition a table of its own, and returns it as that. The caller then calls CheckReferences.
func Detach(e *object.Env, table *catalog.Table) *catalog.Table {
	table = catalog.Clone(table)
	table.PartitionOf, table.Partition = 0, nil
	e.Put(table)
	shareIdentity(e, table, nil)
	for _, trigger := range inherit.Release(e, table) {
		Remove(e, false, dependency.Address{OID: trigger})
	}
	return e.Catalog().Table(table.OID)
}

// CheckReferences fails if a table has lost a partition with rows that a foreign key refers to.
func CheckReferences(e *object.Env, parent *catalog.Table) {
	for _, key := range catalog.KeysReferencing(e.Catalog(), parent) {
		e.LockObject(key.Table, storage.ShareRowExclusive)
		e.ValidateConstraint(key)
	}
}
