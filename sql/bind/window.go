package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// window is the calls of a level that share a partitioning and an order.
type window struct {
	partition []logical.Expr
	order     []sortExpr
	calls     []logical.WindowCall
}

func (w *window) visit(f func(*logical.Expr)) {
	for i := range w.partition {
		f(&w.partition[i])
	}
	for i := range w.order {
		f(&w.order[i].expr)
	}
	(&logical.Window{Calls: w.calls}).Visit(logical.Visitor{Expr: f})
}

func (b *binder) declareWindows(defs []*pg.Node) {
	for _, n := range defs {
		def := n.GetWindowDef()
		if b.level.windowNamed(def.Name) != nil {
			panic(pgerr.New(pgerr.WindowingError, `window "%s" is already defined`, def.Name).At(def.Location))
		}
		b.level.windowDefs = append(b.level.windowDefs, b.inheritWindow(def))
	}
}

// checkUnusedWindows reports the errors of named windows, whether or not a call uses them.
func (b *binder) checkUnusedWindows() {
	for _, def := range b.level.windowDefs {
		b.frame(def, b.windowKeys(def))
	}
}

func (l *level) windowNamed(name string) *pg.WindowDef {
	for _, def := range l.windowDefs {
		if def.Name == name {
			return def
		}
	}
	return nil
}

func (b *binder) requireWindow(name string, location int32) *pg.WindowDef {
	def := b.level.windowNamed(name)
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

func (b *binder) windowKeys(def *pg.WindowDef) *window {
	defer b.within(windowClause)()
	w := &window{order: b.sortExprs(def.OrderClause)}
	for _, n := range def.PartitionClause {
		w.partition = append(w.partition, b.comparable(b.expr(n), "equality"))
	}
	return w
}

// windowCall registers a call with OVER, and returns the column of its result.
func (b *binder) windowCall(n *pg.FuncCall, call *logical.Call) logical.Expr {
	l := b.level
	switch {
	case !l.clause.windows:
		panic(pgerr.New(pgerr.WindowingError, "window functions are not allowed in %s", l.clause.name).At(n.Location))
	case n.AggDistinct:
		panic(pgerr.New(pgerr.FeatureNotSupported, "DISTINCT is not implemented for window functions").At(n.Location))
	case n.AggWithinGroup:
		panic(pgerr.New(pgerr.FeatureNotSupported, "OVER is not supported for ordered-set aggregate %s", call.Fn.Name).At(n.Location))
	case n.AggOrder != nil:
		panic(pgerr.New(pgerr.FeatureNotSupported, "aggregate ORDER BY is not implemented for window functions").At(n.Location))
	case n.AggFilter != nil && call.Fn.Aggregate == nil:
		panic(pgerr.New(pgerr.FeatureNotSupported, "FILTER is not implemented for non-aggregate window functions").At(n.Location))
	}
	for _, arg := range call.Args {
		if b.readsWindow(arg) {
			panic(pgerr.New(pgerr.WindowingError, "window function calls cannot be nested").At(b.pendingAt(l, arg)))
		}
		if b.readsSetCall(arg) {
			panic(pgerr.New(pgerr.FeatureNotSupported, "window function calls cannot contain set-returning function calls").
				Hint(lateralHint).At(b.pendingAt(l, arg)))
		}
	}
	def := n.Over
	if def.Name != "" {
		def = b.requireWindow(def.Name, def.Location)
	}
	def = b.inheritWindow(def)
	w := b.windowKeys(def)
	added := logical.WindowCall{Fn: call.Fn, Args: call.Args, Filter: b.aggregateFilter(n), Frame: b.frame(def, w)}
	if at := slices.IndexFunc(l.windows, func(other *window) bool {
		return sameExprs(other.partition, w.partition) && sameOrder(other.order, w.order)
	}); at >= 0 {
		w = l.windows[at]
	} else {
		l.windows = append(l.windows, w)
	}
	for _, other := range w.calls {
		if other.Fn == added.Fn && sameExprs(other.Args, added.Args) && sameOptional(other.Filter, added.Filter) && sameFrame(other.Frame, added.Frame) {
			return b.columns.Ref(other.Column)
		}
	}
	added.Column = b.pendingColumn(l, call.Fn.Name, call.T)
	w.calls = append(w.calls, added)
	return b.columns.Ref(added.Column)
}

func (b *binder) readsWindow(e logical.Expr) bool {
	if len(b.level.windows) == 0 {
		return false
	}
	reads := logical.Reads(e)
	return slices.ContainsFunc(b.level.windows, func(w *window) bool {
		return slices.ContainsFunc(w.calls, func(c logical.WindowCall) bool { return reads.Has(c.Column) })
	})
}

// applyWindows computes the level's window calls.
func (b *binder) applyWindows(node logical.Node) logical.Node {
	for _, w := range b.level.windows {
		keys := slices.Clone(w.partition)
		for _, key := range w.order {
			keys = append(keys, key.expr)
		}
		p := b.projection(b.expand(node, b.setCallsFor(keys)))
		n := &logical.Window{Calls: w.calls}
		for _, e := range w.partition {
			if id := p.add("", e); !slices.Contains(n.PartitionBy, id) {
				n.PartitionBy = append(n.PartitionBy, id)
			}
		}
		for _, key := range w.order {
			key.Column = p.add("", key.expr)
			n.OrderBy = append(n.OrderBy, key.SortKey)
		}
		n.Input = p.node()
		node = n
	}
	return node
}
