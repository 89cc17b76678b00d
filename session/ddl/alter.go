package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

func (e *Env) alterTable(n *pg.AlterTableStmt) {
	if n.Objtype == pg.ObjectType_OBJECT_TYPE {
		e.alterComposite(n)
		return
	}
	o := e.edit(reference{objectType: n.Objtype, relation: n.Relation, missingOK: n.MissingOk}, storage.AccessExclusive)
	if o == nil {
		return
	}
	for _, node := range sortedBy(n.Cmds, alterPass) {
		cmd := node.GetAlterTableCmd()
		switch o := catalog.Clone(e.catalog().Object(o.Head().OID)); {
		case cmd.Subtype == pg.AlterTableType_AT_ChangeOwner:
			e.changeOwner(o, e.roleOf(cmd.Newowner))
		case slices.Contains(tuningActions, cmd.Subtype):
			e.checkTuning(o, cmd)
		case cmd.Subtype == pg.AlterTableType_AT_SetRelOptions:
			e.alterOptions(o, cmd.Def.GetList().Items)
		case cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions:
			e.resetOptions(o, cmd.Def.GetList().Items)
		case o.Kind() == catalog.KindSequence && (cmd.Subtype == pg.AlterTableType_AT_SetLogged || cmd.Subtype == pg.AlterTableType_AT_SetUnLogged):
		case cmd.Subtype == pg.AlterTableType_AT_ColumnDefault && o.Kind() == catalog.KindView:
			panic(pgerr.Unsupported("a default for a view's column"))
		default:
			e.alterAction(asTable(o), cmd)
		}
	}
}

// alterPass orders the actions of one statement as PostgreSQL does, so that it can replace a column, or add one after its constraint.
func alterPass(n *pg.Node) int {
	switch cmd := n.GetAlterTableCmd(); cmd.Subtype {
	case pg.AlterTableType_AT_DropColumn, pg.AlterTableType_AT_DropConstraint, pg.AlterTableType_AT_DropNotNull,
		pg.AlterTableType_AT_DropIdentity, pg.AlterTableType_AT_DropExpression:
		return 0
	case pg.AlterTableType_AT_ColumnDefault:
		if cmd.Def == nil {
			return 0
		}
	case pg.AlterTableType_AT_AlterColumnType:
		return 1
	case pg.AlterTableType_AT_AddColumn:
		return 2
	}
	return 3
}

// tuningActions change nothing in gpgo.
var tuningActions = []pg.AlterTableType{
	pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions, pg.AlterTableType_AT_SetStorage,
	pg.AlterTableType_AT_SetCompression, pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster, pg.AlterTableType_AT_DropOids,
	pg.AlterTableType_AT_SetAccessMethod, pg.AlterTableType_AT_SetTableSpace, pg.AlterTableType_AT_ReplicaIdentity,
	pg.AlterTableType_AT_DisableRowSecurity, pg.AlterTableType_AT_NoForceRowSecurity,
	pg.AlterTableType_AT_EnableTrigAll, pg.AlterTableType_AT_EnableTrigUser, pg.AlterTableType_AT_DisableTrigAll, pg.AlterTableType_AT_DisableTrigUser,
}

// checkTuning refuses one of tuningActions that names what is not there, or that would have an effect after all.
func (e *Env) checkTuning(o catalog.Object, cmd *pg.AlterTableCmd) {
	switch cmd.Subtype {
	case pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions,
		pg.AlterTableType_AT_SetStorage, pg.AlterTableType_AT_SetCompression:
		if o.Kind() != catalog.KindIndex {
			requireColumn(o, cmd.Name)
		}
	case pg.AlterTableType_AT_ClusterOn:
		e.requireIndex(o, cmd.Name)
	case pg.AlterTableType_AT_ReplicaIdentity:
		if name := cmd.Def.GetReplicaIdentityStmt().Name; name != "" {
			e.requireIndex(o, name)
		}
	case pg.AlterTableType_AT_SetAccessMethod:
		checkTableMethod(cmd.Name)
	case pg.AlterTableType_AT_DisableTrigAll:
		for _, c := range catalog.Dependents[*catalog.Constraint](e.catalog(), o.Head().OID) {
			if c.Type == catalog.ForeignKey {
				panic(pgerr.Unsupported("DISABLE TRIGGER ALL on a table with foreign keys").
					Hint("Make them DEFERRABLE, or drop them and add them again."))
			}
		}
	}
}

func (e *Env) alterAction(table *catalog.Table, cmd *pg.AlterTableCmd) {
	cascade := cmd.Behavior == pg.DropBehavior_DROP_CASCADE
	switch cmd.Subtype {
	case pg.AlterTableType_AT_AddColumn:
		e.alterAddColumn(table, cmd.Def.GetColumnDef(), cmd.MissingOk)
	case pg.AlterTableType_AT_DropColumn:
		if table.ColumnNamed(cmd.Name) == nil && cmd.MissingOk {
			e.notice(pgerr.SuccessfulCompletion, `column "%s" of relation "%s" does not exist, skipping`, cmd.Name, table.Name)
		} else {
			e.remove(cascade, part{oid: table.OID, column: requireColumn(table, cmd.Name).ID})
		}
	case pg.AlterTableType_AT_AlterColumnType:
		e.retypeColumn(table, requireColumn(table, cmd.Name), cmd.Def.GetColumnDef())
	case pg.AlterTableType_AT_AddConstraint:
		e.addConstraints(table.OID, []*pg.Constraint{cmd.Def.GetConstraint()}, true)
	case pg.AlterTableType_AT_DropConstraint:
		if e.constraintNamed(table.OID, cmd.Name) == nil && cmd.MissingOk {
			e.notice(pgerr.SuccessfulCompletion, `constraint "%s" of relation "%s" does not exist, skipping`, cmd.Name, table.Name)
		} else {
			e.remove(cascade, part{oid: e.requireConstraint(table, cmd.Name).OID})
		}
	case pg.AlterTableType_AT_ValidateConstraint:
		if c := e.requireConstraint(table, cmd.Name); c.Type != catalog.Check && c.Type != catalog.ForeignKey {
			panic(pgerr.New(pgerr.WrongObjectType, `cannot validate constraint "%s" of relation "%s"`, c.Name, table.Name).
				Detail("This operation is not supported for this type of constraint."))
		} else if c.NotValid {
			e.lock(c.RefTable, storage.ShareRowExclusive)
			c.NotValid = false
			e.put(c)
			e.validate(table.OID, c.OID)
		}
	case pg.AlterTableType_AT_AlterConstraint:
		def := cmd.Def.GetConstraint()
		c := e.requireConstraint(table, def.Conname)
		c.Deferrable, c.Deferred = def.Deferrable, def.Initdeferred
		if c.Type != catalog.ForeignKey {
			panic(pgerr.New(pgerr.WrongObjectType, `constraint "%s" of relation "%s" is not a foreign key constraint`, c.Name, table.Name))
		}
		e.put(c)
	case pg.AlterTableType_AT_SetLogged, pg.AlterTableType_AT_SetUnLogged:
		table.Unlogged = cmd.Subtype == pg.AlterTableType_AT_SetUnLogged
		e.put(table)
	default:
		e.alterColumn(table, cmd)
	}
}
