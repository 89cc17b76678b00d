package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// destination is the table that a statement changes, perhaps through views.
type destination struct {
	table *catalog.Table
	scan  *logical.Scan
	// row has the scan's id for each of the table's columns, and rowID the row's own.
	row   []logical.ColumnID
	rowID func() logical.ColumnID
	// layers are the table and then each view above it. The statement names the last.
	layers []layer
	// item is the last layer as the statement sees it. Its columns start out over row.
	item *item
	// then has, in stored text, the names that the last layer's columns had.
	then *catalog.Binding
}

// layer is a destination's table, or one of its views.
type layer struct {
	object catalog.Object
	// role is whose privileges count on it.
	role catalog.OID
	// positions has, for each of its columns, the place in the table, or -1 if it is computed.
	positions []int
	// conditions are a view's WHERE, over the destination's row.
	conditions []logical.Expr
}

// openDestination binds what a statement changes. It is not yet in the namespace.
func (b *binder) openDestination(r *pg.RangeVar, access Access) *destination {
	o, then := b.open(r, access)
	if o.Head().OID < catalog.FirstUserOID {
		panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, r.Relname))
	}
	if view, ok := o.(*catalog.View); ok {
		return b.throughView(view, r, then, access)
	}
	if o.Kind() != catalog.KindTable {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot change %s "%s"`, o.Kind(), r.Relname))
	}
	_, it := b.relationItem(r, access)
	scan, positions := it.scan, make([]int, len(it.scan.Columns))
	for i := range positions {
		positions[i] = i
	}
	return &destination{
		table: scan.Table, scan: scan, row: slices.Clone(scan.Columns), item: it, then: then,
		layers: []layer{{object: o, role: b.role, positions: positions}},
		rowID:  func() logical.ColumnID { return b.rowID(it) },
	}
}

// throughView returns the destination beneath a view whose rows are those of one relation.
func (b *binder) throughView(view *catalog.View, r *pg.RangeVar, then *catalog.Binding, access Access) (d *destination) {
	top := layer{object: view, role: b.role}
	var values []logical.Expr
	b.inView(view, func(s *pg.SelectStmt) {
		l := b.enter()
		defer b.leave()
		if obstacle := b.obstacleToChanges(s); obstacle != "" {
			panic(errNotUpdatable(view, obstacle))
		}
		d = b.openDestination(s.FromClause[0].GetRangeVar(), access)
		l.namespace = []entry{{item: d.item}}
		top.conditions = b.conditions(s.WhereClause)
		b.declareWindows(s.WindowClause)
		defer b.within(selectClause)()
		list := &targetList{targets: b.targets(s.TargetList), visible: len(view.Columns)}
		b.orderBy(list, s.SortClause) // which may hide an aggregate
		for _, t := range list.targets[:list.visible] {
			values = append(values, b.typed(t.expr))
		}
		if len(l.aggregates)+len(l.windows)+len(l.setCalls) > 0 {
			panic(errNotUpdatable(view, "return aggregate, window or set-returning functions"))
		}
	})
	use, ids := newUse(view, access, b.role), make([]logical.ColumnID, len(values))
	b.uses = append(b.uses, use)
	for i, e := range values {
		if plain, ok := e.(*logical.Column); ok && slices.Contains(d.row, plain.ID) {
			ids[i] = plain.ID
		}
		top.positions = append(top.positions, slices.Index(d.row, ids[i]))
	}
	columns := namedColumns(use, ids, then)
	for i, c := range columns {
		if c.id == 0 {
			columns[i].computed = values[c.number-1]
		}
	}
	d.layers, d.item = append(d.layers, top), b.newItem(r.Relname, columns, r.Alias)
	d.item.object, d.then = view, then
	b.respellRelation(r, d.item, access)
	return d
}

// obstacleToChanges returns what, if anything, keeps a query's rows from being those of one relation.
func (b *binder) obstacleToChanges(s *pg.SelectStmt) string {
	switch {
	case s.DistinctClause != nil:
		return "contain DISTINCT"
	case s.GroupClause != nil || s.HavingClause != nil:
		return "contain GROUP BY or HAVING"
	case s.Larg != nil:
		return "contain UNION, INTERSECT or EXCEPT"
	case s.WithClause != nil:
		return "contain WITH"
	case s.LimitCount != nil || s.LimitOffset != nil:
		return "contain LIMIT or OFFSET"
	case len(s.FromClause) == 1 && s.FromClause[0].GetRangeVar() != nil:
		o, _ := b.find(catalog.Relations, NameOf(s.FromClause[0].GetRangeVar()), nowhere)
		if o != nil && (o.Kind() == catalog.KindTable || o.Kind() == catalog.KindView) {
			return ""
		}
	}
	return "do not select from a single table or view"
}

func errNotUpdatable(view *catalog.View, obstacle string) *pgerr.Error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `cannot change view "%s"`, view.Name).
		Detail("Views that %s are not automatically updatable.", obstacle)
}

// UpdatableColumns reports which of a relation's columns a statement may write. It
// fails, and says why, if no statement can change the relation at all.
func UpdatableColumns(env Env, relation catalog.Object) (updatable []bool, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	b.enter()
	for _, at := range b.openDestination(rangeVar(env.Scope().FullName(relation), nowhere), Read).named().positions {
		updatable = append(updatable, at >= 0)
	}
	return updatable, nil
}

func (d *destination) named() layer { return d.layers[len(d.layers)-1] }

// columnPosition returns the place in a relation of the column that a statement writes.
func columnPosition(relation catalog.Object, name string, location int32) int {
	at := slices.IndexFunc(catalog.ColumnsOf(relation), func(c catalog.Column) bool { return c.Name == name })
	if at < 0 {
		panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" of relation "%s" does not exist`, name, relation.Head().Name).At(location))
	}
	return at
}

