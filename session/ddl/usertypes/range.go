package usertypes

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

var rangeAttributes = []string{"subtype", "subtype_opclass", "collation", "canonical", "subtype_diff", "multirange_type_name"}

// CreateRange runs CREATE TYPE ... AS RANGE, which also makes the multirange.
func CreateRange(e *object.Env, n *pg.CreateRangeStmt) {
	given := readRangeAttributes(n.Params)
	t := &catalog.Type{Header: object.NewHeader(e, object.Qualify(n.TypeName), false, -1), Class: types.ClassRange}
	t.Base = subtypeOf(e, given)
	name := catalog.QualifiedName{Schema: e.Scope().FullName(t).Schema, Name: multirangeName(t.Name)}
	if written := given["multirange_type_name"]; written != nil {
		name = object.Qualify(written.Names)
	}
	multirange := &catalog.Type{Header: object.NewHeader(e, name, false, -1), Class: types.ClassMultirange}
	t.Range = &catalog.Range{Multirange: multirange.OID, MultirangeName: multirange.Name, CollatesC: given["collation"] != nil}
	if written := given["subtype_diff"]; written != nil {
		t.Range.Difference = pgerr.Must(bind.RangeDifference(e, object.Qualify(written.Names), t.Base))
		if oid := t.Range.Difference.OID; oid != 0 {
			t.Depends = append(t.Depends, catalog.Dependency{On: oid})
		}
	}
	e.Create(t)
	multirange.Base = t.Def()
	multirange.Depends = []catalog.Dependency{{On: t.OID, Auto: true}}
	e.Create(multirange)
}

// readRangeAttributes returns each attribute's value as a name, which is how the grammar reads most.
func readRangeAttributes(list []*pg.Node) map[string]*pg.TypeName {
	given := map[string]*pg.TypeName{}
	for _, node := range list {
		attribute := node.GetDefElem()
		switch name := attribute.Defname; {
		case !slices.Contains(rangeAttributes, name):
			panic(pgerr.New(pgerr.SyntaxError, `type attribute "%s" not recognized`, name))
		case given[name] != nil:
			panic(pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(attribute.Location))
		case attribute.Arg.GetString_() != nil:
			given[name] = &pg.TypeName{Names: []*pg.Node{attribute.Arg}, Location: attribute.Location}
		case attribute.Arg.GetTypeName() != nil:
			given[name] = attribute.Arg.GetTypeName()
		default:
			panic(pgerr.New(pgerr.SyntaxError, "argument of %s must be a name", name))
		}
	}
	return given
}

// subtypeOf checks that the subtype can bound ranges in the order that the attributes ask for.
func subtypeOf(e *object.Env, given map[string]*pg.TypeName) types.T {
	if given["subtype"] == nil {
		panic(pgerr.New(pgerr.SyntaxError, `type attribute "subtype" is required`))
	}
	subtype := pgerr.Must(bind.Type(e, given["subtype"])).Plain()
	lastName := func(attribute string) string {
		names := append([]string{""}, parse.Strings(given[attribute].GetNames())...)
		return names[len(names)-1]
	}
	switch collation, class := lastName("collation"), lastName("subtype_opclass"); {
	case subtype.Class == types.ClassPseudo:
		panic(pgerr.New(pgerr.DatatypeMismatch, "range subtype cannot be %s", subtype))
	case subtype.Incomparable:
		panic(pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "btree"`, subtype))
	case given["canonical"] != nil:
		panic(pgerr.Unsupported("a range's canonical function"))
	case collation != "" && !subtype.IsCollatable():
		panic(pgerr.New(pgerr.WrongObjectType, "range collation specified but subtype does not support collation"))
	case !slices.Contains([]string{"", "C", "POSIX"}, collation):
		panic(pgerr.Unsupported(`a range with collation "%s"`, collation))
	case collation == "" && isLinguistic(e, subtype):
		panic(pgerr.Unsupported("a range over text with a linguistic collation").Hint(`Give it COLLATION = "C".`))
	case class != "":
		_, _, err := system.ChooseOperatorClass(e.Scope(), class, "btree", subtype)
		pgerr.Check(err)
	}
	return subtype
}

func isLinguistic(e *object.Env, t types.T) bool {
	_, differs := t.InOrder(e.Scope().Database.Collation())
	return differs
}

func multirangeName(rangeName string) string {
	const suffix = "_multirange"
	if strings.Contains(rangeName, "range") {
		return types.Clip(strings.Replace(rangeName, "range", "multirange", 1), types.MaxNameLen)
	}
	return types.Clip(rangeName, types.MaxNameLen-len(suffix)) + suffix
}
