package system

import (
	"slices"

	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// A policy's expressions, as nodeTree numbers them.
const (
	policyUsing = iota
	policyCheck
)

func init() {
	definitionRows["pg_policy"] = func(l *lister) {
		for _, p := range objects[*catalog.Policy](l) {
			l.add(row{
				"oid": p.OID, "polname": p.Name, "polrelid": p.Table, "polcmd": rune(p.Command), "polpermissive": !p.Restrictive, "polroles": p.Roles,
				"polqual":      orNull(when(p.Using != nil, nodeTree(p.OID, policyUsing))),
				"polwithcheck": orNull(when(p.Check != nil, nodeTree(p.OID, policyCheck))),
			})
		}
	}
	definitionRows["pg_policies"] = (*lister).policies
	define("row_security_active", "Whether the current role gets only the rows of a table that its policies allow.",
		kernel.F2("regclass -> bool", func(r *kernel.Row, oid int64) bool {
			env := envOf(r.Call)
			table := env.Scope().Catalog.Table(catalog.OID(oid))
			return table != nil && env.Scope().Catalog.IsSecured(table, env.Role())
		}, kernel.Stable))
}

var policyCommands = map[catalog.PolicyCommand]string{
	catalog.ForAll: "ALL", catalog.ForSelect: "SELECT", catalog.ForInsert: "INSERT", catalog.ForUpdate: "UPDATE", catalog.ForDelete: "DELETE",
}

func (l *lister) policies() {
	for _, p := range objects[*catalog.Policy](l) {
		var roles []string
		for _, role := range p.Roles {
			if role == catalog.Public {
				roles = append(roles, "public")
			} else {
				roles = append(roles, roleName(l.Env, role))
			}
		}
		slices.Sort(roles)
		table := l.scope.FullName(l.scope.Object(p.Table))
		l.add(row{
			"schemaname": table.Schema, "tablename": table.Name, "policyname": p.Name, "roles": roles,
			"permissive": pick(p.Restrictive, "RESTRICTIVE", "PERMISSIVE"), "cmd": policyCommands[p.Command],
			"qual":       orNull(policyText(l.Env, p, policyUsing, false)),
			"with_check": orNull(policyText(l.Env, p, policyCheck, false)),
		})
	}
}

// policyText prints one of a policy's expressions, or returns "".
func policyText(env bind.Env, p *catalog.Policy, which int, pretty bool) string {
	stored, table := pick(which == policyUsing, p.Using, p.Check), env.Scope().Catalog.Table(p.Table)
	switch {
	case stored == nil:
		return ""
	case bind.HoldsSubquery(stored):
		return pgerr.Must(bind.DeparseExpr(env, table, stored, !pretty))
	}
	return tableExpr(env, table, stored, pretty)
}
