package tables

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/executor/modify"
	"github.com/gpgo/gpgo/session/ddl/bounds"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// partitionBy makes a new table a partitioned one. Its keys may name it, so it is in the catalog already.
func partitionBy(e *object.Env, table *catalog.Table, clause *parse.PartitionBy) {
	if table.Partition != nil && len(clause.Levels) > 1 {
		panic(pgerr.Unsupported("SUBPARTITION BY in a table that is a partition"))
	}
	table.Partitioning = bounds.Partitioning(e, table, clause)
	e.Put(table)
}

// readyToPartition gives a new table the kind of a partitioned one, with keys yet to come.
func readyToPartition(table *catalog.Table) {
	table.TableKind = catalog.PartitionedTable
	table.Storage = 0
	table.Partitioning = &catalog.Partitioning{Strategy: catalog.ByRange}
}

// checkInTree refuses what a table cannot be in a tree of partitions, if it is in one.
func checkInTree(e *object.Env, table *catalog.Table) {
	if table.Keyed != nil && (table.Partition != nil || table.IsPartitioned()) {
		panic(pgerr.Unsupported("a keyed table that is partitioned or a partition").Hint("Use its option partition_path."))
	}
	if table.Partition != nil {
		checkReplication(e.Catalog().Table(table.PartitionOf), table)
	}
}

// joinParent completes a partition that has just been created.
func joinParent(e *object.Env, table *catalog.Table) {
	inherit.FromParent(e, table)
	checkDefault(e, e.Catalog().Table(table.PartitionOf))
}

// openParent locks a table whose partitions are to change. Its lock covers them, and keeps out their writers too.
func openParent(e *object.Env, name *pg.RangeVar) *catalog.Table {
	return RequirePartitioned(e.Open(object.RelationRef(name), storage.AccessExclusive, e.MustOwn))
}

// RequirePartitioned fails unless o is a partitioned table.
func RequirePartitioned(o catalog.Object) *catalog.Table {
	table, ok := o.(*catalog.Table)
	if !ok || !table.IsPartitioned() {
		panic(pgerr.New(pgerr.InvalidObjectDefinition, `"%s" is not partitioned`, o.Head().Name))
	}
	return table
}

// declarePartition makes a table without columns a partition, as PARTITION OF does.
func declarePartition(e *object.Env, table *catalog.Table, n *pg.CreateStmt) *tableElements {
	parent := openParent(e, n.InhRelations[0].GetRangeVar())
	checkPlacement(e, parent, table, "create")
	inheritDefinition(table, parent)
	if n.Options != nil || n.AccessMethod != "" {
		table.Options = nil
		SetAccessMethod(e, table, n.AccessMethod)
	}
	table.Partition = &catalog.Partition{Bound: bounds.Of(e, parent, n.Partbound)}
	inferClassicAttributes(e, table, parent)
	bounds.Check(e, parent, table)
	return redeclareElements(table, n.TableElts, redeclareColumn)
}

// redeclareElements reads the list of a table that has its columns from a parent or a type.
func redeclareElements(table *catalog.Table, list []*pg.Node, redeclare func(*catalog.Table, *catalog.Column, *pg.ColumnDef) *columnDefinition) *tableElements {
	elements := new(tableElements)
	var declared []string
	for _, element := range list {
		def := element.GetColumnDef()
		if def == nil {
			elements.constraints = append(elements.constraints, element.GetConstraint())
			continue
		}
		column := table.ColumnNamed(def.Colname)
		switch {
		case slices.Contains(declared, def.Colname):
			panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, def.Colname))
		case column == nil:
			panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, def.Colname))
		}
		declared = append(declared, def.Colname)
		d := redeclare(table, column, def)
		elements.columns = append(elements.columns, d)
		elements.constraints = append(elements.constraints, d.constraints...)
	}
	return elements
}

// redeclareColumn applies what a partition says of a column that it has from its parent.
func redeclareColumn(table *catalog.Table, column *catalog.Column, def *pg.ColumnDef) *columnDefinition {
	inherited := *column
	d := &columnDefinition{id: column.ID}
	column.NotNull = false
	d.readConstraints(table, column, def)
	column.NotNull = column.NotNull || inherited.NotNull
	switch {
	case d.value == nil:
	case d.value.Contype == pg.ConstrType_CONSTR_IDENTITY || inherited.Identity != 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "identity columns are not supported on partitions"))
	case inherited.Generated && !column.Generated:
		panic(pgerr.New(pgerr.InvalidColumnDefinition, `column "%s" inherits from generated column but specifies default`, column.Name))
	case !inherited.Generated && column.Generated:
		panic(pgerr.New(pgerr.InvalidColumnDefinition, `child column "%s" specifies generation expression`, column.Name).
			Hint("A child table column cannot be generated unless its parent column is."))
	}
	return d
}

