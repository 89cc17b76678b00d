package functions

import (
	"math"
	"slices"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

var volatilities = map[string]function.Volatility{"immutable": function.Immutable, "stable": function.Stable, "volatile": function.Volatile}

func errDefinition(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...)
}

// Create runs CREATE [OR REPLACE] FUNCTION or PROCEDURE.
func Create(e *object.Env, n *pg.CreateFunctionStmt) {
	f := &catalog.Function{Header: object.NewHeader(e, object.Qualify(n.Funcname), false, -1), Volatility: function.Volatile, Exact: true}
	f.Procedure = n.IsProcedure
	declareParameters(e, f, n.Parameters)
	declareResult(e, f, n)
	setBody(f, setTraits(e, f, n.Options), n.SqlBody != nil)
	checkTypes(f)
	store(e, f, n.Replace, func() { bindBody(e, f, n.SqlBody) })
}

// store creates a routine, or replaces the one of its signature. It calls finish once the routine has its OID.
func store(e *object.Env, f *catalog.Function, replace bool, finish func()) {
	existing, _ := e.Catalog().Lookup(catalog.NameOf(f)).(*catalog.Function)
	if existing == nil || !replace {
		finish()
		e.Create(f)
		return
	}
	existing = object.Owned(e, existing, storage.AccessExclusive)
	checkReplaces(e, existing, f)
	object.CheckNotMaintained(e, existing)
	depends := f.Depends
	f.Header = existing.Header
	f.Depends = depends
	finish()
	e.Put(f)
}

// checkReplaces refuses a new definition that would break the callers of an existing function.
func checkReplaces(e *object.Env, existing, f *catalog.Function) {
	if existing.Noun() != f.Noun() {
		panic(pgerr.New(pgerr.WrongObjectType, "cannot change routine kind").Detail(`"%s" is a %s.`, f.Name, existing.Noun()))
	}
	dropFirst := "Use DROP " + strings.ToUpper(f.Noun()) + " " + system.Signature(e.Scope(), existing) + " first."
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
		pgerr.Check(e.CheckBody(f))
	}
}

func setBody(f *catalog.Function, given map[string]*pg.DefElem, isUnquoted bool) {
	switch name := strings.ToLower(settings.Argument(given["language"].GetArg())); {
	case given["language"] == nil && !isUnquoted:
		panic(errDefinition("no language specified"))
	case given["language"] == nil || name == catalog.LanguageSQL.String():
	case name != catalog.LanguagePLpgSQL.String():
		panic(pgerr.Unsupported("LANGUAGE %s", name).Hint("Routines can be written in LANGUAGE sql or plpgsql."))
	case isUnquoted:
		panic(errDefinition("inline SQL function body only valid for language SQL"))
	default:
		f.Language = catalog.LanguagePLpgSQL
	}
	switch {
	case given["as"] != nil && isUnquoted:
		panic(errDefinition("duplicate function body specified"))
	case given["as"] != nil:
		f.Body = given["as"].Arg.GetList().Items[0].GetString_().Sval
	case !isUnquoted:
		panic(errDefinition("no function body specified"))
	}
}

// onlyForFunctions are the options that a procedure cannot have.
var onlyForFunctions = []string{"volatility", "strict", "window", "leakproof", "cost", "rows", "support", "parallel"}

// setTraits applies what both CREATE and ALTER take, and returns the options by name.
func setTraits(e *object.Env, f *catalog.Function, options []*pg.Node) map[string]*pg.DefElem {
	var others []*pg.Node
	for _, n := range options {
		switch option := n.GetDefElem(); {
		case f.Procedure && slices.Contains(onlyForFunctions, option.Defname):
			panic(errDefinition("invalid attribute in procedure definition").At(option.Location))
		case option.Defname == "window" || option.Defname == "transform":
			panic(pgerr.Unsupported("a function with %s", strings.ToUpper(option.Defname)))
		case option.Defname == "set":
			f.Settings = object.ChangeSettings(e, f.Settings, 0, option.Arg.GetVariableSetStmt())
		default:
			others = append(others, n)
		}
	}
	given := settings.Options(others)
	if option := given["security"]; option != nil {
		f.Definer = settings.IsOn(option)
	}
	if option := given["volatility"]; option != nil {
		f.Volatility = volatilities[settings.Argument(option.Arg)]
	}
	if option := given["strict"]; option != nil {
		f.Strict = settings.IsOn(option)
	}
	setHints(e, f, given)
	if onAll := e.Clauses.OnAllSegments; onAll != nil {
		if f.OnAllSegments = *onAll; *onAll && !f.Set {
			panic(pgerr.New(pgerr.FeatureNotSupported, "EXECUTE ON ALL SEGMENTS is only supported for set-returning functions"))
		}
	}
	return given
}

func setHints(e *object.Env, f *catalog.Function, given map[string]*pg.DefElem) {
	positive := func(option *pg.DefElem) float64 {
		value, _ := strconv.ParseFloat(settings.Argument(option.Arg), 64) // the grammar takes only a number
		if value <= 0 || value > math.MaxFloat32 {
			panic(pgerr.New(pgerr.InvalidParameterValue, "%s must be positive", strings.ToUpper(option.Defname)))
		}
		return value
	}
	if option := given["cost"]; option != nil {
		f.Hints.Cost = positive(option)
	}
	if option := given["rows"]; option != nil {
		if !f.Set {
			panic(pgerr.New(pgerr.InvalidParameterValue, "ROWS is not applicable when function does not return a set"))
		}
		f.Hints.Rows = positive(option)
	}
	if option := given["leakproof"]; option != nil {
		f.Hints.Leakproof = settings.IsOn(option)
		if f.Hints.Leakproof && !e.Catalog().IsSuperuser(e.Role) {
			panic(pgerr.New(pgerr.InsufficientPrivilege, "only superuser can define a leakproof function"))
		}
	}
	if option := given["parallel"]; option != nil {
		switch safety := settings.Argument(option.Arg); safety {
		case "safe", "restricted":
			f.Hints.Parallel = safety
		case "unsafe":
			f.Hints.Parallel = ""
		default:
			panic(pgerr.New(pgerr.SyntaxError, `parameter "parallel" must be SAFE, RESTRICTED, or UNSAFE`))
		}
	}
}

// Alter runs ALTER FUNCTION or PROCEDURE with options, such as STRICT.
func Alter(e *object.Env, n *pg.AlterFunctionStmt) {
	name := &pg.Node{Node: &pg.Node_ObjectWithArgs{ObjectWithArgs: n.Func}}
	f := e.Edit(object.Ref{Type: n.Objtype, Name: name}, storage.AccessExclusive).(*catalog.Function)
	if f.Aggregate != nil {
		panic(pgerr.New(pgerr.WrongObjectType, `"%s" is an aggregate function`, f.Name))
	}
	object.CheckNotMaintained(e, f)
	setTraits(e, f, n.Actions)
	e.Put(f)
}
