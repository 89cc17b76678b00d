package plpgsql

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
)

// IsSelfContained implements frame.Interpreter. Such a function reads no table, raises no notice, and calls
// only functions of its own kind and built-in ones that change nothing. Its declared volatility does not matter.
func (in *Interpreter) IsSelfContained(f *frame.Frame, fn *catalog.Function) bool {
	inspection := inspection{interpreter: in, scope: f.Scope(), seen: map[catalog.OID]bool{}}
	return inspection.function(fn)
}

type inspection struct {
	interpreter *Interpreter
	scope       *catalog.Scope
	// seen has the functions that are being inspected, or have passed.
	seen map[catalog.OID]bool
}

func (i inspection) function(fn *catalog.Function) bool {
	if i.seen[fn.OID] {
		return true
	}
	i.seen[fn.OID] = true
	if fn.Language != catalog.LanguagePLpgSQL || fn.HasOwnSettings() {
		return false
	}
	r, err := i.interpreter.routineFor(fn, fn.ParamTypes())
	if err != nil || !r.program.OnlyComputes {
		return false
	}
	passes := true
	for _, sql := range r.program.SQL {
		passes = passes && bind.IsPlainExpression(sql.Statement.Node)
		parse.Walk(sql.Statement.Node, func(m proto.Message) bool {
			if call, ok := m.(*pg.FuncCall); ok {
				passes = passes && i.call(call)
			}
			return passes
		})
	}
	return passes
}

// call inspects every function that a call's name may mean.
func (i inspection) call(n *pg.FuncCall) bool {
	name, err := catalog.Qualify(parse.Strings(n.Funcname))
	if err != nil {
		return false
	}
	needsMore := func(o *function.Overload) bool { return o.Kernel == nil || o.Volatility == function.Volatile }
	if slices.ContainsFunc(append(function.Overloads(name.Name), function.ExtensionOverloads(name.Name)...), needsMore) {
		return false
	}
	users, err := i.scope.Functions(name)
	return err == nil && !slices.ContainsFunc(users, func(fn *catalog.Function) bool { return fn.Set || !i.function(fn) })
}
