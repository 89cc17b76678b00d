package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// What the bits of a WindowDef's FrameOptions mean.
var (
	frameUnits  = map[int32]logical.FrameUnit{parse.FrameRows: logical.Rows, parse.FrameGroups: logical.Groups}
	frameStarts = map[int32]logical.BoundKind{
		parse.FrameStartUnboundedPreceding: logical.UnboundedPreceding,
		parse.FrameStartOffsetPreceding:    logical.Preceding,
		parse.FrameStartOffsetFollowing:    logical.Following,
	}
	frameEnds = map[int32]logical.BoundKind{
		parse.FrameEndUnboundedFollowing: logical.UnboundedFollowing,
		parse.FrameEndOffsetPreceding:    logical.Preceding,
		parse.FrameEndOffsetFollowing:    logical.Following,
	}
	frameExclusions = map[int32]logical.Exclusion{
		parse.FrameExcludeCurrentRow: logical.ExcludeCurrentRow,
		parse.FrameExcludeGroup:      logical.ExcludeGroup,
		parse.FrameExcludeTies:       logical.ExcludeTies,
	}
)

// choose returns the value of the first of the options' bits that is set, or otherwise.
func choose[T any](options int32, otherwise T, values map[int32]T) T {
	for bit, value := range values {
		if options&bit != 0 {
			return value
		}
	}
	return otherwise
}

func (b *binder) frame(def *pg.WindowDef, w *scope.Window) logical.WindowFrame {
	options := def.FrameOptions
	f := logical.WindowFrame{
		Unit:    choose(options, logical.Range, frameUnits),
		Start:   logical.Bound{Kind: choose(options, logical.CurrentRow, frameStarts)},
		End:     logical.Bound{Kind: choose(options, logical.CurrentRow, frameEnds)},
		Exclude: choose(options, logical.ExcludeNothing, frameExclusions),
	}
	if f.Unit == logical.Groups && len(w.Order) == 0 {
		panic(pgerr.New(pgerr.WindowingError, "GROUPS mode requires an ORDER BY clause").At(def.Location))
	}
	offset := func(bound *logical.Bound, n *pg.Node) {
		switch {
		case n == nil:
		case f.Unit == logical.Rows:
			bound.Offset = b.coerce.Require(b.frameOffset(n, "ROWS"), types.Int8, "ROWS")
		case f.Unit == logical.Groups:
			bound.Offset = b.fixedValue(n, types.Int8, "GROUPS")
		case len(w.Order) != 1:
			panic(pgerr.New(pgerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column").At(def.Location))
		default:
			b.rangeOffset(bound, n, &w.Order[0].Expr)
		}
	}
	offset(&f.Start, def.StartOffset)
	offset(&f.End, def.EndOffset)
	return f
}

// frameOffset binds an offset that may read the current row, as Greenplum allows.
func (b *binder) frameOffset(n *pg.Node, unit string) logical.Expr {
	return b.ExprIn(&scope.Clause{Name: unit, Aggregates: true}, n)
}

// rangeOffset binds the offset of a RANGE frame over the given ordering key.
func (b *binder) rangeOffset(bound *logical.Bound, n *pg.Node, key *logical.Expr) {
	offset := b.frameOffset(n, "RANGE")
	t := (*key).Type().Underlying().Plain()
	resolve := func(offset types.T) (function.Resolved, bool) {
		r, err := function.Resolve("in_range", []types.T{t, t, offset, types.Bool, types.Bool}, nil)
		return r, err == nil && r.Args[0].Rep == t.Rep && r.Args[0].Category == t.Category
	}
	r, ok := resolve(offset.Type())
	if !ok && build.IsUntyped(offset) {
		r, ok = resolve(t)
	}
	if !ok {
		if t.Category != types.CategoryNumeric && t.Category != types.CategoryDateTime && t.Category != types.CategoryTimespan {
			panic(pgerr.New(pgerr.FeatureNotSupported, "RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s", t).
				At(parse.Location(n)))
		}
		panic(pgerr.New(pgerr.FeatureNotSupported,
			"RANGE with offset PRECEDING/FOLLOWING is not supported for column type %s and offset type %s",
			t, offset.Type().Plain()).Hint("Cast the offset value to an appropriate type.").At(parse.Location(n)))
	}
	*key = b.coerce.To(*key, r.Args[0])
	bound.Offset, bound.InRange = b.coerce.To(offset, r.Args[2]), r.Overload
}

func sameFrame(a, b logical.WindowFrame) bool {
	return a.Unit == b.Unit && a.Exclude == b.Exclude && a.Start.Kind == b.Start.Kind && a.End.Kind == b.End.Kind &&
		sameOptional(a.Start.Offset, b.Start.Offset) && sameOptional(a.End.Offset, b.End.Offset)
}
