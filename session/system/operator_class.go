package system

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

//go:embed operator_classes.txt
var operatorClassesText string

const firstOperatorClassOID catalog.OID = 11000

// operatorClass is a way in which PostgreSQL indexes a type. To gpgo all are alike, and an index keeps its choice for dumps.
type operatorClass struct {
	oid          catalog.OID
	name, method string
	input        types.T
	isDefault    bool
	// extension is empty for a class that every database has.
	extension string
}

// classInput returns the name of the type whose operator classes serve t.
func classInput(t types.T) string {
	t = t.Underlying()
	switch {
	case t.IsArray():
		return "anyarray"
	case t.IsRow():
		return "record"
	case t.Class == types.ClassEnum:
		return "anyenum"
	case t.IsRange():
		return "anyrange"
	case t.IsMultirange():
		return "anymultirange"
	}
	return t.Name
}

// heldAs has the types that are also served by the classes of another.
var heldAs = map[string]string{"varchar": "text", "cidr": "inet", "citext": "text"}

func (c operatorClass) accepts(t types.T) bool {
	input := classInput(t)
	return c.input.Name == input || c.input.Name == heldAs[input]
}

var operatorClasses = sync.OnceValue(func() []operatorClass {
	all := listedOperatorClasses()
	for _, t := range types.Builtins() {
		if t.Class == types.ClassPseudo || t.Extension != "" || t.Incomparable || classInput(t) != t.Name || heldAs[t.Name] != "" {
			continue
		}
		for _, c := range []operatorClass{
			{name: "_ops", method: "btree", isDefault: true},
			{name: "_ops", method: "hash", isDefault: true},
			{name: "_minmax_ops", method: "brin", isDefault: true},
			{name: "_minmax_multi_ops", method: "brin"},
			{name: "_bloom_ops", method: "brin"},
		} {
			c.name, c.input = t.Name+c.name, t
			all = append(all, c)
		}
	}
	for i := range all {
		all[i].oid = firstOperatorClassOID + catalog.OID(i)
	}
	return all
})

// listedOperatorClasses reads operator_classes.txt, and leaves out the classes of types that gpgo lacks.
func listedOperatorClasses() (all []operatorClass) {
	var group operatorClass
	for line := range strings.Lines(operatorClassesText) {
		switch line[0] {
		case '#':
		case '\t':
			for word := range strings.FieldsSeq(line) {
				word, optional := strings.CutSuffix(word, "?")
				name, input, _ := strings.Cut(word, ":")
				if t, ok := types.ByName(input); ok {
					all = append(all, operatorClass{name: name, method: group.method, input: t, isDefault: !optional, extension: group.extension})
				}
			}
		default:
			group.method, group.extension, _ = strings.Cut(strings.TrimSpace(line), " ")
		}
	}
	return all
}

// findOperatorClass returns the named class of a method, or its default for t if the name is empty.
func findOperatorClass(name, method string, t types.T) (_ operatorClass, ok bool) {
	all := operatorClasses()
	// Greenplum's bitmap indexes take the classes of btree.
	method = pick(method == "" || method == "bitmap", "btree", method)
	for _, input := range []string{classInput(t), heldAs[classInput(t)]} {
		at := slices.IndexFunc(all, func(c operatorClass) bool {
			return c.method == method && (c.name == name || name == "" && c.isDefault && c.input.Name == input)
		})
		if at >= 0 {
			return all[at], true
		}
	}
	return operatorClass{}, false
}

// operatorClassOID returns an element of pg_index.indclass.
func operatorClassOID(name, method string, t types.T) catalog.OID {
	class, _ := findOperatorClass(name, method, t)
	return class.oid
}

// ErrNoOperatorClass is the error for a type that an index method cannot take by default.
func ErrNoOperatorClass(t types.T, method string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "%s"`, t.Plain(), method).
		Hint("You must specify an operator class for the index or define a default operator class for the data type.")
}

// ChooseOperatorClass checks the class that an index names for a key, if any. It returns that for IndexKey.Class, and the extension that it needs.
func ChooseOperatorClass(scope *catalog.Scope, name, method string, t types.T) (string, *catalog.Extension, error) {
	class, found := findOperatorClass(name, method, t)
	found = found && schemaOfMember(scope, class.extension) != 0
	usual, _ := findOperatorClass("", method, t)
	switch {
	case !found && name == "":
		return "", nil, ErrNoOperatorClass(t, method)
	case !found:
		return "", nil, pgerr.New(pgerr.UndefinedObject, `operator class "%s" does not exist for access method "%s"`, name, pick(method == "", "btree", method))
	case !class.accepts(t):
		return "", nil, pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, name, t.Plain())
	}
	return when(class.oid != usual.oid, name), scope.Extension(class.extension), nil
}

// operatorClassText returns a key's class as an index's definition has it, after a space, or "" for the default.
func operatorClassText(scope *catalog.Scope, key catalog.IndexKey, method string, t types.T) string {
	if key.Class == "" && key.ClassOptions == nil {
		return ""
	}
	class, _ := findOperatorClass(key.Class, method, t)
	return " " + quoted(scope.MemberName(class.extension, class.name)) + when(key.ClassOptions != nil, " ("+quotedOptions(key.ClassOptions)+")")
}

func init() {
	definitionRows["pg_opclass"] = func(l *lister) {
		for _, c := range operatorClasses() {
			schema := schemaOfMember(l.scope, c.extension)
			if schema == 0 {
				continue
			}
			l.add(row{
				"oid": c.oid, "opcmethod": indexMethods[c.method], "opcname": c.name,
				"opcnamespace": schema, "opcowner": catalog.BootstrapRole, "opcintype": c.input.OID, "opcdefault": c.isDefault,
			})
		}
	}
}
