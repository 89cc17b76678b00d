package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// traversal computes the columns that SEARCH and CYCLE add to a recursive query.
type traversal struct {
	b *binder
	c *scope.CTE
	// parent has the added columns of the work table's row. It is nil in the first term.
	parent []logical.Expr
	row    scope.Relation
	names  []string
	values []logical.Expr
	// proceed is false for the children of a row that closes a cycle.
	proceed logical.Expr
}

// traverse gives both terms of a recursive union, and its work table, the columns of SEARCH and CYCLE.
func (b *binder) traverse(c *scope.CTE, anchor, step scope.Relation) (_, _ scope.Relation) {
	if !logical.SetOf(step.Node.Output()...).Meets(logical.SetOf(c.WorkScan.Columns...)) || groups(step.Node) {
		panic(pgerr.Unsupported("SEARCH or CYCLE whose recursive term does not select straight from the query itself").At(c.Syntax.Location))
	}
	first, next := &traversal{b: b, c: c, row: anchor}, &traversal{b: b, c: c, row: step}
	anchor = first.extend()
	for i, name := range first.names {
		if slices.ContainsFunc(c.Columns, func(other scope.Column) bool { return other.Name == name }) {
			panic(pgerr.New(pgerr.SyntaxError, `column name "%s" already used in WITH query column list`, name).At(c.Syntax.Location))
		}
		t := first.values[i].Type()
		own, scanned := b.NewColumn(c.Syntax.Ctename, name, t), b.NewColumn(c.Syntax.Ctename, name, t)
		c.Columns = append(c.Columns, scope.Column{Name: name, ID: own})
		c.WorkScan.Of = append(c.WorkScan.Of, own)
		c.WorkScan.Columns = append(c.WorkScan.Columns, scanned)
		next.parent = append(next.parent, b.Columns.Ref(scanned))
	}
	return anchor, next.extend()
}

// groups reports whether a tree drops the columns that it does not name.
func groups(n logical.Node) bool {
	_, ok := n.(*logical.Aggregate)
	return ok || slices.ContainsFunc(n.Inputs(), func(input *logical.Node) bool {
		_, join := n.(*logical.Join)
		return !join && groups(*input)
	})
}

func (t *traversal) extend() scope.Relation {
	if search := t.c.Syntax.SearchClause; search != nil {
		key := t.key(search.SearchColList, "search", search.Location)
		switch {
		case !search.SearchBreadthFirst:
			t.add(search.SearchSeqColumn, t.path(key, 0))
		case t.parent == nil:
			t.add(search.SearchSeqColumn, t.b.coerce.AnonymousRow(append([]logical.Expr{logical.Int8(0)}, key...)))
		default:
			depth := t.b.operator("+", build.Field(t.parent[0], 0), logical.Int8(1), syntax.Nowhere)
			t.add(search.SearchSeqColumn, build.Row(append([]logical.Expr{depth}, key...), t.parent[0].Type()))
		}
	}
	if cycle := t.c.Syntax.CycleClause; cycle != nil {
		t.cycle(cycle)
	}
	if t.proceed != nil {
		t.row.Node = &logical.Filter{Input: t.row.Node, Conditions: []logical.Expr{t.proceed}}
	}
	p := t.b.Projection(t.row.Node)
	for i, value := range t.values {
		t.row.Columns = append(t.row.Columns, scope.Column{Name: t.names[i], ID: p.Add(t.names[i], value)})
	}
	return scope.Relation{Node: p.Node(), Columns: t.row.Columns}
}

func (t *traversal) add(name string, value logical.Expr) {
	t.names = append(t.names, name)
	t.values = append(t.values, value)
}

func (t *traversal) key(names []*pg.Node, clause string, location int32) (key []logical.Expr) {
	for _, name := range parse.Strings(names) {
		at := slices.IndexFunc(t.c.Columns[:len(t.row.Columns)], func(c scope.Column) bool { return c.Name == name })
		if at < 0 {
			panic(pgerr.New(pgerr.SyntaxError, `%s column "%s" not in WITH query column list`, clause, name).At(location))
		}
		key = append(key, t.b.coerce.Comparable(t.b.Read(t.row.Columns[at]), "equality"))
	}
	return key
}

// path returns the keys from the first term down to this row. The parent's is its added column at a position.
func (t *traversal) path(key []logical.Expr, position int) logical.Expr {
	row := t.b.coerce.AnonymousRow(key)
	if t.parent == nil {
		return &logical.Call{Fn: function.MakeArray, Args: []logical.Expr{row}, T: build.ArrayOf(row.Type())}
	}
	return t.b.overloads.Builtin("array_append", syntax.Nowhere, t.parent[position], row)
}

func (t *traversal) cycle(n *pg.CTECycleClause) {
	b, position := t.b, len(t.values)
	key := t.key(n.CycleColList, "cycle", n.Location)
	marks, markType := b.coerce.Unify("CYCLE", []logical.Expr{b.Expr(n.CycleMarkValue), b.Expr(n.CycleMarkDefault)})
	mark := marks[1]
	if t.parent != nil {
		seen := b.quantified("=", b.coerce.AnonymousRow(key), t.parent[position+1], false, n.Location)
		mark = &logical.Case{When: []logical.Expr{seen}, Then: marks[:1], Else: marks[1], T: markType}
		t.proceed = b.operator("<>", t.parent[position], marks[0], n.Location)
	}
	t.add(n.CycleMarkColumn, mark)
	t.add(n.CyclePathColumn, t.path(key, position+1))
}
