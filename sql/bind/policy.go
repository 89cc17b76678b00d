package bind

import (
	"cmp"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Policy is the purpose of a policy's USING and WITH CHECK, which may hold subqueries.
var Policy = &Purpose{clause: &scope.Clause{Name: "policy expressions"}, boolean: "POLICY"}

// HoldsSubquery reports whether a stored expression does.
func HoldsSubquery(stored *catalog.Expr) bool { return !IsPlainExpression(parseStored(stored)) }

// secure puts a table's scan behind its policies, if they bind whoever uses the item. The
// filter starts with those for SELECT, unless the table is a statement's target, whose own the caller adds.
func (b *binder) secure(it *scope.Item, access Access) logical.Node {
	names, table := b.Env.Scope(), it.Scan.Table
	if names.SecuredRole == 0 || !names.Catalog.IsSecured(table, cmp.Or(b.Role, names.SecuredRole)) {
		return it.Scan
	}
	it.Use.Secured = true
	it.Visible = &logical.Filter{Input: it.Scan}
	if access != Write {
		b.Restrict(it, catalog.ForSelect)
	}
	return &logical.Barrier{Input: it.Visible, View: table.Name}
}

// Restrict hides the rows of a secured item that the policies for a command do not allow.
func (b *binder) Restrict(it *scope.Item, command catalog.PolicyCommand) {
	row := it.Scan.Columns[:len(it.Scan.Table.Columns)]
	for _, rule := range b.PolicyRules(it.Use, command, false, row) {
		it.Visible.Conditions = append(it.Visible.Conditions, build.Conjuncts(rule.Expr)...)
	}
}

// PolicyRules returns what a row must satisfy for a command: one of the permissive policies, and each restrictive one.
func (b *binder) PolicyRules(use *Use, command catalog.PolicyCommand, isNew bool, row []logical.ColumnID) []logical.PolicyRule {
	names, table := b.Env.Scope(), use.Object.(*catalog.Table)
	var permitted []logical.Expr
	var restrictions []logical.PolicyRule
	for _, p := range names.Catalog.PoliciesFor(table, cmp.Or(use.Role, names.SecuredRole), command) {
		stored := p.Using
		if isNew && p.Check != nil {
			stored = p.Check
		}
		if stored == nil {
			continue
		}
		e := b.policyExpr(p, stored, use, row)
		if p.Restrictive {
			restrictions = append(restrictions, logical.PolicyRule{Policy: p.Name, Expr: e})
		} else {
			permitted = append(permitted, e)
		}
	}
	if permitted == nil {
		return []logical.PolicyRule{{Expr: &logical.Const{Value: types.BoolValue(false), T: types.Bool}}}
	}
	return append([]logical.PolicyRule{{Expr: build.Or(permitted...)}}, restrictions...)
}

func (b *binder) policyExpr(p *catalog.Policy, stored *catalog.Expr, use *Use, row []logical.ColumnID) (e logical.Expr) {
	table := use.Object.(*catalog.Table)
	if slices.Contains(b.views, p.OID) {
		panic(pgerr.New(pgerr.InvalidObjectDefinition, `infinite recursion detected in policy for relation "%s"`, table.Name))
	}
	b.views = append(b.views, p.OID)
	defer func() { b.views = b.views[:len(b.views)-1] }()
	b.replay(stored, use.Role, func(s *pg.SelectStmt) {
		e = b.coerce.Boolean(b.overTable(table, row, Policy.clause, syntax.OnlyTarget(s)), Policy.boolean)
	})
	return e
}
