package tables

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/constraints"
	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/indexes"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/ddl/sequences"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// alterColumn carries out the actions on a column's nullability and default.
func alterColumn(e *object.Env, table *catalog.Table, cmd *pg.AlterTableCmd) {
	action, known := columnActions[cmd.Subtype]
	if !known {
		panic(pgerr.Unsupported("ALTER TABLE ... %s", actionName(cmd.Subtype)))
	}
	column := object.RequireColumn(table, cmd.Name)
	action(columnChange{e, table, column, cmd})
}

var actionWords = strings.NewReplacer(
	"Trig", "Trigger",
	"Add Inherit", "Inherit",
	"Drop Inherit", "No Inherit",
	"Row Security", "Row Level Security",
)

// actionName spells an action as statements do: AT_EnableTrig is ENABLE TRIGGER.
func actionName(action pg.AlterTableType) string {
	words := object.WordStart.ReplaceAllString(strings.TrimPrefix(action.String(), "AT_"), "$1 $2")
	return strings.ToUpper(actionWords.Replace(words))
}

// columnChange is one ALTER COLUMN.
type columnChange struct {
	*object.Env
	table  *catalog.Table
	column *catalog.Column
	cmd    *pg.AlterTableCmd
}

var columnActions = map[pg.AlterTableType]func(columnChange){
	pg.AlterTableType_AT_ColumnDefault:  columnChange.changeDefault,
	pg.AlterTableType_AT_SetNotNull:     columnChange.setNotNull,
	pg.AlterTableType_AT_DropNotNull:    columnChange.dropNotNull,
	pg.AlterTableType_AT_AddIdentity:    columnChange.makeIdentity,
	pg.AlterTableType_AT_SetIdentity:    columnChange.setIdentity,
	pg.AlterTableType_AT_DropIdentity:   columnChange.dropIdentity,
	pg.AlterTableType_AT_SetExpression:  columnChange.changeExpression,
	pg.AlterTableType_AT_DropExpression: columnChange.changeExpression,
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
		c.Notice(pgerr.SuccessfulCompletion, `column "%s" of relation "%s" %s, skipping`, c.column.Name, c.table.Name, fact)
	}
	return condition
}

// reach returns the change for the table and, unless the statement says ONLY, for clones of its partitions that have rules.
func (c columnChange) reach() (changes []columnChange) {
	for _, table := range c.EditTree(c.table) {
		if table == c.table || !c.Only && table.TableKind != catalog.ForeignTable {
			changes = append(changes, columnChange{c.Env, table, table.ColumnNamed(c.column.Name), c.cmd})
		}
	}
	return changes
}

func (c columnChange) changeDefault() {
	for _, c := range c.reach() {
		c.refuseIf(c.column.Identity != 0, pgerr.SyntaxError, "is an identity column")
		c.refuseIf(c.column.Generated, pgerr.SyntaxError, "is a generated column")
		object.SetDefault(c.Env, c.table, c.column, c.cmd.Def)
		c.Put(c.table)
	}
}

func (c columnChange) setNotNull() {
	if slices.ContainsFunc(c.Tree(c.table)[1:], func(t *catalog.Table) bool { return !t.ColumnNamed(c.column.Name).NotNull }) {
		c.RefuseOnly(c.table, "constraint must be added to child tables too")
	}
	inherit.RequireValues(c.Env, c.table, []catalog.ColumnID{c.column.ID})
	object.Validate(c.Env, c.table.OID, 0)
}

func (c columnChange) dropNotNull() {
	if parent := c.Catalog().Table(c.table.PartitionOf); parent != nil && parent.ColumnNamed(c.column.Name).NotNull {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `column "%s" is marked NOT NULL in parent table`, c.column.Name))
	}
	for _, c := range c.reach() {
		c.refuseIf(c.column.Identity != 0, pgerr.SyntaxError, "is an identity column")
		if key := c.PrimaryKey(c.table.OID); key != nil && slices.Contains(key.Columns, c.column.ID) {
			panic(pgerr.New(pgerr.InvalidTableDefinition, `column "%s" is in a primary key`, c.column.Name))
		}
		c.column.NotNull = false
		c.Put(c.table)
	}
}

