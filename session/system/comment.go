package system

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

func init() {
	definitionRows["pg_description"] = (*lister).comments
	definitionRows["pg_shdescription"] = func(l *lister) {
		for _, o := range objects[catalog.Object](l) {
			if h := o.Head(); h.Comment != "" && isShared(o) {
				l.add(row{"objoid": h.OID, "classoid": catalogOf(o), "description": h.Comment})
			}
		}
	}
	define("obj_description", "An object's comment.",
		kernel.F2("oid -> text", objectComment, kernel.Stable), kernel.F2("oid, name -> text", objectComment, kernel.Stable))
	define("shobj_description", "The comment of a database or a role.", about("oid, name -> text", func(r *kernel.Row, env Env, o catalog.Object) maybeText {
		comment := o.Head().Comment
		return kernel.If(comment, comment != "" && isShared(o) && r.Text(1) == env.Scope().Object(catalogOf(o)).Head().Name)
	}))
	define("col_description", "A column's comment.", about("oid, int4 -> text", func(r *kernel.Row, _ Env, o catalog.Object) maybeText {
		for _, c := range catalog.ColumnsOf(o) {
			if int64(c.ID) == r.Int(1) {
				return kernel.If(c.Comment, c.Comment != "")
			}
		}
		return maybeText{}
	}))
}

// isShared reports whether o belongs to the server, and not to a database.
func isShared(o catalog.Object) bool {
	return o.Kind() == catalog.KindDatabase || o.Kind() == catalog.KindRole
}

func (l *lister) comments() {
	add := func(oid, class catalog.OID, column catalog.ColumnID, comment string) {
		if comment != "" {
			l.add(row{"objoid": oid, "classoid": class, "objsubid": column, "description": comment})
		}
	}
	for _, b := range builtins().all {
		add(b.OID, functionCatalog, 0, when(schemaOfMember(l.scope, b.extension) != 0, b.Comment))
	}
	for _, o := range operators() {
		add(o.OID, operatorCatalog, 0, when(schemaOfMember(l.scope, o.extension) != 0, o.doc))
	}
	for _, o := range objects[catalog.Object](l) {
		h := o.Head()
		if !isShared(o) {
			add(h.OID, catalogOf(o), 0, h.Comment)
		}
		if domain, ok := o.(*catalog.Type); ok {
			for _, c := range domain.Checks {
				add(c.OID, constraintCatalog, 0, c.Comment)
			}
		}
		for _, c := range catalog.ColumnsOf(o) {
			add(h.OID, classCatalog, c.ID, c.Comment)
		}
	}
}

// objectComment is obj_description, whose second argument, if any, names the object's catalog.
func objectComment(r *kernel.Row, oid int64) maybeText {
	scope := envOf(r.Call).Scope()
	comment, class := commentOn(scope, catalog.OID(oid))
	// A relation's row type has the relation's OID, and not its comment.
	if comment == "" || len(r.Args) > 1 && r.Text(1) != scope.Object(class).Head().Name {
		return maybeText{}
	}
	return some(comment)
}

// commentOn returns the comment of something within a database, and the catalog that lists that thing.
func commentOn(scope *catalog.Scope, oid catalog.OID) (comment string, class catalog.OID) {
	if o := scope.Object(oid); o != nil {
		return when(!isShared(o), o.Head().Comment), catalogOf(o)
	}
	if f := functionWithOID(scope, oid); f != nil {
		return f.Comment, functionCatalog
	}
	if o, ok := operatorWithOID(oid); ok {
		return o.doc, operatorCatalog
	}
	if domain, at := domainCheck(scope, oid); domain != nil {
		return domain.Checks[at].Comment, constraintCatalog
	}
	return "", 0
}
