package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func (b *binder) declareWindows(defs []*pg.Node) {
	for _, n := range defs {
		def := n.GetWindowDef()
		if b.Level.WindowNamed(def.Name) != nil {
			panic(pgerr.New(pgerr.WindowingError, `window "%s" is already defined`, def.Name).At(def.Location))
		}
		b.Level.WindowDefs = append(b.Level.WindowDefs, b.inheritWindow(def))
	}
}

// checkUnusedWindows reports the errors of named windows, whether or not a call uses them.
func (b *binder) checkUnusedWindows() {
	for _, def := range b.Level.WindowDefs {
		b.frame(def, b.windowKeys(def))
	}
}

func (b *binder) requireWindow(name string, location int32) *pg.WindowDef {
	def := b.Level.WindowNamed(name)
	if def == nil {
		panic(pgerr.New(pgerr.UndefinedObject, `window "%s" does not exist`, name).At(location))
	}
	return def
}

// inheritWindow returns def with the clauses of the window that it copies.
func (b *binder) inheritWindow(def *pg.WindowDef) *pg.WindowDef {
	if def.Refname == "" {
		return def
	}
	base := b.requireWindow(def.Refname, def.Location)
	refuse := func(format string) { panic(pgerr.New(pgerr.WindowingError, format, def.Refname).At(def.Location)) }
	switch {
	case def.PartitionClause != nil:
		refuse(`cannot override PARTITION BY clause of window "%s"`)
	case def.OrderClause != nil && base.OrderClause != nil:
		refuse(`cannot override ORDER BY clause of window "%s"`)
	case base.FrameOptions&parse.FrameGiven != 0:
		refuse(`cannot copy window "%s" because it has a frame clause`)
	}
	return &pg.WindowDef{
		Name: def.Name, PartitionClause: base.PartitionClause, OrderClause: slices.Concat(base.OrderClause, def.OrderClause),
		FrameOptions: def.FrameOptions, StartOffset: def.StartOffset, EndOffset: def.EndOffset, Location: def.Location,
	}
}

func (b *binder) windowKeys(def *pg.WindowDef) *scope.Window {
	defer b.Within(scope.WindowClause)()
	w := &scope.Window{Order: b.sortExprs(def.OrderClause)}
	for _, n := range def.PartitionClause {
		w.Partition = append(w.Partition, b.coerce.Comparable(b.Expr(n), "equality"))
	}
	return w
}

// windowCall registers a call with OVER, and returns the column of its result.
func (b *binder) windowCall(n *pg.FuncCall, call *logical.Call) logical.Expr {
	b.checkWindowCall(n, call)
	def := n.Over
	switch {
	case def.Name != "":
		def = b.requireWindow(def.Name, def.Location)
	case def.Refname != "" && def.PartitionClause == nil && def.OrderClause == nil && def.FrameOptions&parse.FrameGiven == 0:
		def = b.requireWindow(def.Refname, def.Location) // in Greenplum, OVER (w) has w's frame too
	}
	def = b.inheritWindow(def)
	w := b.windowKeys(def)
	added := logical.WindowCall{Fn: call.Fn, Args: call.Args, Filter: b.aggregateFilter(n), Frame: b.frame(def, w), IgnoresNulls: parse.IgnoresNulls(n)}
	if n.AggDistinct {
		return b.distinctWindowCall(n, def, w, added, call.T)
	}
	return b.addWindowCall(b.shareWindow(w, 0), added, call.T)
}

