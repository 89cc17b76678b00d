package system

import (
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
)

func init() {
	definitionRows["pg_shdepend"] = (*lister).roleDependencies
}

// roleDependencies lists who owns each object, and who else is named in its privileges.
// As in PostgreSQL, the first superuser is left out, since it cannot be dropped.
func (l *lister) roleDependencies() {
	add := func(database catalog.OID, on address, role catalog.OID, kind rune) {
		if role != catalog.BootstrapRole && role != catalog.Public {
			l.add(row{"dbid": database, "classid": on.class, "objid": on.oid, "objsubid": on.column, "refclassid": roleCatalog, "refobjid": role, "deptype": kind})
		}
	}
	addGrants := func(database catalog.OID, on address, owner catalog.OID, grants []catalog.Grant) {
		var roles []catalog.OID
		for _, g := range grants {
			roles = append(roles, g.Grantee, g.Grantor)
		}
		slices.Sort(roles)
		for _, role := range slices.Compact(roles) {
			if role != owner {
				add(database, on, role, 'a')
			}
		}
	}
	for _, o := range catalog.All[catalog.Object](l.scope.Catalog) {
		if slices.Contains([]catalog.Kind{catalog.KindRole, catalog.KindIndex, catalog.KindConstraint}, o.Kind()) {
			continue
		}
		h := o.Head()
		self := address{class: catalogOf(o), oid: h.OID}
		add(h.Database, self, h.Owner, 'o')
		addGrants(h.Database, self, h.Owner, h.Grants)
		for _, c := range catalog.ColumnsOf(o) {
			addGrants(h.Database, address{classCatalog, h.OID, c.ID}, h.Owner, c.Grants)
		}
	}
	l.eachDefaultACL(func(oid, role catalog.OID, d catalog.DefaultPrivileges) {
		self := address{class: defaultACLCatalog, oid: oid}
		add(d.Database, self, role, 'o')
		addGrants(d.Database, self, role, d.Grants)
	})
}
