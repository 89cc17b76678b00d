package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// leadingSubscripts splits off the subscripts at the start of a path.
func leadingSubscripts(path []*pg.Node) (subscripts []*pg.A_Indices, rest []*pg.Node) {
	for len(path) > 0 && path[0].GetAIndices() != nil {
		subscripts = append(subscripts, path[0].GetAIndices())
		path = path[1:]
	}
	return subscripts, path
}

// indirection applies field names and subscripts.
func (b *binder) indirection(e logical.Expr, path []*pg.Node, source *pg.Node) logical.Expr {
	defer b.Nest(len(path))()
	for len(path) > 0 {
		var subscripts []*pg.A_Indices
		subscripts, path = leadingSubscripts(path)
		switch {
		case subscripts != nil:
			e = b.subscript(e, subscripts, source)
		case path[0].GetAStar() != nil:
			panic(pgerr.New(pgerr.FeatureNotSupported, `row expansion via "*" is not supported here`).At(parse.Location(source)))
		default:
			e = b.attribute(e, path[0].GetString_().Sval, source)
			path = path[1:]
		}
	}
	return e
}

func isSlice(subscripts []*pg.A_Indices) bool {
	return slices.ContainsFunc(subscripts, func(s *pg.A_Indices) bool { return s.IsSlice })
}

func (b *binder) subscript(e logical.Expr, subscripts []*pg.A_Indices, source *pg.Node) logical.Expr {
	t := e.Type().Underlying()
	switch {
	case t.Is(types.JSONB):
		return b.overloads.Builtin("#>", syntax.Nowhere, e, b.jsonPath(subscripts))
	case hasKeys(t):
		return b.keyOperator(function.KeySubscript, e, b.key(t, subscripts))
	case t.Is(types.Name) && len(subscripts) == 1 && !isSlice(subscripts):
		position := b.operator("+", b.index(subscripts[0].Uidx), build.Int4(1), syntax.Nowhere)
		return b.coerce.Explicit(b.overloads.Builtin("substr", syntax.Nowhere, e, position, build.Int4(1)), types.Char, syntax.Nowhere)
	case t.Category == types.CategoryGeometric && len(subscripts) == 1 && !isSlice(subscripts):
		return b.overloads.Builtin("geometric part", syntax.Nowhere, e, b.index(subscripts[0].Uidx))
	case !t.IsArray():
		panic(errNoSubscripts(t, source))
	case len(subscripts) > types.MaxDims:
		panic(pgerr.New(pgerr.ProgramLimitExceeded,
			"number of array dimensions (%d) exceeds the maximum allowed (%d)", len(subscripts), types.MaxDims))
	case isSlice(subscripts):
		return &logical.Call{Fn: function.ArraySlice, Args: append([]logical.Expr{e}, b.sliceBounds(subscripts)...), T: build.ArrayOf(t.Element())}
	}
	call := &logical.Call{Fn: function.ArrayElement, Args: []logical.Expr{e}, T: t.Element()}
	for _, s := range subscripts {
		call.Args = append(call.Args, b.index(s.Uidx))
	}
	return call
}

// hasKeys reports whether an extension gives a type subscripts of text, as hstore has.
func hasKeys(t types.T) bool {
	return slices.ContainsFunc(function.ExtensionOverloads(function.KeySubscript), func(o *function.Overload) bool { return o.Args[0].Is(t) })
}

func (b *binder) keyOperator(name string, args ...logical.Expr) logical.Expr {
	return b.overloads.Apply(b.overloads.Operator(name, syntax.Nowhere, build.TypesOf(args)...), args)
}

func (b *binder) key(t types.T, subscripts []*pg.A_Indices) logical.Expr {
	if len(subscripts) > 1 || isSlice(subscripts) {
		panic(pgerr.New(pgerr.FeatureNotSupported, "%s allows only one subscript", t))
	}
	return b.coerce.To(b.Expr(subscripts[0].Uidx), types.Text)
}

func errNoSubscripts(t types.T, source *pg.Node) *pgerr.Error {
	return pgerr.New(pgerr.DatatypeMismatch, "cannot subscript type %s because it does not support subscripting", t.Plain()).
		At(parse.Location(source))
}

func (b *binder) index(n *pg.Node) logical.Expr {
	e, ok := b.coerce.Try(b.Expr(n), types.Int4, function.Assignment)
	if !ok {
		panic(pgerr.New(pgerr.DatatypeMismatch, "array subscript must have type integer").At(parse.Location(n)))
	}
	return e
}

