package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// relation is a tree and the columns that SQL sees of it.
type relation struct {
	node    logical.Node
	columns []column
}

func (r relation) ids() []logical.ColumnID {
	ids := make([]logical.ColumnID, len(r.columns))
	for i, c := range r.columns {
		ids[i] = c.id
	}
	return ids
}

// column is a named column of a relation or of a FROM item.
type column struct {
	name string
	id   logical.ColumnID
	// untyped stands in for id while the column is a literal or parameter whose
	// type the query around it may still choose.
	untyped logical.Expr
	// computed stands in for id in a column of an item that no tree holds, such as tableoid.
	computed logical.Expr
	// table and number say which stored column this is, if any.
	table  catalog.OID
	number catalog.ColumnID
	// uses are charged with the column when something reads it.
	uses   []columnUse
	source *pg.Node
}

type columnUse struct {
	use    *Use
	number catalog.ColumnID
}

// item is an entry of FROM, under the name that the query gives it.
type item struct {
	name    string
	columns []column
	// object is the relation behind the item, if there is one; scan is its Scan if it is a table.
	object  catalog.Object
	scan    *logical.Scan
	use     *Use
	aliased bool
	// past is set if the item is a keyed table's rows as they once were.
	past *pastScan
	// query is set if the item is a subquery or a view.
	query *level
	// scalar is set for a function whose one column is also its whole row.
	scalar bool
	level  *level
	// place is where the item's tree hangs in a join, which may have padded it with NULLs.
	place  *logical.Node
	padded bool
	// present, once needed, is a column that is NULL in just the padded rows.
	present logical.ColumnID
}

// entry is an item's place in a namespace.
type entry struct {
	*item
	// qualifiedOnly hides the columns from bare names, as those of a join's sides are.
	qualifiedOnly bool
	// lateralOnly marks what precedes the item being bound in the same FROM.
	lateralOnly bool
	// forbidden marks the left side of a RIGHT or FULL join, seen from its right.
	forbidden bool
}

// level is one SELECT, or other statement, of those nested in each other.
type level struct {
	parent *level
	// syntax is set for a SELECT, VALUES or set operation.
	syntax *pg.SelectStmt
	// namespace is what can be named now, and items is all that FROM has had.
	namespace []entry
	items     []*item
	lateral   bool
	// onlyExists is set for the query of an EXISTS, whose columns nothing reads.
	onlyExists bool
	ctes       []*cte
	clause     *clause

	aggregates []*aggregateCall
	groupings  []*groupingCall
	// hypothetical has the direct arguments of rank and its kin, which must be grouped.
	hypothetical []logical.Expr
	windowDefs   []*pg.WindowDef
	windows      []*window
	setCalls     []*setCall
	// pending has the columns that stand for the calls above.
	pending logical.Set
}

// clause says what the expressions of a part of a statement may hold.
type clause struct {
	name                      string
	aggregates, windows, sets bool
	// standalone names a clause that is stored on its own, and takes no subquery.
	standalone string
}

var (
	selectClause   = &clause{name: "SELECT", aggregates: true, windows: true, sets: true}
	havingClause   = &clause{name: "HAVING", aggregates: true}
	windowClause   = &clause{name: "window definitions", aggregates: true, sets: true}
	groupClause    = &clause{name: "GROUP BY", sets: true}
	whereClause    = &clause{name: "WHERE"}
	joinClause     = &clause{name: "JOIN conditions"}
	fromClause     = &clause{name: "FROM clause of their own query level"}
	functionClause = &clause{name: "functions in FROM"}
	filterClause   = &clause{name: "FILTER"}
	valuesClause   = &clause{name: "VALUES"}
)

// enter starts a nested level; leave ends it.
func (b *binder) enter() *level {
	b.descend()
	l := &level{parent: b.level, clause: fromClause}
	b.level = l
	return l
}

func (b *binder) leave() {
	b.level = b.level.parent
	b.ascend()
}

// exprIn binds an expression of the given clause.
func (b *binder) exprIn(c *clause, n *pg.Node) logical.Expr {
	defer b.within(c)()
	return b.expr(n)
}

// within switches to a clause until the returned function is called.
func (b *binder) within(c *clause) (restore func()) {
	l := b.level
	outer := l.clause
	l.clause = c
	return func() { l.clause = outer }
}

// laterally switches to the arguments of a FROM item, which see the items before it, until the returned function is called.
func (b *binder) laterally() (restore func()) {
	l, restoreClause := b.level, b.within(functionClause)
	l.lateral = true
	return func() { l.lateral = false; restoreClause() }
}

// newItem makes columns an item of the current level, renamed as alias says.
func (b *binder) newItem(name string, columns []column, alias *pg.Alias) *item {
	it := &item{name: name, columns: slices.Clone(columns), aliased: alias != nil, level: b.level}
	if alias != nil {
		it.name = alias.Aliasname
		if len(alias.Colnames) > len(columns) {
			panic(pgerr.New(pgerr.InvalidColumnReference, `table "%s" has %d columns available but %d columns specified`,
				it.name, len(columns), len(alias.Colnames)))
		}
		for i, n := range alias.Colnames {
			it.columns[i].name = n.GetString_().Sval
		}
	}
	for _, c := range columns {
		b.owners[c.id] = b.level
	}
	b.level.items = append(b.level.items, it)
	return it
}
