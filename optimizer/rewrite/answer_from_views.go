package rewrite

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// Views finds the incremental views that could stand in for tables.
type Views interface {
	// Over returns those that read just the given tables, which are in the order of their OIDs and may repeat.
	Over(tables []*catalog.Table) []*catalog.Table
	// Query binds a view's query, or returns nil.
	Query(view *catalog.Table) *logical.Query
	// Claim reports whether the statement may read a view in place of that query. If so, it is about to.
	Claim(view *catalog.Table) bool
	// LeadsIndex reports whether rows can be looked up by a column.
	LeadsIndex(*catalog.Table, catalog.ColumnID) bool
}

// answerFromViews reads an incremental view in place of the joins and the grouping that it keeps.
//
//	Aggregate(k, sum(a), Filter(p AND q, x)) => Aggregate(k, sum(s), Filter(q, v)),
//	    if v is Aggregate(k and more, s = sum(a), Filter(p, x)), and q reads only its keys
//
// It would be wrong if the view lacked a row: so it must join the same tables, and have no condition
// that the query's do not imply. A policy is a Barrier, which no block holds, so it is never passed by.
func (r *rewriter) answerFromViews() {
	if r.Views == nil {
		return
	}
	r.rewriteNodes(func(n logical.Node) logical.Node {
		switch n := n.(type) {
		case *logical.Aggregate:
			return r.fromView(n, n.Input, func(m *viewMatch) logical.Node { return m.aggregate(n) })
		case *logical.GroupingSets:
			return r.fromView(n, n.Input, func(m *viewMatch) logical.Node { return m.groupingSets(n) })
		}
		return n
	})
	r.answerRowsFromView(&r.query.Root, logical.SetOf(r.query.Result...))
}

// answerRowsFromView does so for a query without grouping, of which some columns are needed.
func (r *rewriter) answerRowsFromView(place *logical.Node, needed logical.Set) {
	switch n := (*place).(type) {
	case *logical.Sort, *logical.Limit:
		r.answerRowsFromView(n.Inputs()[0], needed.Union(logical.NodeReads(n)))
	default:
		*place = r.fromView(n, n, func(m *viewMatch) logical.Node {
			if m.view.grouping != nil {
				return nil
			}
			return m.rows(needed.List())
		})
	}
}

// fromView returns what answer makes of the smallest view that serves for a block, or else n.
func (r *rewriter) fromView(n, root logical.Node, answer func(*viewMatch) logical.Node) logical.Node {
	b := blockOf(root)
	if b == nil || !hasPlainExprs(n) {
		return n
	}
	views := r.Views.Over(sliceutil.Map(b.scans, func(s *logical.Scan) *catalog.Table { return s.Table }))
	slices.SortStableFunc(views, func(x, y *catalog.Table) int { return cmp.Compare(r.TableRows(x), r.TableRows(y)) })
	for _, view := range views {
		m := r.match(b, r.defineView(view))
		if m == nil {
			continue
		}
		if answered := answer(m); answered != nil && m.isWorthIt() && r.Views.Claim(view) {
			return answered
		}
	}
	return n
}

// viewDefinition is a view's query as a block, perhaps grouped. Its columns are numbered apart from the statement's.
type viewDefinition struct {
	table *catalog.Table
	*block
	columns  *logical.Columns
	grouping *logical.Aggregate
	// outputs has an expression for each of the table's columns, over the grouping's or else the scans'.
	outputs []logical.Expr
}

// defineView returns nil for a view of another form.
func (r *rewriter) defineView(view *catalog.Table) *viewDefinition {
	q := r.Views.Query(view)
	if q == nil {
		return nil
	}
	own := &rewriter{Options: Options{Env: r.Env}, query: q, columns: q.Columns, eval: r.eval}
	own.inlineCTEs()
	own.simplifyExprs()
	v := &viewDefinition{table: view, columns: q.Columns, outputs: own.refs(q.Result)}
	root := q.Root
	for {
		compute, ok := root.(*logical.Compute)
		if !ok || !hasPlainExprs(compute) {
			break
		}
		v.outputs = substituting(compute.Columns, compute.Exprs).applyAll(v.outputs)
		root = compute.Input
	}
	if grouping, ok := root.(*logical.Aggregate); ok {
		if !hasPlainExprs(grouping) {
			return nil
		}
		v.grouping = grouping
		root = grouping.Input
	}
	v.block = blockOf(root)
	if v.block == nil {
		return nil
	}
	return v
}

// viewMatch is a view that has all the rows of a block. Its expressions are over the block's scans.
type viewMatch struct {
	*rewriter
	block *block
	view  *viewDefinition
	scan  *logical.Scan
	// values are what the view keeps of each row, or the keys of each group. keys also has those that it leaves out.
	values []keptValue
	keys   []logical.Expr
	calls  []keptCall
	// residual are the conditions that the view has not applied.
	residual []logical.Expr
}

type keptValue struct {
	expr   logical.Expr
	column *logical.Column
}

type keptCall struct {
	logical.AggregateCall
	column *logical.Column
}

