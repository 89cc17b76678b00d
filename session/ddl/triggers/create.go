package triggers

import (
	"math/bits"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/inherit"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// Create runs CREATE [OR REPLACE] [CONSTRAINT] TRIGGER.
func Create(e *object.Env, n *pg.CreateTrigStmt) {
	t := &catalog.Trigger{
		Timing:     catalog.TriggerTiming(n.Timing),
		Events:     catalog.Event(n.Events),
		ForEachRow: n.Row,
		Args:       parse.Strings(n.Args),
		Mode:       catalog.FiresOnOrigin,
	}
	relation := e.Open(object.RelationRef(n.Relation), storage.ShareRowExclusive, func(o catalog.Object) {
		checkRelation(e, o, t)
		e.Require(o, catalog.PrivTrigger)
	})
	owner := relation.Head()
	t.Header = catalog.Header{OID: e.Store.NewOID(), Database: owner.Database, Schema: owner.Schema, Name: n.Trigname, Owner: owner.Owner}
	t.Table = owner.OID
	t.Depends = []catalog.Dependency{{On: t.Table, Auto: true}}
	if n.Constrrel != nil {
		other := e.Open(object.RelationRef(n.Constrrel), storage.AccessShare, func(o catalog.Object) { e.Require(o, catalog.PrivTrigger) })
		t.RefTable = other.Head().OID
		t.Depends = append(t.Depends, catalog.Dependency{On: t.RefTable, Auto: true})
	}
	checkForm(t, n)
	for _, transition := range n.TransitionRels {
		addTransitionTable(t, relation, transition.GetTriggerTransition(), n.Columns != nil)
	}
	if n.WhenClause != nil {
		t.When = storeCondition(e, t, relation, n.WhenClause)
	}
	setFunction(e, t, object.Qualify(n.Funcname))
	setColumns(t, relation, parse.Strings(n.Columns))

	switch old := e.TriggerNamed(t.Table, t.Name); {
	case old != nil && n.Replace:
		replace(e, old, t, relation)
	case n.Isconstraint:
		createWithConstraint(e, t, n)
	default:
		e.Create(t)
	}
	if t.ForEachRow && n.Replace {
		removeNamesakes(e, t, relation)
	}
	if t.ForEachRow {
		inherit.Spread(e, t)
	}
}

// removeNamesakes makes way for a trigger's copies, where partitions have ordinary triggers of their own by its name.
func removeNamesakes(e *object.Env, t *catalog.Trigger, relation catalog.Object) {
	for _, partition := range catalog.Descendants(e.Catalog(), relation) {
		if own := e.TriggerNamed(partition.Head().OID, t.Name); own != nil && own.Constraint == 0 {
			dependency.Purge(e.Ctx, e.Txn, own)
		}
	}
}

// checkRelation refuses a relation that cannot have such a trigger.
func checkRelation(e *object.Env, o catalog.Object, t *catalog.Trigger) {
	name := o.Head().Name
	switch kind := o.Kind(); {
	case o.Head().OID < catalog.FirstUserOID:
		panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, name))
	case kind == catalog.KindForeignTable:
		panic(pgerr.Unsupported("a trigger on a foreign table"))
	case kind != catalog.KindTable && kind != catalog.KindView:
		panic(pgerr.New(pgerr.WrongObjectType, `relation "%s" cannot have triggers`, name).Detail("%s", object.NotSupportedFor(kind)))
	case kind == catalog.KindTable && t.Timing == catalog.InsteadOf:
		panic(errKind(o, "Tables cannot have INSTEAD OF triggers."))
	case kind == catalog.KindView && t.Timing != catalog.InsteadOf && t.ForEachRow:
		panic(errKind(o, "Views cannot have row-level BEFORE or AFTER triggers."))
	case kind == catalog.KindView && t.Events&catalog.OnTruncate != 0:
		panic(errKind(o, "Views cannot have TRUNCATE triggers."))
	}
	pgerr.Check(e.Scope().RequireOwnSession(o))
}

