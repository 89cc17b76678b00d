package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/overload"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// callUserAggregate binds the arguments of a user's aggregate, and returns it as a call of an overload like a built-in one.
func (b *binder) callUserAggregate(f *catalog.Function, r function.Resolved, written []logical.Expr, spread bool) *logical.Call {
	args := b.userArguments(f, f.Params, r, written, spread)
	type key struct {
		function *catalog.Function
		types    string
	}
	fn := b.OverloadFor(key{f, callText(catalog.QualifiedName{}, args)}, func() *function.Overload {
		fold := b.fold(f, build.TypesOf(args), r.Result)
		// The name is qualified, so that no rule takes it for a built-in one.
		return fold.Overload(b.Env.Scope().FullName(f).String(), r.Result)
	})
	return &logical.Call{Fn: fn, Args: args, T: r.Result}
}

// fold binds the functions of an aggregate for arguments of the given types. They are called with its owner's privileges.
func (b *binder) fold(f *catalog.Function, args []types.T, result types.T) *eval.Fold {
	definition := f.Aggregate
	stateOf := &function.Overload{Args: f.ParamTypes(), Result: definition.State}
	state := pgerr.Must(function.ResolveAmong([]*function.Overload{stateOf}, f.Name, args, nil)).Result
	fold := &eval.Fold{State: state, Initial: types.Null}
	if definition.Initial != nil {
		fold.Initial = pgerr.Must(state.Input(nil, []byte(*definition.Initial), b.Env.Format())).Clone()
	}
	defer func(was bool) { b.Unplanned = was }(b.Unplanned)
	b.Unplanned = true
	b.apart(scope.Origin{Role: f.Owner}, nil, func() {
		b.Enter()
		defer b.Leave()
		fold.Transition = b.foldStep(definition.Transition, slices.Concat([]types.T{state}, args), state)
		if definition.Combine != nil {
			fold.Combine = b.foldStep(definition.Combine, []types.T{state, state}, state)
		}
		if definition.Final != nil {
			fold.Final = b.foldStep(definition.Final, definition.FinalArgs(state, args), result)
		}
	})
	return fold
}

func (b *binder) foldStep(support *catalog.SupportFunction, params []types.T, result types.T) *eval.FoldStep {
	step := &eval.FoldStep{Params: params}
	var args []logical.Expr
	for _, t := range params {
		step.Inputs = append(step.Inputs, b.NewColumn("", "", t))
		args = append(args, b.Columns.Ref(step.Inputs[len(args)]))
	}
	name := catalog.QualifiedName{Schema: "pg_catalog", Name: support.Builtin}
	var candidates overload.Candidates
	if user := catalog.Get[*catalog.Function](b.Env.Scope().Catalog, support.OID); user != nil {
		name, candidates = b.Env.Scope().FullName(user), overload.Only(user)
	} else {
		candidates = b.overloads.Candidates(name, syntax.Nowhere)
	}
	match := pgerr.Must(candidates.Resolve(params, nil))
	step.Strict = match.IsStrict()
	step.Expr = b.coerce.To(b.callResolved(&pg.FuncCall{Location: syntax.Nowhere}, name, match, args), result)
	return step
}

// SupportFunction finds a function for an aggregate that is being created, by the types that it will be given.
// It returns the type of its result, and whether it is strict.
func SupportFunction(env Env, name catalog.QualifiedName, params []types.T) (_ *catalog.SupportFunction, _ types.T, strict bool, err error) {
	defer pgerr.Catch(&err)
	examples := make([]types.T, len(params))
	for i, t := range params {
		examples[i] = function.ExampleOf(t)
	}
	match := pgerr.Must(newBinder(env, Params{}).overloads.Candidates(name, syntax.Nowhere).Resolve(examples, nil))
	support := &catalog.SupportFunction{Builtin: name.Name}
	isPlain := match.Overload.Kernel != nil || match.Overload.Comparison != 0
	if f := match.Definition; f != nil {
		support = &catalog.SupportFunction{OID: f.OID}
		isPlain = !f.Set && !f.Procedure && f.Aggregate == nil
	}
	if !isPlain {
		return nil, types.T{}, false, pgerr.New(pgerr.DatatypeMismatch, "function %s does not return one value for one row", name)
	}
	result := match.Result
	if declared := match.Overload.Result; function.ExampleOf(declared) != declared && !slices.Equal(examples, params) {
		result = declared
	}
	return support, result, match.IsStrict(), nil
}
