package functions

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// aggregateOptions are those that say what an aggregate computes. Greenplum calls the combine function prefunc.
var aggregateOptions = strings.Fields("basetype sfunc stype initcond finalfunc finalfunc_extra combinefunc prefunc")

// aggregateHints only offer PostgreSQL other ways to the same result.
var aggregateHints = strings.Fields(`sspace finalfunc_modify parallel sortop
	msfunc minvfunc mstype msspace mfinalfunc mfinalfunc_extra mfinalfunc_modify minitcond`)

// CreateAggregate runs CREATE [OR REPLACE] AGGREGATE.
func CreateAggregate(e *object.Env, n *pg.DefineStmt) {
	given := settings.Options(n.Definition)
	for name, option := range given {
		if !slices.Contains(aggregateOptions, name) && !slices.Contains(aggregateHints, name) {
			panic(pgerr.Unsupported("the option %s of an aggregate", name).At(option.Location))
		}
	}
	for _, name := range []string{"stype", "sfunc"} {
		if given[name] == nil {
			panic(errDefinition("aggregate %s must be specified", name))
		}
	}
	f := &catalog.Function{Header: object.NewHeader(e, object.Qualify(n.Defnames), false, -1), Exact: true}
	declareAggregated(e, f, n, given["basetype"])
	f.Aggregate = &catalog.Aggregate{State: typeOption(e, given["stype"]), FinalExtra: settings.IsOn(given["finalfunc_extra"])}
	f.Returns = f.Aggregate.State
	if state := f.Aggregate.State; function.ExampleOf(state).Class == types.ClassPseudo {
		panic(pgerr.Unsupported("an aggregate whose state has type %s", state))
	}
	checkTypes(f)
	if option := given["initcond"]; option != nil {
		f.Aggregate.Initial = new(settings.Argument(option.Arg))
		if state := f.Aggregate.State; state.Class != types.ClassPseudo {
			pgerr.Must(state.Input(nil, []byte(*f.Aggregate.Initial), e.Format()))
		}
	}
	setSupportFunctions(e, f, given)
	setHints(e, f, given)
	store(e, f, n.Replace, func() {})
}

// declareAggregated gives an aggregate its parameters, from a list or from the older option basetype.
func declareAggregated(e *object.Env, f *catalog.Function, n *pg.DefineStmt, basetype *pg.DefElem) {
	switch {
	case !n.Oldstyle && n.Args[1].GetInteger().Ival >= 0: // the number of direct arguments, or -1 without ORDER BY
		panic(pgerr.Unsupported("a user's ordered-set aggregate"))
	case !n.Oldstyle:
		declareParameters(e, f, n.Args[0].GetList().GetItems())
	case basetype == nil:
		panic(errDefinition("aggregate input type must be specified"))
	case !strings.EqualFold(nameOption(basetype).Name, "any"):
		f.Params = []catalog.Parameter{{Type: typeOption(e, basetype)}}
	}
}

func setSupportFunctions(e *object.Env, f *catalog.Function, given map[string]*pg.DefElem) {
	a := f.Aggregate
	args := f.ParamTypes()
	find := func(option *pg.DefElem, params []types.T) (*catalog.SupportFunction, types.T, bool) {
		support, result, strict, err := bind.SupportFunction(e, nameOption(option), params)
		pgerr.Check(err)
		if support.OID != 0 {
			e.Require(e.Catalog().Object(support.OID), catalog.PrivExecute)
			f.Depends = append(f.Depends, catalog.Dependency{On: support.OID})
		}
		return support, result, strict
	}
	findStep := func(option *pg.DefElem, kind string, params []types.T) (*catalog.SupportFunction, bool) {
		support, result, strict := find(option, params)
		if !function.ExampleOf(result).Is(function.ExampleOf(a.State)) {
			panic(pgerr.New(pgerr.DatatypeMismatch, "return type of %s function %s is not %s", kind, nameOption(option), a.State))
		}
		return support, strict
	}

	var strict bool
	a.Transition, strict = findStep(given["sfunc"], "transition", slices.Concat([]types.T{a.State}, args))
	if strict && a.Initial == nil && (len(args) == 0 || !args[0].Is(a.State)) {
		panic(errDefinition("must not omit initial value when transition function is strict and transition type is not compatible with input type"))
	}
	if option := cmp.Or(given["combinefunc"], given["prefunc"]); option != nil {
		a.Combine, _ = findStep(option, "combine", []types.T{a.State, a.State})
	}
	if option := given["finalfunc"]; option != nil {
		a.Final, f.Returns, _ = find(option, a.FinalArgs(a.State, args))
	}
}

// typeNameOf returns an option's value, which the grammar gives as a type's name or as a string.
func typeNameOf(option *pg.DefElem) *pg.TypeName {
	if name := option.Arg.GetTypeName(); name != nil {
		return name
	}
	return &pg.TypeName{Names: []*pg.Node{pg.MakeStrNode(settings.Argument(option.Arg))}, Location: option.Location}
}

func nameOption(option *pg.DefElem) catalog.QualifiedName {
	return object.Qualify(typeNameOf(option).Names)
}

func typeOption(e *object.Env, option *pg.DefElem) types.T {
	return pgerr.Must(bind.Type(e, typeNameOf(option))).Plain()
}