// putIdentity puts a table whose identity columns have changed. Its partitions draw from the same sequences.
func (c columnChange) putIdentity() {
	if c.table.Partition != nil {
		panic(pgerr.New(pgerr.InvalidTableDefinition, "cannot change the identity of a column of a partition"))
	}
	c.Put(c.table)
	shareIdentity(c.Env, c.table, c.table)
}

func (c columnChange) makeIdentity() {
	c.refuseIf(!c.column.NotNull, pgerr.ObjectNotInPrerequisiteState, "must be declared NOT NULL before identity can be added")
	c.refuseIf(c.column.Identity != 0, pgerr.ObjectNotInPrerequisiteState, "is already an identity column")
	c.refuseIf(c.column.Default != nil, pgerr.ObjectNotInPrerequisiteState, "already has a default value")
	addIdentity(c.Env, c.table, c.column, c.cmd.Def.GetConstraint())
	c.putIdentity()
}

func (c columnChange) setIdentity() {
	c.skipIf(c.column.Identity == 0, "is not an identity column")
	given := settings.Options(c.cmd.Def.GetList().Items)
	if when := given["generated"]; when != nil {
		c.column.Identity = catalog.Identity(when.Arg.GetInteger().Ival)
		delete(given, "generated")
	}
	c.putIdentity()
	sequences.Change(c.Env, catalog.Clone(object.Locked[*catalog.Sequence](c.Env, c.column.Sequence, storage.AccessExclusive)), given)
}

func (c columnChange) dropIdentity() {
	if sequence := c.column.Sequence; !c.skipIf(c.column.Identity == 0, "is not an identity column") {
		c.column.Identity, c.column.Sequence = 0, 0
		c.putIdentity()
		Remove(c.Env, false, dependency.Address{OID: sequence})
	}
}

func (c columnChange) changeExpression() {
	switch {
	case c.skipIf(!c.column.Generated, "is not a stored generated column"):
	case c.cmd.Def == nil && c.table.Partition != nil:
		panic(pgerr.New(pgerr.InvalidTableDefinition, "cannot drop generation expression from inherited column"))
	case c.cmd.Def == nil:
		c.RefuseOnly(c.table, "DROP EXPRESSION must be applied to child tables too")
		for _, c := range c.reach() {
			c.column.Generated, c.column.Default = false, nil
			c.Put(c.table)
		}
	default:
		var tree []*catalog.Table
		for _, c := range c.reach() {
			object.SetDefault(c.Env, c.table, c.column, c.cmd.Def)
			tree = append(tree, c.table)
		}
		rewriteColumns(c.Env, tree, map[string]*pg.Node{c.column.Name: nil})
	}
}

// rewriteColumns is rewrite for tables in which some columns get new values, which it checks.
func rewriteColumns(e *object.Env, tree []*catalog.Table, using map[string]*pg.Node) {
	rewrite(e, tree, using)
	for _, table := range tree {
		for _, name := range slices.Sorted(maps.Keys(using)) {
			CheckNoTombstones(e, table, table.ColumnNamed(name).ID)
			constraints.ValidateReferences(e, table, table.ColumnNamed(name).ID)
		}
	}
}

// RetypeColumns carries out all of a statement's ALTER COLUMN TYPE in one rewrite, so that each USING reads the old row.
func RetypeColumns(e *object.Env, table *catalog.Table, cmds ...*pg.AlterTableCmd) {
	tree := e.EditTree(table)
	using := map[string]*pg.Node{}
	for _, cmd := range cmds {
		if _, twice := using[cmd.Name]; twice {
			panic(pgerr.New(pgerr.FeatureNotSupported, `cannot alter type of column "%s" twice`, cmd.Name))
		}
		using[cmd.Name] = cmd.Def.GetColumnDef().RawDefault
		retypeInTree(e, tree, object.RequireColumn(table, cmd.Name), cmd.Def.GetColumnDef())
	}
	rewriteColumns(e, tree, using)
}

func retypeInTree(e *object.Env, tree []*catalog.Table, column *catalog.Column, def *pg.ColumnDef) {
	table := tree[0]
	if table.Partition != nil {
		panic(pgerr.New(pgerr.InvalidTableDefinition, `cannot alter inherited column "%s"`, column.Name))
	}
	checkNotPartitionKey(e, table, column.Name, "alter")
	e.RefuseOnly(table, fmt.Sprintf(`type of inherited column "%s" must be changed in child tables too`, column.Name))
	for _, each := range tree {
		retype(e, each, each.ColumnNamed(column.Name), def)
	}
	if column.Identity != 0 {
		sequence := catalog.Clone(object.Locked[*catalog.Sequence](e, column.Sequence, storage.AccessExclusive))
		sequences.Change(e, sequence, map[string]*pg.DefElem{"as": {Arg: &pg.Node{Node: &pg.Node_TypeName{TypeName: def.TypeName}}}})
	}
}

