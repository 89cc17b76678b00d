package system

import (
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

// Dumps take an operator or a cast for built in if its OID is below catalog.FirstUserOID.
const (
	firstOperatorOID catalog.OID = 7000
	firstCastOID     catalog.OID = 10000
)

func init() {
	definitionRows["pg_operator"] = (*lister).operators
	definitionRows["pg_cast"] = (*lister).casts
	define("pg_operator_is_visible", "Whether an operator's bare name finds it.", kernel.F2("oid -> bool", func(r *kernel.Row, oid int64) kernel.Maybe[bool] {
		o, exists := operatorWithOID(catalog.OID(oid))
		return kernel.If(exists && isMemberVisible(envOf(r.Call).Scope(), o.Extension), exists)
	}, kernel.Stable))
}

// operator is a row of pg_operator.
type operator struct {
	oid catalog.OID
	function.Overload
	doc string
}

// operators has each in the place that its OID gives.
var operators = sync.OnceValue(func() (all []operator) {
	for _, f := range function.All() {
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if !function.IsOperator(name) {
				continue
			}
			for _, o := range f.Overloads {
				o.Name, o.Extension = name, f.Extension
				all = append(all, operator{firstOperatorOID + catalog.OID(len(all)), o, f.Doc})
			}
		}
	}
	return all
})

func operatorWithOID(oid catalog.OID) (_ operator, ok bool) {
	if oid < firstOperatorOID || int(oid-firstOperatorOID) >= len(operators()) {
		return operator{}, false
	}
	return operators()[oid-firstOperatorOID], true
}

func operatorSignature(name string, args ...types.T) string {
	for _, t := range args {
		name += fmt.Sprint(" ", t.OID)
	}
	return name
}

// commutators and negators pair the operators that have a partner.
var (
	commutators = pairs("= =", "<> <>", "< >", "<= >=", "~<~ ~>~", "~<=~ ~>=~", "@> <@", "&& &&", "+ +", "* *")
	negators    = pairs("= <>", "< >=", "> <=", "~<~ ~>=~", "~>~ ~<=~", "~~ !~~", "~~* !~~*", "~ !~", "~* !~*")
)

func pairs(list ...string) map[string]string {
	partners := map[string]string{}
	for _, pair := range list {
		a, b, _ := strings.Cut(pair, " ")
		partners[a], partners[b] = b, a
	}
	return partners
}

func (l *lister) operators() {
	oids := map[string]catalog.OID{}
	for _, o := range operators() {
		oids[operatorSignature(o.Name, o.Args...)] = o.oid
	}
	for _, o := range operators() {
		schema := schemaOfMember(l.scope, o.Extension)
		if schema == 0 {
			continue
		}
		right := o.Args[len(o.Args)-1]
		r := row{
			"oid": o.oid, "oprname": o.Name, "oprnamespace": schema, "oprowner": catalog.BootstrapRole, "oprkind": 'l',
			"oprright": right.OID, "oprresult": resultOf(&o.Overload).OID, "oprcode": implementationOf(o),
			"oprcanmerge": o.Comparison == function.Equal, "oprcanhash": o.Comparison == function.Equal,
		}
		if len(o.Args) == 2 {
			left := o.Args[0]
			r["oprkind"], r["oprleft"] = 'b', left.OID
			r["oprcom"] = oids[operatorSignature(commutators[o.Name], right, left)]
			r["oprnegate"] = oids[operatorSignature(negators[o.Name], left, right)]
		}
		l.add(r)
	}
}

// implementationOf returns the function that does what an operator does, or zero if none has a name.
func implementationOf(o operator) catalog.OID {
	for _, b := range builtins().byOperator[o.Name] {
		if slices.EqualFunc(b.ParamTypes(), o.Args, types.T.Is) {
			return b.OID
		}
	}
	return 0
}

// resultOf returns an overload's result type as the catalogs show it.
func resultOf(o *function.Overload) types.T {
	return pick(o.Result.Def == nil, types.AnyElement, o.Result)
}

// casts leaves out, as PostgreSQL does, those that go through text or work on elements or fields.
func (l *lister) casts() {
	oid := firstCastOID
	all := l.builtinTypes()
	for _, from := range all {
		for _, to := range all {
			fn, context, ok := function.RegisteredCast(from, to)
			fits := from.Is(to) && from.Modifier != nil && !from.IsArray() // which applies a length or a precision
			if ok || fits {
				oid++
				l.add(row{
					"oid": oid, "castsource": from.OID, "casttarget": to.OID, "castcontext": "iae"[context],
					"castmethod": pick(fn == nil && !fits, 'b', 'f'),
				})
			}
		}
	}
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
	return scope.MemberName(o.Extension, o.Name).String() + when(withOperands, "("+operandNames(scope, o.Args)+")"), true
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
		return o.Name != name.Name || schemaOfMember(n.Env.Scope(), o.Extension) == 0 || hasArguments && !slices.EqualFunc(o.Args, given, types.T.Is)
	})
	switch len(found) {
	case 0:
		return 0, pgerr.New(pgerr.UndefinedFunction, "operator does not exist: %s", name.String()+when(hasArguments, "("+arguments+")"))
	case 1:
		return found[0].oid, nil
	}
	return 0, pgerr.New(pgerr.AmbiguousFunction, "more than one operator named %s", name)
}