// sliceBounds returns a lower and an upper bound for each subscript. Beside a slice, [n] is [1:n].
func (b *binder) sliceBounds(subscripts []*pg.A_Indices) (bounds []logical.Expr) {
	for _, s := range subscripts {
		var lower, upper logical.Expr = logical.Int8(function.NoLowerBound), logical.Int8(function.NoUpperBound)
		if s.Lidx != nil {
			lower = b.index(s.Lidx)
		} else if !s.IsSlice {
			lower = build.Int4(1)
		}
		if s.Uidx != nil {
			upper = b.index(s.Uidx)
		}
		bounds = append(bounds, lower, upper)
	}
	return bounds
}

// jsonPath returns the subscripts of a jsonb as an array of text.
func (b *binder) jsonPath(subscripts []*pg.A_Indices) logical.Expr {
	defer b.Nest(len(subscripts))() // an assignment makes a level for each
	path := &logical.Call{Fn: function.MakeArray, T: build.ArrayOf(types.Text)}
	for _, s := range subscripts {
		if s.IsSlice {
			panic(pgerr.New(pgerr.DatatypeMismatch, "jsonb subscript does not support slices").At(parse.Location(s.Uidx)))
		}
		e := b.coerce.Typed(b.Expr(s.Uidx))
		if _, integer := b.coerce.Try(e, types.Int4, function.Implicit); !integer && e.Type().Category != types.CategoryString {
			panic(pgerr.New(pgerr.DatatypeMismatch, "subscript type %s is not supported", e.Type().Plain()).
				Hint("jsonb subscript must be coercible to either integer or text.").At(b.LocationOf(e)))
		}
		path.Args = append(path.Args, b.coerce.To(e, types.Text))
	}
	return path
}

// AssignInto returns whole with the part that a path names replaced, as in SET a[1].x = value.
func (b *binder) AssignInto(whole logical.Expr, path []*pg.Node, value logical.Expr, name string, source *pg.Node) logical.Expr {
	declared := whole.Type()
	if len(path) == 0 {
		return b.coerce.Assign(value, declared, name, "expression")
	}
	t := declared.Underlying()
	return b.coerce.To(b.let(whole, func(whole logical.Expr) logical.Expr {
		subscripts, rest := leadingSubscripts(path)
		switch {
		case subscripts == nil:
			at := fieldPosition(declared, path[0].GetString_().GetSval(), source)
			items := make([]logical.Expr, len(t.Fields))
			for i := range items {
				items[i] = build.Field(whole, i)
			}
			items[at] = b.AssignInto(items[at], path[1:], value, t.Fields[at].Name, source)
			return build.Row(items, t)
		case t.Is(types.JSONB):
			return b.overloads.Builtin("jsonb assign", syntax.Nowhere,
				whole, b.jsonPath(subscripts), b.coerce.Assign(value, types.JSONB, name, "expression"))
		case hasKeys(t):
			return b.keyOperator(function.KeyAssignment, whole, b.key(t, subscripts), b.coerce.Assign(value, types.Text, name, "expression"))
		case t.Category == types.CategoryGeometric && len(subscripts) == 1 && !isSlice(subscripts):
			part := b.AssignInto(b.subscript(whole, subscripts, source), rest, value, name, source)
			return &logical.Coalesce{T: t, Args: []logical.Expr{
				b.overloads.Builtin("geometric assign", syntax.Nowhere, whole, b.index(subscripts[0].Uidx), part), whole,
			}}
		case !t.IsArray():
			panic(errNoSubscripts(t, source))
		}
		part := b.AssignInto(b.subscript(whole, subscripts, source), rest, value, name, source)
		call := &logical.Call{Fn: function.ArrayAssign, Args: []logical.Expr{whole, part}, T: t}
		if isSlice(subscripts) {
			call.Args = append(call.Args, b.sliceBounds(subscripts)...)
			return call
		}
		var indexes []logical.Expr
		for _, s := range subscripts {
			indexes = append(indexes, b.index(s.Uidx))
		}
		return b.letAll(indexes, func(indexes []logical.Expr) logical.Expr {
			for _, index := range indexes {
				call.Args = append(call.Args, index, index)
			}
			return call
		})
	}), declared)
}
