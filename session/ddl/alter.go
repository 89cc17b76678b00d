package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// tuningActions change nothing in gpgo.
var tuningActions = []pg.AlterTableType{
	pg.AlterTableType_AT_SetStatistics, pg.AlterTableType_AT_SetOptions, pg.AlterTableType_AT_ResetOptions, pg.AlterTableType_AT_SetStorage,
	pg.AlterTableType_AT_SetCompression, pg.AlterTableType_AT_ClusterOn, pg.AlterTableType_AT_DropCluster, pg.AlterTableType_AT_DropOids,
	pg.AlterTableType_AT_SetAccessMethod, pg.AlterTableType_AT_SetTableSpace, pg.AlterTableType_AT_ReplicaIdentity,
	pg.AlterTableType_AT_DisableRowSecurity, pg.AlterTableType_AT_NoForceRowSecurity,
	pg.AlterTableType_AT_EnableTrigAll, pg.AlterTableType_AT_EnableTrigUser, pg.AlterTableType_AT_DisableTrigUser,
}

func (e *Env) alterTable(n *pg.AlterTableStmt) {
	if n.Objtype == pg.ObjectType_OBJECT_TYPE {
		e.alterComposite(n)
		return
	}
	o := e.edit(reference{objectType: n.Objtype, relation: n.Relation, missingOK: n.MissingOk}, storage.AccessExclusive)
	if o == nil {
		return
	}
	// Drops go first, so that one statement can replace a column or a constraint.
	isDrop := func(n *pg.Node) int {
		if kind := n.GetAlterTableCmd().Subtype; kind == pg.AlterTableType_AT_DropColumn || kind == pg.AlterTableType_AT_DropConstraint {
			return 0
		}
		return 1
	}
	for _, node := range slices.SortedStableFunc(slices.Values(n.Cmds), func(a, b *pg.Node) int { return isDrop(a) - isDrop(b) }) {
		cmd := node.GetAlterTableCmd()
		switch o := catalog.Clone(e.catalog().Object(o.Head().OID)); {
		case cmd.Subtype == pg.AlterTableType_AT_ChangeOwner:
			e.changeOwner(o, e.roleOf(cmd.Newowner))
		case slices.Contains(tuningActions, cmd.Subtype):
		case cmd.Subtype == pg.AlterTableType_AT_SetRelOptions || cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions:
			e.alterOptions(o, cmd.Def.GetList().Items, cmd.Subtype == pg.AlterTableType_AT_ResetRelOptions)
		case cmd.Subtype == pg.AlterTableType_AT_ColumnDefault && o.Kind() == catalog.KindView:
			panic(pgerr.Unsupported("a default for a view's column"))
		default:
			e.alterAction(asTable(o), cmd)
		}
	}
}

