package system

import (
	"slices"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const firstOperatorClassOID catalog.OID = 11000

// operatorClass is a way in which PostgreSQL indexes a type. To gpgo all are alike, and an index keeps its choice for dumps.
type operatorClass struct {
	name, method string
	input        types.T
	isDefault    bool
}

// classInput returns the type whose operator classes serve t.
func classInput(t types.T) types.T {
	t = t.Underlying()
	switch {
	case t.IsArray():
		return types.AnyArray
	case t.IsRow():
		return types.Record
	case t.Class == types.ClassEnum:
		return types.AnyEnum
	case t.Is(types.Varchar):
		return types.Text
	}
	return t
}

var operatorClasses = sync.OnceValue(func() []operatorClass {
	all := []operatorClass{
		{"array_ops", "gin", types.AnyArray, true}, {"jsonb_ops", "gin", types.JSONB, true}, {"jsonb_path_ops", "gin", types.JSONB, false},
	}
	for _, method := range []string{"btree", "hash"} {
		all = append(all,
			operatorClass{"array_ops", method, types.AnyArray, true}, operatorClass{"enum_ops", method, types.AnyEnum, true},
			operatorClass{"record_ops", method, types.Record, true}, operatorClass{"varchar_ops", method, types.Text, false},
			operatorClass{"text_pattern_ops", method, types.Text, false}, operatorClass{"varchar_pattern_ops", method, types.Text, false},
			operatorClass{"bpchar_pattern_ops", method, types.Bpchar, false})
	}
	for _, t := range types.Builtins() {
		if t.Class != types.ClassPseudo && !t.Incomparable && classInput(t).Is(t) {
			all = append(all,
				operatorClass{t.Name + "_ops", "btree", t, true}, operatorClass{t.Name + "_ops", "hash", t, true},
				operatorClass{t.Name + "_minmax_ops", "brin", t, true}, operatorClass{t.Name + "_minmax_multi_ops", "brin", t, false},
				operatorClass{t.Name + "_bloom_ops", "brin", t, false})
		}
	}
	return all
})

// classMethod returns the method whose classes an index has. Greenplum's bitmap indexes take those of btree.
func classMethod(method string) string {
	return pick(method == "" || method == "bitmap", "btree", method)
}

// ChooseOperatorClass checks the class that an index names for a key, and returns it for IndexKey.Class.
func ChooseOperatorClass(name, method string, t types.T) (string, error) {
	all, method := operatorClasses(), classMethod(method)
	switch at := slices.IndexFunc(all, func(c operatorClass) bool { return c.name == name && c.method == method }); {
	case at < 0:
		return "", pgerr.New(pgerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name, method)
	case !all[at].input.Is(classInput(t)):
		return "", pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, name, t.Plain())
	default:
		return when(!all[at].isDefault, name), nil
	}
}

// operatorClassOID returns an element of pg_index.indclass.
func operatorClassOID(name, method string, t types.T) catalog.OID {
	method, t = classMethod(method), classInput(t)
	at := slices.IndexFunc(operatorClasses(), func(c operatorClass) bool {
		return c.input.Is(t) && c.method == method && (c.name == name || name == "" && c.isDefault)
	})
	return pick(at < 0, 0, firstOperatorClassOID+catalog.OID(at))
}

func init() {
	definitionRows["pg_opclass"] = func(l *lister) {
		for i, c := range operatorClasses() {
			l.add(row{
				"oid": firstOperatorClassOID + catalog.OID(i), "opcmethod": indexMethods[c.method], "opcname": c.name,
				"opcnamespace": catalog.SystemSchema, "opcowner": catalog.BootstrapRole, "opcintype": c.input.OID, "opcdefault": c.isDefault,
			})
		}
	}
}
