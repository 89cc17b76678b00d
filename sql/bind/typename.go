package bind

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Type resolves the name of a type, with its modifier.
func Type(env Env, name *pg.TypeName) (t types.T, err error) {
	defer pgerr.Catch(&err)
	return newBinder(env, Params{}).TypeName(name), nil
}

func (b *binder) TypeName(n *pg.TypeName) types.T {
	if n.PctType {
		return b.columnType(parse.Strings(n.Names), n.Location)
	}
	name := pgerr.MustAt(catalog.Qualify(parse.Strings(n.Names)))(n.Location)
	t, ok := b.findType(name, n.Location)
	switch {
	case ok:
	case syntax.IsSystem(name) && types.IsMissing(name.Name):
		panic(pgerr.Unsupported("type %s", name.Name).At(n.Location))
	default:
		pgerr.MustAt(b.Env.Scope().SchemasFor(name))(n.Location)
		panic(pgerr.New(pgerr.UndefinedObject, `type "%s%s" does not exist`, name, strings.Repeat("[]", min(len(n.ArrayBounds), 1))).
			At(n.Location))
	}
	if t.Extension != "" {
		b.UseMember(t.Extension, name, &n.Names)
	}
	if o := b.Env.Scope().Object(t.OID); t.OID >= catalog.FirstUserOID {
		b.DeparseName(&n.Names, o)
	}
	if n.Typmods != nil {
		if t.Modifier == nil || t.Class == types.ClassDomain {
			panic(pgerr.New(pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, name).At(n.Location))
		}
		args := make([]int32, len(n.Typmods))
		for i, mod := range n.Typmods {
			args[i] = modifierValue(mod, n.Location)
		}
		t.Mod = pgerr.MustAt(t.Modifier.Parse(args))(n.Location)
	}
	if n.ArrayBounds != nil && !t.IsArray() {
		return pgerr.MustAt(types.ArrayOf(t))(n.Location)
	}
	return t
}

func modifierValue(n *pg.Node, location int32) int32 {
	var written string
	switch c, names := n.GetAConst(), n.GetColumnRef().GetFields(); {
	case c.GetIval() != nil:
		return c.GetIval().Ival
	case c.GetSval() != nil || c.GetFval() != nil:
		written = c.GetSval().GetSval() + c.GetFval().GetFval()
	case len(names) == 1:
		written = names[0].GetString_().GetSval()
	default:
		panic(pgerr.New(pgerr.SyntaxError, "type modifiers must be simple constants or identifiers").At(location))
	}
	return int32(pgerr.MustAt(types.Int4.Parse(nil, []byte(written), nil))(location).Word)
}

// columnType resolves table.column%TYPE.
func (b *binder) columnType(names []string, location int32) types.T {
	relation, _ := b.Open(syntax.RangeVar(pgerr.MustAt(catalog.Qualify(names[:len(names)-1]))(location), location), Read)
	return catalog.ColumnsOf(relation)[scope.ColumnPosition(relation, names[len(names)-1], location)].Type
}

func (b *binder) findType(name catalog.QualifiedName, location int32) (types.T, bool) {
	builtin, isBuiltin := types.ByName(name.Name)
	if isBuiltin && builtin.Extension == "" && syntax.IsSystem(name) && !b.Names.KeepsUsersMeaning(catalog.Types, name) {
		return builtin, true
	}
	if t, ok := b.userType(name, location); ok || !isBuiltin {
		return t, ok
	}
	return builtin, b.Names.Reaches(b.Env.Scope(), name, builtin.Extension, location)
}

func (b *binder) userType(name catalog.QualifiedName, location int32) (types.T, bool) {
	o, _ := b.Find(catalog.Types, name, location)
	if o == nil {
		o, _ = b.Find(catalog.Relations, name, location)
	}
	if element, isArray := strings.CutPrefix(name.Name, "_"); o == nil && isArray && !strings.HasPrefix(element, "_") {
		name.Name = element
		if t, ok := b.userType(name, location); ok {
			return pgerr.MustAt(types.ArrayOf(t))(location), true
		}
	}
	return catalog.TypeOf(o)
}