func errKind(o catalog.Object, detail string) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `"%s" is a %s`, o.Head().Name, o.Kind()).Detail("%s", detail)
}

func refuse(message string) *pgerr.Error { return pgerr.New(pgerr.FeatureNotSupported, "%s", message) }

func errDefinition(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidObjectDefinition, format, args...)
}

// checkForm refuses clauses that do not go together.
func checkForm(t *catalog.Trigger, n *pg.CreateTrigStmt) {
	switch {
	case t.ForEachRow && t.Events&catalog.OnTruncate != 0:
		panic(refuse("TRUNCATE FOR EACH ROW triggers are not supported"))
	case t.Timing != catalog.InsteadOf:
	case !t.ForEachRow:
		panic(refuse("INSTEAD OF triggers must be FOR EACH ROW"))
	case n.WhenClause != nil:
		panic(refuse("INSTEAD OF triggers cannot have WHEN conditions"))
	case n.Columns != nil:
		panic(refuse("INSTEAD OF triggers cannot have column lists"))
	}
}

func addTransitionTable(t *catalog.Trigger, relation catalog.Object, n *pg.TriggerTransition, hasColumns bool) {
	name, side, onlyFor := &t.OldTable, "OLD", catalog.OnDelete
	article := "a"
	if n.IsNew {
		name, side, onlyFor = &t.NewTable, "NEW", catalog.OnInsert
		article = "an"
	}
	switch {
	case !n.IsTable:
		panic(refuse("ROW variable naming in the REFERENCING clause is not supported").
			Hint("Use OLD TABLE or NEW TABLE for naming transition tables."))
	case relation.Kind() == catalog.KindView:
		panic(errKind(relation, "Triggers on views cannot have transition tables."))
	case t.ForEachRow && relation.(*catalog.Table).IsPartitioned():
		panic(pgerr.New(pgerr.FeatureNotSupported, `"%s" is a partitioned table`, relation.Head().Name).
			Detail("ROW triggers with transition tables are not supported on partitioned tables."))
	case t.ForEachRow && relation.Head().PartitionOf != 0:
		panic(refuse("ROW triggers with transition tables are not supported on partitions"))
	case t.Timing != catalog.After:
		panic(errDefinition("transition table name can only be specified for an AFTER trigger"))
	case t.Events&catalog.OnTruncate != 0:
		panic(refuse("TRUNCATE triggers with transition tables are not supported"))
	case bits.OnesCount8(uint8(t.Events)) > 1:
		panic(refuse("transition tables cannot be specified for triggers with more than one event"))
	case hasColumns:
		panic(refuse("transition tables cannot be specified for triggers with column lists"))
	case t.Events != onlyFor && t.Events != catalog.OnUpdate:
		panic(errDefinition("%s TABLE can only be specified for %s %s or UPDATE trigger", side, article, onlyFor.Verb()))
	case *name != "":
		panic(errDefinition("%s TABLE cannot be specified multiple times", side))
	}
	*name = n.Name
	if t.OldTable == t.NewTable {
		panic(errDefinition("OLD TABLE name and NEW TABLE name cannot be the same"))
	}
}

// storeCondition refuses a WHEN that reads what the trigger would not have.
func storeCondition(e *object.Env, t *catalog.Trigger, relation catalog.Object, n *pg.Node) *catalog.Expr {
	stored, bound, err := bind.StoreTriggerCondition(e, relation, n)
	pgerr.Check(err)
	parse.Walk(n, func(m proto.Message) bool {
		if ref, ok := m.(*pg.ColumnRef); ok {
			checkReference(t, ref)
		}
		return true
	})
	reads := logical.Reads(bound.Expr)
	for i, c := range catalog.ColumnsOf(relation) {
		if c.Generated && t.Timing == catalog.Before && reads.Has(bound.New[i]) {
			panic(errDefinition("BEFORE trigger's WHEN condition cannot reference NEW generated columns").
				Detail(`Column "%s" is a generated column.`, c.Name))
		}
	}
	return stored
}

