package roles

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/dependency"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// Drop runs DROP ROLE.
func Drop(e *object.Env, n *pg.DropRoleStmt) {
	for _, spec := range n.Roles {
		if spec.GetRoleSpec().Roletype != pg.RoleSpecType_ROLESPEC_CSTRING {
			panic(pgerr.New(pgerr.InvalidParameterValue, "cannot use special role specifier in DROP ROLE"))
		}
		ref := object.NamedRef(pg.ObjectType_OBJECT_ROLE, spec.GetRoleSpec().Rolename)
		ref.MissingOK = n.MissingOk
		o := e.Open(ref, storage.AccessExclusive, func(o catalog.Object) {
			if oid := o.Head().OID; oid == e.Role || oid == e.User {
				panic(pgerr.New(pgerr.ObjectInUse, "current user cannot be dropped"))
			}
			e.MustAdminister(o.(*catalog.Role), "drop")
		})
		if o == nil {
			continue
		}
		role := o.(*catalog.Role)
		if catalog.IsPredefined(role) {
			panic(pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop role %s because it is required by the database system", role.Name))
		}
		if reasons := reasonsToKeep(e, role); reasons != nil || role.OID == catalog.BootstrapRole {
			panic(pgerr.New(pgerr.DependentObjectsStillExist, `role "%s" cannot be dropped because some objects depend on it`, role.Name).
				Detail("%s", strings.Join(reasons[:min(len(reasons), dependency.MaxReported)], "\n")))
		}
		isLink := func(m catalog.Membership) bool { return m.Of == role.OID }
		for _, member := range catalog.All[*catalog.Role](e.Catalog()) {
			if slices.ContainsFunc(member.Memberships, isLink) {
				member = e.EditRole(member)
				member.Memberships = slices.DeleteFunc(member.Memberships, isLink)
				e.Put(member)
			}
		}
		pgerr.Check(e.Txn.Drop(e.Ctx, role.OID))
	}
}

func reasonsToKeep(e *object.Env, role *catalog.Role) (reasons []string) {
	// Objects of other databases are only counted, as their names are not this session's to know.
	elsewhere := map[catalog.OID]int{}
	for _, o := range catalog.All[catalog.Object](e.Catalog()) {
		switch other, isRole := o.(*catalog.Role); {
		case e.Scope().Object(o.Head().OID) == nil:
			if slices.Contains(object.RolesIn(o), role.OID) && (object.ParentOf(o) == 0 || o.Kind() == catalog.KindSequence) {
				elsewhere[o.Head().Database]++
			}
		case isRole:
			if slices.ContainsFunc(other.Defaults, func(d catalog.DefaultPrivileges) bool {
				lapsed := e.Catalog().Object(cmp.Or(d.Schema, d.Database)) == nil
				return !lapsed && slices.Contains(object.GranteesOf(d.Grants), role.OID)
			}) {
				reasons = append(reasons, "privileges for default privileges belonging to role "+other.Name)
			}
		case o.Head().Owner != role.OID:
			if slices.Contains(object.RolesIn(o), role.OID) {
				reasons = append(reasons, "privileges for "+dependency.Describe(e, dependency.Address{OID: o.Head().OID}))
			}
		case object.ParentOf(o) == 0 || o.Kind() == catalog.KindSequence:
			reasons = append(reasons, "owner of "+dependency.Describe(e, dependency.Address{OID: o.Head().OID}))
		}
	}
	for _, database := range catalog.All[*catalog.Database](e.Catalog()) {
		switch count := elsewhere[database.OID]; {
		case count == 1:
			reasons = append(reasons, "1 object in database "+database.Name)
		case count > 1:
			reasons = append(reasons, fmt.Sprintf("%d objects in database %s", count, database.Name))
		}
	}
	return reasons
}
