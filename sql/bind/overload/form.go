package overload

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// CheckForm refuses the clauses of a call that its kind of function does not take.
func CheckForm(n *pg.FuncCall, fn *function.Overload, name string) {
	refuse := func(message string) {
		panic(pgerr.New(pgerr.WrongObjectType, "%s", strings.ReplaceAll(message, "%s", name)).At(n.Location))
	}
	switch {
	case fn.Aggregate != nil:
		switch {
		case fn.Aggregate.WithinGroup && !n.AggWithinGroup:
			refuse("WITHIN GROUP is required for ordered-set aggregate %s")
		case !fn.Aggregate.WithinGroup && n.AggWithinGroup:
			refuse("%s is not an ordered-set aggregate, so it cannot have WITHIN GROUP")
		case len(n.Args) == 0 && !n.AggStar && !n.AggWithinGroup && name != "count": // as Greenplum allows
			refuse("%s(*) must be used to call a parameterless aggregate function")
		}
	case fn.Window:
		if n.Over == nil {
			refuse("window function %s requires an OVER clause")
		}
	case n.AggStar:
		refuse("%s(*) specified, but %s is not an aggregate function")
	case n.AggDistinct:
		refuse("DISTINCT specified, but %s is not an aggregate function")
	case n.AggWithinGroup:
		refuse("WITHIN GROUP specified, but %s is not an aggregate function")
	case n.AggOrder != nil:
		refuse("ORDER BY specified, but %s is not an aggregate function")
	case n.AggFilter != nil:
		refuse("FILTER specified, but %s is not an aggregate function")
	case n.Over != nil:
		refuse("OVER specified, but %s is not a window function nor an aggregate function")
	}
}
