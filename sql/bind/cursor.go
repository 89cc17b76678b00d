package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// CursorRows says of which stored rows each of a cursor's is made. Their ids follow its Fields in every batch.
type CursorRows struct {
	Tables []catalog.OID
	// Locked is set if they are those of a locking clause.
	Locked bool
}

// CursorQuery is Statement for the query of a cursor, which WHERE CURRENT OF may ask for its row.
func CursorQuery(env Env, stmt *pg.Node, params Params) (_ *Result, err error) {
	s := stmt.GetSelectStmt()
	if s == nil {
		return Statement(env, stmt, params)
	}
	defer pgerr.Catch(&err)
	var rows CursorRows
	var ids []logical.ColumnID
	r := bindStatement(func() *binder { return newBinder(env, params) }, func(b *binder) scope.Relation {
		level := b.Enter()
		defer b.Leave()
		rel := b.coerce.Settle(b.queryBody(s))
		rows, ids = b.cursorRows(rel.Node, level)
		return rel
	})
	r.Cursor = rows
	r.Query.Result = append(r.Query.Result, ids...)
	return r, nil
}

// cursorRows makes a query yield the ids of the rows that it locks, or else of the one table that it reads.
func (b *binder) cursorRows(root logical.Node, level *scope.Level) (rows CursorRows, ids []logical.ColumnID) {
	beneathLimit := root
	if limit, ok := root.(*logical.Limit); ok {
		beneathLimit = limit.Input
	}
	if locker, ok := beneathLimit.(*logical.Modify); ok {
		for _, l := range locker.Locks {
			rows.Tables = append(rows.Tables, l.Table.OID)
			ids = append(ids, l.RowID)
		}
		locker.Carry = append(locker.Carry, ids...)
		rows.Locked = true
		return rows, ids
	}
	for len(level.Items) == 1 && level.Items[0].Query != nil {
		level = level.Items[0].Query
	}
	if len(level.Items) != 1 || level.Items[0].Scan == nil {
		return rows, nil
	}
	table := level.Items[0]
	id := b.RowID(table)
	if !slices.Contains(root.Output(), id) { // its rows are grouped
		return rows, nil
	}
	return CursorRows{Tables: []catalog.OID{table.Scan.Table.OID}}, []logical.ColumnID{id}
}

// Cursors is a function.Env whose session has cursors.
type Cursors interface {
	// CurrentRow returns the id of the table's row that a cursor is on.
	CurrentRow(cursor string, table *catalog.Table) (int64, error)
}

// CurrentOf implements dml.Queries.
func (b *binder) CurrentOf(n *pg.CurrentOfExpr, table *catalog.Table, rowID logical.ColumnID) logical.Expr {
	var name logical.Expr = &logical.Const{T: types.Refcursor, Value: types.TextValue(n.CursorName)}
	if variable, _ := b.findVariable([]string{n.CursorName}); variable != nil && variable.Type().Is(types.Refcursor) {
		name = variable
	}
	currentOf := &function.Overload{
		Name: "current_of", Args: []types.T{types.Refcursor}, Result: types.Int8, Volatility: function.Stable, CalledOnNull: true,
		Kernel: function.ByRow(func(c *function.Call, args []types.Value) (types.Value, error) {
			if args[0].Null {
				return types.Null, pgerr.New(pgerr.NullValueNotAllowed, `cursor variable "%s" is null`, n.CursorName)
			}
			id, err := c.Env.(Cursors).CurrentRow(string(args[0].Bytes), table)
			return types.IntValue(id), err
		}),
	}
	current := &logical.Call{Fn: currentOf, Args: []logical.Expr{name}, T: types.Int8}
	return &logical.Compare{Op: function.Equal, Left: b.Columns.Ref(rowID), Right: current}
}