// checkPlacement refuses a partition that would not last as its parent does, or lie too deep. The verb is for the error.
func checkPlacement(e *object.Env, parent, table *catalog.Table, verb string) {
	persistence := func(t *catalog.Table) string {
		if e.Scope().IsTemporary(t) {
			return "temporary"
		}
		return "permanent"
	}
	if persistence(table) != persistence(parent) {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot %s a %s relation as partition of %s relation "%s"`,
			verb, persistence(table), persistence(parent), parent.Name))
	}
	if depthOf(e, parent) >= parse.MaxPartitionLevels {
		panic(parse.ErrTooManyLevels())
	}
	if views := viewsOver(e, parent); table.TableKind == catalog.ForeignTable && views != nil {
		panic(pgerr.Unsupported("an external partition under an incremental view").
			Detail(`Incremental materialized view "%s" reads table "%s".`, views[0].Name, parent.Name))
	}
}

// viewsOver returns the incremental views that read a table, or one that it is a partition of.
func viewsOver(e *object.Env, table *catalog.Table) (views []*catalog.Table) {
	for _, each := range append([]*catalog.Table{table}, catalog.Ancestors(e.Catalog(), table)...) {
		views = append(views, catalog.IncrementalViews(e.Catalog(), each.OID)...)
	}
	return views
}

// depthOf is zero for a root.
func depthOf(e *object.Env, table *catalog.Table) int {
	return len(catalog.Ancestors(e.Catalog(), table))
}

// inheritDefinition gives a new table its parent's columns, under the same ids, and its distribution and options.
func inheritDefinition(table, parent *catalog.Table) {
	model := catalog.Clone(parent)
	table.PartitionOf = parent.OID
	table.Columns, table.LastColumn = model.Columns, model.LastColumn
	for i := range table.Columns {
		column := &table.Columns[i]
		column.Comment, column.Grants = "", nil
		column.Default.Transplant(parent, table)
		if table.TableKind == catalog.ForeignTable {
			*column = catalog.Column{ID: column.ID, Name: column.Name, Type: column.Type}
		}
	}
	if table.TableKind != catalog.ForeignTable {
		table.Distribution = model.Distribution
		table.Options = InheritedOptions(model)
		table.AccessMethod = model.AccessMethod
	}
}

// inferClassicAttributes gives a partition made in PostgreSQL's syntax what Greenplum's would have: its partition
// name, and whether it follows its parent. They come from its table's name, or from the options that a dump has left.
func inferClassicAttributes(e *object.Env, table, parent *catalog.Table) {
	label := partition.LabelIn(table.Name, parent.Name, depthOf(e, parent)+1)
	table.Partition.Name = partition.NameOf(label)
	table.Partition.Follows = label != ""
	for _, option := range table.Options {
		switch name, value, _ := strings.Cut(option, "="); name {
		case partition.NameOption:
			table.Partition.Name = value
		case partition.FollowsOption:
			table.Partition.Follows, _ = settings.ParseBool(value)
		case partition.OwnGrantsOption:
			table.Partition.OwnGrants, _ = settings.ParseBool(value)
		case partition.OwnSecurityOption:
			table.Partition.OwnSecurity, _ = settings.ParseBool(value)
		}
	}
	for _, name := range partition.ClassicOptions {
		table.Options = object.WithoutOption(table.Options, name)
	}
}

// checkReplication refuses a tree in which only some tables are replicated, since no scan could read them together.
func checkReplication(parent, table *catalog.Table) {
	isReplicated := func(t *catalog.Table) bool { return t.Distribution.Kind == catalog.Replicated }
	if table.TableKind != catalog.ForeignTable && isReplicated(parent) != isReplicated(table) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `either both or neither of "%s" and its partition "%s" must be replicated`, parent.Name, table.Name))
	}
}

// checkDefault refuses a table's new partitions if its default one has rows that they would take.
func checkDefault(e *object.Env, parent *catalog.Table) {
	for _, p := range catalog.Partitions[*catalog.Table](e.Catalog(), parent.OID) {
		if p.Partition.Bound.Default && hasMisplacedRows(e, p) {
			panic(pgerr.New(pgerr.CheckViolation, `updated partition constraint for default partition "%s" would be violated by some row`, p.Name))
		}
	}
}

func hasMisplacedRows(e *object.Env, table *catalog.Table) bool {
	if table.TableKind == catalog.ForeignTable {
		return false // as in PostgreSQL, its rows are taken on trust
	}
	return pgerr.Must(modify.Misplaced(e.EvalContext(), e.Txn, pgerr.Must(bind.Partitions(e, table))))
}

// checkNotPartitionKey refuses an action on a column by which a table or any of its partitions is partitioned.
func checkNotPartitionKey(e *object.Env, table *catalog.Table, column, verb string) {
	for _, each := range e.Tree(table) {
		if each.Partitioning.Reads(each.OID, each.ColumnNamed(column).ID) {
			panic(pgerr.New(pgerr.InvalidTableDefinition,
				`cannot %s column "%s" because it is part of the partition key of relation "%s"`, verb, column, each.Name))
		}
	}
}
