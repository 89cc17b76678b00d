package dml

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// destination is the table that a statement changes, perhaps through views.
type destination struct {
	table *catalog.Table
	// view is set if table only stands for a view, whose INSTEAD OF triggers make the changes.
	view *catalog.View
	// base has the rows of either. It is scan, which a view lacks.
	base logical.Node
	scan *logical.Scan
	// secured is the table as an item if policies bind the statement, and visible then has the rows that they let through.
	secured *scope.Item
	visible logical.Node
	// row has the scan's id for each of the table's columns, and rowID the row's own.
	row   []logical.ColumnID
	rowID func() logical.ColumnID
	// leaf is its tableoid in a partitioned table, once rowID has been called.
	leaf logical.ColumnID
	// layers are the table and then each view above it. The statement names the last.
	layers []layer
	// item is the last layer as the statement sees it. Its columns start out over row.
	item *scope.Item
	// then has, in stored text, the names that the last layer's columns had.
	then *catalog.Binding
	// events are the changes that the statement names, and assigned the columns that its SET lists have so far.
	events   catalog.Event
	assigned []catalog.ColumnID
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
func (b *Binder) openDestination(r *pg.RangeVar, access scope.Access, events catalog.Event) *destination {
	if b.queries.IsTransitionTable(r) {
		panic(pgerr.New(pgerr.FeatureNotSupported, `relation "%s" cannot be the target of a modifying statement`, r.Relname))
	}
	o, then := b.Open(r, access)
	if o.Head().OID < catalog.FirstUserOID {
		panic(pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system catalog`, r.Relname))
	}
	if view, ok := o.(*catalog.View); ok {
		if b.changedByTriggers(view, events) {
			return b.insteadOfView(view, r, then, access, events)
		}
		return b.throughView(view, r, then, access, events)
	}
	if table, ok := o.(*catalog.Table); ok && table.Foreign != nil && !table.IsExternal() {
		panic(pgerr.Unsupported(`changing foreign table "%s" other than by an INSERT or a COPY that names it`, r.Relname))
	}
	if o.Kind() != catalog.KindTable {
		panic(pgerr.New(pgerr.WrongObjectType, `cannot change %s "%s"`, o.Kind(), r.Relname))
	}
	visible, it := b.queries.RelationItem(r, access)
	scan := it.Scan
	d := &destination{
		table: scan.Table, base: scan, scan: scan, row: slices.Clone(scan.Columns), item: it, then: then, events: events,
		layers: []layer{{object: o, role: b.Role, positions: identity(len(scan.Columns))}},
	}
	d.rowID = func() logical.ColumnID {
		if scan.Partitions != nil {
			d.leaf = b.Leaf(it)
		}
		return b.RowID(it)
	}
	if it.Visible != nil {
		d.secured, d.visible = new(*it), visible // the statement goes on to change its item
	}
	return d
}

func (d *destination) named() layer { return d.layers[len(d.layers)-1] }

// assignedPosition returns the place in the table of the column that an INSERT or UPDATE names.
func (b *Binder) assignedPosition(d *destination, verb string, res *pg.ResTarget) int {
	relation, name := d.named().object, res.Name
	if d.then != nil {
		if at := slices.IndexFunc(d.then.Columns, func(c catalog.NamedColumn) bool { return c.Name == name }); at >= 0 {
			now := catalog.ColumnsOf(relation)
			name = now[slices.IndexFunc(now, func(c catalog.Column) bool { return c.ID == d.then.Columns[at].ID })].Name
		}
	}
	b.Deparser.Edit(func() { res.Name = name })
	return b.writtenPosition(d, verb, scope.ColumnPosition(relation, name, res.Location))
}

// writtenPosition returns the place in the table of a column of the relation that the statement names.
func (b *Binder) writtenPosition(d *destination, verb string, column int) int {
	named := d.named()
	written := catalog.ColumnsOf(named.object)[column]
	b.Names.DependOn(named.object.Head().OID, written.ID)
	at := named.positions[column]
	if at < 0 {
		panic(pgerr.New(pgerr.FeatureNotSupported, `cannot %s column "%s" of view "%s"`, verb, written.Name, named.object.Head().Name).
			Detail("View columns that are not columns of their base relation are not updatable."))
	}
	return at
}

// need notes that the statement needs a privilege on every layer, or on the columns at some places in the table.
func (b *Binder) need(d *destination, privilege catalog.Privilege, positions []int) {
	b.Uses = append(b.Uses, d.uses(privilege, positions)...)
}

func (d *destination) uses(privilege catalog.Privilege, positions []int) (uses []*scope.Use) {
	for _, l := range d.layers {
		use := scope.NewUse(l.object, scope.Write, l.role)
		use.Privileges = privilege
		for i, c := range catalog.ColumnsOf(l.object) {
			if slices.Contains(positions, l.positions[i]) {
				use.Need(privilege, c.ID)
			}
		}
		uses = append(uses, use)
	}
	return uses
}

// rows returns those of the table that are seen through the views.
func (d *destination) rows() logical.Node {
	node := d.base
	if d.secured != nil {
		node = d.visible
	}
	for _, l := range d.layers[1:] {
		node = build.BehindBarrier(build.Filter(node, slices.Clone(l.conditions)), l.object.(*catalog.View))
	}
	return node
}

// over returns e, which reads the destination's row and has no subquery, over another row of the table.
func (b *Binder) over(d *destination, row []logical.ColumnID, e logical.Expr) logical.Expr {
	return logical.Rewrite(e, func(e logical.Expr) logical.Expr {
		c, ok := e.(*logical.Column)
		switch {
		case ok && slices.Contains(d.row, c.ID):
			return b.Columns.Ref(row[slices.Index(d.row, c.ID)])
		case ok && d.scan != nil && slices.Contains(d.scan.Columns, c.ID):
			panic(pgerr.Unsupported("a view's system column in a row that is being written"))
		}
		return e
	})
}

// columnsOver returns the columns of the destination's item over another row of the table.
func (b *Binder) columnsOver(d *destination, row []logical.ColumnID) []scope.Column {
	columns := slices.Clone(d.item.Columns)
	for i, c := range columns {
		if c.Computed == nil {
			columns[i].ID = row[slices.Index(d.row, c.ID)]
		} else if !logical.HasSubquery(c.Computed) {
			columns[i].Computed = b.over(d, row, c.Computed)
		}
	}
	return columns
}

// UpdatableColumns reports which of a relation's columns a statement may write. It takes
// account of INSTEAD OF triggers on the given event, if that is not zero.
func (b *Binder) UpdatableColumns(relation catalog.Object, events catalog.Event) (updatable []bool) {
	b.Enter()
	defer b.Leave()
	d := b.openDestination(syntax.RangeVar(b.Env.Scope().FullName(relation), syntax.Nowhere), scope.Read, events)
	for _, at := range d.named().positions {
		updatable = append(updatable, at >= 0)
	}
	return updatable
}