// checkReference takes one that has been bound, and so starts with OLD or NEW.
func checkReference(t *catalog.Trigger, ref *pg.ColumnRef) {
	side := ref.Fields[0].GetString_().GetSval()
	column := ref.Fields[len(ref.Fields)-1].GetString_().GetSval()
	switch {
	case !t.ForEachRow:
		panic(errDefinition("statement trigger's WHEN condition cannot reference column values").At(ref.Location))
	case side == "old" && t.Events&catalog.OnInsert != 0:
		panic(errDefinition("INSERT trigger's WHEN condition cannot reference OLD values").At(ref.Location))
	case side == "new" && t.Events&catalog.OnDelete != 0:
		panic(errDefinition("DELETE trigger's WHEN condition cannot reference NEW values").At(ref.Location))
	case side == "new" && t.Timing == catalog.Before && column == "tableoid":
		panic(refuse("BEFORE trigger's WHEN condition cannot reference NEW system columns").At(ref.Location))
	}
}

func setFunction(e *object.Env, t *catalog.Trigger, name catalog.QualifiedName) {
	mayBeBuiltin := name.Schema == "" || name.Schema == catalog.SystemSchemaName
	if mayBeBuiltin && name.Name == catalog.SuppressRedundantUpdates {
		return
	}
	if mayBeBuiltin && (name.Name == catalog.UpdateVector || name.Name == catalog.UpdateVectorByColumn) {
		t.Builtin = name.Name
		return
	}
	found := pgerr.Must(e.Scope().Functions(name))
	at := slices.IndexFunc(found, func(f *catalog.Function) bool { return len(f.Params) == 0 })
	isBuiltin := mayBeBuiltin && slices.ContainsFunc(function.Overloads(name.Name), func(o *function.Overload) bool { return len(o.Args) == 0 })
	switch {
	case at < 0 && !isBuiltin:
		panic(pgerr.New(pgerr.UndefinedFunction, "function %s() does not exist", name))
	case at < 0 || !found[at].Returns.Is(types.Trigger):
		panic(errDefinition("function %s must return type trigger", name))
	}
	e.Require(found[at], catalog.PrivExecute)
	t.Function = found[at].OID
	t.Depends = append(t.Depends, catalog.Dependency{On: t.Function})
}

func setColumns(t *catalog.Trigger, relation catalog.Object, names []string) {
	for _, name := range names {
		id := object.RequireColumn(relation, name).ID
		if slices.Contains(t.Columns, id) {
			panic(pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, name))
		}
		t.Columns = append(t.Columns, id)
		t.Depends = append(t.Depends, catalog.Dependency{On: t.Table, Column: id})
	}
}

func replace(e *object.Env, old, t *catalog.Trigger, relation catalog.Object) {
	if old.Constraint != 0 {
		panic(pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" is a constraint trigger`, t.Name, relation.Head().Name))
	}
	if old.PartitionOf != 0 {
		panic(pgerr.New(pgerr.DuplicateObject, `trigger "%s" for relation "%s" is an internal or a child trigger`, t.Name, relation.Head().Name))
	}
	for _, own := range catalog.Partitions[*catalog.Trigger](e.Catalog(), old.OID) {
		dependency.Purge(e.Ctx, e.Txn, own)
	}
	t.OID, t.Comment = old.OID, old.Comment
	e.Put(t)
}

// createWithConstraint gives a trigger the constraint that SET CONSTRAINTS names, and that goes when it does.
func createWithConstraint(e *object.Env, t *catalog.Trigger, n *pg.CreateTrigStmt) {
	c := &catalog.Constraint{Header: t.Header, Table: t.Table, Type: catalog.TriggerConstraint, Deferrable: n.Deferrable, Deferred: n.Initdeferred}
	c.OID = e.Store.NewOID()
	c.Depends = []catalog.Dependency{{On: t.OID, Auto: true}}
	t.Constraint = c.OID
	e.Create(t)
	e.Create(c)
}