func (e *Env) alterOptions(o catalog.Object, list []*pg.Node, reset bool) {
	switch o := o.(type) {
	case *catalog.View:
		if !reset {
			setViewOptions(o, list)
			e.checkUpdatable(o)
			break
		}
		if options(list)["security_invoker"] != nil {
			o.Invoker = false
		}
		if options(list)["check_option"] != nil {
			o.CheckOption = ""
		}
	case *catalog.Table:
		if reset {
			for name := range options(list) {
				resetOption(o, name)
			}
			e.setKeyedOptions(o, list, true)
		} else if e.setOptions(o, list); e.distribution != nil {
			old := o.Policy
			if e.choosePolicy(o, nil); old.Kind != o.Policy.Kind || !slices.Equal(old.Keys, o.Policy.Keys) {
				e.rewrite(o, nil)
				return
			}
		}
	}
	e.put(o)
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
		if c := e.requireConstraint(table, cmd.Name); c.NotValid {
			e.lock(c.RefTable, storage.ShareRowExclusive)
			c.NotValid = false
			e.put(c)
			e.validate(table.OID, c.OID)
		}
	case pg.AlterTableType_AT_AlterConstraint:
		def := cmd.Def.GetConstraint()
		c := e.requireConstraint(table, def.Conname)
		if c.Deferrable, c.Deferred = def.Deferrable, def.Initdeferred; c.Type != catalog.ForeignKey {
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

// alterColumn carries out the actions on a column's nullability and default.
func (e *Env) alterColumn(table *catalog.Table, cmd *pg.AlterTableCmd) {
	action, known := columnActions[cmd.Subtype]
	if !known {
		name := wordStart.ReplaceAllString(strings.TrimPrefix(cmd.Subtype.String(), "AT_"), "$1 $2")
		panic(pgerr.Unsupported("ALTER TABLE ... %s", strings.ToUpper(strings.Replace(name, "Trig", "Trigger", 1))))
	}
	column := requireColumn(table, cmd.Name)
	action(columnChange{e, table, column, cmd})
}

// columnChange is one ALTER COLUMN.
type columnChange struct {
	*Env
	table  *catalog.Table
	column *catalog.Column
	cmd    *pg.AlterTableCmd
}

var columnActions = map[pg.AlterTableType]func(columnChange){
	pg.AlterTableType_AT_ColumnDefault: columnChange.changeDefault, pg.AlterTableType_AT_SetNotNull: columnChange.setNotNull,
	pg.AlterTableType_AT_DropNotNull: columnChange.dropNotNull, pg.AlterTableType_AT_AddIdentity: columnChange.makeIdentity,
	pg.AlterTableType_AT_SetIdentity: columnChange.setIdentity, pg.AlterTableType_AT_DropIdentity: columnChange.dropIdentity,
	pg.AlterTableType_AT_SetExpression: columnChange.changeExpression, pg.AlterTableType_AT_DropExpression: columnChange.changeExpression,
}

// refuseIf fails with what is true of the column.
func (c columnChange) refuseIf(condition bool, code pgerr.Code, fact string) {
	if condition {
		panic(pgerr.New(code, `column "%s" of relation "%s" %s`, c.column.Name, c.table.Name, fact))
	}
}

// skipIf is refuseIf for an action that may say IF EXISTS.
func (c columnChange) skipIf(condition bool, fact string) bool {
	c.refuseIf(condition && !c.cmd.MissingOk, pgerr.ObjectNotInPrerequisiteState, fact)
	if condition {
		c.notice(pgerr.SuccessfulCompletion, `column "%s" of relation "%s" %s, skipping`, c.column.Name, c.table.Name, fact)
	}
	return condition
}

func (c columnChange) changeDefault() {
	c.refuseIf(c.column.Identity != 0, pgerr.SyntaxError, "is an identity column")
	c.refuseIf(c.column.Generated, pgerr.SyntaxError, "is a generated column")
	c.setDefault(c.table, c.column, c.cmd.Def)
	c.put(c.table)
}

func (c columnChange) setNotNull() {
	c.column.NotNull = true
	c.put(c.table)
	c.validate(c.table.OID, 0)
}

func (c columnChange) dropNotNull() {
	c.refuseIf(c.column.Identity != 0, pgerr.SyntaxError, "is an identity column")
	if key := c.primaryKey(c.table.OID); key != nil && slices.Contains(key.Columns, c.column.ID) {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `column "%s" is in a primary key`, c.column.Name))
	}
	c.column.NotNull = false
	c.put(c.table)
}

func (c columnChange) makeIdentity() {
	c.refuseIf(!c.column.NotNull, pgerr.ObjectNotInPrerequisiteState, "must be declared NOT NULL before identity can be added")
	c.refuseIf(c.column.Identity != 0, pgerr.ObjectNotInPrerequisiteState, "is already an identity column")
	c.refuseIf(c.column.Default != nil, pgerr.ObjectNotInPrerequisiteState, "already has a default value")
	c.addIdentity(c.table, c.column, c.cmd.Def.GetConstraint())
	c.put(c.table)
}

func (c columnChange) setIdentity() {
	c.skipIf(c.column.Identity == 0, "is not an identity column")
	given := options(c.cmd.Def.GetList().Items)
	if when := given["generated"]; when != nil {
		c.column.Identity = catalog.Identity(when.Arg.GetInteger().Ival)
		delete(given, "generated")
	}
	c.put(c.table)
	c.changeSequence(catalog.Clone(locked[*catalog.Sequence](c.Env, c.column.Sequence, storage.AccessExclusive)), given)
}

func (c columnChange) dropIdentity() {
	if sequence := c.column.Sequence; !c.skipIf(c.column.Identity == 0, "is not an identity column") {
		c.column.Identity, c.column.Sequence = 0, 0
		c.put(c.table)
		c.remove(false, part{oid: sequence})
	}
}

func (c columnChange) changeExpression() {
	switch {
	case c.skipIf(!c.column.Generated, "is not a stored generated column"):
	case c.cmd.Def == nil:
		c.column.Generated, c.column.Default = false, nil
		c.put(c.table)
	default:
		c.setDefault(c.table, c.column, c.cmd.Def)
		c.rewrite(c.table, nil)
		c.validateReferences(c.table, c.column.ID)
	}
}

