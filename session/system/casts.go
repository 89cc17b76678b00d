package system

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/types"
)

//go:embed casts.txt
var postgresCasts string

// Dumps take a cast for built in if its OID is below catalog.FirstUserOID.
const firstCastOID catalog.OID = 10000

// castContexts has the letter of each function.CastContext.
const castContexts = "iae"

// cast is a row of pg_cast.
type cast struct {
	from, to        types.T
	context, method byte
	// function has no name if the cast has none.
	function supportFunction
}

// casts has those of PostgreSQL's that gpgo has, and then those of extensions.
var casts = sync.OnceValue(func() (all []cast) {
	for line := range strings.Lines(postgresCasts) {
		fields := strings.Fields(line)
		ends, known := types.ByNames(fields[:2])
		if !known {
			continue
		}
		c := cast{from: ends[0], to: ends[1], context: fields[2][0], method: fields[3][0]}
		if len(fields) > 4 {
			args, _ := types.ByNames(fields[5:])
			c.function = supportFunction{fields[4], args, c.to}
		}
		if _, ok := function.FindCast(c.from, c.to, function.CastContext(strings.IndexByte(castContexts, c.context))); ok {
			all = append(all, c)
		}
	}
	builtin := types.Builtins()
	for _, from := range builtin {
		for _, to := range builtin {
			if from.Extension == "" && to.Extension == "" {
				continue
			}
			if fn, context, ok := function.RegisteredCast(from, to); ok {
				all = append(all, cast{from: from, to: to, context: castContexts[context], method: pick[byte](fn == nil, 'b', 'f')})
			}
		}
	}
	return all
})

func init() {
	definitionRows["pg_cast"] = func(l *lister) {
		isAbsent := func(t types.T) bool { return schemaOfMember(l.scope, t.Extension) == 0 }
		for i, c := range casts() {
			if slices.ContainsFunc([]types.T{c.from, c.to}, isAbsent) {
				continue
			}
			l.add(row{
				"oid": firstCastOID + catalog.OID(i), "castsource": c.from.OID, "casttarget": c.to.OID, "castcontext": c.context, "castmethod": c.method,
				"castfunc": pick(c.function.name == "", 0, builtinOID(c.function.name, c.function.args)),
			})
		}
	}
}
