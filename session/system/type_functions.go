package system

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// supportFunction is a function of PostgreSQL's that a catalog names and SQL cannot call.
// Drivers choose a type's codec by these names.
type supportFunction struct {
	name   string
	args   []types.T
	result types.T
}

// underscored are the built-in types whose functions PostgreSQL names as date_in, and not as int4in.
var underscored = strings.Fields("bit varbit numeric uuid json jsonb jsonpath date time timetz timestamp timestamptz interval pg_node_tree " +
	"inet cidr macaddr macaddr8 point box xml")

// withoutBinaryForm are the types that have no functions to receive and send them.
var withoutBinaryForm = strings.Fields("aclitem any anyelement anynonarray anyenum anycompatible anycompatiblenonarray internal trigger event_trigger " +
	"anyrange anymultirange anycompatiblerange anycompatiblemultirange " +
	"table_am_handler index_am_handler language_handler fdw_handler tsm_handler")

// isTrueArray tells an array from int2vector and oidvector, which only work like one.
func isTrueArray(t types.T) bool { return t.IsArray() && t.Elem.Array == t.Def }

// codecOf returns the start of the names of a type's functions, and the type that they are declared with.
func codecOf(t types.T) (prefix string, declared types.T) {
	switch {
	case t.Class == types.ClassDomain:
		return "domain_", types.Any
	case isTrueArray(t):
		return "array_", types.AnyArray
	case t.Class == types.ClassEnum:
		return "enum_", types.AnyEnum
	case t.IsRange():
		return "range_", types.AnyRange
	case t.IsMultirange():
		return "multirange_", types.AnyMultirange
	case t.Is(types.Money):
		return "cash_", t
	case t.IsRow():
		return "record_", types.Record
	case t.Class == types.ClassPseudo && !t.Is(types.Unknown) || slices.Contains(underscored, t.Name):
		return t.Name + "_", t
	}
	return t.Name, t
}

// typeFunctions returns the functions in a type's row of pg_type, by column.
func typeFunctions(t types.T) map[string]supportFunction {
	inPrefix, in := codecOf(t)
	outPrefix, out := codecOf(t.Underlying())
	var context []types.T // the element's or type's OID, and the modifier
	if t.Modifier != nil || !in.Is(t) || t.IsRow() {
		context = []types.T{types.Oid, types.Int4}
	}
	functions := map[string]supportFunction{
		"typinput":  {inPrefix + "in", append([]types.T{types.Cstring}, context...), in},
		"typoutput": {outPrefix + "out", []types.T{out}, types.Cstring},
	}
	if !slices.Contains(withoutBinaryForm, t.Name) || t.OID >= catalog.FirstUserOID {
		functions["typreceive"] = supportFunction{inPrefix + "recv", append([]types.T{types.Internal}, context...), in}
		functions["typsend"] = supportFunction{outPrefix + "send", []types.T{out}, types.Bytea}
	}
	if modified := pick(isTrueArray(t), t.Elem, t.Def); modified.Modifier != nil && modified.Class != types.ClassDomain {
		functions["typmodin"] = supportFunction{modified.Name + "typmodin", []types.T{pgerr.Must(types.ArrayOf(types.Cstring))}, types.Int4}
		functions["typmodout"] = supportFunction{modified.Name + "typmodout", []types.T{types.Int4}, types.Cstring}
	}
	internal := []types.T{types.Internal}
	switch {
	case t.Class == types.ClassDomain:
	case t.IsArray():
		functions["typsubscript"] = supportFunction{"array_subscript_handler", internal, types.Internal}
	case t.Is(types.Name), t.Category == types.CategoryGeometric:
		functions["typsubscript"] = supportFunction{"raw_array_subscript_handler", internal, types.Internal}
	case t.Is(types.JSONB):
		functions["typsubscript"] = supportFunction{"jsonb_subscript_handler", internal, types.Internal}
	}
	if isTrueArray(t.Underlying()) {
		functions["typanalyze"] = supportFunction{"array_typanalyze", internal, types.Bool}
	}
	return functions
}

// oid leaves the arguments out, as format 1 did.
func (f supportFunction) oid() catalog.OID { return builtinOID(f.name, nil) }