// distinctWindowCall binds Greenplum's aggregate of a partition's distinct values, as that of the first row to have each:
//
//	count(DISTINCT a) OVER (PARTITION BY b)
//	=> count(a) FILTER (WHERE row_number() OVER (PARTITION BY b, a) = 1) OVER (PARTITION BY b)
func (b *binder) distinctWindowCall(n *pg.FuncCall, def *pg.WindowDef, w *scope.Window, call logical.WindowCall, t types.T) logical.Expr {
	switch {
	case call.Fn.Aggregate == nil || def.OrderClause != nil || def.FrameOptions&parse.FrameGiven != 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "DISTINCT is implemented only for an aggregate over a window without an order or a frame").At(n.Location))
	case slices.ContainsFunc(call.Args[1:], func(arg logical.Expr) bool { return !logical.Reads(arg).Empty() }):
		panic(pgerr.New(pgerr.WindowingError, "DISTINCT is supported only for single-argument window aggregates").At(n.Location))
	case logical.IsVolatile(call.Args[0]) || call.Filter != nil && logical.IsVolatile(call.Filter):
		panic(pgerr.Unsupported("DISTINCT over a window with a volatile argument").At(n.Location))
	}
	value := b.coerce.Comparable(call.Args[0], "equality")
	keys := []logical.Expr{value}
	if call.Filter != nil {
		keys = []logical.Expr{call.Filter, &logical.Case{When: []logical.Expr{call.Filter}, Then: keys, Else: logical.Null(value.Type()), T: value.Type()}}
	}
	byValue := b.shareWindow(&scope.Window{Partition: slices.Concat(w.Partition, keys)}, 0)
	rowNumber := logical.WindowCall{Fn: function.Builtin("row_number").Overload, Frame: logical.DefaultFrame}
	var isFirst logical.Expr = &logical.Compare{Op: function.Equal, Left: b.addWindowCall(byValue, rowNumber, types.Int8), Right: logical.Int8(1)}
	if call.Filter != nil {
		isFirst = build.And(isFirst, call.Filter)
	}
	call.Filter = isFirst
	return b.addWindowCall(b.shareWindow(w, slices.Index(b.Level.Windows, byValue)+1), call, t)
}

// addWindowCall returns the column of a call's result, which one that is just like it shares.
func (b *binder) addWindowCall(w *scope.Window, added logical.WindowCall, t types.T) logical.Expr {
	for _, other := range w.Calls {
		sameCall := other.Fn == added.Fn && sameExprs(other.Args, added.Args) && sameOptional(other.Filter, added.Filter)
		if sameCall && sameFrame(other.Frame, added.Frame) && other.IgnoresNulls == added.IgnoresNulls {
			return b.Columns.Ref(other.Column)
		}
	}
	added.Column = b.PendingColumn(b.Level, added.Fn.Name, t)
	w.Calls = append(w.Calls, added)
	return b.Columns.Ref(added.Column)
}

// checkWindowCall refuses a call with OVER that is misplaced, or has clauses or arguments that it cannot.
func (b *binder) checkWindowCall(n *pg.FuncCall, call *logical.Call) {
	l := b.Level
	switch {
	case !l.Clause.Windows:
		panic(pgerr.New(pgerr.WindowingError, "window functions are not allowed in %s", l.Clause.Name).At(n.Location))
	case parse.IgnoresNulls(n) && call.Fn.Aggregate != nil:
		panic(parse.ErrNullTreatment(n.Location))
	case n.AggWithinGroup:
		panic(pgerr.New(pgerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", call.Fn.Name).At(n.Location))
	case n.AggOrder != nil:
		panic(pgerr.New(pgerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions").At(n.Location))
	case n.AggFilter != nil && call.Fn.Aggregate == nil:
		panic(pgerr.New(pgerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions").At(n.Location))
	}
	for _, arg := range call.Args {
		if b.ReadsWindow(arg) {
			panic(pgerr.New(pgerr.WindowingError, "window function calls cannot be nested").At(b.PendingAt(l, arg)))
		}
		if b.ReadsSetCall(arg) {
			panic(pgerr.New(pgerr.FeatureNotSupported, "window function calls cannot contain set-returning function calls").
				Hint(lateralHint).At(b.PendingAt(l, arg)))
		}
	}
}

// applyWindows computes the level's window calls.
func (b *binder) applyWindows(node logical.Node) logical.Node {
	for _, w := range b.Level.Windows {
		keys := slices.Clone(w.Partition)
		for _, key := range w.Order {
			keys = append(keys, key.Expr)
		}
		p := b.Projection(b.Expand(node, b.SetCallsFor(keys)))
		n := &logical.Window{Calls: w.Calls}
		for _, e := range w.Partition {
			if id := p.Add("", e); !slices.Contains(n.PartitionBy, id) {
				n.PartitionBy = append(n.PartitionBy, id)
			}
		}
		for _, key := range w.Order {
			key.Column = p.Add("", key.Expr)
			n.OrderBy = append(n.OrderBy, key.SortKey)
		}
		n.Input, n.OrderBy = b.inCollatedOrder(p.Node(), n.OrderBy)
		node = n
	}
	return node
}

// shareWindow returns the level's window with the keys of w, so that their calls share one sort.
// It adds w if there is none from the given place on, in the order in which they are computed.
func (b *binder) shareWindow(w *scope.Window, from int) *scope.Window {
	for _, other := range b.Level.Windows[from:] {
		if sameExprs(other.Partition, w.Partition) && sameOrder(other.Order, w.Order) {
			return other
		}
	}
	b.Level.Windows = append(b.Level.Windows, w)
	return w
}
