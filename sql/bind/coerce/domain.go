package coerce

import (
	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
)

// CheckMembers checks the domains among the elements or fields of a value that was not built from typed parts.
func (c *Coercer) CheckMembers(e logical.Expr) logical.Expr {
	if t := e.Type(); t.Class != types.ClassDomain && function.HoldsDomain(t) {
		return &logical.Cast{Arg: e, Fn: function.CheckMembers, T: t}
	}
	return e
}

// EnterDomain makes a value of the type beneath to a value of to, by checking each
// domain on the way. It blames the named one, which is to or lies above it.
func (c *Coercer) EnterDomain(e logical.Expr, to types.T, name string, explicit bool) logical.Expr {
	if to.Class != types.ClassDomain {
		return e
	}
	e = c.EnterDomain(e, to.Base, name, explicit)
	domain := catalog.Get[*catalog.Type](c.Env.Scope().Catalog, to.OID)
	if domain != nil && (domain.NotNull || domain.Checks != nil) {
		let := &logical.Let{ID: c.Columns.New("", "VALUE", to.Base), Value: e}
		let.Body = c.Columns.Ref(let.ID)
		failed := &logical.Case{Else: logical.Null(types.Text), T: types.Text}
		for _, check := range domain.Checks {
			holds := c.Boolean(c.checks.TableExpr(check.Check, domain.DomainTable(), []logical.ColumnID{let.ID}), "CHECK")
			failed.When = append(failed.When, build.Not(holds))
			failed.Then = append(failed.Then, build.Text(check.Name))
		}
		var broken logical.Expr = failed
		if failed.When == nil {
			broken = failed.Else
		}
		args := []logical.Expr{let.Body, build.Text(name), build.Bool(domain.NotNull), broken}
		let.Body = &logical.Call{Fn: function.DomainCheck, Args: args, T: to.Base}
		e = let
	}
	return &logical.Cast{Arg: e, T: to, Explicit: explicit}
}
