package incremental

import (
	"fmt"
	"slices"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Refusal returns the error for a view that cannot be maintained, with its reason.
func Refusal(view, reason string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.FeatureNotSupported, `cannot maintain view "%s" incrementally`, view).Detail(reason, args...).
		Hint("Omit INCREMENTAL, and use REFRESH MATERIALIZED VIEW.")
}

func (c compiler) refuse(reason string, args ...any) { panic(Refusal(c.view, reason, args...)) }

func (c compiler) requireImmutable(root logical.Node, seen map[*logical.CTE]bool) {
	logical.Walk(root, func(n logical.Node) {
		if scan, ok := n.(*logical.CTEScan); ok && !seen[scan.CTE] {
			seen[scan.CTE] = true
			scan.CTE.Sharing = logical.ShareNever
			c.requireImmutable(scan.CTE.Plan, seen)
		}
		n.Visit(logical.Visitor{Expr: func(e *logical.Expr) {
			if culprit := mutablePart(*e); culprit != nil {
				c.refuseMutable(culprit)
			}
		}})
	})
}

// mutablePart returns a call in e that is not immutable or, failing that, such a cast.
func mutablePart(e logical.Expr) (culprit logical.Expr) {
	logical.Contains(e, func(e logical.Expr) bool {
		if !isMutable(e) {
			return false
		}
		culprit = e
		_, isCall := e.(*logical.Call)
		return isCall
	})
	return culprit
}

// printers are the built-in functions that are stable only because they print arguments of any type.
var printers = []string{
	"||", "concat", "concat_ws", "format", "array_to_string", "quote_literal", "quote_nullable",
	"to_json", "to_jsonb", "array_to_json", "json_build_array", "jsonb_build_array", "json_build_object", "jsonb_build_object",
}

// isMutable reports whether e itself may give two sessions different results. Where it prints values,
// their types say so better than its declaration: 'no. ' || 7 never varies, and 0.1::float8::text does.
func isMutable(e logical.Expr) bool {
	fn := logical.Overload(e)
	if fn == nil {
		return false
	}
	if fn.UserCode {
		return true // whatever it declares, the view cannot follow what its statements read
	}
	if cast, ok := e.(*logical.Cast); ok && scalarOf(cast.T).Category == types.CategoryString {
		return printsBySettings(cast.Arg)
	}
	if fn.Volatility == function.Stable && fn.Schema == 0 {
		switch {
		case fn.Name == "to_char": // there is only one locale
			return fn.Args[0].Is(types.Timestamptz)
		case slices.Contains(printers, fn.Name):
			return slices.ContainsFunc(e.Operands(), printsBySettings)
		}
	}
	return fn.Volatility != function.Immutable
}

func printsBySettings(e logical.Expr) bool {
	t := scalarOf(e.Type())
	return t.Rep == types.RepFloat || t.Is(types.Bytea) || function.TextCast(t, types.Text).Volatility != function.Immutable
}

func scalarOf(t types.T) types.T {
	t = t.Underlying()
	if t.IsArray() {
		return scalarOf(t.Element())
	}
	return t
}

func (c compiler) refuseMutable(e logical.Expr) {
	fn := logical.Overload(e)
	what := "Function " + fn.Name
	if cast, ok := e.(*logical.Cast); ok {
		what = fmt.Sprintf("The cast from %s to %s", cast.Arg.Type(), cast.T)
	}
	if fn.Volatility == function.Volatile {
		c.refuse("%s is volatile.", what)
	}
	if fn.UserCode {
		c.refuse("%s has a body that cannot be merged into the query.", what)
	}
	c.refuse("%s depends on the time, a setting or the catalog.", what)
}

func describeUnsupported(n logical.Node) string {
	switch n.(type) {
	case *logical.Window:
		return "a window function other than row_number, rank or dense_rank under a constant bound"
	case *logical.Limit:
		return "LIMIT or OFFSET"
	case *logical.GroupingSets:
		return "grouping sets"
	case *logical.SourceScan:
		return "a source that is not a table"
	case *logical.Modify:
		return "a locking clause"
	}
	return "a recursive query"
}
