package tables

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/constraints"
	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Alter carries out one action of ALTER TABLE on a clone of the table.
func Alter(e *object.Env, table *catalog.Table, cmd *pg.AlterTableCmd) {
	cascade := cmd.Behavior == pg.DropBehavior_DROP_CASCADE
	switch cmd.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		alterAddColumn(e, table, cmd.Def.GetColumnDef(), cmd.MissingOk)
	case pg.AlterTableType_AT_DropColumn:
		if table.ColumnNamed(cmd.Name) == nil && cmd.MissingOk {
			e.Notice(pgerr.SuccessfulCompletion, `column "%s" of relation "%s" does not exist, skipping`, cmd.Name, table.Name)
		} else {
			dropColumn(e, table, object.RequireColumn(table, cmd.Name), cascade)
		}
	case pg.AlterTableType_AT_AlterColumnType:
		RetypeColumns(e, table, cmd)
	case pg.AlterTableType_AT_AddConstraint:
		constraints.Add(e, table.OID, []*pg.Constraint{cmd.Def.GetConstraint()}, true)
	case pg.AlterTableType_AT_DropConstraint:
		if e.ConstraintNamed(table.OID, cmd.Name) == nil && cmd.MissingOk {
			e.Notice(pgerr.SuccessfulCompletion, `constraint "%s" of relation "%s" does not exist, skipping`, cmd.Name, table.Name)
		} else {
			dropConstraint(e, e.RequireConstraint(table, cmd.Name), cascade)
		}
	case pg.AlterTableType_AT_ValidateConstraint:
		if c := e.RequireConstraint(table, cmd.Name); c.Type != catalog.Check && c.Type != catalog.ForeignKey {
			panic(pgerr.New(pgerr.WrongObjectType, `cannot validate constraint "%s" of relation "%s"`, c.Name, table.Name).
				Detail("This operation is not supported for this type of constraint."))
		} else if c.NotValid {
			e.LockObject(c.RefTable, storage.ShareRowExclusive)
			inherit.Change(e, c, func(c *catalog.Constraint) { c.NotValid = false })
			object.Validate(e, table.OID, c.OID)
		}
	case pg.AlterTableType_AT_AlterConstraint:
		def := cmd.Def.GetConstraint()
		c := e.RequireConstraint(table, def.Conname)
		if c.Type != catalog.ForeignKey {
			panic(pgerr.New(pgerr.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key constraint`, c.Name, table.Name))
		}
		if c.PartitionOf != 0 {
			panic(pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot alter constraint "%s" on relation "%s"`, c.Name, table.Name).
				Hint("You may alter the constraint it derives from instead."))
		}
		inherit.Change(e, c, func(c *catalog.Constraint) { c.Deferrable, c.Deferred = def.Deferrable, def.Initdeferred })
	case pg.AlterTableType_AT_AttachPartition:
		attachPartition(e, asParent(table, "ATTACH"), cmd.Def.GetPartitionCmd())
	case pg.AlterTableType_AT_DetachPartition:
		detachPartition(e, asParent(table, "DETACH"), cmd.Def.GetPartitionCmd())
	case pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged:
		setUnlogged(e, table, cmd.Subtype == pg.AlterTableType_AT_SetUnLogged)
	case pg.AlterTableType_AT_AddOf:
		makeTyped(e, table, cmd.Def.GetTypeName())
	case pg.AlterTableType_AT_DropOf:
		makeUntyped(e, table)
	default:
		alterColumn(e, table, cmd)
	}
}

// setUnlogged changes what dumps say of a table and its sequences. PostgreSQL would refuse one in which a logged table refers to an unlogged one.
func setUnlogged(e *object.Env, table *catalog.Table, unlogged bool) {
	if e.Scope().IsTemporary(table) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot change logged status of table "%s" because it is temporary`, table.Name))
	}
	table.Unlogged = unlogged
	e.Put(table)
	for _, key := range catalog.Dependents[*catalog.Constraint](e.Catalog(), table.OID) {
		if key.Type != catalog.ForeignKey {
			continue
		}
		if from, to := e.Catalog().Table(key.Table), e.Catalog().Table(key.RefTable); !from.Unlogged && to.Unlogged {
			panic(pgerr.New(pgerr.InvalidTableDefinition, `logged table "%s" cannot reference unlogged table "%s"`, from.Name, to.Name))
		}
	}
	for _, sequence := range catalog.Dependents[*catalog.Sequence](e.Catalog(), table.OID) {
		sequence = catalog.Clone(sequence)
		sequence.Unlogged = unlogged
		e.Put(sequence)
	}
}

func dropConstraint(e *object.Env, c *catalog.Constraint, cascade bool) {
	at := dependency.Address{OID: c.OID}
	if c.Type == catalog.TriggerConstraint {
		trigger := dependency.Describe(e, dependency.Address{OID: c.Depends[0].On})
		panic(pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", dependency.Describe(e, at), trigger).
			Hint("You can drop %s instead.", trigger))
	}
	if c.PartitionOf != 0 {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot drop inherited constraint "%s" of relation "%s"`, c.Name, e.Catalog().Table(c.Table).Name))
	}
	Remove(e, cascade, at)
}

func dropColumn(e *object.Env, table *catalog.Table, column *catalog.Column, cascade bool) {
	if table.Partition != nil {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot drop inherited column "%s"`, column.Name))
	}
	checkNotPartitionKey(e, table, column.Name, "drop")
	e.RefuseOnly(table, "cannot drop column from only the partitioned table when partitions exist")
	Remove(e, cascade, dependency.Address{OID: table.OID, Column: column.ID})
}
