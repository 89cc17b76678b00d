package system

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

// Dumps take an operator or a cast for built in if its OID is below catalog.FirstUserOID.
const (
	firstOperatorOID catalog.OID = 7000
	firstCastOID     catalog.OID = 10000
)

func init() {
	definitionRows["pg_operator"] = (*lister).operators
	definitionRows["pg_cast"] = (*lister).casts
}

func (l *lister) operators() {
	oid := firstOperatorOID
	for _, f := range function.All() {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if !function.IsOperator(name) {
				continue
			}
			for _, o := range f.Overloads {
				oid++
				r := row{
					"oid": oid, "oprname": name, "oprnamespace": catalog.SystemSchema, "oprowner": catalog.BootstrapRole, "oprkind": 'l',
					"oprright": o.Args[len(o.Args)-1].OID, "oprresult": resultOf(&o).OID,
					"oprcanmerge": o.Comparison == function.Equal, "oprcanhash": o.Comparison == function.Equal,
				}
				if len(o.Args) == 2 {
					r["oprkind"], r["oprleft"] = 'b', o.Args[0].OID
				}
				l.add(r)
			}
		}
	}
}

// resultOf returns an overload's result type as the catalogs show it.
func resultOf(o *function.Overload) types.T {
	return pick(o.Result.Def == nil, types.AnyElement, o.Result)
}

// casts leaves out, as PostgreSQL does, those that go through text or work on elements or fields.
func (l *lister) casts() {
	oid := firstCastOID
	for _, from := range types.Builtins() {
		for _, to := range types.Builtins() {
			if fn, context, ok := function.RegisteredCast(from, to); ok {
				oid++
				l.add(row{"oid": oid, "castsource": from.OID, "casttarget": to.OID, "castcontext": "iae"[context], "castmethod": pick(fn == nil, 'b', 'f')})
			}
		}
	}
}
