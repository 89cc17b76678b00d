package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/overload"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/ranges"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// constructRange binds a call that has the name of a user's range or multirange, or returns nil.
func (b *binder) constructRange(name catalog.QualifiedName, n *pg.FuncCall, args []logical.Expr) logical.Expr {
	t, ok := b.userType(name, n.Location)
	if !ok || t.Class != types.ClassRange && t.Class != types.ClassMultirange {
		return nil
	}
	b.DeparseName(&n.Funcname, b.Env.Scope().Object(t.OID))
	var constructors []*function.Overload
	for i, o := range ranges.Constructors(t) {
		type key struct {
			of   *types.Def
			form int
		}
		constructors = append(constructors, b.OverloadFor(key{t.Def, i}, func() *function.Overload { return &o }))
	}
	r, err := function.ResolveAmong(constructors, name.Name, build.TypesOf(args), nil)
	if n.FuncVariadic {
		r, err = function.ResolveSpread(constructors, name.Name, build.TypesOf(args))
	}
	if err != nil {
		return nil
	}
	return b.callResolved(n, name, overload.Match{Resolved: r}, args)
}

// RangeDifference finds the function that a range over a subtype names as its subtype_diff.
func RangeDifference(env Env, name catalog.QualifiedName, subtype types.T) (_ *catalog.SupportFunction, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	match := pgerr.Must(b.overloads.Candidates(name, syntax.Nowhere).Resolve([]types.T{subtype, subtype}, nil))
	switch {
	case match.Args[0].Rep != subtype.Rep || match.Args[0].Len != subtype.Len:
		return nil, pgerr.New(pgerr.UndefinedFunction, "function %s(%s, %s) does not exist", name, subtype, subtype)
	case !match.Result.Is(types.Float8):
		return nil, pgerr.New(pgerr.InvalidObjectDefinition, "range subtype diff function %s must return type double precision", name)
	case match.Definition != nil:
		return &catalog.SupportFunction{OID: match.Definition.OID}, nil
	}
	return &catalog.SupportFunction{Builtin: name.Name}, nil
}
