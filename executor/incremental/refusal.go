package incremental

import (
	"fmt"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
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
			seen[scan.CTE], scan.CTE.Sharing = true, logical.ShareNever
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
		if fn := logical.Overload(e); fn == nil || fn.Volatility == function.Immutable {
			return false
		}
		culprit = e
		_, isCall := e.(*logical.Call)
		return isCall
	})
	return culprit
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
