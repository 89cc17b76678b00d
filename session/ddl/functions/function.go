package functions

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

var volatilities = map[string]function.Volatility{"immutable": function.Immutable, "stable": function.Stable, "volatile": function.Volatile}

func errDefinition(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...)
}

// Create runs CREATE [OR REPLACE] FUNCTION.
func Create(e *object.Env, n *pg.CreateFunctionStmt) {
	if n.IsProcedure {
		panic(pgerr.Unsupported("CREATE PROCEDURE"))
	}
	f := &catalog.Function{Header: object.NewHeader(e, object.Qualify(n.Funcname), false, -1), Volatility: function.Volatile, Exact: true}
	setFunctionOptions(f, n)
	declareParameters(e, f, n)
	declareResult(e, f, n)
	existing, _ := e.Catalog().Lookup(catalog.NameOf(f)).(*catalog.Function)
	if existing == nil || !n.Replace {
		bindBody(e, f, n.SqlBody)
		e.Create(f)
		return
	}
	e.MustOwn(existing)
	existing = object.Locked[*catalog.Function](e, existing.OID, storage.AccessExclusive)
	checkReplaces(e, existing, f)
	object.CheckNotMaintained(e, existing)
	f.Header = existing.Header
	bindBody(e, f, n.SqlBody)
	e.Put(f)
}

// checkReplaces refuses a new definition that would break the callers of an existing function.
func checkReplaces(e *object.Env, existing, f *catalog.Function) {
	dropFirst := "Use DROP FUNCTION " + system.Signature(e.Scope(), existing) + " first."
	if !existing.Result().Same(f.Result()) || existing.Set != f.Set {
		panic(errDefinition("cannot change return type of existing function").Hint("%s", dropFirst))
	}
	for i, p := range existing.Params {
		if p.Name != "" && p.Name != f.Params[i].Name {
			panic(errDefinition(`cannot change name of input parameter "%s"`, p.Name).Hint("%s", dropFirst))
		}
		if p.Default != nil && f.Params[i].Default == nil {
			panic(errDefinition("cannot remove parameter defaults from existing function").Hint("%s", dropFirst))
		}
	}
}

// bindBody stores a body written with RETURN or BEGIN ATOMIC or, if that is nil, checks the one that f has.
func bindBody(e *object.Env, f *catalog.Function, body *pg.Node) {
	if body != nil {
		pgerr.Check(bind.StoreBody(e, f, body))
	} else if e.Settings.Get("check_function_bodies") == "on" {
		pgerr.Check(bind.CheckFunction(e, f))
	}
}

func setFunctionOptions(f *catalog.Function, n *pg.CreateFunctionStmt) {
	given := settings.Options(n.Options)
	if language := given["language"]; language == nil && n.SqlBody == nil {
		panic(errDefinition("no language specified"))
	} else if name := strings.ToLower(settings.Argument(language.GetArg())); language != nil && name != "sql" {
		panic(pgerr.Unsupported("LANGUAGE %s", name).Hint("Functions can be written in LANGUAGE sql."))
	}
	setFunctionTraits(f, given)
	switch {
	case given["as"] != nil && n.SqlBody != nil:
		panic(errDefinition("duplicate function body specified"))
	case given["as"] != nil:
		f.Body = given["as"].Arg.GetList().Items[0].GetString_().Sval
	case n.SqlBody == nil:
		panic(errDefinition("no function body specified"))
	}
}

// setFunctionTraits applies what both CREATE and ALTER FUNCTION take. Hints to the planner, such as COST, are dropped.
func setFunctionTraits(f *catalog.Function, given map[string]*pg.DefElem) {
	switch {
	case settings.IsOn(given["security"]):
		panic(pgerr.Unsupported("SECURITY DEFINER"))
	case given["set"] != nil || given["window"] != nil:
		panic(pgerr.Unsupported("a function with SET or WINDOW"))
	}
	if option := given["volatility"]; option != nil {
		f.Volatility = volatilities[settings.Argument(option.Arg)]
	}
	if option := given["strict"]; option != nil {
		f.Strict = settings.IsOn(option)
	}
}

// Alter runs ALTER FUNCTION with options, such as STRICT.
func Alter(e *object.Env, n *pg.AlterFunctionStmt) {
	name := &pg.Node{Node: &pg.Node_ObjectWithArgs{ObjectWithArgs: n.Func}}
	f := e.Edit(object.Ref{Type: n.Objtype, Name: name}, storage.AccessExclusive).(*catalog.Function)
	object.CheckNotMaintained(e, f)
	setFunctionTraits(f, settings.Options(n.Actions))
	e.Put(f)
}

var parameterModes = map[pg.FunctionParameterMode]catalog.Mode{
	pg.FunctionParameterMode_FUNC_PARAM_DEFAULT:  catalog.ModeIn,
	pg.FunctionParameterMode_FUNC_PARAM_IN:       catalog.ModeIn,
	pg.FunctionParameterMode_FUNC_PARAM_OUT:      catalog.ModeOut,
	pg.FunctionParameterMode_FUNC_PARAM_INOUT:    catalog.ModeInOut,
	pg.FunctionParameterMode_FUNC_PARAM_VARIADIC: catalog.ModeVariadic,
	pg.FunctionParameterMode_FUNC_PARAM_TABLE:    catalog.ModeTable,
}

func declareParameters(e *object.Env, f *catalog.Function, n *pg.CreateFunctionStmt) {
	for _, node := range n.Parameters {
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
		var previous catalog.Parameter
		if len(f.Params) > 0 {
			previous = f.Params[len(f.Params)-1]
		}
		_, isArray := function.VariadicElement(p.Type)
		switch {
		case output:
			continue
		case previous.Variadic:
			panic(errDefinition("VARIADIC parameter must be the last input parameter"))
		case p.Variadic && !isArray:
			panic(errDefinition("VARIADIC parameter must be an array"))
		case def.Defexpr != nil:
			// It is stored as a column's default would be.
			column := &catalog.Column{Name: p.Name, Type: p.Type}
			p.Default = pgerr.Must(bind.StoreExpr(e, &catalog.Table{Header: f.Header}, def.Defexpr, bind.Default, column))
		case previous.Default != nil:
			panic(errDefinition("input parameters after one with a default value must also have defaults"))
		}
		f.Params = appendParameter(f.Params, p)
	}
}

// declareResult gives a function the type of its RETURNS clause, which must agree with any OUT parameters.
func declareResult(e *object.Env, f *catalog.Function, n *pg.CreateFunctionStmt) {
	f.Returns = types.Record
	if len(f.Outputs) == 1 {
		f.Returns = f.Outputs[0].Type
	}
	switch {
	case n.ReturnType != nil:
		declared := pgerr.Must(bind.Type(e, n.ReturnType)).Plain()
		if f.Outputs != nil && !declared.Is(f.Returns) {
			panic(errDefinition("function result type must be %s because of OUT parameters", f.Returns))
		}
		f.Returns, f.Set = declared, n.ReturnType.Setof
	case f.Outputs == nil:
		panic(errDefinition("function result type must be specified"))
	}
	if f.Returns.Is(types.Trigger) || f.Returns.Is(types.EventTrigger) {
		panic(errDefinition("SQL functions cannot return type %s", f.Returns))
	}
}

func appendParameter(list []catalog.Parameter, p catalog.Parameter) []catalog.Parameter {
	if p.Name != "" && slices.ContainsFunc(list, func(other catalog.Parameter) bool { return other.Name == p.Name }) {
		panic(errDefinition(`parameter name "%s" used more than once`, p.Name))
	}
	return append(list, p)
}
