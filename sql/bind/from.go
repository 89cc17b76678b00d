package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// From binds a FROM list, and adds its items to the namespace.
func (b *binder) From(list []*pg.Node) logical.Node {
	defer b.Nest(len(list))()
	l := b.Level
	var node logical.Node
	for _, n := range list {
		right, entries := b.FromItem(n)
		scope.CheckConflicts(l.Namespace, entries)
		for _, e := range entries {
			e.LateralOnly = true
			l.Namespace = append(l.Namespace, e)
		}
		if node != nil {
			right = &logical.Join{Left: node, Right: right}
		}
		node = right
	}
	for i := range l.Namespace {
		l.Namespace[i].LateralOnly = false
		l.Namespace[i].Forbidden = false
	}
	if node == nil {
		return logical.OneRow()
	}
	return node
}

// FromItem returns the tree of a FROM item, and what it adds to the namespace.
// The last entry has the columns of the whole.
func (b *binder) FromItem(node *pg.Node) (logical.Node, []scope.Entry) {
	var tree logical.Node
	var it *scope.Item
	switch n := node.Node.(type) {
	case *pg.Node_JoinExpr:
		return b.join(n.JoinExpr)
	case *pg.Node_RangeVar:
		tree, it = b.namedItem(n.RangeVar)
	case *pg.Node_RangeSubselect:
		b.Level.Lateral = n.RangeSubselect.Lateral
		rel, query := b.derivedTable(n.RangeSubselect.Subquery.GetSelectStmt())
		b.Level.Lateral = false
		tree = rel.Node
		it = b.NewItem("", rel.Columns, n.RangeSubselect.Alias)
		it.Query = query
	case *pg.Node_RangeFunction:
		tree, it = b.pastItem(n.RangeFunction)
		if it == nil {
			tree, it = b.filesItem(n.RangeFunction)
		}
		if it == nil {
			tree, it = b.segmentsItem(n.RangeFunction)
		}
		if it == nil {
			tree, it = b.functionItem(n.RangeFunction)
		}
	case *pg.Node_JsonTable:
		tree, it = b.json.Table(n.JsonTable)
	case *pg.Node_RangeTableFunc:
		tree, it = b.xml.Table(n.RangeTableFunc)
	case *pg.Node_RangeTableSample:
		tree, it = b.sample(n.RangeTableSample)
	default:
		panic(unsupportedSyntax(node))
	}
	return tree, []scope.Entry{{Item: it}}
}

// withDistinctIDs gives a column that a subquery lists twice a second id, since grouping sets tell the two apart.
func (b *binder) withDistinctIDs(rel scope.Relation) scope.Relation {
	copies := &logical.Compute{Input: rel.Node}
	var seen logical.Set
	for i, c := range rel.Columns {
		if seen.Has(c.ID) {
			rel.Node = copies
			rel.Columns[i].ID = b.Columns.Like(c.ID)
			copies.Add(rel.Columns[i].ID, b.Columns.Ref(c.ID))
		}
		seen.Add(c.ID)
	}
	return rel
}

// namedItem binds a name in FROM: that of a CTE, or else of a relation.
func (b *binder) namedItem(r *pg.RangeVar) (logical.Node, *scope.Item) {
	if r.Schemaname == "" {
		if c := b.FindCTE(r.Relname); c != nil {
			return b.cteItem(c, r)
		}
	}
	if b.IsTransitionTable(r) {
		return b.transitionItem(r)
	}
	node, it := b.RelationItem(r, Read)
	it.Use.Privileges |= catalog.PrivSelect
	return node, it
}

// RelationItem binds a table, view or sequence. Reading a column adds SELECT to
// the item's use; other privileges are the caller's to add.
func (b *binder) RelationItem(r *pg.RangeVar, access Access) (logical.Node, *scope.Item) {
	o, then := b.Open(r, access)
	use := scope.NewUse(o, access, b.Role)
	b.Uses = append(b.Uses, use)
	name := r.Relname
	if r.Alias != nil {
		name = r.Alias.Aliasname
	}
	var node logical.Node
	var scan *logical.Scan
	var query *scope.Level
	var ids []logical.ColumnID
	view, _ := o.(*catalog.View)
	table, _ := o.(*catalog.Table)
	switch {
	case table != nil && access == Read && b.outOfDate(table):
		rel := b.withDistinctIDs(b.storedQuery(table.Query, table.Owner))
		node, ids = rel.Node, rel.IDs()
		b.Transient = true
	case table != nil && (table.HasStorage() || table.IsPartitioned()):
		scan = &logical.Scan{Leaf: b.leafOf(o, name), Table: table, Alias: name}
		for _, c := range table.Columns {
			scan.Stored = append(scan.Stored, c.ID)
		}
		if table.IsPartitioned() {
			b.readPartitions(scan, r)
		}
		node, ids = scan, scan.Columns
	case table != nil && table.TableKind == catalog.ForeignTable:
		node, ids = b.outsideRows(b.foreignScan(table, b.Role), name, fieldsOf(table.Columns))
	case view != nil && view.Query != nil:
		b.InView(view, func(s *pg.SelectStmt) {
			var rel scope.Relation
			rel, query = b.derivedTable(s)
			node, ids = rel.Node, rel.IDs()
		})
		node = build.BehindBarrier(node, view)
	case o.Kind() == catalog.KindIndex:
		panic(pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, o.Head().Name).
			Detail("This operation is not supported for indexes.").At(r.Location))
	default:
		source := &logical.SourceScan{Leaf: b.leafOf(o, name), Source: b.Env.Source(o)}
		for i := range source.Columns {
			source.Positions = append(source.Positions, i)
		}
		node, ids = source, source.Columns
	}
	it := b.NewItem(r.Relname, scope.NamedColumns(use, ids, then), r.Alias)
	it.Object = o
	it.Scan = scan
	it.Query = query
	it.Use = use
	if scan != nil {
		node = b.secure(it, access)
	}
	b.DeparseRelation(r, it, access)
	return node, it
}

// leafOf returns a fresh column for each of a relation's.
func (b *binder) leafOf(o catalog.Object, alias string) (leaf logical.Leaf) {
	for _, c := range catalog.ColumnsOf(o) {
		leaf.Columns = append(leaf.Columns, b.NewColumn(alias, c.Name, c.Type))
	}
	return leaf
}

// outOfDate reports whether a table is an incremental view that only its query can show the transaction.
func (b *binder) outOfDate(table *catalog.Table) bool {
	outOfDate := b.Env.Scope().OutOfDate
	return table.IsIncremental() && !table.Unpopulated && outOfDate != nil && outOfDate(table)
}

// InView runs f on a view's query.
func (b *binder) InView(view *catalog.View, f func(*pg.SelectStmt)) {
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
