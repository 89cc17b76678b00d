package system

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// builtin is the row of pg_proc for one overload of a built-in function.
type builtin struct {
	*catalog.Function
	kind rune
	// extension is empty for one that every database has.
	extension string
	// aggregate is nil unless kind says that it is one.
	aggregate *function.Aggregate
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

// memberOID is builtinOID for a function that may be an extension's.
func memberOID(extension, name string, args []types.T) catalog.OID {
	return builtinOID(name+when(extension != "", " of "+extension), args)
}

func (x *builtinIndex) add(oid catalog.OID, name, doc string, o *function.Overload) {
	if other, taken := x.byOID[oid]; taken && other.Name != name {
		panic(pgerr.Internal("functions %s and %s have the same OID", name, other.Name))
	} else if taken {
		return
	}
	f := &catalog.Function{
		Header:  catalog.Header{OID: oid, Schema: catalog.SystemSchema, Name: name, Owner: catalog.BootstrapRole, Comment: doc},
		Returns: resultOf(o), Set: o.Rows != nil, Volatility: o.Volatility, Body: name,
		Strict: !o.CalledOnNull && o.Aggregate == nil && !o.Window,
		Params: parametersOf(o),
	}
	for _, field := range o.Result.Fields {
		f.Outputs = append(f.Outputs, catalog.Parameter{Name: field.Name, Type: field.Type})
	}
	b := builtin{Function: f, extension: o.Extension, kind: pick(o.Aggregate != nil, 'a', pick(o.Window, 'w', 'f')), aggregate: o.Aggregate}
	x.all = append(x.all, b)
	x.byOID[oid] = b
	x.byName[name] = append(x.byName[name], b)
}

func parametersOf(o *function.Overload) (params []catalog.Parameter) {
	for i, t := range o.Args {
		p := catalog.Parameter{Type: t, Variadic: o.Variadic && i == len(o.Args)-1}
		if i < len(o.ArgNames) {
			p.Name = o.ArgNames[i]
		}
		// An overload repeats its last type, and PostgreSQL declares the array of that.
		if array, err := types.ArrayOf(t); p.Variadic && t.Class != types.ClassPseudo && err == nil {
			p.Type = array
		}
		if i >= len(o.Args)-len(o.Defaults) {
			p.Default = &catalog.Expr{SQL: "SELECT NULL"}
			if value := o.Default(i); !value.Null {
				p.Default.SQL = "SELECT " + parse.QuoteLiteral(string(t.Print(nil, value, types.DefaultFormat())))
			}
		}
		params = append(params, p)
	}
	return params
}

var builtins = sync.OnceValue(func() *builtinIndex {
	x := &builtinIndex{byOID: map[catalog.OID]builtin{}, byName: map[string][]builtin{}}
	for _, f := range function.All() {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if function.IsOperator(name) || function.IsInternal(name) {
				continue
			}
			for _, o := range f.Overloads {
				o.Extension = f.Extension
				x.add(memberOID(f.Extension, name, o.Args), name, f.Doc, &o)
			}
		}
	}
	for _, o := range function.PostgresOperators() {
		declared := &function.Overload{Args: o.Args, Result: o.Result, Volatility: o.Overload.Volatility, CalledOnNull: o.Overload.CalledOnNull}
		x.add(builtinOID(o.Function, o.Args), o.Function, "implementation of "+o.Symbol+" operator", declared)
	}
	for _, c := range casts() {
		if f := c.function; f.name != "" {
			x.add(builtinOID(f.name, f.args), f.name, "Named by pg_cast.", &function.Overload{Args: f.args, Result: f.result})
		}
	}
	anyDomain, anyEnum := types.NewDomain(catalog.FirstUserOID, 0, "", types.Text), types.NewEnum(catalog.FirstUserOID, 0, "", nil)
	for _, t := range append(types.Builtins(), anyDomain, anyEnum) {
		functions := typeFunctions(t)
		for _, column := range slices.Sorted(maps.Keys(functions)) {
			f := functions[column]
			// One that serves many types looks them up in the catalog.
			generic := f.result.Class == types.ClassPseudo && len(f.args) > 1
			o := &function.Overload{Args: f.args, Result: f.result, Extension: when(!generic && !isTrueArray(t), t.Extension), Volatility: pick(generic, function.Stable, function.Immutable)}
			x.add(f.oid(), f.name, "Named by pg_type; SQL cannot call it.", o)
		}
	}
	x.add(floatDifference.oid(), floatDifference.name, "Subtraction.", &function.Overload{Args: floatDifference.args, Result: floatDifference.result})
	return x
})

// functionWithOID returns a user's function, or the signature of a built-in one, or nil.
func functionWithOID(scope *catalog.Scope, oid catalog.OID) *catalog.Function {
	if b, ok := builtins().byOID[oid]; ok {
		return b.Function
	}
	return catalog.Get[*catalog.Function](scope.Catalog, oid)
}
