package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Purpose is what a stored expression is for, which decides what it may hold.
type Purpose struct {
	clause *scope.Clause
	// mutable is the complaint if the expression must be immutable and is not.
	mutable string
	boolean string
}

// The purposes of stored expressions.
var (
	Default   = &Purpose{clause: &scope.Clause{Name: "DEFAULT expressions", Standalone: "DEFAULT expression"}}
	transform = &Purpose{clause: &scope.Clause{Name: "transform expressions", Standalone: "transform expression"}}
	Check     = &Purpose{clause: &scope.Clause{Name: "check constraints", Standalone: "check constraint"}, boolean: "CHECK"}
	Generated = &Purpose{
		clause:  &scope.Clause{Name: "column generation expressions", Standalone: "column generation expression"},
		mutable: "generation expression is not immutable",
	}
	IndexKey = &Purpose{
		clause:  scope.IndexKeyClause,
		mutable: "functions in index expression must be marked IMMUTABLE",
	}
	PartitionKey = &Purpose{
		clause:  &scope.Clause{Name: "partition key expressions", Standalone: "partition key expression"},
		mutable: "functions in partition key expression must be marked IMMUTABLE",
	}
	StatisticsKey  = &Purpose{clause: &scope.Clause{Name: "statistics expressions", Standalone: "statistics expression"}}
	IndexPredicate = &Purpose{
		clause:  scope.IndexPredicateClause,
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
		b.Names.RecordOwnTable(table)
		e := b.overTable(table, b.TableColumns(table), purpose.clause, n)
		switch {
		case purpose.boolean != "":
			e = b.coerce.Boolean(e, purpose.boolean)
		case column != nil && !function.Admits(column.Type, e.Type()):
			e = b.coerce.Assign(e, column.Type, column.Name, "default expression")
		default:
			e = b.coerce.Typed(e)
		}
		if purpose.mutable != "" && !IsImmutable(e) {
			panic(pgerr.New(pgerr.InvalidObjectDefinition, "%s", purpose.mutable))
		}
		return e
	}
	b := newBinder(env, Params{})
	if column != nil && build.IsUntyped(b.overTable(table, b.TableColumns(table), purpose.clause, n)) {
		n = frozenLiteral(b, n, check(b, n))
	}
	check(b, n)
	return store(env, parse.SelectOf(n), func(b *binder, s *pg.SelectStmt) { check(b, syntax.OnlyTarget(s)) }), nil
}

// frozenLiteral spells a literal as its value prints, since DEFAULT 'now' means the time of the DDL.
func frozenLiteral(b *binder, n *pg.Node, value logical.Expr) *pg.Node {
	for b.Transient {
		switch e := value.(type) {
		case *logical.Cast:
			value = e.Arg
		case *logical.Const:
			return pg.MakeAConstStrNode(string(e.T.Print(nil, e.Value, types.DefaultFormat())), syntax.Nowhere)
		default:
			return n
		}
	}
	return n
}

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
	ids = b.TableColumns(table)
	return b.coerce.Typed(b.TableExpr(stored, table, ids)), ids, b.Columns, nil
}

// ColumnDefault binds what a column that is not generated gets when a row leaves it out.
func ColumnDefault(env Env, table *catalog.Table, column *catalog.Column) (e logical.Expr, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	b.Unplanned = true
	return b.ColumnDefault(table, column), nil
}

// TableExpr binds a stored expression in which table.Columns[i] is ids[i]. A
// literal stays untyped. A default reads no columns, and needs no ids.
func (b *binder) TableExpr(stored *catalog.Expr, table *catalog.Table, ids []logical.ColumnID) (e logical.Expr) {
	defer func(was bool) { b.Unplanned = was }(b.Unplanned)
	b.Unplanned = true
	b.replay(stored, b.Role, func(s *pg.SelectStmt) { e = b.overTable(table, ids, Check.clause, syntax.OnlyTarget(s)) })
	return e
}

func (b *binder) overTable(table *catalog.Table, ids []logical.ColumnID, c *scope.Clause, n *pg.Node) logical.Expr {
	l := b.Enter()
	defer b.Leave()
	it := &scope.Item{Name: table.Name, Object: table}
	then := b.Names.OwnTable()
	if then != nil {
		it.Name = then.Name.Name
	}
	if ids != nil {
		it.Columns = scope.NamedColumns(scope.NewUse(table, Read, 0), ids, then)
	}
	l.Namespace, l.Items = []scope.Entry{{Item: it}}, []*scope.Item{it}
	return b.ExprIn(c, n)
}

// ColumnDefault returns what a column that is not generated gets when a row leaves it out.
func (b *binder) ColumnDefault(table *catalog.Table, c *catalog.Column) logical.Expr {
	var e logical.Expr = logical.Null(c.Type)
	switch {
	case c.Identity != 0:
		e = b.overloads.Builtin(NextIdentity, syntax.Nowhere, logical.Int8(int64(c.Sequence)))
	case c.Default != nil && !c.Generated:
		// An untyped literal may name an object, so it takes its type inside the stored text.
		b.replay(c.Default, b.Role, func(s *pg.SelectStmt) {
			e = b.coerce.Assign(b.overTable(table, nil, Default.clause, syntax.OnlyTarget(s)), c.Type, c.Name, "default expression")
		})
	default:
		domain := catalog.Get[*catalog.Type](b.Env.Scope().Catalog, c.Type.OID)
		if domain != nil && domain.Class == types.ClassDomain && !c.Generated {
			e = b.ColumnDefault(domain.DomainTable(), &catalog.Column{Name: c.Name, Type: domain.Base, Default: domain.Default})
		}
	}
	return b.coerce.Assign(e, c.Type, c.Name, "default expression")
}

// NextIdentity advances an identity column's sequence, given its OID. It checks no privilege, so SQL cannot call it.
const NextIdentity = "next identity"

// DomainConstraints implements the method of function.TypeEnv.
func DomainConstraints(env Env, c *function.Call, domain types.T) (_ func(types.Value) error, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	id := b.NewColumn("", "value", domain.Underlying())
	e := b.coerce.EnterDomain(b.Columns.Ref(id), domain, domain.Name, false)
	if logical.HasSubquery(e) {
		return nil, pgerr.Unsupported("a constraint that runs a query, on domain %s within another value", domain)
	}
	check := eval.Compile(&eval.Context{Ctx: c.Ctx, Env: c.Env}, e, []logical.ColumnID{id})
	row := &vector.Batch{Rows: 1, Columns: []*vector.Vector{new(vector.Vector)}}
	return func(v types.Value) error {
		row.Columns[0].Fill(domain, v, 1)
		_, err := check.Eval(row)
		return err
	}, nil
}
