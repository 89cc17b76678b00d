package ddl

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/indexes"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/partitions"
	"github.com/gpgo/gpgo/session/ddl/policies"
	"github.com/gpgo/gpgo/session/ddl/tables"
	"github.com/gpgo/gpgo/session/ddl/triggers"
	"github.com/gpgo/gpgo/session/ddl/usertypes"
	"github.com/gpgo/gpgo/session/ddl/views"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

func alterTable(e *Env, n *pg.AlterTableStmt) {
	if n.Objtype == pg.ObjectType_OBJECT_TYPE {
		alterComposite(e, n)
		return
	}
	o := e.Edit(object.Ref{Type: n.Objtype, Relation: n.Relation, MissingOK: n.MissingOk}, storage.AccessExclusive)
	if o == nil {
		return
	}
	e.Only = !n.Relation.Inh
	partitionAction := e.Clauses.PartitionAction
	for _, node := range object.SortedBy(n.Cmds, alterPass) {
		cmd := node.GetAlterTableCmd()
		switch o := catalog.Clone(e.Catalog().Object(o.Head().OID)); {
		case cmd.Subtype == parse.PartitionPlaceholder && partitionAction != nil:
			partitions.Alter(e, o, partitionAction)
			partitionAction = partitionAction.Next
		case cmd.Subtype == pg.AlterTableType_AT_AttachPartition && o.Kind() == catalog.KindIndex:
			inherit.AttachIndex(e, o.(*catalog.Index), cmd.Def.GetPartitionCmd().Name)
		case cmd.Subtype == pg.AlterTableType_AT_ChangeOwner:
			changeOwner(e, o, e.RoleOf(cmd.Newowner))
		case slices.Contains(tuningActions, cmd.Subtype):
			tune(e, o, cmd)
		case policies.SwitchesSecurity(cmd):
			policies.SwitchSecurity(e, object.AsTable(o), cmd)
		case triggers.SetsMode(cmd):
			triggers.SetMode(e, o, cmd)
		case o.Kind() == catalog.KindForeignTable:
			tables.AlterForeign(e, o.(*catalog.Table), cmd)
		case cmd.Subtype == pg.AlterTableType_AT_SetRelOptions:
			alterOptions(e, o, cmd.Def.GetList().Items)
		case cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions:
			resetOptions(e, o, cmd.Def.GetList().Items)
		case o.Kind() == catalog.KindSequence && (cmd.Subtype == pg.AlterTableType_AT_SetLogged || cmd.Subtype == pg.AlterTableType_AT_SetUnLogged):
			o.(*catalog.Sequence).Unlogged = cmd.Subtype == pg.AlterTableType_AT_SetUnLogged
			e.Put(o)
		case cmd.Subtype == pg.AlterTableType_AT_ColumnDefault && o.Kind() == catalog.KindView:
			panic(pgerr.Unsupported("a default for a view's column"))
		case cmd.Subtype == pg.AlterTableType_AT_AlterColumnType:
			tables.CheckUntyped(o, cmd.Subtype)
			if all := actionsOf(n, cmd.Subtype); cmd == all[0] {
				tables.RetypeColumns(e, object.AsTable(o), all...)
			}
		default:
			tables.CheckUntyped(o, cmd.Subtype)
			tables.Alter(e, object.AsTable(o), cmd)
		}
	}
}

func actionsOf(n *pg.AlterTableStmt, kind pg.AlterTableType) (actions []*pg.AlterTableCmd) {
	for _, node := range n.Cmds {
		if cmd := node.GetAlterTableCmd(); cmd.Subtype == kind {
			actions = append(actions, cmd)
		}
	}
	return actions
}

// alterComposite changes a type's attributes and, under CASCADE, the columns of its typed tables.
func alterComposite(e *Env, n *pg.AlterTableStmt) {
	t := usertypes.AlterComposite(e, n)
	for _, node := range n.Cmds {
		cmd := node.GetAlterTableCmd()
		for _, table := range tables.TablesOfType(e, t, cmd.Behavior) {
			tables.Alter(e, table, cmd)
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

// alterOptions is SET (...).
func alterOptions(e *Env, o catalog.Object, list []*pg.Node) {
	switch o := o.(type) {
	case *catalog.View:
		views.SetOptions(o, list)
		views.CheckUpdatable(e, o)
	case *catalog.Index:
		indexes.SetOptions(o, list)
	case *catalog.Table:
		tables.AlterOptions(e, o, list)
		return
	}
	e.Put(o)
}

// resetOptions is RESET (...).
func resetOptions(e *Env, o catalog.Object, list []*pg.Node) {
	switch o := o.(type) {
	case *catalog.View:
		views.ResetOptions(o, list)
	case *catalog.Index:
		for name := range settings.Options(list) {
			o.Options = object.WithoutOption(o.Options, name)
		}
	case *catalog.Table:
		tables.ResetOptions(e, o, list)
	}
	e.Put(o)
}
