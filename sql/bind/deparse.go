package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/storedtext"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Deparse returns SQL for a stored query whose columns are to have the given names.
func Deparse(env Env, stored *catalog.Expr, columns []catalog.Column) (_ string, err error) {
	defer pgerr.Catch(&err)
	b, s := startDeparse(env, stored)
	rel := b.Query(s)
	b.Deparser.Apply()
	if !slices.EqualFunc(rel.Columns, columns, func(a scope.Column, b catalog.Column) bool { return a.Name == b.Name }) {
		s = storedtext.RenameOutputs(s, columns)
	}
	return parse.Print(&pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: s}})
}

// DeparseExpr returns SQL for a stored expression of a table, as it was written. See parse.PrintExpr for enclosed.
func DeparseExpr(env Env, table *catalog.Table, stored *catalog.Expr, enclosed bool) (_ string, err error) {
	defer pgerr.Catch(&err)
	b, s := startDeparse(env, stored)
	clause := Check.clause
	if HoldsSubquery(stored) {
		clause = Policy.clause
	}
	b.overTable(table, b.TableColumns(table), clause, syntax.OnlyTarget(s))
	b.Deparser.Apply()
	return parse.PrintExpr(syntax.OnlyTarget(s), enclosed)
}

// startDeparse returns a binder that will edit the tree of a stored text, and that tree.
func startDeparse(env Env, stored *catalog.Expr) (*binder, *pg.SelectStmt) {
	tree := parseStored(stored)
	b := newBinder(env, Params{})
	b.Origin = scope.Origin{Names: storedtext.Replaying(stored), Deparser: storedtext.NewDeparser(tree)}
	return b, tree.GetSelectStmt()
}

// deparseArgument notes that a reference stands for an argument of the function whose body this is.
// Once a relation has changed, one of its columns may have the argument's name.
func (b *binder) deparseArgument(ref *pg.ColumnRef, names []string) {
	r, function := b.Deparser, b.invocation.function.Name
	if r == nil {
		return
	}
	qualifierIsTaken := b.FindItem([]string{function}, syntax.Nowhere) != nil
	r.Edit(func() {
		if parameter := names[len(names)-1]; qualifierIsTaken {
			ref.Fields = syntax.NameNodes(parameter)
		} else if r.Changed || len(names) > 1 {
			ref.Fields = syntax.NameNodes(function, parameter)
		}
	})
}

// DeparseBody returns the RETURN or BEGIN ATOMIC of a function, with the names that things have now.
func DeparseBody(env Env, f *catalog.Function) (_ string, err error) {
	defer pgerr.Catch(&err)
	var text strings.Builder
	parts := parseBody(f)
	for i, part := range parts {
		b := newBodyBinder(readingEnv{env}, f, f.ParamTypes(), part.stored)
		b.Deparser = storedtext.NewDeparser(part.Node)
		var rel scope.Relation
		if query := part.Node.GetSelectStmt(); query != nil {
			rel = b.Query(query)
		} else {
			rel = b.statement(part.Node)
		}
		if i == len(parts)-1 && !f.Result().Is(types.Void) {
			b.functionResult(rel, f.Result())
		}
		b.Deparser.Apply()
		if !f.Bound.Atomic {
			value, err := parse.PrintExpr(syntax.OnlyTarget(part.Node.GetSelectStmt()), true)
			return "RETURN " + value, err
		}
		text.WriteString(" " + pgerr.MustAt(parse.Print(part.Node))(syntax.Nowhere) + ";\n")
	}
	return "BEGIN ATOMIC\n" + text.String() + "END", nil
}
