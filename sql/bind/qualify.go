package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// qualify binds the condition of QUALIFY, which may be nil.
func (b *binder) qualify(n *pg.Node, list *targetList) logical.Expr {
	if n == nil {
		return nil
	}
	l := b.Level
	l.Outputs = list.targets[:list.visible]
	condition := b.coerce.Boolean(b.ExprIn(scope.QualifyClause, n), "QUALIFY")
	l.Outputs = nil
	if len(l.Windows) == 0 {
		panic(pgerr.New(pgerr.WindowingError, "QUALIFY needs a window function, in its condition or in the select list").At(parse.Location(n)))
	}
	return condition
}

// outputRef binds a name in QUALIFY that only the select list has, as the expression that it has there. For any other it returns nil.
func (b *binder) outputRef(n *pg.Node) logical.Expr {
	l, ref := b.Level, n.GetColumnRef()
	if l.Outputs == nil || len(ref.Fields) != 1 {
		return nil
	}
	name := ref.Fields[0].GetString_().GetSval()
	if _, isInput := b.FindColumn(l, name, false, ref.Location); isInput {
		return nil
	}
	var source *pg.Node
	for _, t := range l.Outputs {
		switch {
		case t.Name != name || syntax.IsStar(t.Source):
		case source != nil:
			panic(pgerr.New(pgerr.AmbiguousColumn, `QUALIFY "%s" is ambiguous`, name).At(ref.Location))
		case logical.IsVolatile(t.Expr):
			panic(pgerr.Unsupported(`QUALIFY on the volatile column "%s"`, name).Hint("Compute it in a subquery.").At(ref.Location))
		default:
			source = t.Source
		}
	}
	if source == nil {
		return nil
	}
	b.Deparser.Edit(func() {
		if b.Deparser.Changed { // so a table may have a column of this name by now
			n.Node = source.Node
		}
	})
	defer func(outputs []scope.Target) { l.Outputs = outputs }(l.Outputs)
	l.Outputs = nil
	return b.Expr(source)
}
