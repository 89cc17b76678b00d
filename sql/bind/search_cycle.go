package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// traversal computes the columns that SEARCH and CYCLE add to a recursive query.
type traversal struct {
	b *binder
	c *cte
	// parent has the added columns of the work table's row. It is nil in the first term.
	parent []logical.Expr
	row    relation
	names  []string
	values []logical.Expr
	// proceed is false for the children of a row that closes a cycle.
	proceed logical.Expr
}

// traverse gives both terms of a recursive union, and its work table, the columns of SEARCH and CYCLE.
func (b *binder) traverse(c *cte, anchor, step relation) (_, _ relation) {
	if !logical.SetOf(step.node.Output()...).Meets(logical.SetOf(c.workScan.Columns...)) || groups(step.node) {
		panic(pgerr.Unsupported("SEARCH or CYCLE whose recursive term does not select straight from the query itself").At(c.syntax.Location))
	}
	first, next := &traversal{b: b, c: c, row: anchor}, &traversal{b: b, c: c, row: step}
	anchor = first.extend()
	for i, name := range first.names {
		if slices.ContainsFunc(c.columns, func(other column) bool { return other.name == name }) {
			panic(pgerr.New(pgerr.SyntaxError, `column name "%s" already used in WITH query column list`, name).At(c.syntax.Location))
		}
		t := first.values[i].Type()
		own, scanned := b.newColumn(c.syntax.Ctename, name, t), b.newColumn(c.syntax.Ctename, name, t)
		c.columns = append(c.columns, column{name: name, id: own})
		c.workScan.Of, c.workScan.Columns = append(c.workScan.Of, own), append(c.workScan.Columns, scanned)
		next.parent = append(next.parent, b.columns.Ref(scanned))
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

func (t *traversal) extend() relation {
	if search := t.c.syntax.SearchClause; search != nil {
		key := t.key(search.SearchColList, "search", search.Location)
		switch {
		case !search.SearchBreadthFirst:
			t.add(search.SearchSeqColumn, t.path(key, 0))
		case t.parent == nil:
			t.add(search.SearchSeqColumn, t.b.anonymousRow(append([]logical.Expr{logical.Int8(0)}, key...)))
		default:
			depth := t.b.operator("+", t.b.field(t.parent[0], 0), logical.Int8(1), nowhere)
			t.add(search.SearchSeqColumn, t.b.makeRow(append([]logical.Expr{depth}, key...), t.parent[0].Type()))
		}
	}
	if cycle := t.c.syntax.CycleClause; cycle != nil {
		t.cycle(cycle)
	}
	if t.proceed != nil {
		t.row.node = &logical.Filter{Input: t.row.node, Conditions: []logical.Expr{t.proceed}}
	}
	p := t.b.projection(t.row.node)
	for i, value := range t.values {
		t.row.columns = append(t.row.columns, column{name: t.names[i], id: p.add(t.names[i], value)})
	}
	return relation{p.node(), t.row.columns}
}

func (t *traversal) add(name string, value logical.Expr) {
	t.names, t.values = append(t.names, name), append(t.values, value)
}

func (t *traversal) key(names []*pg.Node, clause string, location int32) (key []logical.Expr) {
	for _, name := range parse.Strings(names) {
		at := slices.IndexFunc(t.c.columns[:len(t.row.columns)], func(c column) bool { return c.name == name })
		if at < 0 {
			panic(pgerr.New(pgerr.SyntaxError, `%s column "%s" not in WITH query column list`, clause, name).At(location))
		}
		key = append(key, t.b.comparable(t.b.read(t.row.columns[at]), "equality"))
	}
	return key
}

// path returns the keys from the first term down to this row. The parent's is its added column at a position.
func (t *traversal) path(key []logical.Expr, position int) logical.Expr {
	row := t.b.anonymousRow(key)
	if t.parent == nil {
		return &logical.Call{Fn: function.MakeArray, Args: []logical.Expr{row}, T: arrayOf(row.Type())}
	}
	return t.b.callNamed("array_append", nowhere, t.parent[position], row)
}

func (t *traversal) cycle(n *pg.CTECycleClause) {
	b, position := t.b, len(t.values)
	key := t.key(n.CycleColList, "cycle", n.Location)
	marks, markType := b.unify("CYCLE", []logical.Expr{b.expr(n.CycleMarkValue), b.expr(n.CycleMarkDefault)})
	mark := marks[1]
	if t.parent != nil {
		seen := b.quantified("=", b.anonymousRow(key), t.parent[position+1], false, n.Location)
		mark = &logical.Case{When: []logical.Expr{seen}, Then: marks[:1], Else: marks[1], T: markType}
		t.proceed = b.operator("<>", t.parent[position], marks[0], n.Location)
	}
	t.add(n.CycleMarkColumn, mark)
	t.add(n.CyclePathColumn, t.path(key, position+1))
}
