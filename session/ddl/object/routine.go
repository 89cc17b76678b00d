package object

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// IsRoutineOf reports whether a statement that says FUNCTION, PROCEDURE, AGGREGATE or ROUTINE may mean f.
func IsRoutineOf(f *catalog.Function, kind pg.ObjectType) bool {
	if kind == pg.ObjectType_OBJECT_AGGREGATE {
		return f.Aggregate != nil
	}
	return kind == pg.ObjectType_OBJECT_ROUTINE || f.Procedure == (kind == pg.ObjectType_OBJECT_PROCEDURE)
}

func (e *Env) findRoutine(kind pg.ObjectType, n *pg.ObjectWithArgs) (catalog.Object, *pgerr.Error) {
	name := Qualify(n.Objname)
	noun := strings.ToLower(TypeWord(kind))
	found, err := e.Scope().Functions(name)
	if err != nil {
		return nil, pgerr.From(err)
	}
	if n.ArgsUnspecified {
		found = slices.DeleteFunc(found, func(f *catalog.Function) bool { return !IsRoutineOf(f, kind) })
		return onlyRoutine(found, noun, name), pgerr.New(pgerr.UndefinedFunction, `could not find a %s named "%s"`, noun, name)
	}

	var args []types.T
	var shown []string
	for _, arg := range n.Objargs {
		if arg.GetTypeName() == nil {
			continue // the star of an aggregate without parameters
		}
		t, err := bind.Type(e, arg.GetTypeName())
		if err != nil {
			return nil, pgerr.From(err)
		}
		args = append(args, t)
		shown = append(shown, t.Plain().String())
	}
	signature := name.String() + "(" + strings.Join(shown, ", ") + ")"
	fits := func(params []catalog.Parameter) bool {
		return slices.EqualFunc(params, args, func(p catalog.Parameter, t types.T) bool { return p.Type.Is(t) })
	}
	// A procedure may also be named by all its parameters, if the list gives no modes.
	byAll := kind != pg.ObjectType_OBJECT_FUNCTION && !slices.ContainsFunc(n.Objfuncargs, func(arg *pg.Node) bool {
		return arg.GetFunctionParameter().GetMode() != pg.FunctionParameterMode_FUNC_PARAM_DEFAULT
	})
	found = slices.DeleteFunc(found, func(f *catalog.Function) bool { return !fits(f.Params) && (!byAll || !fits(f.CallParams())) })
	routine := onlyRoutine(found, noun, name)
	if routine != nil && !IsRoutineOf(found[0], kind) {
		panic(pgerr.New(pgerr.WrongObjectType, "%s is not %s", signature, article(catalog.Kind(noun))))
	}
	return routine, pgerr.New(pgerr.UndefinedFunction, "%s %s does not exist", noun, signature)
}

// onlyRoutine returns the first of some that are in the order of the search path, or nil. It must hide all the others.
func onlyRoutine(found []*catalog.Function, noun string, name catalog.QualifiedName) catalog.Object {
	if len(found) == 0 {
		return nil
	}
	for _, other := range found[1:] {
		if !slices.EqualFunc(other.ParamTypes(), found[0].ParamTypes(), types.T.Is) {
			panic(pgerr.New(pgerr.AmbiguousFunction, `%s name "%s" is not unique`, noun, name).
				Hint("Specify the argument list to select the %s unambiguously.", noun))
		}
	}
	return found[0]
}
