package system

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

func init() {
	definitionRows["pg_description"] = func(l *lister) {
		for _, o := range objects[catalog.Object](l) {
			h := o.Head()
			if h.Comment != "" && h.Database != 0 {
				l.add(row{"objoid": h.OID, "classoid": catalogOf(o), "description": h.Comment})
			}
			if domain, ok := o.(*catalog.Type); ok {
				for _, c := range domain.Checks {
					if c.Comment != "" {
						l.add(row{"objoid": c.OID, "classoid": constraintCatalog, "description": c.Comment})
					}
				}
			}
			for _, c := range catalog.ColumnsOf(o) {
				if c.Comment != "" {
					l.add(row{"objoid": h.OID, "classoid": classCatalog, "objsubid": c.ID, "description": c.Comment})
				}
			}
		}
	}
	definitionRows["pg_shdescription"] = func(l *lister) {
		for _, o := range objects[catalog.Object](l) {
			if h := o.Head(); h.Comment != "" && h.Database == 0 {
				l.add(row{"objoid": h.OID, "classoid": catalogOf(o), "description": h.Comment})
			}
		}
	}
	comment := func(_ *kernel.Row, _ Env, o catalog.Object) maybeText {
		return kernel.If(o.Head().Comment, o.Head().Comment != "")
	}
	define("obj_description", "An object's comment.", about("oid -> text", comment), about("oid, name -> text", func(r *kernel.Row, env Env, o catalog.Object) maybeText {
		// A relation's row type has the relation's OID, and not its comment.
		if r.Text(1) != env.Scope().Object(catalogOf(o)).Head().Name {
			return maybeText{}
		}
		return comment(r, env, o)
	}))
	define("shobj_description", "The comment of a database or a role.", about("oid, name -> text", comment))
	define("col_description", "A column's comment.", about("oid, int4 -> text", func(r *kernel.Row, _ Env, o catalog.Object) maybeText {
		for _, c := range catalog.ColumnsOf(o) {
			if int64(c.ID) == r.Int(1) {
				return kernel.If(c.Comment, c.Comment != "")
			}
		}
		return maybeText{}
	}))
}
