package bind

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Type resolves the name of a type, with its modifier.
func Type(env Env, name *pg.TypeName) (t types.T, err error) {
	defer pgerr.Catch(&err)
	return newBinder(env, Params{}).typeName(name), nil
}

func (b *binder) typeName(n *pg.TypeName) types.T {
	if n.PctType {
		return b.columnType(parse.Strings(n.Names), n.Location)
	}
	name := must(catalog.Qualify(parse.Strings(n.Names)))(n.Location)
	t, ok := b.findType(name, n.Location)
	switch {
	case ok:
	case isSystem(name) && types.IsMissing(name.Name):
		panic(pgerr.Unsupported("type %s", name.Name).At(n.Location))
	default:
		must(b.env.Scope().SchemasFor(name))(n.Location)
		panic(pgerr.New(pgerr.UndefinedObject, `type "%s%s" does not exist`, name, strings.Repeat("[]", min(len(n.ArrayBounds), 1))).At(n.Location))
	}
	if o := b.env.Scope().Object(t.OID); t.OID >= catalog.FirstUserOID {
		b.respellName(&n.Names, o)
	}
	if n.Typmods != nil {
		if t.Modifier == nil || t.Class == types.ClassDomain {
			panic(pgerr.New(pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, name).At(n.Location))
		}
		args := make([]int32, len(n.Typmods))
		for i, mod := range n.Typmods {
			if args[i] = mod.GetAConst().GetIval().GetIval(); mod.GetAConst().GetIval() == nil {
				panic(pgerr.New(pgerr.SyntaxError, "type modifiers must be simple constants or identifiers").At(n.Location))
			}
		}
		t.Mod = must(t.Modifier.Parse(args))(n.Location)
	}
	if n.ArrayBounds != nil && !t.IsArray() {
		return must(types.ArrayOf(t))(n.Location)
	}
	return t
}

// columnType resolves table.column%TYPE.
func (b *binder) columnType(names []string, location int32) types.T {
	relation, _ := b.open(rangeVar(must(catalog.Qualify(names[:len(names)-1]))(location), location), Read)
	return catalog.ColumnsOf(relation)[columnPosition(relation, names[len(names)-1], location)].Type
}

func isSystem(name catalog.QualifiedName) bool {
	return name.Schema == "" || name.Schema == catalog.SystemSchemaName
}

func (b *binder) findType(name catalog.QualifiedName, location int32) (types.T, bool) {
	if t, ok := types.ByName(name.Name); ok && isSystem(name) && !b.keepsUsersMeaning(catalog.Types, name) {
		return t, true
	}
	return b.userType(name, location)
}

// relationLiteral resolves the name in a regclass literal as any other name, so
// that stored text follows the relation and depends on it.
func (b *binder) relationLiteral(literal string) (oid catalog.OID, ok bool) {
	parts, ok := parse.SplitNames(literal, '.')
	if _, err := strconv.Atoi(literal); !ok || err == nil || len(parts) == 0 {
		return 0, false
	}
	o, _ := b.find(catalog.Relations, must(catalog.Qualify(parts))(-1), -1)
	if o == nil {
		return 0, false
	}
	return o.Head().OID, true
}

func (b *binder) userType(name catalog.QualifiedName, location int32) (types.T, bool) {
	o, _ := b.find(catalog.Types, name, location)
	if o == nil {
		o, _ = b.find(catalog.Relations, name, location)
	}
	if element, isArray := strings.CutPrefix(name.Name, "_"); o == nil && isArray && !strings.HasPrefix(element, "_") {
		name.Name = element
		if t, ok := b.userType(name, location); ok {
			return must(types.ArrayOf(t))(location), true
		}
	}
	return catalog.TypeOf(o)
}

// enterDomain makes a value of the type beneath to a value of to, by checking each domain on the way.
func (b *binder) enterDomain(e logical.Expr, to types.T, explicit bool) logical.Expr {
	if to.IsArray() && to.Elem.Class == types.ClassDomain && b.isConstrained(to.Element()) {
		panic(pgerr.Unsupported("an array of a domain with constraints").At(b.at(e)))
	}
	return b.checkDomain(e, to, to.Name, explicit)
}

// checkDomain blames the named domain, which is to or lies above it.
func (b *binder) checkDomain(e logical.Expr, to types.T, name string, explicit bool) logical.Expr {
	if to.Class != types.ClassDomain {
		return e
	}
	e = b.checkDomain(e, to.Base, name, explicit)
	domain := catalog.Get[*catalog.Type](b.env.Scope().Catalog, to.OID)
	if domain != nil && (domain.NotNull || domain.Checks != nil) {
		let := &logical.Let{ID: b.columns.New("", "VALUE", to.Base), Value: e}
		let.Body = b.columns.Ref(let.ID)
		args := []logical.Expr{let.Body, text(name), logical.False, text("")}
		if domain.NotNull {
			args[2] = logical.True
		}
		failed := &logical.Case{Else: logical.Null(types.Text), T: types.Text}
		for _, c := range domain.Checks {
			holds := b.boolean(b.tableExpr(c.Check, domain.DomainTable(), []logical.ColumnID{let.ID}), "CHECK")
			failed.When, failed.Then = append(failed.When, not(holds)), append(failed.Then, text(c.Name))
		}
		if args[3] = failed; failed.When == nil {
			args[3] = failed.Else
		}
		let.Body = &logical.Call{Fn: function.DomainCheck, Args: args, T: to.Base}
		e = let
	}
	return &logical.Cast{Arg: e, T: to, Explicit: explicit}
}

func (b *binder) isConstrained(t types.T) bool {
	domain := catalog.Get[*catalog.Type](b.env.Scope().Catalog, t.OID)
	return domain != nil && domain.Class == types.ClassDomain && (domain.NotNull || domain.Checks != nil || b.isConstrained(domain.Base))
}
