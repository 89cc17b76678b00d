package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Rewritten returns the query that reads the rows of old as rows of altered, a
// later form of the same table. Using has the expressions of ALTER COLUMN TYPE.
func Rewritten(env Env, old, altered *catalog.Table, using map[string]*pg.Node) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	scan := &logical.Scan{Leaf: logical.Leaf{Columns: b.TableColumns(old)}, Table: old, Alias: old.Name}
	for _, c := range old.Columns {
		scan.Stored = append(scan.Stored, c.ID)
	}
	rel := scope.Relation{Columns: []scope.Column{}}
	p := b.Projection(scan)
	for i := range altered.Columns {
		c := &altered.Columns[i]
		var value logical.Expr
		switch at := old.Position(c.ID); {
		case at < 0 || c.Generated:
			value = b.ColumnDefault(altered, c)
		case using[c.Name] != nil:
			value = b.retype(b.overTable(old, scan.Columns, transform.clause, using[c.Name]), c, "result of USING clause for ")
		default:
			value = b.retype(b.Columns.Ref(scan.Columns[at]), c, "")
		}
		rel.Columns = append(rel.Columns, scope.Column{Name: c.Name, ID: p.Add(c.Name, value)})
	}
	rel.Node = p.Node()
	return b.result(rel), nil
}

func (b *binder) retype(e logical.Expr, c *catalog.Column, what string) logical.Expr {
	converted, ok := b.coerce.Try(e, c.Type, function.Assignment)
	if ok {
		return converted
	}
	err := pgerr.New(pgerr.DatatypeMismatch, `%scolumn "%s" cannot be cast automatically to type %s`, what, c.Name, c.Type.Plain())
	if what != "" {
		panic(err.Hint("You might need to add an explicit cast."))
	}
	panic(err.Hint(`You might need to specify "USING %s::%s".`, c.Name, c.Type))
}

// InsertInto makes a query insert its rows into a table, as CREATE TABLE AS does. It has a
// result for each column, of that column's type. Foreign keys are the caller's to validate.
func InsertInto(env Env, table *catalog.Table, query *logical.Query) (err error) {
	defer pgerr.Catch(&err)
	newBinder(env, Params{}).dml.Fill(table, query)
	return nil
}

// Refill is InsertInto for a rewrite, which keeps every row, whatever its delete marker.
func Refill(env Env, table *catalog.Table, query *logical.Query) (err error) {
	defer pgerr.Catch(&err)
	insert := newBinder(env, Params{}).dml.Fill(table, query)
	insert.Target.DeleteMarker = 0
	return nil
}

// Target binds the rules that a table's rows must keep.
func Target(env Env, table *catalog.Table) (_ *logical.Target, err error) {
	defer pgerr.Catch(&err)
	return newBinder(env, Params{}).dml.Rules(table), nil
}

// Keys binds only a table's keys and indexes, and so locks no other table.
func Keys(env Env, table *catalog.Table) (_ *logical.Target, err error) {
	defer pgerr.Catch(&err)
	return newBinder(env, Params{}).dml.Keys(table), nil
}

// UpdatableColumns reports which of a relation's columns a statement may write. It
// fails, and says why, if no statement can change the relation at all. INSTEAD OF triggers
// count only for the given event, which may be zero.
func UpdatableColumns(env Env, relation catalog.Object, event catalog.Event) (_ []bool, err error) {
	defer pgerr.Catch(&err)
	return newBinder(env, Params{}).dml.UpdatableColumns(relation, event), nil
}

// Apply binds a change of rows that a source has found for itself. See dml.Binder.Apply.
func Apply(env Env, table *catalog.Table, command logical.Command, positions []int, source logical.RowSource) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	return b.result(b.dml.Apply(table, command, positions, source)), nil
}