// retype gives one table's column its new type, and refuses that if the column's default or keys cannot follow.
func retype(e *object.Env, table *catalog.Table, column *catalog.Column, def *pg.ColumnDef) {
	old := e.Catalog().Table(table.OID)
	checkNotInOption(old, column.ID, "alter the type of")
	checkRetypable(e, table, column, def)
	column.Type = object.ColumnType(e, def)
	column.Tuning.Storage, column.Tuning.Compression = 0, 0
	if _, err := bind.ColumnDefault(e, table, column); err != nil {
		// That the column itself cannot be cast is the first thing to know.
		pgerr.Must(bind.Rewritten(e, old, table, map[string]*pg.Node{column.Name: def.RawDefault}))
		panic(pgerr.New(pgerr.DatatypeMismatch,
			`default for column "%s" cannot be cast automatically to type %s`, column.Name, column.Type.Plain()))
	}
	if slices.Contains(table.Distribution.Keys, column.ID) && !canDistribute(column) {
		table.Distribution = catalog.Distribution{Kind: catalog.Random}
	}
	for _, c := range catalog.Dependents[*catalog.Constraint](e.Catalog(), table.OID) {
		if c.Type == catalog.ForeignKey && c.PartitionOf == 0 {
			edited := e.Catalog().With(table)
			constraints.CheckKeyTypes(c, edited.Table(c.Table), edited.Table(c.RefTable))
		}
	}
}

// checkRetypable refuses a new type for a column that something else was bound against.
func checkRetypable(e *object.Env, table *catalog.Table, column *catalog.Column, def *pg.ColumnDef) {
	for _, l := range dependency.DependentsOf(e.Catalog(), dependency.Address{OID: table.OID, Column: column.ID}) {
		dependent := e.Catalog().Object(l.Dependent.OID)
		switch dependent.Kind() {
		case catalog.KindTable:
			if l.Dependent.OID != table.OID {
				continue // a partition, whose column changes too
			}
			panic(pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a generated column").
				Detail(`Column "%s" is used by generated column "%s".`, column.Name, table.Column(l.Dependent.Column).Name))
		case catalog.KindView, catalog.KindMaterializedView:
			panic(pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a view or rule").
				Detail(`rule _RETURN on %s depends on column "%s"`, dependency.Describe(e, l.Dependent), column.Name))
		case catalog.KindFunction:
			panic(pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used by a function or procedure").
				Detail(`%s depends on column "%s"`, dependency.Describe(e, l.Dependent), column.Name))
		case catalog.KindTrigger, catalog.KindPolicy:
			panic(pgerr.New(pgerr.FeatureNotSupported, "cannot alter type of a column used in a %s definition", dependent.Kind()).
				Detail(`%s depends on column "%s"`, dependency.Describe(e, l.Dependent), column.Name))
		case catalog.KindIndex:
			t := pgerr.Must(bind.Type(e, def.TypeName))
			isKey := slices.ContainsFunc(dependent.(*catalog.Index).Keys, func(k catalog.IndexKey) bool { return k.Column == column.ID })
			if isKey && dependent.(*catalog.Index).IsSorted() && t.Underlying().Incomparable {
				panic(system.ErrNoOperatorClass(t, "btree"))
			}
			checkOperatorClasses(e, dependent.(*catalog.Index), column.ID, t)
		}
	}
}

// checkOperatorClasses refuses a column's new type if an index names a class for it that cannot take that.
func checkOperatorClasses(e *object.Env, index *catalog.Index, column catalog.ColumnID, t types.T) {
	for _, key := range index.Keys {
		if key.Column == column && key.Class != "" {
			_, _, err := system.ChooseOperatorClass(e.Scope(), key.Class, index.Method, t)
			pgerr.Check(err)
		}
		if key.Column == column && key.Operator != "" {
			indexes.CheckOperator(e, index, key.Operator, t)
		}
	}
}
