package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/overload"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// ProcedureCall is a bound CALL.
type ProcedureCall struct {
	// Bound has what it uses, and the fields of its row.
	Bound     *Result
	Procedure *catalog.Function
	// Inputs need no plan.
	Inputs []logical.Expr
	// Result is the record of its outputs, or void.
	Result types.T
	// Outputs has the argument that was written for each output, or nil.
	Outputs []*pg.Node
}

// Call binds a CALL.
func Call(env Env, n *pg.CallStmt, params Params) (_ *ProcedureCall, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, params)
	b.Unplanned = true
	b.Enter()
	defer b.Within(&scope.Clause{Name: "CALL arguments", Standalone: "CALL argument"})()
	written, match := b.resolveProcedure(n.Funccall)

	f := match.Definition
	declared := f.Declared()
	call := &ProcedureCall{Procedure: f, Result: match.Result}
	for i, arg := range b.userArguments(f, f.CallParams(), match.Resolved, written, n.Funccall.FuncVariadic) {
		if declared[i].Mode.IsInput() {
			call.Inputs = append(call.Inputs, arg)
		}
		if declared[i].Mode.IsOutput() {
			call.Outputs = append(call.Outputs, writtenArgument(n.Funccall, match, i))
		}
	}
	p := b.Projection(logical.OneRow())
	for _, input := range call.Inputs {
		p.Add("", input)
	}
	call.Bound = b.result(scope.Relation{Node: p.Node()})
	for _, field := range call.Result.Fields {
		call.Bound.Fields = append(call.Bound.Fields, Field{Name: field.Name, Type: field.Type})
	}
	call.Bound.ReturnsRows = call.Outputs != nil
	return call, nil
}

func (b *binder) resolveProcedure(n *pg.FuncCall) (args []logical.Expr, match overload.Match) {
	name := pgerr.MustAt(catalog.Qualify(parse.Strings(n.Funcname)))(n.Location)
	candidates := b.overloads.Candidates(name, n.Location)
	args, names := b.arguments(n)
	match, err := resolveCall(candidates, n, args, names)
	switch {
	case pgerr.Is(err, pgerr.UndefinedFunction):
		panic(pgerr.New(pgerr.UndefinedFunction, "procedure %s does not exist", callText(name, args)).
			Hint("No procedure matches the given name and argument types. You might need to add explicit type casts.").At(n.Location))
	case err != nil:
		panic(pgerr.From(err).At(n.Location))
	case match.Definition == nil || !match.Definition.Procedure:
		panic(pgerr.New(pgerr.WrongObjectType, "%s is not a procedure", callText(name, args)).
			Hint("To call a function, use SELECT.").At(n.Location))
	}
	overload.CheckForm(n, match.Overload, name.Name)
	return args, match
}

// writtenArgument returns what a call gives for a parameter, or nil.
func writtenArgument(n *pg.FuncCall, match overload.Match, param int) *pg.Node {
	position := param
	if match.Source != nil {
		position = match.Source[param]
	}
	if position < 0 {
		return nil
	}
	if named := n.Args[position].GetNamedArgExpr(); named != nil {
		return named.Arg
	}
	return n.Args[position]
}

func callText(name catalog.QualifiedName, args []logical.Expr) string {
	var shown []string
	for _, t := range build.TypesOf(args) {
		shown = append(shown, t.Plain().String())
	}
	return name.String() + "(" + strings.Join(shown, ", ") + ")"
}
