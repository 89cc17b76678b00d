package object

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/extension"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// extensionClash returns the error if o is an extension, a function or a type, and its schema would have two of one name.
func (e *Env) extensionClash(o catalog.Object) *pgerr.Error {
	if x, ok := o.(*catalog.Extension); ok {
		for _, other := range catalog.Dependents[catalog.Object](e.Catalog(), x.Schema) {
			if err := memberClash(x, other); err != nil {
				return err
			}
		}
		return nil
	}
	for _, x := range e.Scope().Extensions() {
		if err := memberClash(x, o); err != nil {
			return err
		}
	}
	return nil
}

func memberClash(x *catalog.Extension, o catalog.Object) *pgerr.Error {
	h := o.Head()
	if h.Schema != x.Schema || h.Database != x.Database {
		return nil
	}
	if f, ok := o.(*catalog.Function); ok && hasFunctionLike(x, f) {
		return pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, h.Name)
	}
	_, isType := catalog.TypeOf(o)
	if member, ok := types.ByName(h.Name); ok && isType && member.Extension == x.Name {
		return pgerr.New(pgerr.DuplicateObject, `type "%s" already exists`, h.Name)
	}
	return nil
}

// hasFunctionLike reports whether an extension has a function with the name and the argument types of f.
func hasFunctionLike(x *catalog.Extension, f *catalog.Function) bool {
	return slices.ContainsFunc(function.ExtensionOverloads(f.Name), func(member *function.Overload) bool {
		return member.Extension == x.Name && slices.EqualFunc(member.Args, f.ParamTypes(), types.T.Is)
	})
}

// reaches reports whether a name may mean an object of an extension.
func (e *Env) reaches(name catalog.QualifiedName, extension string) bool {
	x := e.Scope().Extension(extension)
	schemas, _ := e.Scope().SchemasFor(name)
	return x != nil && slices.ContainsFunc(schemas, func(s *catalog.Schema) bool { return s.OID == x.Schema })
}

// ExtensionMember returns a stand-in for the function or the type of an extension that a reference names, or nil.
// A function is known by its name alone, as dumps also name those that only PostgreSQL's indexes need.
func (e *Env) ExtensionMember(ref Ref) catalog.Object {
	if routine := ref.Name.GetObjectWithArgs(); routine != nil {
		name := Qualify(routine.Objname)
		if slices.ContainsFunc(extension.HavingFunction(name.Name), func(x string) bool { return e.reaches(name, x) }) {
			return &catalog.Function{Header: catalog.Header{Name: name.Name, Owner: catalog.BootstrapRole}}
		}
	}
	if ref.Type == pg.ObjectType_OBJECT_TYPE && ref.Relation == nil {
		name := Qualify(slices.Concat(ref.Name.GetTypeName().GetNames(), ref.Name.GetList().GetItems()))
		if t, ok := types.ByName(name.Name); ok && e.reaches(name, t.Extension) {
			return &catalog.Type{Header: catalog.Header{Name: name.Name, Owner: catalog.BootstrapRole}}
		}
	}
	return nil
}

// orMember returns what a search has found. If that is nothing, and an extension has such an object, the error says so.
func (e *Env) orMember(ref Ref, o catalog.Object, missing *pgerr.Error) (catalog.Object, *pgerr.Error) {
	if o != nil {
		return o, missing
	}
	if member := e.ExtensionMember(ref); member != nil {
		return nil, pgerr.Unsupported(`changing %s "%s" of an extension`, member.Kind(), member.Head().Name)
	}
	return nil, missing
}
