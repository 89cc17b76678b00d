package system

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// firstOperatorOID lies above those of PostgreSQL's operators. Dumps take one for built in if its OID is below catalog.FirstUserOID.
const firstOperatorOID catalog.OID = 7000

func init() {
	definitionRows["pg_operator"] = (*lister).operators
	define("pg_operator_is_visible", "Whether an operator's bare name finds it.", kernel.F2("oid -> bool", func(r *kernel.Row, oid int64) kernel.Maybe[bool] {
		o, exists := operatorWithOID(catalog.OID(oid))
		return kernel.If(exists && isMemberVisible(envOf(r.Call).Scope(), o.extension), exists)
	}, kernel.Stable))
}

// operator is a row of pg_operator.
type operator struct {
	function.PostgresOperator
	extension, doc string
}

// operators has PostgreSQL's, and then those of extensions, in the order of their OIDs.
var operators = sync.OnceValue(func() (all []operator) {
	docs := map[string]string{}
	var added []operator
	for _, f := range function.All() {
		for _, symbol := range slices.DeleteFunc(append([]string{f.Name}, f.Aliases...), func(name string) bool { return !function.IsOperator(name) }) {
			for _, o := range f.Overloads {
				if f.Extension == "" {
					docs[operatorSignature(symbol, o.Args...)] = f.Doc
					continue
				}
				isEquality := o.Comparison == function.Equal
				declared := function.PostgresOperator{
					OID: firstOperatorOID + catalog.OID(len(added)), Symbol: symbol, Args: o.Args, Result: resultOf(&o), Merges: isEquality, Hashes: isEquality,
				}
				if len(f.Aliases) > 0 && !function.IsOperator(f.Aliases[0]) {
					declared.Function = f.Aliases[0]
				}
				added = append(added, operator{declared, f.Extension, f.Doc})
			}
		}
	}
	for _, o := range function.PostgresOperators() {
		all = append(all, operator{PostgresOperator: o, doc: docs[operatorSignature(o.Symbol, o.Overload.Args...)]})
	}
	return append(all, added...)
})

func operatorWithOID(oid catalog.OID) (_ operator, ok bool) {
	at, ok := slices.BinarySearchFunc(operators(), oid, func(o operator, oid catalog.OID) int { return cmp.Compare(o.OID, oid) })
	if !ok {
		return operator{}, false
	}
	return operators()[at], true
}

func operatorSignature(name string, args ...types.T) string {
	for _, t := range args {
		name += fmt.Sprint(" ", t.OID)
	}
	return name
}

func (l *lister) operators() {
	for _, o := range operators() {
		schema := schemaOfMember(l.scope, o.extension)
		if schema == 0 {
			continue
		}
		r := row{
			"oid": o.OID, "oprname": o.Symbol, "oprnamespace": schema, "oprowner": catalog.BootstrapRole, "oprkind": 'l',
			"oprright": o.Args[len(o.Args)-1].OID, "oprresult": o.Result.OID, "oprcanmerge": o.Merges, "oprcanhash": o.Hashes,
			"oprcom": o.Commutator, "oprnegate": o.Negator, "oprcode": pick(o.Function == "", 0, memberOID(o.extension, o.Function, o.Args)),
		}
		if len(o.Args) == 2 {
			r["oprkind"], r["oprleft"] = 'b', o.Args[0].OID
		}
		l.add(r)
	}
}

// resultOf returns an overload's result type as the catalogs show it.
func resultOf(o *function.Overload) types.T {
	return pick(o.Result.Def == nil, types.AnyElement, o.Result)
}

// operandNames returns the types that an operator takes, as regoperator spells them.
func operandNames(scope *catalog.Scope, args []types.T) string {
	left := "NONE"
	if len(args) == 2 {
		left = typeName(scope, args[0])
	}
	return left + "," + typeName(scope, args[len(args)-1])
}

func operatorName(scope *catalog.Scope, oid catalog.OID, withOperands bool) (_ string, ok bool) {
	o, ok := operatorWithOID(oid)
	if !ok {
		return "", false
	}
	return scope.MemberName(o.extension, o.Symbol).String() + when(withOperands, "("+operandNames(scope, o.Args)+")"), true
}

func (n Names) lookupOperator(name catalog.QualifiedName, arguments string, hasArguments bool) (catalog.OID, error) {
	var given []types.T
	for argument := range strings.SplitSeq(arguments, ",") {
		if hasArguments && !strings.EqualFold(strings.TrimSpace(argument), "NONE") {
			t, err := ParseType(n.Env, argument)
			if err != nil {
				return 0, err
			}
			given = append(given, t)
		}
	}
	found := slices.DeleteFunc(slices.Clone(operators()), func(o operator) bool {
		return o.Symbol != name.Name || schemaOfMember(n.Env.Scope(), o.extension) == 0 || hasArguments && !slices.EqualFunc(o.Args, given, types.T.Is)
	})
	switch len(found) {
	case 0:
		return 0, pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", name.String()+when(hasArguments, "("+arguments+")"))
	case 1:
		return found[0].OID, nil
	}
	return 0, pgerr.New(pgerr.AmbiguousFunction, "more than one operator named %s", name)
}

// operatorOn returns the OID of an operator between two values of type t.
func operatorOn(symbol string, t types.T) catalog.OID {
	for _, input := range []string{classInput(t), heldAs[classInput(t)]} {
		for _, o := range operators() {
			if o.Symbol == symbol && len(o.Args) == 2 && o.Args[0].Name == input && o.Args[1].Name == input {
				return o.OID
			}
		}
	}
	return 0
}
