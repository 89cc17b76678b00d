package function

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/sql/types"
)

//go:embed operators.txt
var postgresOperators string

// PostgresOperator is an operator as PostgreSQL declares it. One overload may serve several, as that of two bigints does for integer + bigint.
type PostgresOperator struct {
	OID, Commutator, Negator types.OID
	Symbol, Function         string
	Args                     []types.T
	Result                   types.T
	Merges, Hashes           bool
	// Overload is what gpgo applies, once the operands are cast to its Args.
	Overload *Overload
}

// PostgresOperators returns those that gpgo has, in the order of their OIDs.
var PostgresOperators = sync.OnceValue(func() (all []PostgresOperator) {
	for line := range strings.Lines(postgresOperators) {
		var o PostgresOperator
		var left, right, result, joins string
		if _, err := fmt.Sscan(line, &o.OID, &o.Symbol, &left, &right, &result, &o.Function, &o.Commutator, &o.Negator, &joins); err != nil {
			continue // a comment
		}
		ts, known := types.ByNames(strings.Fields(strings.TrimPrefix(left+" "+right+" "+result, "- ")))
		if !known {
			continue
		}
		o.Args, o.Result = ts[:len(ts)-1], ts[len(ts)-1]
		o.Merges, o.Hashes = strings.Contains(joins, "m"), strings.Contains(joins, "h")
		if o.Overload = overloadFor(o.Symbol, o.Args); o.Overload != nil {
			all = append(all, o)
		}
	}
	return all
})

// overloadFor returns the operator that takes some types, which may be polymorphic, or nil.
func overloadFor(symbol string, args []types.T) *Overload {
	for _, o := range overloads[symbol] {
		if slices.EqualFunc(o.Args, args, types.T.Is) {
			return o
		}
	}
	r, err := ResolveOperator(symbol, args...)
	if err != nil {
		return nil
	}
	return r.Overload
}