// match returns nil if a view, which may be nil, may lack some of a block's rows.
func (r *rewriter) match(b *block, v *viewDefinition) *viewMatch {
	if v == nil || !slices.EqualFunc(b.scans, v.scans, func(x, y *logical.Scan) bool { return x.Table.OID == y.Table.OID }) {
		return nil
	}
	ours := substitution{}
	for i, theirs := range v.scans {
		for j, id := range theirs.Columns {
			at := slices.Index(b.scans[i].Stored, theirs.Stored[j])
			if at < 0 {
				return nil
			}
			ours[id] = r.columns.Ref(b.scans[i].Columns[at])
		}
	}
	overScans := func(e logical.Expr) logical.Expr { return ours.apply(v.computed.apply(e)) }
	applied := ours.applyAll(v.conditions)
	for _, condition := range applied {
		if !hasCondition(b.conditions, condition) && !scalar.Implies(b.conditions, condition) {
			return nil
		}
	}
	m := &viewMatch{rewriter: r, block: b, view: v, scan: &logical.Scan{Table: v.table, Alias: v.table.Name}}
	m.residual = slices.DeleteFunc(slices.Clone(b.conditions), func(e logical.Expr) bool { return hasCondition(applied, e) })
	if v.grouping != nil {
		m.keys = sliceutil.Map(v.grouping.Keys, func(id logical.ColumnID) logical.Expr { return overScans(v.columns.Ref(id)) })
	}
	for i, output := range v.outputs {
		m.keep(&v.table.Columns[i], output, overScans)
	}
	return m
}

// keep notes what one of the view's columns holds, if that is of use.
func (m *viewMatch) keep(stored *catalog.Column, output logical.Expr, overScans func(logical.Expr) logical.Expr) {
	if t := output.Type(); !t.Is(stored.Type) || t.Mod != stored.Type.Mod {
		return
	}
	column := m.columns.Ref(m.columns.New(m.scan.Alias, stored.Name, output.Type()))
	m.scan.Columns = append(m.scan.Columns, column.ID)
	m.scan.Stored = append(m.scan.Stored, stored.ID)
	grouping := m.view.grouping
	read, isColumn := output.(*logical.Column)
	switch {
	case grouping == nil || isColumn && slices.Contains(grouping.Keys, read.ID):
		m.values = append(m.values, keptValue{overScans(output), column})
	case isColumn:
		at := slices.IndexFunc(grouping.Calls, func(c logical.AggregateCall) bool { return c.Column == read.ID })
		m.calls = append(m.calls, keptCall{m.normalized(grouping.Calls[at], overScans), column})
	}
}

// overView returns an expression of the block's as one of the view's columns, or nil if those do not tell.
func (m *viewMatch) overView(e logical.Expr) logical.Expr {
	var translate func(e logical.Expr, isWhole bool) logical.Expr
	translate = func(e logical.Expr, isWhole bool) logical.Expr {
		// A group has one spelling of its key, where its rows may have several.
		mayStandIn := isWhole || m.view.grouping == nil || vector.HasOneSpelling(e.Type().Underlying())
		if at := slices.IndexFunc(m.values, func(v keptValue) bool { return logical.Same(v.expr, e) }); at >= 0 && mayStandIn {
			return m.values[at].column
		}
		return logical.MapOperands(e, func(operand logical.Expr) logical.Expr { return translate(operand, false) })
	}
	e = translate(e, true)
	if logical.Reads(e).Meets(m.block.scanned()) {
		return nil
	}
	return e
}

// rows returns the view's rows that pass the residual conditions, with some of the block's columns, or nil.
func (m *viewMatch) rows(ids []logical.ColumnID) logical.Node {
	conditions := sliceutil.Map(m.residual, m.overView)
	compute := &logical.Compute{}
	for _, id := range logical.SetOf(ids...).List() {
		if m.block.computed[id] != nil || m.block.scanned().Has(id) { // or it is an outer query's
			compute.Add(id, m.overView(m.block.computed.apply(m.columns.Ref(id))))
		}
	}
	if slices.Contains(conditions, nil) || slices.Contains(compute.Exprs, nil) {
		return nil
	}
	compute.Input = scalar.Filtered(m.scan, conditions)
	return compute
}

// isWorthIt leaves to the tables what they do as well: a view that is no smaller, or rows that an index may find.
func (m *viewMatch) isWorthIt() bool {
	const fewRows = 4096
	tableRows := 0.0
	for _, scan := range m.block.scans {
		tableRows += m.TableRows(scan.Table)
	}
	mayLookUp := slices.ContainsFunc(logical.Reads(m.residual...).List(), func(id logical.ColumnID) bool {
		table, column := m.block.stored(m.columns.Ref(id))
		return column != nil && m.Views.LeadsIndex(table, column.ID)
	})
	rows := m.TableRows(m.view.table)
	isSmallSummary := m.view.grouping != nil && rows <= fewRows
	return rows <= tableRows && (isSmallSummary || !mayLookUp)
}
