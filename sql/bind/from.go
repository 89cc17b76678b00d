package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// from binds a FROM list, and adds its items to the namespace.
func (b *binder) from(list []*pg.Node) logical.Node {
	defer b.nest(len(list))()
	l := b.level
	var node logical.Node
	for _, n := range list {
		right, entries := b.fromItem(n)
		checkConflicts(l.namespace, entries)
		for _, e := range entries {
			e.lateralOnly = true
			l.namespace = append(l.namespace, e)
		}
		if node != nil {
			right = &logical.Join{Left: node, Right: right}
		}
		node = right
	}
	for i := range l.namespace {
		l.namespace[i].lateralOnly, l.namespace[i].forbidden = false, false
	}
	if node == nil {
		return logical.OneRow()
	}
	return node
}

func checkConflicts(left, right []entry) {
	for _, r := range right {
		for _, l := range left {
			if l.name != r.name || l.name == "" {
				continue
			}
			// Tables of one name in two schemas can still be told apart.
			if l.object == nil || r.object == nil || l.aliased || r.aliased || l.object.Head().OID == r.object.Head().OID {
				panic(pgerr.New(pgerr.DuplicateAlias, `table name "%s" specified more than once`, l.name))
			}
		}
	}
}

// fromItem returns the tree of a FROM item, and what it adds to the namespace.
// The last entry has the columns of the whole.
func (b *binder) fromItem(node *pg.Node) (logical.Node, []entry) {
	var tree logical.Node
	var it *item
	switch n := node.Node.(type) {
	case *pg.Node_JoinExpr:
		return b.join(n.JoinExpr)
	case *pg.Node_RangeVar:
		tree, it = b.namedItem(n.RangeVar)
	case *pg.Node_RangeSubselect:
		b.level.lateral = n.RangeSubselect.Lateral
		rel, query := b.derivedTable(n.RangeSubselect.Subquery.GetSelectStmt())
		b.level.lateral = false
		tree, it = rel.node, b.newItem("", rel.columns, n.RangeSubselect.Alias)
		it.query = query
	case *pg.Node_RangeFunction:
		if tree, it = b.pastItem(n.RangeFunction); it == nil {
			tree, it = b.functionItem(n.RangeFunction)
		}
	case *pg.Node_JsonTable:
		tree, it = b.jsonTable(n.JsonTable)
	case *pg.Node_RangeTableSample:
		tree, it = b.sample(n.RangeTableSample)
	default:
		panic(unsupportedSyntax(node))
	}
	return tree, []entry{{item: it}}
}

// withDistinctIDs gives a column that a subquery lists twice a second id, since grouping sets tell the two apart.
func (b *binder) withDistinctIDs(rel relation) relation {
	copies := &logical.Compute{Input: rel.node}
	var seen logical.Set
	for i, c := range rel.columns {
		if seen.Has(c.id) {
			rel.node, rel.columns[i].id = copies, b.columns.Like(c.id)
			copies.Columns, copies.Exprs = append(copies.Columns, rel.columns[i].id), append(copies.Exprs, b.columns.Ref(c.id))
		}
		seen.Add(c.id)
	}
	return rel
}

// NameOf returns the name of a relation in a statement.
func NameOf(r *pg.RangeVar) catalog.QualifiedName {
	return catalog.QualifiedName{Database: r.Catalogname, Schema: r.Schemaname, Name: r.Relname}
}

func rangeVar(name catalog.QualifiedName, location int32) *pg.RangeVar {
	return &pg.RangeVar{Catalogname: name.Database, Schemaname: name.Schema, Relname: name.Name, Location: location}
}

// namedItem binds a name in FROM: that of a CTE, or else of a relation.
func (b *binder) namedItem(r *pg.RangeVar) (logical.Node, *item) {
	if r.Schemaname == "" {
		if c := b.findCTE(r.Relname); c != nil {
			return b.cteItem(c, r)
		}
	}
	node, it := b.relationItem(r, Read)
	it.use.Privileges |= catalog.PrivSelect
	return node, it
}

