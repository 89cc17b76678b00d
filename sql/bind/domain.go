package bind

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// checkMembers checks the domains among the elements or fields of a value that was not built from typed parts.
func (b *binder) checkMembers(e logical.Expr) logical.Expr {
	if t := e.Type(); t.Class != types.ClassDomain && function.HoldsDomain(t) {
		return &logical.Cast{Arg: e, Fn: function.CheckMembers, T: t}
	}
	return e
}

// DomainConstraints implements the method of function.TypeEnv.
func DomainConstraints(env Env, c *function.Call, domain types.T) (_ func(types.Value) error, err error) {
	defer pgerr.Catch(&err)
	b := newBinder(env, Params{})
	id := b.newColumn("", "value", domain.Underlying())
	e := b.enterDomain(b.columns.Ref(id), domain, domain.Name, false)
	if hasSubquery(e) {
		return nil, pgerr.Unsupported("a constraint that runs a query, on domain %s within another value", domain)
	}
	check := eval.Compile(&eval.Context{Ctx: c.Ctx, Env: c.Env}, e, []logical.ColumnID{id})
	row := &vector.Batch{Rows: 1, Columns: []*vector.Vector{new(vector.Vector)}}
	return func(v types.Value) error {
		row.Columns[0].Fill(domain, v, 1)
		_, err := check.Eval(row)
		return err
	}, nil
}

// enterDomain makes a value of the type beneath to a value of to, by checking each
// domain on the way. It blames the named one, which is to or lies above it.
func (b *binder) enterDomain(e logical.Expr, to types.T, name string, explicit bool) logical.Expr {
	if to.Class != types.ClassDomain {
		return e
	}
	e = b.enterDomain(e, to.Base, name, explicit)
	domain := catalog.Get[*catalog.Type](b.env.Scope().Catalog, to.OID)
	if domain != nil && (domain.NotNull || domain.Checks != nil) {
		let := &logical.Let{ID: b.columns.New("", "VALUE", to.Base), Value: e}
		let.Body = b.columns.Ref(let.ID)
		failed := &logical.Case{Else: logical.Null(types.Text), T: types.Text}
		for _, c := range domain.Checks {
			holds := b.boolean(b.tableExpr(c.Check, domain.DomainTable(), []logical.ColumnID{let.ID}), "CHECK")
			failed.When, failed.Then = append(failed.When, not(holds)), append(failed.Then, text(c.Name))
		}
		var broken logical.Expr = failed
		if failed.When == nil {
			broken = failed.Else
		}
		let.Body = &logical.Call{Fn: function.DomainCheck, Args: []logical.Expr{let.Body, text(name), flag(domain.NotNull), broken}, T: to.Base}
		e = let
	}
	return &logical.Cast{Arg: e, T: to, Explicit: explicit}
}
