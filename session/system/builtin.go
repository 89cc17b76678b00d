package system

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// builtin is the row of pg_proc for one overload of a built-in function.
type builtin struct {
	*catalog.Function
	kind rune
	// converts is set for the functions that pg_type names. They have only a name.
	converts bool
}

type builtinIndex struct {
	all    []builtin
	byOID  map[catalog.OID]builtin
	byName map[string][]builtin
}

// firstBuiltinOID lies above the OIDs of objects and of their arrays.
const firstBuiltinOID catalog.OID = 3 << 29

// builtinOID follows from a function's signature alone, since tables can store it as a regproc
// and later releases add functions. It is part of the data format.
func builtinOID(name string, args []types.T) catalog.OID {
	signature := []byte(name)
	for _, t := range args {
		signature = fmt.Append(signature, " ", t.OID)
	}
	return firstBuiltinOID + catalog.OID(crc32.ChecksumIEEE(signature)%(1<<29))
}

func (x *builtinIndex) add(name, doc string, o *function.Overload) {
	f := &catalog.Function{
		Header:  catalog.Header{OID: builtinOID(name, o.Args), Schema: catalog.SystemSchema, Name: name, Owner: catalog.BootstrapRole, Comment: doc},
		Returns: resultOf(o), Set: o.Rows != nil, Strict: !o.CalledOnNull, Volatility: o.Volatility, Body: name,
	}
	for i, t := range o.Args {
		f.Params = append(f.Params, catalog.Parameter{Type: t, Variadic: o.Variadic && i == len(o.Args)-1})
	}
	if other, taken := x.byOID[f.OID]; taken && other.Name != name {
		panic(pgerr.Internal("functions %s and %s have the same OID", name, other.Name))
	} else if taken {
		return
	}
	b := builtin{Function: f, kind: pick(o.Aggregate != nil, 'a', pick(o.Window, 'w', 'f')), converts: o == converter}
	x.all, x.byOID[f.OID], x.byName[name] = append(x.all, b), b, append(x.byName[name], b)
}

var converter = &function.Overload{Result: types.Void}

var builtins = sync.OnceValue(func() *builtinIndex {
	x := &builtinIndex{byOID: map[catalog.OID]builtin{}, byName: map[string][]builtin{}}
	for _, f := range function.All() {
		if function.IsOperator(f.Name) || function.IsInternal(f.Name) {
			continue
		}
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			for i := range f.Overloads {
				x.add(name, f.Doc, &f.Overloads[i])
			}
		}
	}
	for _, ending := range slices.Sorted(maps.Values(ioColumns)) {
		names := []string{"enum_" + ending, "domain_" + ending}
		for _, t := range types.Builtins() {
			names = append(names, ioFunction(t, ending))
		}
		for _, name := range names {
			x.add(name, "Named by pg_type; SQL cannot call it.", converter)
		}
	}
	return x
})

// functionWithOID returns a user's function, or the signature of a built-in one, or nil.
func functionWithOID(scope *catalog.Scope, oid catalog.OID) *catalog.Function {
	if b, ok := builtins().byOID[oid]; ok {
		return b.Function
	}
	return catalog.Get[*catalog.Function](scope.Catalog, oid)
}