// open finds a relation and locks it. What it waited for may have been a DROP or a rename.
func (b *binder) open(r *pg.RangeVar, access Access) (catalog.Object, *catalog.Binding) {
	var locked catalog.OID
	for {
		o, then := b.find(catalog.Relations, NameOf(r), r.Location)
		if o == nil {
			panic(pgerr.New(pgerr.UndefinedTable, `relation "%s" does not exist`, NameOf(r)).At(r.Location))
		}
		if o.Head().OID == locked {
			return o, then
		}
		locked = o.Head().OID
		if err := b.env.Lock(locked, access); err != nil {
			panic(pgerr.From(err).At(r.Location))
		}
	}
}

// relationItem binds a table, view or sequence. Reading a column adds SELECT to
// the item's use; other privileges are the caller's to add.
func (b *binder) relationItem(r *pg.RangeVar, access Access) (logical.Node, *item) {
	o, then := b.open(r, access)
	use := newUse(o, access, b.role)
	b.uses = append(b.uses, use)
	name := r.Relname
	if r.Alias != nil {
		name = r.Alias.Aliasname
	}
	defined := catalog.ColumnsOf(o)
	fresh := func() (leaf logical.Leaf) {
		for _, c := range defined {
			leaf.Columns = append(leaf.Columns, b.newColumn(name, c.Name, c.Type))
		}
		return leaf
	}
	var node logical.Node
	var scan *logical.Scan
	var query *level
	var ids []logical.ColumnID
	view, _ := o.(*catalog.View)
	switch table, _ := o.(*catalog.Table); {
	case table != nil && access == Read && b.outOfDate(table):
		rel := b.withDistinctIDs(b.storedQuery(table.Query, table.Owner))
		node, ids, b.transient = rel.node, rel.ids(), true
	case table != nil:
		scan = &logical.Scan{Leaf: fresh(), Table: table, Alias: name}
		for _, c := range defined {
			scan.Stored = append(scan.Stored, c.ID)
		}
		node, ids = scan, scan.Columns
	case view != nil && view.Query != nil:
		b.inView(view, func(s *pg.SelectStmt) {
			var rel relation
			rel, query = b.derivedTable(s)
			node, ids = rel.node, rel.ids()
		})
		node = behindBarrier(node, view)
	case o.Kind() == catalog.KindIndex:
		panic(pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, o.Head().Name).
			Detail("This operation is not supported for indexes.").At(r.Location))
	default:
		source := &logical.SourceScan{Leaf: fresh(), Source: b.env.Source(o)}
		for i := range defined {
			source.Positions = append(source.Positions, i)
		}
		node, ids = source, source.Columns
	}
	it := b.newItem(r.Relname, namedColumns(use, ids, then), r.Alias)
	it.object, it.scan, it.query, it.use = o, scan, query, use
	b.respellRelation(r, it, access)
	return node, it
}

// behindBarrier keeps a query's conditions from the rows that a security_barrier view hides.
func behindBarrier(rows logical.Node, view *catalog.View) logical.Node {
	if !view.Barrier {
		return rows
	}
	return &logical.Barrier{Input: rows, View: view.Name}
}

// outOfDate reports whether a table is an incremental view that only its query can show the transaction.
func (b *binder) outOfDate(table *catalog.Table) bool {
	outOfDate := b.env.Scope().OutOfDate
	return table.IsIncremental() && !table.Unpopulated && outOfDate != nil && outOfDate(table)
}

// inView runs f on a view's query.
func (b *binder) inView(view *catalog.View, f func(*pg.SelectStmt)) {
	if slices.Contains(b.views, view.OID) {
		panic(pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in rules for relation "%s"`, view.Name))
	}
	b.views = append(b.views, view.OID)
	defer func() { b.views = b.views[:len(b.views)-1] }()
	role := view.Owner
	if view.Invoker {
		role = 0
	}
	b.replay(view.Query, role, f)
}