func (e *Env) alterAddColumn(table *catalog.Table, def *pg.ColumnDef, ifNotExists bool) {
	if table.ColumnNamed(def.Colname) != nil {
		err := pgerr.New(pgerr.DuplicateColumn, `column "%s" of relation "%s" already exists`, def.Colname, table.Name)
		if !ifNotExists {
			panic(err)
		}
		e.notice(err.Code, "%s, skipping", err.Message)
		return
	}
	d := e.declareColumn(table, def)
	e.completeColumn(table, d)
	column := table.Column(d.id)
	notNull := column.NotNull
	// One value serves all the rows that are older than the column, unless each needs its own.
	if value := must(bind.ColumnDefault(e, table, column)); column.Generated || column.Type.Class == types.ClassDomain || logical.IsVolatile(value) {
		column.NotNull = false
		e.rewrite(table, nil)
		table = catalog.Clone(table)
		table.Column(d.id).NotNull = notNull
	} else if missing := must(eval.Value(e.evalContext(), value)).Clone(); !missing.Null {
		column.Missing = &missing
	}
	e.put(table)
	if notNull {
		e.validate(table.OID, 0)
	}
	e.addConstraints(table.OID, d.constraints, true)
}

func (e *Env) retypeColumn(table *catalog.Table, column *catalog.Column, def *pg.ColumnDef) {
	old := e.catalog().Table(table.OID)
	checkNotInOption(old, column.ID, "alter the type of")
	for _, l := range dependentsOf(e.catalog(), part{oid: table.OID, column: column.ID}) {
		switch kind := e.catalog().Object(l.part.oid).Kind(); kind {
		case catalog.KindTable:
			panic(pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a generated column").
				Detail(`Column "%s" is used by generated column "%s".`, column.Name, table.Column(l.part.column).Name))
		case catalog.KindView, catalog.KindMaterializedView:
			panic(pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule").
				Detail(`rule _RETURN on %s depends on column "%s"`, e.describe(l.part), column.Name))
		case catalog.KindIndex:
			if t := must(bind.Type(e, def.TypeName)); t.Underlying().Incomparable && slices.ContainsFunc(
				e.catalog().Object(l.part.oid).(*catalog.Index).Keys, func(k catalog.IndexKey) bool { return k.Column == column.ID }) {
				panic(errNoOperatorClass(t, "btree"))
			}
		}
	}
	column.Type = e.columnType(def)
	rows := must(bind.Rewritten(e, old, table, map[catalog.ColumnID]*pg.Node{column.ID: def.RawDefault}))
	if _, err := bind.ColumnDefault(e, table, column); err != nil {
		panic(pgerr.New(pgerr.DatatypeMismatch, `default for column "%s" cannot be cast automatically to type %s`, column.Name, column.Type.Plain()))
	}
	if column.Identity != 0 {
		sequence := catalog.Clone(locked[*catalog.Sequence](e, column.Sequence, storage.AccessExclusive))
		e.changeSequence(sequence, map[string]*pg.DefElem{"as": {Arg: &pg.Node{Node: &pg.Node_TypeName{TypeName: def.TypeName}}}})
	}
	if slices.Contains(table.Policy.Keys, column.ID) && !canDistribute(column) {
		table.Policy = catalog.Policy{Kind: catalog.Random}
	}
	for _, c := range catalog.Dependents[*catalog.Constraint](e.catalog(), table.OID) {
		if c.Type == catalog.ForeignKey {
			edited := e.catalog().With(table)
			checkKeyTypes(c, edited.Table(c.Table), edited.Table(c.RefTable))
		}
	}
	e.rewrite(table, rows)
	e.validateReferences(table, column.ID)
}

// validateReferences checks the foreign keys on either side of a column whose values have changed.
func (e *Env) validateReferences(table *catalog.Table, column catalog.ColumnID) {
	for _, c := range catalog.Dependents[*catalog.Constraint](e.catalog(), table.OID) {
		involved := c.RefTable == table.OID && slices.Contains(c.RefColumns, column) || c.Table == table.OID && slices.Contains(c.Columns, column)
		if c.Type == catalog.ForeignKey && involved && !c.NotValid {
			e.lock(c.Table, storage.ShareRowExclusive)
			e.lock(c.RefTable, storage.ShareRowExclusive)
			e.validate(c.Table, c.OID)
		}
	}
}

// rewrite puts a table with new storage, and fills that with the given rows or, if nil, the old ones.
func (e *Env) rewrite(table *catalog.Table, rows *bind.Result) int64 {
	if rows == nil {
		rows = must(bind.Rewritten(e, e.catalog().Table(table.OID), table, nil))
	}
	table.Storage = e.Store.NewOID()
	for i := range table.Columns {
		table.Columns[i].Missing = nil
	}
	e.put(table)
	return e.fill(table, rows)
}

// fill inserts a query's rows, which have a column for each of the table's.
func (e *Env) fill(table *catalog.Table, rows *bind.Result) int64 {
	check(bind.InsertInto(e, table, rows.Query))
	return must(e.Run(rows, nil))
}
