// Package policies runs CREATE and ALTER POLICY, and the actions of ALTER TABLE that switch row security.
//
// Errors are panics with a *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package policies

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

var commands = map[string]catalog.PolicyCommand{
	"all": catalog.ForAll, "select": catalog.ForSelect, "insert": catalog.ForInsert, "update": catalog.ForUpdate, "delete": catalog.ForDelete,
}

// Create runs CREATE POLICY.
func Create(e *object.Env, n *pg.CreatePolicyStmt) {
	table := object.AsTable(e.Open(object.RelationRef(n.Table), storage.AccessExclusive, e.MustOwn))
	p := &catalog.Policy{
		Header: catalog.Header{
			OID: e.Store.NewOID(), Database: table.Database, Schema: table.Schema, Name: n.PolicyName, Owner: table.Owner,
			Depends: []catalog.Dependency{{On: table.OID, Auto: true}},
		},
		Table: table.OID, Command: commands[n.CmdName], Restrictive: !n.Permissive,
	}
	setClauses(e, p, n.Roles, n.Qual, n.WithCheck)
	e.Create(p)
}

// Alter runs ALTER POLICY.
func Alter(e *object.Env, n *pg.AlterPolicyStmt) {
	ref := object.Ref{Type: pg.ObjectType_OBJECT_POLICY, Relation: n.Table, Name: pg.MakeStrNode(n.PolicyName)}
	p := e.Edit(ref, storage.AccessExclusive).(*catalog.Policy)
	setClauses(e, p, n.Roles, n.Qual, n.WithCheck)
	e.Put(p)
}

// setClauses applies those that are not nil.
func setClauses(e *object.Env, p *catalog.Policy, roles []*pg.Node, using, check *pg.Node) {
	switch {
	case check != nil && (p.Command == catalog.ForSelect || p.Command == catalog.ForDelete):
		panic(pgerr.New(pgerr.SyntaxError, "WITH CHECK cannot be applied to SELECT or DELETE"))
	case using != nil && p.Command == catalog.ForInsert:
		panic(pgerr.New(pgerr.SyntaxError, "only WITH CHECK expression allowed for INSERT"))
	}
	if roles != nil {
		p.Roles = rolesOf(e, roles)
	}
	table := e.Catalog().Table(p.Table)
	if using != nil {
		p.Using = pgerr.Must(bind.StoreExpr(e, table, using, bind.Policy, nil))
	}
	if check != nil {
		p.Check = pgerr.Must(bind.StoreExpr(e, table, check, bind.Policy, nil))
	}
}

func rolesOf(e *object.Env, specs []*pg.Node) (roles []catalog.OID) {
	for _, n := range specs {
		if n.GetRoleSpec().Roletype == pg.RoleSpecType_ROLESPEC_PUBLIC {
			return []catalog.OID{catalog.Public}
		}
		if role := e.RoleOf(n.GetRoleSpec()).OID; !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
	}
	return roles
}

// SwitchesSecurity reports whether an action of ALTER TABLE ends in ROW LEVEL SECURITY.
func SwitchesSecurity(cmd *pg.AlterTableCmd) bool {
	return slices.Contains([]pg.AlterTableType{
		pg.AlterTableType_AT_EnableRowSecurity, pg.AlterTableType_AT_DisableRowSecurity,
		pg.AlterTableType_AT_ForceRowSecurity, pg.AlterTableType_AT_NoForceRowSecurity,
	}, cmd.Subtype)
}

// SwitchSecurity carries out such an action on a clone.
func SwitchSecurity(e *object.Env, table *catalog.Table, cmd *pg.AlterTableCmd) {
	switch cmd.Subtype {
	case pg.AlterTableType_AT_EnableRowSecurity, pg.AlterTableType_AT_DisableRowSecurity:
		table.RowSecurity = cmd.Subtype == pg.AlterTableType_AT_EnableRowSecurity
	default:
		table.ForcesRowSecurity = cmd.Subtype == pg.AlterTableType_AT_ForceRowSecurity
	}
	e.Put(table)
	// They have the table's privileges, and must not open its rows past its policies.
	for _, partition := range e.Followers(table) {
		if !partition.Partition.OwnSecurity {
			SwitchSecurity(e, catalog.Clone(partition), cmd)
		}
	}
}
