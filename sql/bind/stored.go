package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// definition is the stored text that the binder is in. It is zero in a statement's own text.
type definition struct {
	stored *catalog.Expr
	// recording is set while stored is being made, and its names are looked up and not replayed.
	recording bool
	// role is whose privileges count, if not the caller's.
	role       catalog.OID
	invocation *invocation
	respelling *respelling
}

// find resolves a name. In stored text, it also returns the columns that a relation had then.
func (b *binder) find(namespace catalog.Namespace, name catalog.QualifiedName, location int32) (catalog.Object, *catalog.Binding) {
	scope := b.env.Scope()
	if b.stored != nil {
		for i := range b.stored.Names {
			if binding := &b.stored.Names[i]; binding.Namespace == namespace && binding.Name == name {
				return scope.Object(binding.OID), binding
			}
		}
		if !b.recording {
			// Stored text binds every name but those of built-in objects.
			if name.Schema == "" {
				name.Schema = catalog.SystemSchemaName
			}
			if schema := scope.System.Schema(0, name.Schema); schema != nil {
				return scope.System.Lookup(catalog.Name{Namespace: namespace, Scope: schema.OID, Name: name.Name}), nil
			}
			return nil, nil
		}
	}
	o := must(scope.Find(namespace, name))(location)
	if o != nil {
		b.record(namespace, name, o)
	}
	return o, nil
}

func (b *binder) record(namespace catalog.Namespace, name catalog.QualifiedName, o catalog.Object) {
	if !b.recording {
		return
	}
	binding := catalog.Binding{Namespace: namespace, Name: name, OID: o.Head().OID}
	binding.Overloaded = namespace == catalog.Functions && function.Overloads(name.Name) != nil
	for _, c := range catalog.ColumnsOf(o) {
		binding.Columns = append(binding.Columns, catalog.NamedColumn{ID: c.ID, Name: c.Name})
	}
	b.stored.Names = append(b.stored.Names, binding)
	if namespace != ownTable {
		b.dependOn(binding.OID, 0)
	}
}

// keepsUsersMeaning reports whether stored text used a name for a user's object alone.
// It still does if a later release has a built-in object of that name.
func (b *binder) keepsUsersMeaning(namespace catalog.Namespace, name catalog.QualifiedName) bool {
	return b.stored != nil && slices.ContainsFunc(b.stored.Names, func(binding catalog.Binding) bool {
		return binding.Namespace == namespace && binding.Name == name && binding.OID >= catalog.FirstUserOID && !binding.Overloaded
	})
}

func (b *binder) dependOn(oid catalog.OID, column catalog.ColumnID) {
	d := catalog.Dependency{On: oid, Column: column}
	if b.recording && oid >= catalog.FirstUserOID && !slices.Contains(b.stored.Depends, d) {
		b.stored.Depends = append(b.stored.Depends, d)
	}
}

// apart runs f on other text than the statement's, out of reach of the names around it.
func (b *binder) apart(d definition, f func()) {
	level, outer := b.level, b.definition
	b.level, b.definition = nil, d
	err := func() (err error) {
		defer pgerr.Catch(&err)
		f()
		return nil
	}()
	if b.level, b.definition = level, outer; err != nil {
		panic(withoutPosition(err))
	}
}

// withoutPosition is for an error in text that the client has not sent.
func withoutPosition(err error) *pgerr.Error {
	e := pgerr.From(err)
	e.Offset = 0
	return e
}

// replay runs f on the parsed text of e.
func (b *binder) replay(e *catalog.Expr, role catalog.OID, f func(*pg.SelectStmt)) {
	d := definition{stored: e, role: role}
	if b.invocation != nil {
		// The calls under way stay known, so that recursion through a view is seen.
		d.invocation = &invocation{function: &catalog.Function{}, caller: b.invocation}
	}
	b.apart(d, func() { f(must(parse.One(e.SQL))(-1).Node.GetSelectStmt()) })
}

// store prints a query, and has f bind that text while its names are recorded.
func store(env Env, query *pg.Node, f func(*binder, *pg.SelectStmt)) *catalog.Expr {
	e := &catalog.Expr{SQL: must(parse.Print(query))(-1)}
	b := newBinder(env, Params{})
	b.definition = definition{stored: e, recording: true}
	f(b, must(parse.One(e.SQL))(-1).Node.GetSelectStmt())
	return e
}

// StoreQuery checks the query of a view, and returns its stored form.
func StoreQuery(env Env, query *pg.Node) (stored *catalog.Expr, result *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	result = b.result(b.statement(query))
	return store(env, query, func(b *binder, s *pg.SelectStmt) { b.settle(b.query(s)) }), result, nil
}

// StoredQuery binds the query of a view or a materialized view, as its owner.
func StoredQuery(env Env, query *catalog.Expr, owner catalog.OID) (_ *Result, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	return b.result(b.storedQuery(query, owner)), nil
}

func (b *binder) storedQuery(query *catalog.Expr, role catalog.OID) (rel relation) {
	b.replay(query, role, func(s *pg.SelectStmt) { rel = b.settle(b.query(s)) })
	return rel
}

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
		case column != nil:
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
			return pg.MakeAConstStrNode(string(e.T.Print(nil, e.Value, types.DefaultFormat())), -1)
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
	return newBinder(env, Params{}).columnDefault(table, column), nil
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

// namedColumns returns a relation's columns, held in ids: all of them or, in
// stored text, those that it had then, under the names that they had.
func namedColumns(use *Use, ids []logical.ColumnID, then *catalog.Binding) []column {
	defined := catalog.ColumnsOf(use.Object)
	columns, uses := make([]column, 0, len(defined)), make([]columnUse, len(defined))
	for i, c := range defined {
		if then != nil {
			at, had := slices.BinarySearchFunc(then.Columns, c.ID, func(old catalog.NamedColumn, id catalog.ColumnID) int { return cmp.Compare(old.ID, id) })
			if !had {
				continue
			}
			c.Name = then.Columns[at].Name
		}
		uses[i] = columnUse{use, c.ID}
		columns = append(columns, column{name: c.Name, id: ids[i], table: use.Object.Head().OID, number: c.ID, uses: uses[i : i+1 : i+1]})
	}
	return columns
}

// columnDefault returns what a column that is not generated gets when a row leaves it out.
func (b *binder) columnDefault(table *catalog.Table, c *catalog.Column) logical.Expr {
	var e logical.Expr = logical.Null(c.Type)
	switch {
	case c.Identity != 0:
		e = b.callNamed(NextIdentity, -1, logical.Int8(int64(c.Sequence)))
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

// Constant binds an expression that reads no columns, such as an argument of EXECUTE, as a value of type t.
func Constant(env Env, n *pg.Node, t types.T, params Params) (e logical.Expr, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, params)
	b.enter()
	e = b.exprIn(&clause{name: "EXECUTE parameters", standalone: "EXECUTE parameter"}, n)
	converted, ok := b.tryCast(e, t, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, "parameter of type %s cannot be coerced to the expected type %s", e.Type().Plain(), t).
			Hint(rewriteHint).At(b.at(e)))
	}
	return converted, nil
}
