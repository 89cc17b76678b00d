package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Purpose is what a stored expression is for, which decides what it may hold.
type Purpose struct {
	clause clause
	// mutable is the complaint if the expression must be immutable and is not.
	mutable string
	boolean string
}

// The purposes of stored expressions.
var (
	Default   = &Purpose{clause: clause{name: "DEFAULT expressions", standalone: "DEFAULT expression"}}
	transform = &Purpose{clause: clause{name: "transform expressions", standalone: "transform expression"}}
	Check     = &Purpose{clause: clause{name: "check constraints", standalone: "check constraint"}, boolean: "CHECK"}
	Generated = &Purpose{
		clause:  clause{name: "column generation expressions", standalone: "column generation expression"},
		mutable: "generation expression is not immutable",
	}
	IndexKey = &Purpose{
		clause:  clause{name: "index expressions", standalone: "index expression"},
		mutable: "functions in index expression must be marked IMMUTABLE",
	}
	IndexPredicate = &Purpose{
		clause:  clause{name: "index predicates", standalone: "index predicate"},
		mutable: "functions in index predicate must be marked IMMUTABLE", boolean: "WHERE",
	}
)

// StoreExpr checks an expression over a table's columns, and returns its stored
// form. If column is not nil, the value must be assignable to it.
func StoreExpr(env Env, table *catalog.Table, n *pg.Node, purpose *Purpose, column *catalog.Column) (_ *catalog.Expr, err error) {
	defer pgerr.Catch(&err)
	if purpose == Default {
		table = &catalog.Table{Header: table.Header} // or each default of a wide table would store all its columns' names
	}
	check := func(b *binder, n *pg.Node) logical.Expr {
		if b.recording {
			b.record(ownTable, catalog.QualifiedName{Name: table.Name}, table)
		}
		e := b.overTable(table, b.tableColumns(table), &purpose.clause, n)
		switch {
		case purpose.boolean != "":
			e = b.boolean(e, purpose.boolean)
		case column != nil && !function.Admits(column.Type, e.Type()):
			e = b.assign(e, column.Type, column.Name, "default expression")
		default:
			e = b.typed(e)
		}
		if purpose.mutable != "" && !IsImmutable(e) {
			panic(pgerr.New(pgerr.InvalidObjectDefinition, "%s", purpose.mutable))
		}
		return e
	}
	b := newBinder(env, Params{})
	if column != nil && isUntyped(b.overTable(table, b.tableColumns(table), &purpose.clause, n)) {
		n = frozenLiteral(b, n, check(b, n))
	}
	check(b, n)
	return store(env, parse.SelectOf(n), func(b *binder, s *pg.SelectStmt) { check(b, onlyTarget(s)) }), nil
}

// frozenLiteral spells a literal as its value prints, since DEFAULT 'now' means the time of the DDL.
func frozenLiteral(b *binder, n *pg.Node, value logical.Expr) *pg.Node {
	for b.transient {
		switch e := value.(type) {
		case *logical.Cast:
			value = e.Arg
		case *logical.Const:
			return pg.MakeAConstStrNode(string(e.T.Print(nil, e.Value, types.DefaultFormat())), nowhere)
		default:
			return n
		}
	}
	return n
}

// ownTable is the namespace in which a stored expression remembers the table that it belongs to.
const ownTable = catalog.Constraints

func onlyTarget(s *pg.SelectStmt) *pg.Node { return s.TargetList[0].GetResTarget().Val }

// IsImmutable reports whether e depends on nothing but the columns that it reads.
func IsImmutable(e logical.Expr) bool {
	return !logical.Contains(e, func(e logical.Expr) bool {
		if sub, ok := e.(*logical.Subquery); ok {
			mutable := false
			logical.Walk(sub.Plan, func(n logical.Node) {
				switch n.(type) {
				case *logical.Scan, *logical.SourceScan:
					mutable = true
				}
				n.Visit(logical.Visitor{Expr: func(e *logical.Expr) { mutable = mutable || !IsImmutable(*e) }})
			})
			return mutable
		}
		fn := logical.Overload(e)
		return fn != nil && fn.Volatility != function.Immutable
	})
}

// TableExpr binds a stored expression of a table. It reads table.Columns[i] as ids[i].
func TableExpr(env Env, table *catalog.Table, stored *catalog.Expr) (e logical.Expr, ids []logical.ColumnID, columns *logical.Columns, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	ids = b.tableColumns(table)
	return b.typed(b.tableExpr(stored, table, ids)), ids, b.columns, nil
}

// ColumnDefault binds what a column that is not generated gets when a row leaves it out.
func ColumnDefault(env Env, table *catalog.Table, column *catalog.Column) (e logical.Expr, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	b.unplanned = true
	return b.columnDefault(table, column), nil
}

func (b *binder) tableColumns(table *catalog.Table) []logical.ColumnID {
	ids := make([]logical.ColumnID, len(table.Columns))
	for i, c := range table.Columns {
		ids[i] = b.newColumn(table.Name, c.Name, c.Type)
	}
	return ids
}

// tableExpr binds a stored expression in which table.Columns[i] is ids[i]. A
// literal stays untyped. A default reads no columns, and needs no ids.
func (b *binder) tableExpr(stored *catalog.Expr, table *catalog.Table, ids []logical.ColumnID) (e logical.Expr) {
	defer func(was bool) { b.unplanned = was }(b.unplanned)
	b.unplanned = true
	b.replay(stored, b.role, func(s *pg.SelectStmt) { e = b.overTable(table, ids, &Check.clause, onlyTarget(s)) })
	return e
}

func (b *binder) overTable(table *catalog.Table, ids []logical.ColumnID, c *clause, n *pg.Node) logical.Expr {
	l := b.enter()
	defer b.leave()
	it := &item{name: table.Name, object: table}
	var then *catalog.Binding
	if b.stored != nil && len(b.stored.Names) > 0 && b.stored.Names[0].Namespace == ownTable {
		then = &b.stored.Names[0]
		it.name = then.Name.Name
	}
	if ids != nil {
		it.columns = namedColumns(newUse(table, Read, 0), ids, then)
	}
	l.namespace, l.items = []entry{{item: it}}, []*item{it}
	return b.exprIn(c, n)
}

// columnDefault returns what a column that is not generated gets when a row leaves it out.
func (b *binder) columnDefault(table *catalog.Table, c *catalog.Column) logical.Expr {
	var e logical.Expr = logical.Null(c.Type)
	switch {
	case c.Identity != 0:
		e = b.callNamed(NextIdentity, nowhere, logical.Int8(int64(c.Sequence)))
	case c.Default != nil && !c.Generated:
		// An untyped literal may name an object, so it takes its type inside the stored text.
		b.replay(c.Default, b.role, func(s *pg.SelectStmt) {
			e = b.assign(b.overTable(table, nil, &Default.clause, onlyTarget(s)), c.Type, c.Name, "default expression")
		})
	default:
		if domain := catalog.Get[*catalog.Type](b.env.Scope().Catalog, c.Type.OID); domain != nil && domain.Class == types.ClassDomain && !c.Generated {
			e = b.columnDefault(domain.DomainTable(), &catalog.Column{Name: c.Name, Type: domain.Base, Default: domain.Default})
		}
	}
	return b.assign(e, c.Type, c.Name, "default expression")
}

// NextIdentity advances an identity column's sequence, given its OID. It checks no privilege, so SQL cannot call it.
const NextIdentity = "next identity"
