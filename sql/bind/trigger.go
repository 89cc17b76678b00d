package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var triggerWhenClause = &scope.Clause{Name: "trigger WHEN conditions", Standalone: "trigger WHEN condition", KeepsQualifiers: true}

// TriggerCondition is a bound WHEN clause, which reads a relation's columns as Old and as New.
type TriggerCondition struct {
	Expr     logical.Expr
	Old, New []logical.ColumnID
}

// StoreTriggerCondition checks a trigger's WHEN clause, and returns it both stored and bound.
func StoreTriggerCondition(env Env, relation catalog.Object, n *pg.Node) (stored *catalog.Expr, bound TriggerCondition, err error) {
	defer pgerr.Catch(&err)
	check := func(b *binder, n *pg.Node) {
		b.Names.RecordOwnTable(relation)
		b.Unplanned = true
		bound.Old, bound.New = b.leafOf(relation, "old").Columns, b.leafOf(relation, "new").Columns
		bound.Expr = b.overOldAndNew(relation, bound.Old, bound.New, n)
	}
	check(newBinder(env, Params{}), n)
	stored = store(env, parse.SelectOf(n), func(b *binder, s *pg.SelectStmt) { check(b, syntax.OnlyTarget(s)) })
	return stored, bound, nil
}

// StoredTriggerCondition binds the WHEN clause of one of a relation's triggers.
func StoredTriggerCondition(env Env, relation catalog.Object, stored *catalog.Expr) (bound TriggerCondition, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	bound.Old, bound.New = b.leafOf(relation, "old").Columns, b.leafOf(relation, "new").Columns
	bound.Expr = b.TriggerCondition(stored, relation, bound.Old, bound.New)
	return bound, nil
}

// DeparseTriggerCondition is DeparseExpr for a WHEN clause.
func DeparseTriggerCondition(env Env, relation catalog.Object, stored *catalog.Expr, enclosed bool) (_ string, err error) {
	defer pgerr.Catch(&err)
	b, s := startDeparse(env, stored)
	b.overOldAndNew(relation, b.leafOf(relation, "old").Columns, b.leafOf(relation, "new").Columns, syntax.OnlyTarget(s))
	b.Deparser.Apply()
	return parse.PrintExpr(syntax.OnlyTarget(s), enclosed)
}

// TruncateTriggers binds only the triggers that fire when a table is truncated.
func TruncateTriggers(env Env, table *catalog.Table) (_ *logical.Target, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	target := &logical.Target{Table: table, Row: b.TableColumns(table)}
	b.dml.BindTriggers(target, catalog.OnTruncate)
	return target, nil
}

// TriggerCondition implements dml.Queries.
func (b *binder) TriggerCondition(stored *catalog.Expr, relation catalog.Object, oldRow, newRow []logical.ColumnID) (e logical.Expr) {
	defer func(was bool) { b.Unplanned = was }(b.Unplanned)
	b.Unplanned = true
	b.replay(stored, b.Role, func(s *pg.SelectStmt) { e = b.overOldAndNew(relation, oldRow, newRow, syntax.OnlyTarget(s)) })
	return e
}

func (b *binder) overOldAndNew(relation catalog.Object, oldRow, newRow []logical.ColumnID, condition *pg.Node) logical.Expr {
	l := b.Enter()
	defer b.Leave()
	l.Items = []*scope.Item{b.triggerRow("old", relation, oldRow), b.triggerRow("new", relation, newRow)}
	l.Namespace = []scope.Entry{{Item: l.Items[0]}, {Item: l.Items[1]}}
	return b.coerce.Boolean(b.ExprIn(triggerWhenClause, condition), "WHEN")
}

// triggerRow returns the item for OLD or NEW. Its whole row has the columns that the
// relation has now, so that a test for any change notices one in a later column too.
func (b *binder) triggerRow(name string, relation catalog.Object, ids []logical.ColumnID) *scope.Item {
	fields := make([]logical.Expr, len(ids))
	for i, id := range ids {
		fields[i] = b.Columns.Ref(id)
	}
	rowType := catalog.RowType(relation)
	return &scope.Item{
		Name:     name,
		Object:   relation,
		Columns:  scope.NamedColumns(scope.NewUse(relation, Read, 0), ids, b.Names.OwnTable()),
		WholeRow: &logical.Cast{Arg: build.Row(fields, rowType), T: rowType},
	}
}

// CallTrigger implements dml.Queries.
func (b *binder) CallTrigger(t *catalog.Trigger) (selfContained bool) {
	fn := catalog.Get[*catalog.Function](b.Env.Scope().Catalog, t.Function)
	inspector, ok := b.Env.(BodyInspector)
	selfContained = fn == nil || ok && inspector.IsSelfContained(fn)
	b.callsVolatile = b.callsVolatile || !selfContained
	b.callsRoutines = true
	return selfContained
}

// TransitionTables is an Env that may be running a trigger's function.
type TransitionTables interface {
	// TransitionTable returns the rows that the trigger has under a name, and the relation that they are of, or nils.
	TransitionTable(name string) (logical.RowSource, catalog.Object)
}

// transitionTable finds what a name means in the text of a trigger's function, and in no view or function that it uses.
func (b *binder) transitionTable(r *pg.RangeVar) (logical.RowSource, catalog.Object) {
	env, ok := b.Env.(TransitionTables)
	inOtherBody := b.invocation != nil && b.invocation.function.OID != 0
	if !ok || r.Schemaname != "" || b.Names.IsStored() || inOtherBody {
		return nil, nil
	}
	return env.TransitionTable(r.Relname)
}

// IsTransitionTable implements dml.Queries.
func (b *binder) IsTransitionTable(r *pg.RangeVar) bool {
	source, _ := b.transitionTable(r)
	return source != nil
}

// transitionItem binds the name of a transition table, which takes no privilege to read.
func (b *binder) transitionItem(r *pg.RangeVar) (logical.Node, *scope.Item) {
	source, relation := b.transitionTable(r)
	scan := &logical.SourceScan{Leaf: b.leafOf(relation, r.Relname), Source: source}
	var columns []scope.Column
	for i, c := range catalog.ColumnsOf(relation) {
		scan.Positions = append(scan.Positions, i)
		columns = append(columns, scope.Column{Name: c.Name, ID: scan.Columns[i]})
	}
	return scan, b.NewItem(r.Relname, columns, r.Alias)
}