// assignedPosition returns the place in the table of the column that an INSERT or UPDATE names.
func (b *binder) assignedPosition(d *destination, verb string, res *pg.ResTarget) int {
	relation, name := d.named().object, res.Name
	if d.then != nil {
		if at := slices.IndexFunc(d.then.Columns, func(c catalog.NamedColumn) bool { return c.Name == name }); at >= 0 {
			now := catalog.ColumnsOf(relation)
			name = now[slices.IndexFunc(now, func(c catalog.Column) bool { return c.ID == d.then.Columns[at].ID })].Name
		}
	}
	b.respelling.edit(func() { res.Name = name })
	return b.writtenPosition(d, verb, columnPosition(relation, name, res.Location))
}

// writtenPosition returns the place in the table of a column of the relation that the statement names.
func (b *binder) writtenPosition(d *destination, verb string, column int) int {
	named := d.named()
	written := catalog.ColumnsOf(named.object)[column]
	b.dependOn(named.object.Head().OID, written.ID)
	at := named.positions[column]
	if at < 0 {
		panic(pgerr.New(pgerr.FeatureNotSupported, `cannot %s column "%s" of view "%s"`, verb, written.Name, named.object.Head().Name).
			Detail("View columns that are not columns of their base relation are not updatable."))
	}
	return at
}

// need notes that the statement needs a privilege on every layer, or on the columns at some places in the table.
func (b *binder) need(d *destination, privilege catalog.Privilege, positions []int) {
	b.uses = append(b.uses, d.uses(privilege, positions)...)
}

func (d *destination) uses(privilege catalog.Privilege, positions []int) (uses []*Use) {
	for _, l := range d.layers {
		use := newUse(l.object, Write, l.role)
		use.Privileges = privilege
		for i, c := range catalog.ColumnsOf(l.object) {
			if slices.Contains(positions, l.positions[i]) {
				use.need(privilege, c.ID)
			}
		}
		uses = append(uses, use)
	}
	return uses
}

// rows returns those of the table that are seen through the views.
func (d *destination) rows() logical.Node {
	var node logical.Node = d.scan
	for _, l := range d.layers[1:] {
		node = behindBarrier(filter(node, slices.Clone(l.conditions)), l.object.(*catalog.View))
	}
	return node
}

// over returns e, which reads the destination's row and has no subquery, over another row of the table.
func (b *binder) over(d *destination, row []logical.ColumnID, e logical.Expr) logical.Expr {
	return logical.Rewrite(e, func(e logical.Expr) logical.Expr {
		c, ok := e.(*logical.Column)
		switch {
		case !ok || !slices.Contains(d.scan.Columns, c.ID):
			return e
		case !slices.Contains(d.row, c.ID):
			panic(pgerr.Unsupported("a view's system column in a row that is being written"))
		}
		return b.columns.Ref(row[slices.Index(d.row, c.ID)])
	})
}

// columnsOver returns the columns of the destination's item over another row of the table.
func (b *binder) columnsOver(d *destination, row []logical.ColumnID) []column {
	columns := slices.Clone(d.item.columns)
	for i, c := range columns {
		if c.computed == nil {
			columns[i].id = row[slices.Index(d.row, c.id)]
		} else if !hasSubquery(c.computed) {
			columns[i].computed = b.over(d, row, c.computed)
		}
	}
	return columns
}

// checkOptions returns the conditions of views WITH CHECK OPTION, as checks of a row of the table.
func (b *binder) checkOptions(d *destination, row []logical.ColumnID) (checks []logical.Check) {
	cascaded := false
	for _, l := range slices.Backward(d.layers[1:]) {
		view := l.object.(*catalog.View)
		if cascaded = cascaded || view.CheckOption == catalog.CheckCascaded; !cascaded && view.CheckOption == "" || l.conditions == nil {
			continue
		}
		condition := and(l.conditions...)
		if hasSubquery(condition) {
			panic(pgerr.Unsupported("WITH CHECK OPTION over a subquery"))
		}
		holds := &logical.Coalesce{Args: []logical.Expr{b.over(d, row, condition), logical.False}, T: types.Bool}
		checks = slices.Insert(checks, 0, logical.Check{View: view.Name, Expr: holds})
	}
	return checks
}
