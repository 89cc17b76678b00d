package functions

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var parameterModes = map[pg.FunctionParameterMode]catalog.Mode{
	pg.FunctionParameterMode_FUNC_PARAM_DEFAULT:  catalog.ModeIn,
	pg.FunctionParameterMode_FUNC_PARAM_IN:       catalog.ModeIn,
	pg.FunctionParameterMode_FUNC_PARAM_OUT:      catalog.ModeOut,
	pg.FunctionParameterMode_FUNC_PARAM_INOUT:    catalog.ModeInOut,
	pg.FunctionParameterMode_FUNC_PARAM_VARIADIC: catalog.ModeVariadic,
	pg.FunctionParameterMode_FUNC_PARAM_TABLE:    catalog.ModeTable,
}

func declareParameters(e *object.Env, f *catalog.Function, list []*pg.Node) {
	for _, node := range list {
		def := node.GetFunctionParameter()
		p := catalog.Parameter{
			Name:     def.Name,
			Type:     pgerr.Must(bind.Type(e, def.ArgType)).Plain(),
			Variadic: def.Mode == pg.FunctionParameterMode_FUNC_PARAM_VARIADIC,
		}
		f.Modes += string(parameterModes[def.Mode])
		f.Table = f.Table || def.Mode == pg.FunctionParameterMode_FUNC_PARAM_TABLE
		output := f.Table || def.Mode == pg.FunctionParameterMode_FUNC_PARAM_OUT
		if output || def.Mode == pg.FunctionParameterMode_FUNC_PARAM_INOUT {
			f.Outputs = appendParameter(f.Outputs, p)
		}
		checkParameter(f, p, output, def.Defexpr != nil)
		if output {
			continue
		}
		if def.Defexpr != nil {
			// It is stored as a column's default would be.
			column := &catalog.Column{Name: p.Name, Type: p.Type}
			p.Default = pgerr.Must(bind.StoreExpr(e, &catalog.Table{Header: f.Header}, def.Defexpr, bind.Default, column))
		}
		f.Params = appendParameter(f.Params, p)
	}
}

// checkParameter refuses one that cannot follow the input parameters that a function has so far.
func checkParameter(f *catalog.Function, p catalog.Parameter, output, hasDefault bool) {
	var previous catalog.Parameter
	if len(f.Params) > 0 {
		previous = f.Params[len(f.Params)-1]
	}
	_, isArray := function.VariadicElement(p.Type)
	switch {
	case output && hasDefault:
		panic(errDefinition("only input parameters can have default values"))
	case output && f.Procedure && previous.Variadic:
		panic(errDefinition("VARIADIC parameter must be the last parameter"))
	case output && f.Procedure && previous.Default != nil:
		panic(errDefinition("procedure OUT parameters cannot appear after one with a default value"))
	case output:
	case previous.Variadic:
		panic(errDefinition("VARIADIC parameter must be the last input parameter"))
	case p.Variadic && !isArray:
		panic(errDefinition("VARIADIC parameter must be an array"))
	case previous.Default != nil && !hasDefault:
		panic(errDefinition("input parameters after one with a default value must also have defaults"))
	}
}

// declareResult gives a function the type of its RETURNS clause, which must agree with any OUT parameters.
func declareResult(e *object.Env, f *catalog.Function, n *pg.CreateFunctionStmt) {
	f.Returns = types.Record
	if len(f.Outputs) == 1 && !f.Procedure {
		f.Returns = f.Outputs[0].Type
	}
	switch {
	case f.Procedure && f.Outputs == nil:
		f.Returns = types.Void
	case n.ReturnType != nil:
		declared := pgerr.Must(bind.Type(e, n.ReturnType)).Plain()
		if f.Outputs != nil && !declared.Is(f.Returns) {
			panic(errDefinition("function result type must be %s because of OUT parameters", f.Returns))
		}
		f.Returns = declared
		f.Set = n.ReturnType.Setof
	case f.Outputs == nil:
		panic(errDefinition("function result type must be specified"))
	}
}

// checkTypes refuses a signature that no call could have.
func checkTypes(f *catalog.Function) {
	isTrigger := f.Returns.Is(types.Trigger)
	switch {
	case f.Language == catalog.LanguageSQL && (isTrigger || f.Returns.Is(types.EventTrigger)):
		panic(errDefinition("SQL functions cannot return type %s", f.Returns))
	case f.Returns.Is(types.EventTrigger):
		panic(pgerr.Unsupported("an event trigger"))
	case isTrigger && len(f.Params) > 0:
		panic(errDefinition("trigger functions cannot have declared arguments").
			Hint("The arguments of the trigger can be accessed through TG_NARGS and TG_ARGV instead."))
	}
	for _, p := range append(slices.Clone(f.Outputs), catalog.Parameter{Type: f.Returns}) {
		if !function.IsDeterminedBy(p.Type, f.ParamTypes()) {
			panic(errDefinition("cannot determine result data type").
				Detail("A result of type %s requires at least one input of a polymorphic type of its family.", p.Type))
		}
	}
	for _, t := range append(f.ParamTypes(), f.Returns) {
		if t.Is(types.Internal) || t.Is(types.Any) || t.Is(types.Cstring) || t.Is(types.Trigger) && !isTrigger {
			panic(pgerr.Unsupported("a routine that takes or returns type %s", t))
		}
	}
}

func appendParameter(list []catalog.Parameter, p catalog.Parameter) []catalog.Parameter {
	if p.Name != "" && slices.ContainsFunc(list, func(other catalog.Parameter) bool { return other.Name == p.Name }) {
		panic(errDefinition(`parameter name "%s" used more than once`, p.Name))
	}
	return append(list, p)
}
